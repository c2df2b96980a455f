-- Numbers in equal steps.
local array = require "sobolab.data.array"
local bind = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local text = require "sobolab.base.text"

-- The power of 10 that makes both whole, so that the third step of 0.1 is the 0.3 that one types.
local function decimal_scale(from, step, count)
  for digits = 0, 12 do
    local scale = 10 ^ digits
    local first, stride = (from * scale + 0.5) // 1, (step * scale + 0.5) // 1
    if first / scale == from and stride / scale == step then
      return math.abs(first) + count * math.abs(stride) < 2 ^ 53 and scale, first, stride
    end
  end
end

---@param from number
---@param to number
---@param step? number
---@return Array
return function(from, to, step)
  from, to = check.number()(from, "range: from") + 0.0, check.number()(to, "range: to") + 0.0
  step = step == nil and 1 or check.number()(step, "range: step")
  if step == 0 then
    failure.raise("range: the step cannot be 0")
  end
  local rounding = math.min(1e-15 * (math.abs(from) + math.abs(to)) / math.abs(step), 1e-3)
  local count = math.max(math.floor((to - from) / step + rounding) + 1, 0)
  if count > array.LONGEST then
    failure.raise("range: that is over %s", text.count(array.LONGEST, "value"))
  end
  local scale, first, stride = decimal_scale(from, step, count)
  return scale and scale > 1 and bind.steps(count, first, stride) / scale
    or bind.steps(count, from, step)
end
