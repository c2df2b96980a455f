-- Shallow copies of tables with any keys, such as options.
local maps = {}

---Sets each field of `from` in `into`.
---@param into table
---@param from table
---@return table into
function maps.update(into, from)
  for key, value in pairs(from) do
    into[key] = value
  end
  return into
end

---@param map table
---@return table copy without the metatable
function maps.copy(map)
  return maps.update({}, map)
end

return maps
