-- What a surrogate is fitted to: the complete rows of a table's inputs and of one output.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.model"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local maps = require "sobolab.base.maps"
local tables = require "sobolab.data.table"

local training = {}

---@class Training what the C fitters take; it passes for a table wherever a fit wants one
---@field inputs Inputs declared, or else each column's own distribution
---@field declared boolean false when each has its column's own distribution
---@field x Array[] one for each input, with categories coded as in its distribution
---@field y Array
---@field name string the output's
---@field rows integer
---@field dropped integer rows left out for a missing value
---@field kept? Array their positions in the table, if any were dropped
---@field marks table<"clusters"|"weights"|"seeds"|"counter"|"chosen"|"numbers", Array> more
---about each row
---@field counter? {name: string, is_named: boolean} the column behind that mark, and whether its
---name says that it is a counter
---@field table_rows? integer how many rows the table had, if these were drawn from them
---@field correlated? string[][] pairs of inputs that are known to be dependent
---@field limits Limit[] on what the table's rows can show
---@field of_inputs table<string, table> what `once` has found
local Training = { __name = "training set" }
Training.__index = Training

---@param given Inputs
---@param x Array[]
---@param y Array
---@param name? string
---@return Training
function training.new(given, x, y, name)
  local fields = { inputs = given, x = x, y = y, name = name or "y", rows = #y, dropped = 0 }
  fields.handle = bind.data(given, x, y)
  fields.declared, fields.marks, fields.limits, fields.of_inputs = false, {}, {}, {}
  for _, law in ipairs(given.dists) do
    fields.declared = fields.declared or not law.from_rows
  end
  return setmetatable(fields, Training)
end

---A column with its categories coded as `law` codes them.
---@param column Array
---@param law Distribution
---@param name string
---@return Array
function training.conform(column, law, name)
  local levels = column:levels()
  if (levels == nil) ~= (law.levels == nil) then
    failure.raise("%s should hold %s", name, levels and "numbers, not categories" or "categories")
  elseif not levels then
    return column
  end
  local code_of, codes, unknown = {}, {}, false
  for position, level in ipairs(law.levels) do
    code_of[level] = position - 1
  end
  for position, level in ipairs(levels) do
    codes[position], unknown = code_of[level] or -1, unknown or not code_of[level]
  end
  local conformed = arrays.recode(column, codes, law.levels)
  for row = 1, unknown and #column or 0 do
    if conformed[row] == -1 then
      failure.raise("%s has the unknown category %s in row %d", name, column[row], row)
    end
  end
  return conformed
end

local function own_inputs(names, columns)
  local laws = distribution.of_columns(columns)
  for _, law in ipairs(laws) do
    law.from_rows = true
  end
  return inputs.new(names, laws)
end

---@param value any a table of runs, or training data
---@param label string the caller
---@param output? string the table's first by default
---@return Training
function training.check(value, label, output)
  if getmetatable(value) == Training then
    return value
  end
  local runs = tables.check(value, label .. ": the data")
  output = output or runs.roles.y and runs.roles.y[1]
  if not (output and runs.roles.x) then
    failure.raise("%s: the table has no output", label)
  end
  local names, columns = runs.inputs and runs.inputs.names or runs.roles.x, {}
  for position, name in ipairs(names) do
    local column = runs:column(name)
    columns[position] = runs.inputs and training.conform(column, runs.inputs.dists[position], name)
      or column
  end
  columns[#names + 1] = runs:column(output)
  if columns[#columns]:levels() then
    failure.raise("%s: the output %s holds categories, not numbers", label, output)
  end
  local kept = arrays.complete_rows(columns)
  if kept and #kept == 0 or #runs == 0 then
    failure.raise("%s: no row has a value in every column", label)
  end
  for position = 1, kept and #columns or 0 do
    columns[position] = columns[position]:take(kept)
  end
  local y = table.remove(columns)
  local data = training.new(runs.inputs or own_inputs(names, columns), columns, y, output)
  data.dropped, data.kept = #runs - #y, kept
  return data
end

---The given rows, under the same inputs.
---@param rows Array
---@return Training
function Training:take(rows)
  local x = {}
  for position, column in ipairs(self.x) do
    x[position] = column:take(rows)
  end
  local taken = training.new(self.inputs, x, self.y:take(rows), self.name)
  for key, mark in pairs(self.marks) do
    taken.marks[key] = mark:take(rows)
  end
  taken.limits = self.limits
  return taken
end

---The same rows, under other distributions or groups.
---@param given Inputs
---@return Training
function Training:under(given)
  local same = training.new(given, self.x, self.y, self.name)
  for _, key in ipairs { "dropped", "kept", "marks", "counter", "limits" } do
    same[key] = self[key]
  end
  return same
end

---The same rows, with another output.
---@param y Array
---@param name string
---@return Training
function Training:with_output(y, name)
  local same = setmetatable(maps.copy(self), Training)
  same.y, same.name, same.handle = y, name, bind.data(self.inputs, self.x, y)
  same.marks = maps.copy(self.marks)
  return same
end

---Work that depends on the inputs alone is done for the first output of these rows that needs it.
---@param key string names the work
---@param work fun(): ...
---@return any ...
function Training:once(key, work)
  self.of_inputs[key] = self.of_inputs[key] or table.pack(work())
  return table.unpack(self.of_inputs[key], 1, self.of_inputs[key].n)
end

---The inputs at the given positions alone.
---@param positions integer[]
---@return Training
function Training:select(positions)
  local x = {}
  for new, old in ipairs(positions) do
    x[new] = self.x[old]
  end
  local selected = training.new(self.inputs:select(positions), x, self.y, self.name)
  selected.marks, selected.limits = self.marks, self.limits
  return selected
end

return training
