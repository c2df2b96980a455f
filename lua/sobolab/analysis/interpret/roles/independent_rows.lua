-- Tests of dependence need independent rows. This makes them from repeated points and from chains.
local arrays = require "sobolab.bind.array"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local shape = require "sobolab.analysis.interpret.roles.shape"
local units = require "sobolab.bind.units"

local independent_rows = {}

local FEW_VALUES, FEWEST_ROWS = 12, 10

---How many equally common values would repeat as often as the column's do: 1 / sum of p^2. A step
---function with rounding errors has many values, but only a few of them are common.
---@param numbers Array each row's value, from 1
---@return number
local function common_values(numbers)
  local _, counts = units.means(numbers, numbers)
  return 1 / ((counts / #numbers) ^ 2):sum()
end

---The columns whose values recur together with a neighbour's, far more than rounding would give.
---@param columns Array[]
---@return Array[]
local function recurring(columns)
  local found, before, rows = {}, nil, #columns[1]
  for _, column in ipairs(columns) do
    local numbers, distinct = units.number { column }
    local common = 2 * distinct <= rows and common_values(numbers) or 0
    if common > FEW_VALUES then
      local cells = before and before.common * common
      local by_chance = cells and cells * (1 - math.exp(-rows / cells))
      if before and select(2, units.number { before.column, column }) < 0.6 * by_chance then
        lists.extend(found, { before.column, column })
      end
      before = { column = column, common = common }
    end
  end
  return found
end

---One row, at random, of each point that recurs.
---@param columns Array[] with no missing value
---@return Array[]
---@return boolean[] varying whether each takes several values at one point, as a noisy output does
function independent_rows.distinct(columns)
  local repeated, rows = recurring(columns), #columns[1]
  if not repeated[1] then
    return columns, {}
  end
  local most = 0
  for _, column in ipairs(repeated) do
    most = math.max(most, (select(2, units.number { column })))
  end
  local varying = lists.map(columns, function(column)
    return select(2, units.number { column }) > 1.5 * most and shape.of(column, rows).uneven
  end)
  local order = inputs.numbered(1):sample(rows, { seed = 1 }).columns[1]:order()
  local is_first = arrays.steps(rows, 1, 0)
  for _, column in ipairs(repeated) do
    local numbers = units.number { column:take(order) }
    is_first = is_first & units.first_rows(numbers):take(numbers):eq(arrays.steps(rows, 1, 1))
  end
  local kept = order:filter(is_first):sorted()
  if #kept < FEWEST_ROWS then
    return columns, {}
  end
  return lists.map(columns, function(column)
    return column:take(kept)
  end), varying
end

---Where most columns wander from row to row, any two seem related; but their steps do not.
---@param columns Array[]
---@param memories number[]
---@return Array[]? steps nil unless the rows are such a chain
function independent_rows.steps(columns, memories)
  local wandering = lists.filter(columns, function(column, position)
    return memories[position] > 1 and column:slice(2):ne(column:slice(1, -2)):mean() > 0.7
  end)
  if 2 * #wandering <= #columns then
    return nil
  end
  return lists.map(columns, function(column, position)
    local later = column:slice(2):concat(column:slice(-2, -2))
    return memories[position] > 1 and later - column or column
  end)
end

return independent_rows
