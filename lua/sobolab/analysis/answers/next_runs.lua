-- Where further runs would do most for the probability of an event (Echard, Gayton and Lemaire,
-- 2011): at likely points, on whose side of the threshold the draws disagree.
local arrays = require "sobolab.bind.array"
local importance = require "sobolab.analysis.answers.importance"
local lists = require "sobolab.base.lists"
local population = require "sobolab.analysis.answers.population"
local sum_of = require "sobolab.models.sum_of"

local next_runs = {}

local STRETCH, FURTHEST = 2, 5 -- normal scores
local NEAREST, LEAST_DOUBT = 0.02, 1e-15 -- this share of the points has at least this doubt

---@param given Inputs
---@param x Array[]
---@return (number|string)[][] rows with categories by name
local function as_rows(given, x)
  return lists.map(lists.up_to(#x[1]), function(row)
    return lists.map(given.dists, function(law, input)
      return law.levels and law.levels[x[input][row] + 1] or x[input][row]
    end)
  end)
end

---Rows far out in every direction, so that the fit sees each part of a rare event before any one
---part draws the runs.
---@param given Inputs
---@param count integer
---@param start integer the seed
---@return (number|string)[][] rows
function next_runs.exploring(given, count, start)
  local runs = population.of { inputs = given }
  local scores = lists.map(population.normals(runs:width(), count, start), function(column)
    return (STRETCH * column):max(-FURTHEST):min(FURTHEST)
  end)
  return as_rows(given, runs:at(scores).x)
end

---A point's doubt is the chance that it lies on the other side, Phi(-|mean| / sd) over the draws.
---Where they all agree, the points nearest to the threshold are next.
---@param given Inputs
---@param rare RareSide
---@param count integer
---@return (number|string)[][] rows
function next_runs.in_doubt(given, rare, count)
  local points, margins = rare.simulation.few, lists.map(rare.simulation.drawn, rare.margin)
  local mean = sum_of(margins) / #margins
  local variance = sum_of(lists.map(margins, function(margin)
    return (margin - mean) ^ 2
  end)) / #margins
  local sureness = mean:abs() / (variance:sqrt() + 1e-300)
  local doubt = population.NORMAL:cdf(-sureness:min(30)) * (points.weights or 1)
  local is_near = mean:abs():ranks():le(NEAREST * #mean)
  local scores = lists.copy(points.scores, #given)
  local rows = importance.spread_out(scores, doubt + LEAST_DOUBT * is_near, count)
  return as_rows(given, population.take(points, arrays.new(rows)).x)
end

return next_runs
