-- Evenly spaced numbers.
local array = require "sobolab.data.array"
local bind = require "sobolab.bind.array"
local check = require "sobolab.base.check"

---@param from number
---@param to number
---@param count? integer
---@return Array
return function(from, to, count)
  from, to = check.number()(from, "linspace: from"), check.number()(to, "linspace: to")
  count = check.integer(1, array.LONGEST)(count or 50, "linspace: count")
  local shares = bind.steps(count - 1, 0, 1) / (count - 1)
  return (from + shares * (to + 0.0 - from)):concat { count > 1 and to or from }
end
