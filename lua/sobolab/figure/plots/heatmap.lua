-- A grid of colours.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local job = require "sobolab.base.job"
local numbers = require "sobolab.bind.series"
local source = require "sobolab.figure.source"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local LABEL, SAMPLES, MOST_VALUES = "plot.heatmap", 80, 1000

-- Evenly spaced numbers keep a numeric axis; anything else becomes names.
local function as_axis(values)
  local names, even = {}, true
  for position = 1, #values do
    local value = values[position]
    local step = math.type(value) and position > 2 and values[2] - values[1]
    even = even
      and math.type(value)
      and not (step and math.abs(value - values[position - 1] - step) > 1e-6 * math.abs(step))
    names[position] = math.type(value) and text.number(value, 6) or value
  end
  local numeric = even and #values > 12 and values[2] > values[1]
  return numeric and array.check(values, LABEL)
    or arrays.new(arrays.steps(#names, 0, 1):list(), names)
end

local function of_matrix(matrix, options)
  local z = check.list(array.check)(matrix, LABEL .. ": the rows")
  for _, row in ipairs(z) do
    if #row ~= #z[1] or row:levels() then
      failure.raise("%s: the rows must hold numbers, and as many each", LABEL)
    end
  end
  local x, y =
    options.x or arrays.steps(z[1] and #z[1] or 0, 1, 1), options.y or arrays.steps(#z, 1, 1)
  if not (array.is(x) and array.is(y) and z[1] and #x == #z[1] and #y == #z and #x > 0) then
    failure.raise("%s: give rows of numbers, with one x a column and one y a row", LABEL)
  end
  options.downward = true
  return as_axis(x), as_axis(y), z
end

local function of_function(surface, options)
  local function middles(limits)
    local low, high = table.unpack(limits or { 0, 1 })
    return arrays.steps(SAMPLES, low + (high - low) / SAMPLES / 2, (high - low) / SAMPLES)
  end
  local x, y, z = middles(options.xlim), middles(options.ylim), {}
  for row = 1, SAMPLES do
    local values = {}
    for column = 1, SAMPLES do
      values[column] = surface(x[column], y[row])
      if type(values[column]) ~= "number" then
        check.reject(values[column], LABEL .. ": the function's value", "a number")
      end
    end
    z[row] = arrays.new(values)
    job.checkpoint()
  end
  return x, y, z
end

-- The distinct values of a column, and the place among them of each row.
local function distinct(runs, name, role)
  local column = runs:column(check.string(name, LABEL .. ": " .. role))
  local _, groups = numbers.split(column, MOST_VALUES)
  if not (groups and groups[1]) then
    failure.raise("%s: %s must have from 1 to %d different values", LABEL, name, MOST_VALUES)
  end
  local values, place = {}, {}
  for position, group in ipairs(groups) do
    values[position] = column[group.rows[1]]
    for _, row in ipairs(group.rows:list()) do
      place[row] = position
    end
  end
  return values, place
end

local function of_table(runs, options)
  local x, column_of = distinct(runs, options.x, "x")
  local y, row_of = distinct(runs, options.y, "y")
  local name = check.string(options.z or runs.roles.y and runs.roles.y[1], LABEL .. ": z")
  local values, sums, counts, z = runs:column(name), {}, {}, {}
  source.require_numbers(LABEL, { y = values, name = name })
  for run = 1, #values do
    local tile = column_of[run] and row_of[run] and (row_of[run] - 1) * #x + column_of[run]
    if tile and values[run] == values[run] then
      sums[tile], counts[tile] = (sums[tile] or 0) + values[run], (counts[tile] or 0) + 1
    end
  end
  for row = 1, #y do
    local means = {}
    for tile = (row - 1) * #x + 1, row * #x do
      means[#means + 1] = (sums[tile] or 0) / (counts[tile] or 0)
    end
    z[row] = arrays.new(means)
  end
  options.xlabel, options.ylabel = options.xlabel or options.x, options.ylabel or options.y
  options.title = options.title or name
  return as_axis(x), as_axis(y), z
end

---@param data Table|number[][]|function
---@param options table checked
---@return Figure
return function(data, options)
  local read = tables.is(data) and of_table or source.is_function(data) and of_function or of_matrix
  local x, y, z = read(data, options)
  return figure.new({ { mark = "tiles", x = x, y = y, z = z } }, options)
end
