-- The one reader of tables, behind data.read and every command.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.reader"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local declaring = require "sobolab.data.table.declaring"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local joining = require "sobolab.data.table.joining"
local layout = require "sobolab.data.table.layout"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local option = require "sobolab.data.table.option"
local sources = require "sobolab.data.table.source"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local reader = {}

local FEW_LEVELS, MOST_COMPARED = 12, 1000
local BOOLEANS = { ["true"] = 1, ["false"] = 0, wahr = 1, falsch = 0, vrai = 1, faux = 0 }

local function one_of(meanings, wanted)
  return function(value, label)
    return meanings[value] or check.reject(value, label, wanted)
  end
end

local function spelling(value, label)
  return math.type(value) and ("%.17g"):format(value) or check.string(value, label)
end

---@param value any
---@param label string
---@return string
local function sheet(value, label)
  return math.type(value) == "integer" and "@" .. value or check.string(value, label)
end

---Checkers for the options of data.read.
reader.options = {
  separator = one_of(
    { [","] = ",", [";"] = ";", ["|"] = "|", ["\t"] = "\t", [" "] = " ", tab = "\t", space = " " },
    '",", ";", "|", tab or space'
  ),
  decimal = one_of({ ["."] = ".", [","] = ",", point = ".", comma = "," }, "point or comma"),
  header = check.boolean,
  verbatim = check.boolean,
  sheet = sheet,
  encoding = check.that(function(value)
    return type(value) == "string" and value:find("^%w[%w_.:-]*$") ~= nil
  end, "a name such as windows-1252"),
  outputs = files.path,
  outputs_sheet = sheet,
  categories = columns.spec,
  missing = function(value, label)
    return check.list(spelling)(type(value) == "table" and value or { value }, label)
  end,
}

for key, checker in pairs(declaring.options) do
  reader.options[key] = checker
end

-- The column with each category replaced by value_of(category), if that gives a number for all.
local function as_numbers(column, value_of)
  local values = {}
  for position, level in ipairs(column:levels()) do
    values[position] = value_of(level)
    if not values[position] then
      return nil
    end
  end
  return arrays.recode(column, values)
end

local function as_booleans(column)
  return as_numbers(column, function(level)
    return BOOLEANS[level:lower()]
  end)
end

---A no-break space is a space, which no one can tell it from.
---@param column Array
---@return Array
local function with_plain_spaces(column)
  local levels, kept, codes, code_of = column:levels() or {}, {}, {}, {}
  if not table.concat(levels):find("[\xa0\xaf]") then
    return column
  end
  for position, level in ipairs(levels) do
    local spaced = level:gsub("\u{a0}", " "):gsub("\u{202f}", " ")
    local plain = spaced ~= level and spaced:match("^ *(.-) *$") or level
    if plain ~= "" and not code_of[plain] then
      code_of[plain] = #kept
      table.insert(kept, plain)
    end
    codes[position] = code_of[plain] or 0 / 0
  end
  return arrays.recode(column, codes, kept[1] and kept)
end

local function loosely(level)
  local word = level:match("^%s*(.-)[%s.]*$")
  return #word > 3 and word:lower() or word
end

