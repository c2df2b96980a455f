-- sobolab sample: a design of runs, for a model that is run elsewhere.
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local csv = require "sobolab.data.csv"
local declaring = require "sobolab.data.table.declaring"
local designs = require "sobolab.data.designs"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local json = require "sobolab.base.json"
local overwrite = require "sobolab.base.overwrite"
local public = require("sobolab.base.environment").public
local settings = require "sobolab.base.settings"
local spelling = require "sobolab.data.table.option"
local system = require "sobolab.bind.system"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

-- The old rows and then the new, in which the old table's other columns are left empty.
local function joined(old, new)
  local columns = {}
  for position, name in ipairs(old.names) do
    local drawn = new.positions[name] or new.positions[name:lower()]
    columns[position] = new.columns[drawn]
      or arrays.recode(arrays.steps(#new, -1, 0), {}, old.columns[position]:levels())
  end
  return old:append(tables.new(old.names, columns))
end

local function write_json(rows, design, path)
  local fields = { format = 1, design = design.kind, seed = design.seed, rows = #rows, inputs = {} }
  for position, name in ipairs(rows.names) do
    fields.inputs[position] = { name = name, values = rows.columns[position] }
  end
  local ordered = json.object({ "format", "design", "seed", "rows", "inputs" }, fields)
  files.write(path, json.encode(ordered) .. "\n")
end

-- numpy's loadtxt, and so SALib, takes the header for a comment.
local function write_plain(rows, path)
  files.write(path, function(write)
    write("# " .. csv.header(rows.names, " "))
    csv.rows(rows.columns, write, " ")
  end)
end

-- Spaces cannot hold an empty cell, nor keep text with spaces in one piece.
local function check_plain(rows, path)
  for position, name in ipairs(rows.names) do
    local column = rows.columns[position]
    if (name .. table.concat(column:levels() or {})):find("%s") then
      failure.usage(
        "%s would have spaces between its values, and %s holds some: use .csv",
        path,
        name
      )
    elseif column:count() < #column then
      failure.usage(
        "%s would have spaces between its values, and %s has gaps: use .csv",
        path,
        name
      )
    end
  end
end

local function write(rows, design, path)
  local ending = path:lower():match("%.(%w+)$")
  if settings.format == "json" or ending == "json" then
    write_json(rows, design, path)
  elseif settings.format ~= "csv" and (ending == "txt" or ending == "dat") then
    check_plain(rows, path)
    write_plain(rows, path)
  else
    rows:save(path)
  end
end

-- Whether the table that was read has all that its file does, so that it can take the file's place.
local function is_whole(old, path)
  if old.origin.converted then
    return false
  end
  local lines = 0
  for line in io.lines(path) do
    lines = lines + (line:find("%S") and 1 or 0)
  end
  return lines <= #old + 1 and not (old.origin and old.origin.notes or {})[1]
end

-- An extended table may hold outputs, so only a new extension of the same table may replace it.
local function protect(path, extended, old)
  local identity = system.file_stamp(path)
  overwrite.protect(path, {
    authorship = overwrite.listed(path, extended and "extension of " .. extended or "design"),
    in_place = old and identity and identity == system.file_stamp(extended) and is_whole(old, path),
    refusal = "is in the way, and may hold runs or edits; move it or change -o. "
      .. "To add to a table of runs, use --extend",
  })
end

local function design_for(given, options)
  local design = designs.of_command(given, options)
  return design, design:span(options.n, options.skip)
end

---@param options table
---@param operands string[]
---@return Table rows
---@return string[] notes
---@return table design
local function draw(options, operands)
  if operands[1] then
    failure.usage("sample takes no operand; did you mean --inputs %s?", operands[1])
  elseif not (options.inputs and options.n) then
    failure.usage("sample needs the inputs and a number of runs: sobolab sample --inputs FILE -n N")
  elseif options.extend and options.skip then
    failure.usage("give --extend or --skip, not both")
  elseif options.o == options.inputs then
    failure.usage("-o would overwrite the inputs file, %s", options.inputs)
  end
  local given = declaring.options.inputs(options.inputs, "--inputs")
  local valid, design, skip, last = failure.try(design_for, given, options)
  if not valid then
    failure.usage("%s", (design.message:gsub("^sample: ", "")))
  end
  local how = { inputs = given, sheet = options.sheet, encoding = options.encoding }
  how.verbatim = options.verbatim
  local old = options.extend and public.data.read(options.extend, how)
  if options.o then
    protect(options.o, options.extend, old)
  end
  local notes = {}
  if last < options.n then
    local note = "the design has %s, in whole blocks of %d"
    table.insert(notes, note:format(text.count(last, "run"), design.block_size))
  end
  return old and joined(old, design:after(old, last)) or design:rows(skip, last), notes, design
end

local function run(options, operands)
  spelling.in_shell = true
  local rows, notes, design = draw(options, operands)
  write(rows, design, options.o or "-")
  for _, note in ipairs(notes) do
    io.stderr:write("sobolab: ", note, "\n")
  end
end

return {
  summary = "write a design of runs",
  operands = "--inputs FILE -n N",
  details = "Write a design of N runs, rounded down to whole Saltelli or Morris blocks.\n"
    .. "With the same seed, a larger N keeps the rows of a smaller one; a Latin hypercube\n"
    .. "needs --extend for that. A .txt or .dat file is written as SALib reads it.",
  options = {
    {
      "--inputs",
      "a SALib parameter file, or a Lua file that returns inputs{...}",
      value = "FILE",
    },
    { "-n", "the number of runs in all", value = "N", number = check.integer(1, 1 << 31) },
    {
      "--design",
      "sobol (the default), lhs, random, saltelli or morris",
      value = "D",
      check = designs.options.design,
    },
    { "-o", "write here, and not to standard output", value = "FILE" },
    { "--first-order", "leave out a Saltelli design's second-order runs" },
    { "--levels", "of a Morris design's grid (4)", value = "N", number = designs.options.levels },
    { "--extend", "keep this table's rows, and add to them", value = "FILE" },
    { "--sheet", "of that table, if it is a workbook", value = "NAME" },
    { "--encoding", "of that table, if it is not UTF-8", value = "E" },
    { "--verbatim", "that table is plain CSV: mend nothing" },
    { "--skip", "leave out the first N runs", value = "N", number = check.integer(0, 1 << 31) },
  },
  rows = draw,
  run = run,
}
