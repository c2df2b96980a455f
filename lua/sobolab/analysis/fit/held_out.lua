-- How well an ensemble predicts rows that its fits did not see.
local units = require "sobolab.bind.units"

---@class HeldOut
---@field missed number the mean square of the residuals
---@field missed_error number its standard error
---@field variance number of the output, about the other folds' mean, with the scatter of repeats
---@field q2 number
---@field informative boolean whether it beats the mean beyond chance
---@field clusters integer how many were held out

local CLEAR = 2.5 -- standard errors

---@param problem Problem
---@param folds Folds
---@param residuals Array fold after fold
---@return HeldOut
return function(problem, folds, residuals)
  local rows = problem.rows
  local weights = problem.weights and problem.weights:take(folds.order) or 1
  local clusters, count = units.number { rows.clusters:take(folds.order) }
  ---@param values Array
  ---@return number mean
  ---@return number standard_error
  local function average(values)
    values = values * weights
    local mean = values:mean()
    return mean, math.sqrt((units.sums(values - mean, clusters) ^ 2):sum()) / #values
  end
  local missed, missed_error = average(residuals ^ 2)
  local gain, gain_error = average(folds:residuals() ^ 2 - residuals ^ 2)
  local variance = gain + missed + rows.scatter
  return {
    missed = missed,
    missed_error = missed_error,
    variance = variance,
    q2 = gain / variance,
    informative = gain > CLEAR * gain_error or gain > variance / 2,
    clusters = count,
  }
end
