-- Importance sampling of a rare event. Scores are drawn from a mixture of unit normals, whose
-- centres climb towards the event by the cross-entropy method (Kurtz and Song, 2013).
local arrays = require "sobolab.bind.array"
local distribution = require "sobolab.data.distribution"
local lists = require "sobolab.base.lists"
local population = require "sobolab.analysis.answers.population"
local seed = require "sobolab.base.seed"
local sum_of = require "sobolab.models.sum_of"

local importance = {}

---@class Component
---@field centre number[]
---@field share number

---@alias Mixture Component[]

local COMPONENTS, SWEEPS, MOST_STAGES = 10, 3, 10
local ELITE = 0.15 -- the share of a stage's points that the next one aims at
local UNMOVED = 0.15 -- the share that stays where it was, which bounds the weights
local CLEAR = 3 -- standard errors; a centre's coordinate below that is taken for 0

---@param mixture Mixture
---@param scores Array[]
---@return Array[] densities of each component, times its share, over the normal density
local function densities(mixture, scores)
  return lists.map(mixture, function(component)
    local exponent = 0 * scores[1]
    for position, shift in ipairs(component.centre) do
      if shift ~= 0 then
        exponent = exponent + shift * (scores[position] - shift / 2)
      end
    end
    return component.share * exponent:exp()
  end)
end

---@param runs Population
---@param mixture Mixture with no component, the points are a plain sample
---@param count integer
---@param start integer the seed
---@return Points
function importance.draw(runs, mixture, count, start)
  if not mixture[1] then
    return runs:draw(count, start)
  end
  local scores = population.normals(runs:width() + 1, count, start)
  local shares = arrays.new(lists.map(mixture, function(component)
    return component.share
  end))
  local chosen = distribution
    .discrete("choice", arrays.steps(#mixture, 1, 1), shares)
    :quantile(population.NORMAL:cdf(table.remove(scores, 1))) --[[@as Array]]
  for position, column in ipairs(scores) do
    local shifts = arrays.new(lists.map(mixture, function(component)
      return component.centre[position] or 0
    end))
    scores[position] = column + shifts:take(chosen)
  end
  local points = runs:at(scores)
  points.weights = 1 / sum_of(densities(mixture, scores))
  return points
end

---Rows that lie far apart, so that each part of a region gets one.
---@param scores Array[]
---@param worth Array of each row
---@param count integer
---@return integer[] rows no more than have any worth
function importance.spread_out(scores, worth, count)
  local rows, nearest = {}, 0 * worth + 1e6
  while #rows < count and (worth * nearest):max() > 0 do
    local row = math.tointeger((-worth * nearest):order()[1])
    table.insert(rows, row)
    nearest = nearest:min(sum_of(lists.map(scores, function(column)
      return (column - column[row]) ^ 2
    end)))
  end
  return rows
end

---A few steps of expectation and maximisation. Shares are evened out, lest a part be starved.
---@param scores Array[]
---@param weights Array
---@return Mixture
local function fit_mixture(scores, weights)
  local mixture = lists.map(importance.spread_out(scores, weights, COMPONENTS), function(row)
    local centre = lists.map(scores, function(column)
      return column[row]
    end)
    return { centre = centre, share = 1 }
  end)
  for _ = 1, SWEEPS do
    local own = densities(mixture, scores)
    local scaled = weights / weights:sum() / (sum_of(own) + 1e-300)
    for position, component in ipairs(mixture) do
      local belonging = own[position] * scaled + 1e-100
      local mass = belonging:sum()
      local least = math.min(CLEAR * math.sqrt((belonging ^ 2):sum()) / mass, 1)
      component.share = (1 - UNMOVED) * (mass + 1 / #mixture) / 2
      component.centre = lists.map(scores, function(column)
        local shift = (belonging * column):sum() / mass
        return math.abs(shift) > least and shift or 0
      end)
    end
  end
  table.insert(mixture, { centre = {}, share = UNMOVED })
  local total = 0
  for _, component in ipairs(mixture) do
    total = total + component.share
  end
  for _, component in ipairs(mixture) do
    component.share = component.share / total
  end
  return mixture
end

---A mixture that suits several versions of the event at once.
---@param runs Population
---@param margins_at fun(points: Points): Array[] each version's, which is above 0 in the event
---@param count integer points at each stage
---@param start integer the seed
---@return Mixture
function importance.aim(runs, margins_at, count, start)
  local mixture, reached = {}, -math.huge
  for stage = 1, MOST_STAGES do
    local points = importance.draw(runs, mixture, count, seed.derive(start, -stage))
    local margins = margins_at(points)
    local highest = margins[1]
    for _, margin in ipairs(margins) do
      highest = highest:max(margin)
    end
    local level = math.min(highest:quantile(1 - ELITE), 0)
    local elite = highest:gt(level):which()
    if #elite < 2 or level <= reached or stage == 1 and level == 0 then
      break
    end
    local versions = sum_of(lists.map(margins, function(margin)
      return margin:take(elite):gt(level)
    end))
    local aimed = population.take(points, elite)
    mixture, reached = fit_mixture(aimed.scores, versions:sqrt() * (aimed.weights or 1)), level
    if level == 0 then
      break
    end
  end
  return mixture
end

return importance
