-- One-at-a-time sweeps stored as two columns: the name of the input that was moved, and its value.
-- They become a column for each input, which is "base" wherever another was moved.
local array = require "sobolab.data.array"
local blanks = require "sobolab.analysis.interpret.blanks"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local columns = require "sobolab.data.table.columns"
local lists = require "sobolab.base.lists"
local names = require "sobolab.analysis.interpret.names"
local question = require "sobolab.analysis.interpret.question"
local sweeps = require "sobolab.analysis.designs.sweeps"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local named_sweeps = {}

---@class NamedSweeps
---@field name string the column that names the input
---@field value string
---@field swept string[] the inputs
---@field outputs string[]

local MOST_SWEPT = 200

---Whether a column's mean differs between the sweeps. It does not where every run has a row for
---each of its inputs, all with the same output.
---@param column Array
---@param of_row Array each row's sweep
---@return boolean
local function differs_between(column, of_row)
  local means = units.means(column:missing():where(0, column), of_row)
  return means:max() - means:min() > 1e-9 * column:sd()
end

---@param runs Table
---@param free string[] the columns with no other use
---@param name string
---@param value string
---@return NamedSweeps?
local function of_columns(runs, free, name, value)
  local column = runs:column(name)
  local swept = lists.filter(column:levels() or {}, function(level)
    return not names.is_base(level) and column:eq(level):sum() > 0
  end)
  if #swept < 2 or #swept > MOST_SWEPT or column:count() < #runs then
    return nil
  end
  local of_row = units.number { column }
  local outputs = lists.filter(runs.declared.y or free, function(other)
    local own = runs:column(other)
    return other ~= value
      and not (own:levels() or bookkeeping.reason(runs, other))
      and differs_between(own, of_row)
      and select(2, units.number { of_row, (blanks.number(own)) }) > of_row:max()
  end)
  return outputs[1] and { name = name, value = value, swept = swept, outputs = outputs } or nil
end

---@param runs Table
---@param set_aside table<string, string> the columns with other uses
---@return NamedSweeps?
function named_sweeps.find(runs, set_aside)
  local declared = runs.declared
  local free = lists.filter(columns.without(runs.names, declared.skip), function(name)
    return not set_aside[name]
  end)
  local open = declared.x and {} or columns.without(free, declared.y)
  local name = lists.filter(open, names.is_parameter)[1]
  local value = lists.filter(open, names.is_value)[1]
  return name and value and of_columns(runs, free, name, value) or nil
end

---@param runs Table
---@param found NamedSweeps
---@param set_aside table<string, string> gains the two columns
---@return Table? wide
---@return Question? question
function named_sweeps.widen(runs, found, set_aside)
  if found.outputs[2] and not runs.declared.y then
    return nil, question.which_outputs(runs, found.outputs)
  end
  local values = runs:column(found.value)
  local numbers = blanks.number(values)
  local labels = lists.map(units.first_rows(numbers):list(), function(row)
    return math.type(values[row]) and text.number(values[row], 17) or tostring(values[row])
  end)
  local levels = array.check(lists.concat({ sweeps.BASE }, labels), found.value)
  local x, swept = {}, {}
  for position, input in ipairs(found.swept) do
    x[position] = runs.positions[input] and found.name .. " " .. input or input
    swept[position] = levels:take(runs:column(found.name):eq(input) * numbers + 1)
  end
  set_aside[found.name], set_aside[found.value] = "names the swept input", "its value"
  return tables.like(
    runs,
    lists.concat(x, runs.names),
    lists.concat(swept, runs.columns),
    { x = x, y = runs.declared.y or found.outputs }
  )
end

return named_sweeps
