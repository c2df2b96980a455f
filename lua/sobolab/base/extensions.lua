-- Methods that a class gains from a later layer, such as a model's `truth`. The class asks for them
-- by name, and public.lua says where each is, so no layer names one that comes after it.
local extensions = {}

---@type table<string, table<string, string>>
local modules = {}

---@param class string
---@param module string it returns a table with those names, and is loaded on their first use
---@param names string[]
function extensions.declare(class, module, names)
  modules[class] = modules[class] or {}
  for _, name in ipairs(names) do
    modules[class][name] = module
  end
end

---@param class string
---@param name any
---@return any member nil if none was declared
function extensions.find(class, name)
  local module = modules[class] and modules[class][name]
  return module and require(module)[name]
end

return extensions
