-- A folder of Lua files as a table that loads each on first use. The public names and the commands
-- are such folders, so adding one is adding a file.
local system = require "sobolab.bind.system"

local folder = {}

---@param module string such as "sobolab.api"
---@return string[] files without ".lua"
---@return string[] folders
function folder.contents(module)
  local files, folders = {}, {}
  local path = system.root:gsub("[][*?\\]", "\\%0") .. "/lua/" .. module:gsub("%.", "/")
  for _, entry in ipairs(system.glob(path .. "/*")) do
    files[#files + 1] = entry:match("([%w_]+)%.lua$")
    folders[#folders + 1] = entry:match("([%w_]+)/$")
  end
  return files, folders
end

---@param module string
---@return string[] names in order
---@return table<string, "file"|"folder"> kinds
function folder.list(module)
  local names, folders = folder.contents(module)
  local kinds = {}
  for _, name in ipairs(names) do
    kinds[name] = "file"
  end
  for _, name in ipairs(folders) do
    if not kinds[name] then
      names[#names + 1], kinds[name] = name, "folder"
    end
  end
  table.sort(names)
  return names, kinds
end

---@param module string
---@param label? string what users call the table; with it, an unknown name is an error
---@return table
function folder.open(module, label)
  local names, kinds = folder.list(module)
  local meta = { names = names, label = label }
  function meta.__index(members, name)
    if kinds[name] then
      local inner = module .. "." .. name
      members[name] = kinds[name] == "file" and require(inner)
        or folder.open(inner, label and label .. "." .. name or name)
    elseif label and type(name) == "string" then
      local hint = require("sobolab.base.check").hint(name, names)
      error(("there is no %s.%s%s"):format(label, name, hint), 0)
    end
    return rawget(members, name)
  end
  function meta.__pairs(members)
    for _, name in ipairs(names) do
      local _ = members[name]
    end
    return next, members
  end
  function meta.__tostring()
    return (label or "sobolab") .. ": " .. table.concat(names, ", ")
  end
  return setmetatable({}, meta)
end

return folder
