-- From a quantity's value on every draw to its estimate and its interval.
local quantiles = require "sobolab.bind.quantiles"

local HIGHEST_LEVEL = 0.95 -- too few draws lie beyond it, so a higher one scales its interval

---@param values Array one for each draw
---@param level number
---@param freedom number the inference's: it stretches the interval as Student's t does a normal's
---@return number estimate their median
---@return number low
---@return number high
return function(values, level, freedom)
  local sorted, reached = values:sorted(), math.min(level, HIGHEST_LEVEL)
  local estimate = sorted:quantile(0.5)
  local stretch = quantiles.student(level, freedom) / quantiles.normal(reached)
  local below = math.max(estimate - sorted:quantile((1 - reached) / 2), 0)
  local above = math.max(sorted:quantile((1 + reached) / 2) - estimate, 0)
  return estimate, estimate - stretch * below, estimate + stretch * above
end
