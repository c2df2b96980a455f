local array = require "sobolab.data.array"

---Makes an array from a list of numbers, or of strings for categories.
---@param values (number|string)[]
---@return Array
---@usage array{1, 2, 3}
return function(values)
  return array.check(values, "array: values")
end
