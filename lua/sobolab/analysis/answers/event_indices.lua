-- The Sobol' indices of an event's indicator, for independent inputs. From a point in the event,
-- whose probability is p, draw a group of inputs anew, or all else, and see whether it stays there:
--
--   T = P(it leaves | the group is new) / (1 - p)
--   S = (P(it stays | all else is new) - p) / (1 - p)
local arrays = require "sobolab.bind.array"
local clamp = require "sobolab.base.clamp"
local distribution = require "sobolab.data.distribution"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local outputs = require "sobolab.analysis.answers.outputs"
local population = require "sobolab.analysis.answers.population"
local quantiles = require "sobolab.bind.quantiles"
local seed = require "sobolab.base.seed"
local sum_of = require "sobolab.models.sum_of"

local DRAWS, SECONDS = 32, 0.05

---@param points Points
---@param mass Array
---@param count integer
---@return Points chosen in proportion to their mass
---@return Array rows their positions
local function resample(points, mass, count)
  local positions = distribution.discrete("choice", arrays.steps(#mass, 1, 1), mass)
  local rows = positions:quantile(arrays.steps(count, 0.5, 1) / count) --[[@as Array]]
  return population.take(points, rows), rows
end

---@param own Points gives a group's inputs
---@param other Points gives the rest, and the noise
---@param group integer
---@param of_input? integer[]
---@return Points
local function mixed(own, other, group, of_input)
  local x = lists.map(own.x, function(column, input)
    return (of_input and of_input[input] or input) == group and column or other.x[input]
  end)
  return { x = x, scores = other.scores }
end

---@class EventPairs
---@field inside Points
---@field fresh Points
---@field weights Array[] with sum 1: of the points inside, for the model and then for each draw
---@field known? Uncertainty

---@param f Model
---@param rare RareSide
---@param sample EventPairs
---@param group integer
---@return Array first P(it stays | all else is new), for the model and then for each draw
---@return Array total P(it leaves | the group is new)
local function changes(f, rare, sample, group)
  ---@param points Points
  ---@return Array
  local function staying(points)
    local own, drawn = outputs.at(f, points, sample.known)
    return arrays.new(lists.map(lists.concat({ own }, drawn), function(values, position)
      return (rare.margin(values):gt(0) * sample.weights[position]):sum()
    end))
  end
  local of_input = f.inputs.groups.of_input
  return staying(mixed(sample.inside, sample.fresh, group, of_input)),
    1 - staying(mixed(sample.fresh, sample.inside, group, of_input))
end

---@param f Model
---@param runs Population
---@param rare RareSide
---@param known Uncertainty? with it, the points suit its draws too
---@param start integer the seed
---@return EventPairs
local function pair_up(f, runs, rare, known, start)
  local points = known and rare.simulation.few or rare.simulation.points
  local own, drawn = rare.simulation.own, {}
  if known then
    own, drawn = outputs.at(f, points, known)
  end
  local hits = lists.map(lists.concat({ own }, drawn), function(values)
    return rare.margin(values):gt(0)
  end)
  local any, seconds = sum_of(hits) + 1e-300, SECONDS / (2 * #f.inputs.groups.names)
  local count = outputs.affordable(known and known.draws or f, seconds, known and 128 or 1024, 4096)
  local inside, rows = resample(points, any * (points.weights or 1), count)
  local weights = lists.map(hits, function(hit)
    local weight = (hit / any):take(rows) + 1e-300
    return weight / weight:sum()
  end)
  local shuffled = population.normals(1, count, seed.derive(start, 1))[1]:order()
  local fresh = population.take(runs:draw(count, start), shuffled)
  return { inside = inside, fresh = fresh, weights = weights, known = known }
end

---@param f Model with its uncertainty
---@param runs Population
---@param rare RareSide
---@param asking Asking
---@return table<string, Estimate>? estimates nil if too few points lie in the event
return function(f, runs, rare, asking)
  local found = rare.simulation
  local mass = rare.margin(found.own):gt(0) * (found.points.weights or 1)
  local p, worth = mass:mean(), mass:sum() ^ 2 / ((mass ^ 2):sum() + 1e-300)
  if worth < 10 or p >= 1 then
    return nil
  end
  local known = f.uncertainty:thinned(DRAWS)
  local many = pair_up(f, runs, rare, nil, seed.derive(asking.seed, 11))
  local few = pair_up(f, runs, rare, known, seed.derive(asking.seed, 12))
  local points = 1 / (1 / worth + 1 / #many.weights[1] + 1 / runs:sample_size())
  local reach = quantiles.student(asking.level, known.freedom)
  ---@param own Array
  ---@param drawn Array
  ---@param offset number
  ---@return number[] estimate and its interval
  local function index(own, drawn, offset)
    local others, share = drawn:slice(2), clamp(own[1], 1 / points, 1 - 1 / points)
    local variance = ((others - drawn[1]) ^ 2):mean()
    local half = reach * math.sqrt(variance + share * (1 - share) / points)
    return ((own[1] - offset + arrays.new { 0, -half, half }) / (1 - p)):max(0):min(1):list()
  end
  local first, total = {}, {}
  for group = 1, #f.inputs.groups.names do
    local own_first, own_total = changes(f, rare, many, group)
    local drawn_first, drawn_total = changes(f, rare, few, group)
    total[group] = index(own_total, drawn_total, 0)
    first[group] = arrays.new(index(own_first, drawn_first, p)):min(arrays.new(total[group])):list()
  end
  ---@param shares number[][]
  ---@return Estimate
  local function collect(shares)
    return measure.collect(#shares, function(group)
      return shares[group][1], shares[group][2], shares[group][3]
    end)
  end
  return { first = collect(first), total = collect(total) }
end
