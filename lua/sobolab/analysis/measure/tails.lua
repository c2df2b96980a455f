-- Smooth fits are flat a little beyond the rows, where a declared distribution may go on. If the
-- output goes on too, that input's effect is larger than any fit shows.
local dists = require "sobolab.bind.dist"

local LEAST_GROWTH, MOST_GROWTH = 1e-6, 10
local NORMALS = 30 -- the groups take turns with these

---@param data Training
---@return table<integer, number> growths by what share each group's effect would grow, if straight
local function growths_of(data)
  local growths, of_input = {}, data.inputs.groups.of_input
  for input, declared in ipairs(data.inputs.dists) do
    local x, group = data.x[input], of_input and of_input[input] or input
    if not (declared.from_rows or declared.levels) then
      local growth = dists.variance_beyond(declared, data.rows, x:min(), x:max())
      if growth > (growths[group] or LEAST_GROWTH) then
        growths[group] = math.min(growth, MOST_GROWTH)
      end
    end
  end
  return growths
end

---In half of the draws an effect grows, by the straight line's growth times a normal's size.
---@param parts Parts of the draws, which change
---@param data Training
---@param chance Chance
return function(parts, data, chance)
  local growths = data:once("growths beyond the rows", function()
    return growths_of(data)
  end)
  if not next(growths) then
    return
  end
  local count, whole = #data.inputs.groups.names, 1
  local normals = chance:normals(math.min(count, NORMALS))
  for group = 1, count do
    if growths[group] and parts.total[group] then
      local growth = growths[group] * normals[group % #normals + 1]:max(0)
      whole = whole + growth * parts.total[group]:max(0)
      parts.first[group] = parts.first[group] * (1 + growth)
      parts.total[group] = parts.total[group] * (1 + growth)
    end
  end
  parts.variance = parts.variance * whole
  for group, total in pairs(parts.total) do
    parts.first[group], parts.total[group] = parts.first[group] / whole, total / whole
  end
end
