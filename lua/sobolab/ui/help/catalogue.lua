-- Everything that has help: the public names, the classes of their results, and their methods.
local comments = require "sobolab.ui.help.comments"
local folder = require "sobolab.base.folder"
local public = require("sobolab.base.environment").public
local system = require "sobolab.bind.system"

local catalogue = {}

---@class Entry: Comment
---@field name string such as "sobol", "fit.mars", "Model" or "Model:sample"
---@field owner? string the class of a method, or the table that a function is in
---@field key? string its name there

local function each_file(module, visit)
  local path = system.root .. "/lua/" .. module:gsub("%.", "/")
  local files, folders = folder.contents(module)
  for _, name in ipairs(files) do
    visit(module .. "." .. name, path .. "/" .. name .. ".lua")
  end
  for _, name in ipairs(folders) do
    each_file(module .. "." .. name, visit)
  end
end

local function entry_name(comment, api_name)
  local code = comment.code:gsub("^function ", "")
  local holder, key = code:match("^([%w_]+)[.:]([%w_]+)")
  if comment.class then
    return comment.class
  elseif not comment.usage[1] then
    return nil
  elseif code:find("^[%w_.]*methods:") then -- of one kind of model
    return "Model:" .. code:match(":([%w_]+)")
  elseif holder and holder:find("^%u") then
    return holder .. ":" .. key
  end
  return api_name and (key and api_name .. "." .. key or api_name)
end

local entries

---The places of examples that belong to no public name, and so would never be shown or run.
catalogue.strays = {}

local function all()
  if not entries then
    entries = {}
    each_file("sobolab", function(module, path)
      for _, comment in ipairs(comments.read(path)) do
        local name = entry_name(comment, module:match("^sobolab%.api%.(.*)$"))
        if name then
          comment.name, comment.owner, comment.key = name, name:match("^(.*)[.:](.*)$")
          entries[name] = comment
        elseif comment.usage[1] then
          table.insert(catalogue.strays, path .. ":" .. comment.line)
        end
      end
    end)
  end
  return entries
end

---@param name string
---@return Entry?
function catalogue.named(name)
  return all()[name]
end

---The entries that pass a test, in the order of their names.
---@param test fun(entry: Entry): any
---@return Entry[]
function catalogue.select(test)
  local found = {}
  for _, entry in pairs(all()) do
    found[#found + 1] = test(entry) and entry or nil
  end
  table.sort(found, function(a, b)
    return a.name < b.name
  end)
  return found
end

---The methods of a class, the functions in a table such as "fit", or with nil the global functions.
---@param owner? string
---@return Entry[]
function catalogue.members(owner)
  return catalogue.select(function(entry)
    return entry.owner == owner and not entry.class
  end)
end

---The public tables of functions, such as "fit".
---@return string[]
function catalogue.tables()
  local names = {}
  for _, name in ipairs(getmetatable(public).names) do
    names[#names + 1] = catalogue.members(name)[1] and name or nil
  end
  return names
end

---The classes that users meet: those that have methods, or that a public function returns.
---@return Entry[]
function catalogue.classes()
  local met = {}
  for _, entry in pairs(all()) do
    met[entry.owner or ""] = true
    for _, result in ipairs(entry.returns) do
      met[result.type:match("^[%w_]*")] = true
    end
  end
  return catalogue.select(function(entry)
    return entry.class and met[entry.name]
  end)
end

---The public value that a dotted name stands for.
---@param name string
---@return any
function catalogue.value(name)
  local value = public
  for key in name:gmatch("[^.]+") do
    value = type(value) == "table" and value[key] or nil
  end
  return value
end

local function same_words(class, type_name)
  return class.type_name == type_name or class.name:lower() == type_name
end

---The entry of a public function or method, or that of an object's class.
---@param value any
---@return Entry?
function catalogue.of(value)
  local meta = debug.getmetatable(value)
  local type_name = meta and rawget(meta, "__name")
  local place = type(value) == "function" and debug.getinfo(value, "S")
  return catalogue.select(function(entry)
    if entry.class then
      return type_name and same_words(entry, type_name)
    elseif entry.name:find(":") then
      return place and place.source == "@" .. entry.path and place.linedefined == entry.line
    end
    return not type_name and rawequal(catalogue.value(entry.name), value)
  end)[1]
end

---The options of a function: the fields of its last parameter that is a table.
---@param entry Entry
---@return Part[]
function catalogue.options(entry)
  local options = {}
  for _, param in ipairs(entry.params) do
    local class = param.name:find("^options") and all()[param.type]
    local fields = class and class.fields or comments.table_fields(param.type)
    options = fields[1] and fields or options
  end
  return options
end

return catalogue
