-- The output's mean, sd and quantiles over a population.
local arrays = require "sobolab.bind.array"
local domain = require "sobolab.models.domain"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local quantiles = require "sobolab.bind.quantiles"
local simulation = require "sobolab.analysis.answers.simulation"

---@class Quantile
---@field probability number
---@field value number
---@field value_lo number
---@field value_hi number

---@class Moments each comes with the ends of its interval, as `mean_lo` and `mean_hi`
---@field mean number
---@field sd number
---@field quantiles Quantile[]
---@field outcomes Array evenly spaced quantiles, for figures
---@field [string] any

local PROBABILITIES = { 0.05, 0.25, 0.5, 0.75, 0.95 }
local OUTCOMES = 512
local TAIL_DOUBT = 0.2 -- what lies beyond the rows may be wrong by this share
local WORK = { seconds = 0.03, least = 256, most = 2048 }

---@param values Array
---@return number[] statistics the mean, the variance, and then the quantiles
local function statistics(values)
  local found, sorted = { values:mean(), values:variance() }, values:sorted()
  for _, probability in ipairs(PROBABILITIES) do
    table.insert(found, sorted[math.ceil(probability * #sorted)])
  end
  return found
end

---@param drawn Array[] each statistic, which gains the error of distributions taken from rows
---@param found Simulation
---@param runs Population
local function add_sampling_errors(drawn, found, runs)
  local own, sorted, centre = found.own, found.own:sorted(), statistics(found.own)
  local quantities = { own, (own - centre[1]) ^ 2 }
  for position = 3, #centre do
    quantities[position] = own:le(centre[position])
  end
  local errors, normal = runs:sampling_errors(found.points, quantities), found.chance:normals(1)[1]
  drawn[1] = drawn[1] + errors[1] * normal
  drawn[2] = drawn[2] * (errors[2] / (centre[2] + 1e-300) * normal):exp()
  for position = 3, #centre do
    local moved = (PROBABILITIES[position - 2] + errors[position] * normal) * #sorted
    drawn[position] = drawn[position]
      + (sorted:take(moved:ceil():max(1):min(#sorted)) - centre[position])
  end
end

---The draws cannot show the mean of what the fit misses, which the rows only sample; nor the tails
---beyond the rows; nor the further, more extreme row that a column's own distribution lacks.
---@param known Uncertainty
---@param runs Population
---@param found Simulation
---@param mean Quantity its interval widens
---@param sd Quantity likewise
local function allow_for_unseen(known, runs, found, mean, sd)
  local beyond = domain.distance(known.domain, found.points.x):gt(0)
  local deviations, unseen = (found.own - mean.value):abs(), math.min(1 / runs:sample_size(), 1)
  local least = quantiles.normal(found.level) * math.sqrt(known.missed / known.clusters)
    + TAIL_DOUBT * (beyond * deviations):mean()
  mean.low = math.min(mean.low, mean.value - least)
  mean.high = math.max(mean.high, mean.value + least)
  local tails = TAIL_DOUBT * (beyond * deviations ^ 2):mean()
  sd.high = math.sqrt(sd.high ^ 2 + tails + unseen * deviations:quantile(1 - unseen) ^ 2)
end

---@param f Model
---@param found Quantity a value of the output
---@return Quantity
local function bounded(f, found)
  if not f.uncertainty then
    return found
  end
  local held = f.uncertainty:bounded {
    value = arrays.new { found.value },
    low = arrays.new { found.low },
    high = arrays.new { found.high },
  }
  return { value = held.value[1], low = held.low[1], high = held.high[1] }
end

---@param f Model
---@param runs Population
---@param asking Asking
---@return Moments
return function(f, runs, asking)
  local found = simulation.run(f, function(count, start)
    return runs:draw(count, start)
  end, asking, WORK)
  local drawn = found:on_draws(statistics)
  if runs:sample_size() < math.huge then
    add_sampling_errors(drawn, found, runs)
  end
  local mean, sd = found:quantity(drawn[1]), found:quantity(drawn[2]:max(0):sqrt(), 0)
  if f.uncertainty then
    allow_for_unseen(f.uncertainty, runs, found, mean, sd)
  end
  local moments = measure.write(measure.write({}, "mean", bounded(f, mean)), "sd", sd)
  moments.quantiles = lists.map(PROBABILITIES, function(probability, position)
    local quantile = bounded(f, found:quantity(drawn[position + 2]))
    return measure.write({ probability = probability }, "value", quantile)
  end)
  moments.outcomes = found.own:quantile(arrays.steps(OUTCOMES, 0.5, 1) / OUTCOMES)
  return moments
end
