local range = require "sobolab.data.range"

---The numbers from `from` up to and including `to`, as Lua's `for` counts them.
---@param from number
---@param to number
---@param step? number 1 by default; negative to count down
---@return Array
---@usage range(50, 500, 50)
return function(from, to, step)
  return range(from, to, step)
end
