-- sobolab predict FILE TABLE
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local json = require "sobolab.base.json"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local predictions = require "sobolab.result.predictions"
local reader = require "sobolab.data.table.reader"
local result = require "sobolab.measures.result"
local saving = require "sobolab.result.saving"
local settings = require "sobolab.base.settings"
local spelling = require "sobolab.data.table.option"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local command = {
  summary = "what new runs would give, with intervals",
  operands = "FILE TABLE",
  details = [[
FILE is from sobolab analyze --save. TABLE has a column for each input, or is -
for standard input. Prints its rows as CSV, then NAME, NAME_lo and NAME_hi for
each output, and `outside`: 1 for a row beyond those that were analysed.]],
}

command.options = {
  {
    "--level",
    "of the intervals; by default, that of the analysis",
    value = "P",
    number = check.probability,
  },
}

local READING = { "--missing", "--separator", "--decimal", "--sheet", "--encoding", "--verbatim" }
for _, option in ipairs(require("sobolab.ui.commands.analyze").options) do
  if lists.find(READING, option[1]) then
    table.insert(command.options, option)
  end
end

---@param entries (Indices|Model)[]
---@return Model[]
local function models_of(entries)
  return lists.map(entries, function(entry)
    return entry.surrogate or entry
  end)
end

---Numbers that were analysed as categories are read as such again.
---@param entries (Indices|Model)[]
---@return string[]?
local function categories(entries)
  local given = models_of(entries)[1].inputs
  local names = lists.filter(given and given.names or {}, function(name)
    return given.dists[name].levels ~= nil
  end)
  return names[1] and names
end

---A table without names, but with a column for each input, has them in order.
---@param rows Table
---@param given? Inputs
---@return Table
local function named(rows, given)
  local is_in_order = given and rows.origin.headerless and #rows.names == #given.names
  return given and is_in_order and tables.new(given.names, rows.columns) or rows
end

---@param options table
---@param operands string[]
---@return Table
---@return string[] notes
function command.rows(options, operands)
  if #operands ~= 2 then
    failure.usage("predict needs a saved analysis and a table: sobolab predict fit.json new.csv")
  end
  local loaded = saving.load(operands[1])
  local entries = (model.is(loaded) or result.is(loaded)) and { loaded } or loaded
  options.categories = categories(entries)
  local rows = named(reader.read(operands[2], options), models_of(entries)[1].inputs)
  local found, notes = predictions.table(entries, rows, options.level)
  if not models_of(entries)[1].uncertainty then
    local note =
      "This file does not hold the fit's error, so there are no intervals and no row is \z
      marked as outside. sobolab analyze --save writes one that does."
    table.insert(notes, note)
  end
  return found, notes
end

---@param options table
---@param operands string[]
function command.run(options, operands)
  spelling.in_shell = true
  local found, notes = command.rows(options, operands)
  if settings.format == "json" then
    local by_name = {}
    for position, name in ipairs(found.names) do
      by_name[name] = found.columns[position]
    end
    local document = { format = 1, columns = json.object(found.names, by_name) }
    print(json.encode(json.object({ "format", "columns" }, document), 2))
  else
    found:save("-")
  end
  for _, note in ipairs(notes) do
    io.stderr:write("Note: ", text.safe(note), "\n")
  end
end

return command
