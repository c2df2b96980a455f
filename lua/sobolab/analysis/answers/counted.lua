-- A check on a probability that needs no fit: how many of the rows are in the event.
local event = require "sobolab.analysis.answers.event"
local measure = require "sobolab.measures.measure"
local quantiles = require "sobolab.bind.quantiles"

local SURE = 0.9999

---Wilson's (1927) interval.
---@param share number
---@param rows number
---@param level number
---@return Quantity
local function wilson(share, rows, level)
  local z2 = quantiles.normal(level) ^ 2 / rows
  local middle = (share + z2 / 2) / (1 + z2)
  local half = math.sqrt(z2 * share * (1 - share) + z2 * z2 / 4) / (1 + z2)
  return { value = share, low = math.max(middle - half, 0), high = math.min(middle + half, 1) }
end

---Where the rows plainly contradict the fit, as when many of them
---lie at the threshold itself, their own count is the answer.
---@param analysis Indices whose rows are a sample of the inputs
---@param found Probability may change
---@return boolean whether it did
return function(analysis, found)
  local y, rows = analysis.data.y, analysis.surrogate.uncertainty.clusters
  local hits = event.margin(found)(y):gt(0)
  local allowed = wilson(hits:mean(), rows, SURE)
  local at_threshold = y:eq(found.above or found.below):sum() > 1
  local low = at_threshold and found.probability or found.probability_lo
  local high = at_threshold and found.probability or found.probability_hi
  local is_chance = math.abs(hits:mean() - found.probability) * rows < 4
  if is_chance or low <= allowed.high and high >= allowed.low then
    return false
  end
  measure.write(found, "probability", wilson(hits:mean(), rows, analysis.level or 0.95))
  found.notes = {
    "The fit does not follow the output near the threshold, so the probability is the share of \z
      the rows, and the event has no indices.",
  }
  return true
end
