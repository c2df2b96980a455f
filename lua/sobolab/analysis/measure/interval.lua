-- From a quantity's value on every draw to its estimate and its interval.
local arrays = require "sobolab.bind.array"
local quantiles = require "sobolab.bind.quantiles"
local statistics = require "sobolab.bind.array_statistics"

local HIGHEST_LEVEL = 0.95 -- too few draws lie beyond it, so a higher one scales its interval

local last = {} -- thousands of calls in a row have the same level

---@param values Array one for each draw
---@param level number
---@param freedom number the inference's: it stretches the interval as Student's t does a normal's
---@return number estimate their median
---@return number low
---@return number high
return function(values, level, freedom)
  if level ~= last.level or freedom ~= last.freedom then
    local reached = math.min(level, HIGHEST_LEVEL)
    last = {
      level = level,
      freedom = freedom,
      probabilities = arrays.new { (1 - reached) / 2, 0.5, (1 + reached) / 2 },
      stretch = quantiles.student(level, freedom) / quantiles.normal(reached),
    }
  end
  local found = statistics.quantiles(statistics.present(values), last.probabilities)
  local estimate = found[2]
  return estimate,
    estimate - last.stretch * (estimate - found[1]),
    estimate + last.stretch * (found[3] - estimate)
end
