local array = require "sobolab.data.array"

---`yes` where `test` is true, and `no` where it is 0. A test comes from a comparison such as
---x:gt(0.5) or x:eq("oak"), and tests combine with & (and), | (or) and ~ (not).
---@param test Array
---@param yes Array|number|string
---@param no Array|number|string
---@return Array
---@usage where(array{1, 2, 3}:gt(1), 10, 0)
return function(test, yes, no)
  return array.methods.where(test, yes, no)
end
