local linspace = require "sobolab.data.linspace"

---`count` evenly spaced numbers, from `from` to `to`.
---@param from number
---@param to number
---@param count? integer 50 by default
---@return Array
---@usage linspace(0, 1, 5)
return function(from, to, count)
  return linspace(from, to, count)
end
