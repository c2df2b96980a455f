-- Rows in sequence, such as a Markov chain's or a time series', where each resembles the last.
local arrays = require "sobolab.bind.array"
local units = require "sobolab.bind.units"

local sequence = {}

local LOOKED_AT, FEW_VALUES, FEWEST_ROWS = 20000, 12, 30

---@param values Array
---@param lag integer
---@return number
local function autocorrelation(values, lag)
  return values:slice(1, #values - lag):correlation(values:slice(lag + 1))
end

---A sorted column, and one that a grid sweeps again and again, only look like a chain.
---@param ranks Array
---@return boolean
local function wanders(ranks)
  local steps = ranks:slice(2) - ranks:slice(1, -2)
  local rises, falls = steps:gt(0):sum(), steps:lt(0):sum()
  return math.min(rises, falls) > 0.2 * (rises + falls)
    and select(2, units.number { steps }) > FEW_VALUES
end

---How many rows of a column are worth one independent row: its integrated autocorrelation time,
---1 + 2 sum of rho(k), summed at doubling lags until rho has died away.
---@param column Array with no missing value
---@return number
function sequence.memory(column)
  if #column < FEWEST_ROWS or column:levels() then
    return 1
  end
  local ranks = column:slice(1, LOOKED_AT):ranks()
  local rho = autocorrelation(ranks, 1)
  if not (rho > math.max(0.3, 4 / math.sqrt(#ranks)) and wanders(ranks)) then
    return 1
  end
  local sum, lag = rho, 1
  while rho > 0.05 and 4 * lag < #ranks do
    local further = math.max(autocorrelation(ranks, 2 * lag), 0)
    sum, rho, lag = sum + lag * (rho + further) / 2, further, 2 * lag
  end
  return 1 + 2 * sum
end

---Numbers for `count` stretches of consecutive rows.
---@param rows integer
---@param count integer
---@return Array
function sequence.stretches(rows, count)
  return arrays.steps(rows, 0, 1) * count // rows + 1
end

return sequence