-- "Steel" and "steel." are slips for "steel". In short codes, such as Aa and aa, case is meant.
local function without_slips(column, name, notes)
  local counts, levels = column:histogram(), column:levels()
  local usual, kept, codes, slips = {}, {}, {}, {}
  for position, level in ipairs(levels) do
    local other = usual[loosely(level)]
    usual[loosely(level)] = other and counts[other] >= counts[position] and other or position
  end
  for position, level in ipairs(levels) do
    if usual[loosely(level)] == position then
      kept[#kept + 1], codes[position] = level, #kept
    end
  end
  for position, level in ipairs(levels) do
    local meant = usual[loosely(level)]
    codes[position] = codes[meant]
    slips[#slips + 1] = meant ~= position
        and ("%s as %s"):format(check.show(level), check.show(levels[meant]))
      or nil
  end
  notes[#notes + 1] = slips[1]
    and text.safe(("Column %s: read %s."):format(name, text.join(slips, 3)))
  return slips[1] and arrays.recode(column, codes, kept) or column
end

-- Numbers that all carry the same unit, such as "12.5 kg".
local function without_unit(column)
  local unit, mark
  return tostring(column[1]):find("^[-+%d.n]")
    and as_numbers(column, function(level)
      local digits, rest = level:match("^([-+]?[%d.,]+) ?([%a\x80-\xff][^ ]*)$")
      unit, mark = unit or rest, mark or digits and digits:match("([.,])%d*$")
      local is_doubtful = digits and digits:find("^[-+]?[1-9]%d?%d?,%d%d%d$")
      return digits and rest == unit and not is_doubtful and bind.number(digits, mark or ".")
    end)
end

-- A column of numbers must hold nothing else, even where failed runs outnumber the good ones.
local function refuse_damage(tally, place, name)
  local numeric_levels = tally.levels - tally.word_levels
  local is_numeric = tally.levels == 0
    or numeric_levels > math.max(FEW_LEVELS, 2 * tally.word_levels)
  if is_numeric and tally.words > 0 then
    local has_other_mark = bind.number(tally.word, ".") or bind.number(tally.word, ",")
    failure.raise(
      "%s, line %d, column %s: %s is not a number; correct it, or use %s",
      place,
      tally.word_line,
      name,
      text.safe(check.show(tally.word)),
      has_other_mark and option.spell("decimal", "MARK") .. " to say which mark the file has"
        or ("%s, %s or %s"):format(
          option.spell("missing", "WORD"),
          option.spell("categories", "COLUMN"),
          option.spell("skip", "COLUMN")
        )
    )
  end
end

local function refuse_short_row(tally, place, name)
  if tally.absent_line > 0 and tally.numbers > 0 and tally.levels == 0 then
    local cure = "complete it, with NA for a missing value"
    failure.raise(
      "%s, line %d: the row ends before column %s; %s",
      place,
      tally.absent_line,
      name,
      cure
    )
  end
end

-- The first column may number most runs and name a few, as PEST++ calls one "base".
local function holds_names(column, tally, name)
  if tally.words == 0 or tally.levels > 0 then
    return false
  end
  local numbers = column:filter(1 - column:missing())
  local steps = numbers:slice(2) - numbers:slice(1, -2)
  local counts_up = #steps > 0 and steps:min() >= 1 and steps:median() == 1
  return bookkeeping.sounds_like_counter(name) or counts_up and column:missing()[#column] == 1
end

-- Which columns will be looked at, as far as the options tell.
local function in_use(empty, options)
  local function named(key)
    local known, names = pcall(columns.resolve, empty, options[key], key)
    return lists.set(
      known and names or key == "categories" and options[key] and error(names, 0) or nil
    )
  end
  local skipped, x, y = named("skip"), named("x"), named("y")
  return function(name)
    return not skipped[name] and (x[name] or y[name] or not (options.x and options.y))
  end,
    named("categories")
end

-- `stem` names the columns of a file without a header.
local function read(path, options)
  local place = files.path(path, "the path") == "-" and "standard input" or path
  local source <close> = sources.open(path, place, {
    sheet = options.sheet,
    sheet_option = options.stem and "outputs_sheet" or "sheet",
    encoding = options.encoding,
  })
  local found = layout.find(source, place, options)
  sources.refuse_uncomputed(source, place, found.first_line, found.last_line)
  local is_used, forced = in_use(tables.new(found.names, {}), options)
  local kinds = {}
  for position, name in ipairs(found.names) do
    kinds[position] = forced[name] and "c" or found.numeric[position] and "-" or "t"
  end
  found.kinds, found.missing = table.concat(kinds), options.missing or {}
  local parsed, tallies = job.run(bind.parse(source, found), { label = "reading" })
  if not options.verbatim and holds_names(parsed[1], tallies[1], found.names[1]) then
    forced[found.names[1]], found.kinds = true, "c" .. found.kinds:sub(2)
    parsed, tallies = job.run(bind.parse(source, found), { label = "reading" })
  end
  if #parsed[1] == 0 then
    failure.raise("%s has no rows below its header", place)
  end
  local names, kept = {}, {}
  for position, name in ipairs(found.names) do
    local column, tally = parsed[position], tallies[position]
    refuse_short_row(tally, place, name)
    if is_used(name) and not forced[name] then
      refuse_damage(tally, place, name)
    end
    local may_mend = tally.levels > 0 and not options.verbatim
    if may_mend and tally.levels <= MOST_COMPARED then
      column = with_plain_spaces(column)
    end
    if may_mend and not forced[name] and column:levels() then
      column = (tally.levels <= FEW_LEVELS and as_booleans or without_unit)(column)
        or tally.levels <= MOST_COMPARED and without_slips(column, name, found.notes)
        or column
    end
    local is_empty = tally.numbers + tally.levels == 0
    local is_padding = found.unnamed[name] and is_empty and not options.verbatim
    if not is_padding or found.headerless and position < #found.names or #found.names == 1 then
      names[#names + 1], kept[#kept + 1] = name, column
    end
  end
  local origin =
    { name = place, headerless = found.headerless, unnamed = found.unnamed, notes = found.notes }
  origin.converted = source.converted
  origin.missing_declared = options.missing ~= nil
  return tables.new(names, kept, { origin = origin })
end

local function starts_rising(results)
  for position = 2, #results.columns do
    local before, value = results.columns[position - 1][1], results.columns[position][1]
    if not (math.type(before) and math.type(value) and before < value) then
      return false
    end
  end
  return #results.columns > 2
end

-- A header of numbers, such as times, may pass for a row; the other file's length gives it away.
local function read_outputs(runs, options)
  local how = { stem = "y", sheet = options.outputs_sheet }
  for _, key in ipairs { "missing", "decimal", "skip", "encoding", "verbatim" } do
    how[key] = options[key]
  end
  local results = read(options.outputs, how)
  local is_off_by_one = results.origin.headerless and #results == #runs + 1
  if
    is_off_by_one
    and options.outputs ~= "-"
    and not runs.origin.headerless
    and starts_rising(results)
  then
    how.header = true
    return read(options.outputs, how)
  end
  return results
end

---@param path string "-" is standard input
---@param options table those of data.read, checked
---@return Table
function reader.read(path, options)
  if options.outputs_sheet and not options.outputs then
    failure.usage("a sheet of outputs needs its workbook: %s", option.spell("outputs", path))
  end
  local runs = read(path, options)
  if options.outputs then
    local y
    runs, y = joining.join(runs, read_outputs(runs, options), options.y)
    options = maps.update(maps.copy(options), { y = y })
  end
  return declaring.apply(runs, options)
end

return reader
