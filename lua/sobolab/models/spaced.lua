local arrays = require "sobolab.bind.array"

---At most `most` of the positions from 1 to `count`, evenly spaced.
---@param count integer
---@param most integer
---@return Array
return function(count, most)
  local kept = math.min(count, most)
  return arrays.steps(kept, 1, count / kept):floor()
end
