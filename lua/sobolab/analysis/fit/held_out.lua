-- How well an ensemble predicts rows that its fits did not see.
local clamp = require "sobolab.base.clamp"
local units = require "sobolab.bind.units"

---@class HeldOut
---@field missed number the mean square of the residuals
---@field missed_error number its standard error
---@field q2 number
---@field unexplained number 1 - q2, held to [0, 1]
---@field informative boolean whether it beats the mean beyond chance
---@field clusters integer how many were held out
---@field is_clustered boolean the residuals of a cluster go together

local CLEAR = 2.5 -- standard errors
local TOGETHER = 0.3 -- correlation of two residuals in one cluster

---Whether the output differs between a few points that were each run several times, by the
---Kruskal-Wallis test, in Wilson and Hilferty's normal form. Held-out errors need far more rows.
---@param rows Rows
---@return boolean
local function points_differ(rows)
  local n = rows.data.rows
  local points, count = units.number(rows.data.x)
  if 2 * count > n or rows.cluster_count < n then
    return false
  end
  local ranks = rows.data.y:ranks()
  local statistic = (n - 1) * units.means(ranks, points):take(points):variance() / ranks:variance()
  local spread = 2 / (9 * (count - 1))
  return (statistic / (count - 1)) ^ (1 / 3) > 1 - spread + CLEAR * math.sqrt(spread)
end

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
  local means, sizes = units.means(residuals, clusters)
  local products = ((means * sizes) ^ 2):sum() - (residuals ^ 2):sum()
  return {
    is_clustered = count < #residuals
      and products > TOGETHER * missed * (sizes * (sizes - 1)):sum(),
    missed = missed,
    missed_error = missed_error,
    q2 = gain / variance,
    unexplained = clamp(1 - gain / variance, 0, 1),
    informative = gain > CLEAR * gain_error
      or gain > variance / 2
      or gain > 0 and points_differ(rows),
    clusters = count,
  }
end
