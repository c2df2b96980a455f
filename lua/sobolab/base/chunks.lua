-- The text that a Lua function was compiled from.
local system = require "sobolab.bind.system"

local chunks = {}

local texts = {} ---@type table<string, string> by the chunk's name; chunks may share one

---Compiles as `load` does, and remembers the text.
---@param code string
---@param name string starts with "="
---@return function? chunk
---@return string? problem
function chunks.load(code, name)
  texts[name] = (texts[name] or "") .. code .. "\n"
  return load(code, name, "t")
end

---The whole chunk around a function, if it is a file or came through `chunks.load`.
---@param lua_function function
---@return string?
function chunks.text(lua_function)
  local name = debug.getinfo(lua_function, "S").source
  local path = name:match("^@(.*)")
  if not (path and system.file_size(path)) then
    return texts[name]
  end
  local file <close> = io.open(path, "rb")
  return file and file:read("a")
end

return chunks
