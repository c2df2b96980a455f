-- A digest of a value and of all that it can reach: for a function, its code, what it captures and
-- the globals that it may read. It is the same from run to run of an unchanged script.
local array = require "sobolab.data.array"
local digest = require "sobolab.bind.digest"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local public = require("sobolab.base.environment").public
local reach = require "sobolab.run.study.reach"
local system = require "sobolab.bind.system"
local tables = require "sobolab.data.table"

local fingerprint = {}

local LIBRARY = "@" .. system.root .. "/lua/"
local STANDARD = { "_G", "coroutine", "debug", "io", "math", "os", "string", "table", "utf8" }
local PROBE_ROWS = 512
local LOADERS = { [load] = true, [loadfile] = true, [dofile] = true, [require] = true }

local function source_of(value)
  return type(value) == "function" and debug.getinfo(value, "S").source or ""
end

local function is_ours(value)
  return source_of(value):sub(1, #LIBRARY) == LIBRARY
end

-- Modules and built-in functions change only with the version, and so are known by name.
local function built_in_names()
  local names = { [package] = "package" }
  for module, members in pairs(package.loaded) do
    if module:find("^sobolab%f[.\0]") and type(members) == "table" then
      names[members] = module:gsub("^sobolab%.public$", "sobolab")
      for key, member in next, module:find("^sobolab%.bind%.") and members or {} do
        names[member] = source_of(member) == "=[C]" and module .. "." .. key or names[member]
      end
    end
  end
  for _, module in ipairs(STANDARD) do
    for key, member in next, package.loaded[module] do
      local name = (source_of(member) == "=[C]" or is_ours(member))
        and module .. "." .. tostring(key)
      if
        name
        and (module ~= "_G" or key == "print" or not is_ours(member))
        and not names[member]
      then
        names[member] = name
      end
    end
  end
  return names
end

local Walk = {}
Walk.__index = Walk

function Walk:add(piece)
  self.state = digest.add(self.state, piece)
end

-- What a key that is an object sorts by. It leaves no trace in this walk.
function Walk:aside(value)
  local seen = setmetatable({}, { __index = self.seen })
  local other =
    setmetatable({ state = 0, seen = seen, count = self.count, names = self.names }, Walk)
  other:value(value, "a key")
  return other.state
end

function Walk:entries(value, path, trusted, cache_key)
  local length, keys, ranks = 0, {}, {}
  while rawget(value, length + 1) ~= nil do
    length = length + 1
    self:value(value[length], path, trusted)
  end
  for key in next, value do
    local in_list = math.type(key) == "integer" and key >= 1 and key <= length
    local skipped = value == _G and (key == "_" or self.names[value[key]] or key == "arg")
    if not (in_list or skipped or key == cache_key) then
      keys[#keys + 1], ranks[key] = key, self:aside(key)
    end
  end
  table.sort(keys, function(a, b)
    return ranks[a] < ranks[b]
  end)
  self:add("keys")
  for _, key in ipairs(keys) do
    self:value(key, path, trusted)
    self:value(value[key], type(key) == "string" and path .. "." .. key or path, trusted)
  end
  self:add("end")
end

local function is_our_class(meta)
  for _, member in next, meta or {} do
    if is_ours(member) then
      return true
    end
  end
  return false
end

-- Compiled models are opaque, but their outputs on fixed rows are not.
function Walk:probe(compiled)
  local answered, outputs = pcall(function()
    local rows = compiled.inputs:sample(PROBE_ROWS, { seed = 1 })
    return model.evaluate(compiled, rows.columns)
  end)
  self:add(answered and outputs or tostring(outputs))
end

-- What a user has put into one of our tables, as in `fn.mine = ...`.
function Walk:additions(holder, path)
  local added = {}
  for key, member in next, type(holder) == "table" and holder or {} do
    added[key] = not is_ours(member) and member or nil
  end
  self:entries(added, path)
end

function Walk:table(value, path, trusted)
  local meta = debug.getmetatable(value)
  if not is_our_class(meta) then
    self:entries(value, path, trusted)
    return self:value(value ~= _G and meta or nil, path)
  elseif meta.__pairs and meta.label then -- such as `fit`, which fills as it is used
    self:add(meta.label)
    return self:additions(value, path)
  end
  self:add(meta.__name or "")
  self:value(meta.names, path)
  self:entries(value, path, true, tables.is(value) and "roles" or nil) -- found on first use
  if meta.__name == "model" and rawget(value, "handle") then
    self:probe(value)
  end
end

---The globals that a function may read.
---@param lua_function function
function Walk:globals(lua_function)
  for word in reach.words(lua_function) do
    local global = rawget(_G, word)
    self:value(global, word)
    if global == nil then
      self:additions(rawget(public, word), word)
    end
  end
  if reach.any_global(lua_function) then
    self:value(_G, "_G")
  end
end

---@param lua_function function
---@param path string
function Walk:lua_function(lua_function, path)
  local ours = is_ours(lua_function)
  if ours then
    self:add(source_of(lua_function):sub(#LIBRARY))
  end
  self:add(string.dump(lua_function, true))
  for position = 1, debug.getinfo(lua_function, "u").nups do
    local name, captured = debug.getupvalue(lua_function, position)
    if ours then
      if not reach.is_file_level(lua_function, name) then
        self:value(captured, path, true)
      end
    elseif rawequal(captured, _G) then
      self:globals(lua_function)
      if name ~= "_ENV" then
        self:value(_G, "_G")
      end
    else
      self:value(captured, name)
    end
  end
end

-- `trusted` is true inside our own objects, whose fields say all that their handles hold.
function Walk:object(value, path, trusted)
  local kind = type(value)
  local type_name = kind == "userdata" and (debug.getmetatable(value) or {}).__name
  if kind == "table" then
    self:table(value, path, trusted)
  elseif kind == "function" and source_of(value) ~= "=[C]" then
    self:lua_function(value, path)
  elseif array.is(value) or type_name == "distribution" then
    self:add(value)
    self:value(array.is(value) and value:levels(), path)
  elseif trusted and kind ~= "thread" or io.type(value) then
    self:add(type_name or kind)
  else
    failure.raise(
      "study: a change in %s, a %s, could not be noticed; make it inside the function instead",
      path,
      kind == "thread" and "coroutine" or kind == "function" and "compiled function" or kind
    )
  end
end

function Walk:value(value, path, trusted)
  local kind = math.type(value) or type(value)
  if kind == "float" or kind == "integer" then
    self:add(kind == "float" and ("Bd"):pack(1, value) or ("Bj"):pack(2, value))
  elseif kind == "string" or kind == "boolean" or kind == "nil" then
    self:add(kind .. tostring(value))
  elseif self.names[value] or self.seen[value] then
    self:add("@" .. (self.names[value] or self.seen[value]))
    if LOADERS[value] then
      self:value(_G, "_G") -- the code that it loads may read any global
    end
  else
    job.checkpoint()
    self.count = self.count + 1
    self.seen[value] = self.count
    self:object(value, path, trusted)
  end
end

---@param value any
---@param name string what to call it in an error
---@return string sixteen hexadecimal digits
function fingerprint.of(value, name)
  local walk = setmetatable({ state = 0, seen = {}, count = 0, names = built_in_names() }, Walk)
  walk:value(value, name)
  return ("%016x"):format(walk.state)
end

return fingerprint
