-- How far the output's distribution shifts when an input is known, for independent inputs. With D
-- the conditional distribution function less the overall one:
--
--   delta (Borgonovo, 2007)             the mean, over the input's values, of half D's variation
--   PAWN (Pianosi and Wagener, 2018)    the median, over tenths of its range, of the largest |D|
--
-- Each value or tenth has the same points for the other inputs, so an idle input gets exactly 0.
local arrays = require "sobolab.bind.array"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local outputs = require "sobolab.analysis.answers.outputs"
local population = require "sobolab.analysis.answers.population"
local quantiles = require "sobolab.bind.quantiles"
local units = require "sobolab.bind.units"

local SLICES = { delta = 24, pawn = 10 }
local LEVELS = 128 -- of the output, at which D is taken
local WIGGLE = 5 -- sds of the points' error in D; a smaller turn is their doing
local DRAWS, SECONDS = 16, 0.5
local POINTS_ERROR = 0.25 -- over the root of the points in a slice

---@param gaps number[] D, from the lowest output to the highest
---@param least number the smallest turn that counts
---@return number half the sum of its rises and falls
local function half_variation(gaps, least)
  local sum, turn, extreme = 0, 0, 0
  for _, gap in ipairs(gaps) do
    if (gap - extreme) * (extreme - turn) > 0 then
      extreme = gap
    elseif math.abs(gap - extreme) > least then
      sum, turn, extreme = sum + math.abs(extreme - turn), extreme, gap
    end
  end
  return (sum + math.abs(extreme - turn) + math.abs(extreme)) / 2
end

---@param kind "delta"|"pawn"
---@param values Array slice after slice
---@param slice_of Array from 0
---@return number
local function shift(kind, values, slice_of)
  local slices, size = SLICES[kind], #values // SLICES[kind]
  local ranks, point_of = values:ranks(), arrays.steps(#values, 0, 1) % size + 1
  local levels = (ranks * LEVELS / #values):ceil()
  local moved = (ranks - units.means(ranks, point_of):take(point_of)):abs() / #values
  local errors = (units.means(moved, slice_of + 1) / size):sqrt() -- of D
  local cells = (slice_of * LEVELS + levels):concat { slices * LEVELS }
  local counts = units.sums(arrays.steps(#values, 1, 0):concat { 0 }, cells)
  local overall = units.sums(counts, arrays.steps(#counts, 0, 1) % LEVELS + 1) / slices
  local shifts = arrays.new(lists.map(lists.up_to(slices), function(slice)
    local gaps = (counts:slice((slice - 1) * LEVELS + 1, slice * LEVELS) - overall):cumsum() / size
    local largest = gaps:abs():max()
    return kind == "pawn" and largest
      or math.max(largest, half_variation(gaps:list(), WIGGLE * errors[slice]))
  end))
  return kind == "pawn" and shifts:median() or shifts:mean()
end

---@param f Model
---@param runs Population
---@param kind "delta"|"pawn"
---@param size integer points a slice
---@param known Uncertainty? whose draws are wanted too
---@param start integer the seed
---@return Array[] shifts for each input: the model's own, and then each draw's
local function of_inputs(f, runs, kind, size, known, start)
  local index = arrays.steps(size * SLICES[kind], 0, 1)
  local base, slice_of = population.take(runs:draw(size, start), index % size + 1), index // size
  return lists.map(f.inputs.dists, function(law, input)
    local within = kind == "pawn" and population.NORMAL:cdf(base.scores[input]) or 0.5
    local x = lists.copy(base.x)
    x[input] = law:quantile((slice_of + within) / SLICES[kind])
    local own, drawn = outputs.at(f, { x = x, scores = base.scores }, known)
    return arrays.new(lists.map(lists.concat({ own }, drawn), function(values)
      return shift(kind, values, slice_of)
    end))
  end)
end

---@param f Model
---@param runs Population
---@param kind "delta"|"pawn"
---@param asking Asking
---@return Estimate
return function(f, runs, kind, asking)
  local known, slices = f.uncertainty and f.uncertainty:thinned(DRAWS), SLICES[kind] * #f.inputs
  local size = asking.n and math.max(asking.n // slices, 16)
    or outputs.affordable(f, SECONDS / slices, 512, 4096)
  local own = of_inputs(f, runs, kind, size, nil, asking.seed)
  local few = known and outputs.affordable(known.draws, SECONDS / slices, 128, 256)
  local drawn = few and of_inputs(f, runs, kind, few, known, asking.seed)
  local reach = quantiles.student(asking.level, known and known.freedom or size)
  return measure.collect(#f.inputs, function(input)
    local value = own[input][1]
    local variance = math.min(POINTS_ERROR ^ 2 / size, value ^ 2)
      + value * (1 - value) / runs:sample_size() / 2
    if drawn then
      variance = variance + ((drawn[input]:slice(2) - drawn[input][1]) ^ 2):mean()
    end
    local half = reach * math.sqrt(variance)
    return value, math.max(value - half, 0), math.min(value + half, 1)
  end)
end
