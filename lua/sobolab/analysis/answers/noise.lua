-- What repeated runs of a stochastic simulator add: the indices of its mean response, and of the
-- size of its noise.
local clamp = require "sobolab.base.clamp"
local interval = require "sobolab.analysis.measure.interval"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local result = require "sobolab.measures.result"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

local noise = {}

local FEWEST_POINTS = 20

---The shares of the variance that is no noise.
---@param analysis Analysis
---@param inference Inference
---@param drawn DrawnShares
---@return Indices
function noise.mean_response(analysis, inference, drawn)
  local own_of, estimates = lists.positions(inference.draws.inputs.groups.names), {}
  local signal = (1 - drawn.noise):max(1e-12)
  for _, key in ipairs { "first", "total", analysis.dependent and "shapley" or nil } do
    estimates[key] = measure.collect(#analysis.names, function(group)
      local shares = drawn[key][own_of[analysis.names[group]]]
      if not shares then
        return 0.0, 0.0, 0.0
      end
      local value, low, high = interval(shares / signal, analysis.level, inference.freedom)
      low = analysis[key .. "_lo"][group] > 0 and low or 0
      high = math.max(high, analysis[key .. "_hi"][group])
      return clamp(value, 0, 1), clamp(low, 0, 1), clamp(high, 0, 1)
    end)
  end
  for _, part in ipairs(analysis.dependent and {} or { "value", "low", "high" }) do
    for group, first in ipairs(estimates.first[part]) do
      estimates.total[part][group] = math.max(estimates.total[part][group], first)
    end
  end
  local fields = { names = analysis.names, level = analysis.level, method = analysis.method }
  fields.title, fields.dependent = "the mean of " .. analysis.output, analysis.dependent
  return result.new(fields, estimates)
end

---Each repeated point, with the sd of its outputs as the output.
---@param problem Problem
---@return Training? nil if too few points are repeated
function noise.sizes(problem)
  local data, rows = problem.data, problem.rows
  local means, counts = units.means(data.y, rows.of_original)
  local squares = units.sums((data.y - means:take(rows.of_original)) ^ 2, rows.of_original)
  local repeated = counts:gt(1):which()
  if #repeated < FEWEST_POINTS then
    return nil
  end
  local first = data:take(units.first_rows(rows.of_original):take(repeated))
  local sds = (squares:take(repeated) / (counts:take(repeated) - 1)):sqrt()
  local sizes = training.new(data.inputs, first.x, sds, "the sd of " .. data.name)
  sizes.marks.clusters, sizes.marks.chosen = first.marks.clusters, first.marks.chosen
  return sizes
end

return noise
