-- What a Lua function may read from outside itself. Each answer errs on the side of too much.
local chunks = require "sobolab.base.chunks"

local reach = {}

---The words in a function's compiled form. Among them is every global that it names.
---@param lua_function function
---@return fun(): string?
function reach.words(lua_function)
  return string.dump(lua_function, true):gmatch("[A-Za-z_][A-Za-z0-9_]*")
end

---Whether a function may read a global without naming it, as in `_ENV[name]`.
---@param lua_function function
---@return boolean
function reach.any_global(lua_function)
  local code = chunks.text(lua_function)
  return not code or code:find("_ENV", 1, true) ~= nil
end

local declarations = {} ---@type table<string, table<string, integer>> by file, then by name

---The line of each unindented `local`.
---@param code string
---@return table<string, integer>
local function declared_lines(code)
  local lines, number = { _ENV = 0 }, 0
  for line in code:gmatch("[^\n]*") do
    number = number + 1
    local names = line:match("^local function ([%w_]+)") or line:match("^local ([%w_, ]+)") or ""
    for name in names:gmatch("[%w_]+") do
      lines[name] = lines[name] or number
    end
  end
  return lines
end

---Whether an upvalue of one of the library's functions is a local of its file, and not of the call
---that made the function. The name decides, since luacheck lets no local shadow another.
---@param library_function function
---@param name string of the upvalue
---@return boolean
function reach.is_file_level(library_function, name)
  local place = debug.getinfo(library_function, "S")
  if not declarations[place.source] then
    declarations[place.source] = declared_lines(chunks.text(library_function) or "")
  end
  local line = declarations[place.source][name]
  return line ~= nil and line <= place.linedefined
end

return reach
