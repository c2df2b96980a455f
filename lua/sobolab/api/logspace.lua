local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local linspace = require "sobolab.data.linspace"

---`count` numbers in equal ratios, from `from` to `to`. The ends are values, not exponents.
---@param from number positive
---@param to number positive
---@param count? integer 50 by default
---@return Array
---@usage logspace(50, 5000, 9):round()
return function(from, to, count)
  from, to = check.positive(from, "logspace: from"), check.positive(to, "logspace: to")
  count = check.integer(1, array.LONGEST)(count or 50, "logspace: count")
  local values = 10 ^ linspace(math.log(from, 10), math.log(to, 10), count)
  return array.methods.concat({ from }, values:slice(2, -2), { count > 1 and to or nil })
end
