-- What a Lua function does and reads, from its compiled form. The layout is that of Lua 5.4's
-- ldump.c, and the instructions are those of lopcodes.h.
local bytecode = {}

local HEADER_BYTES = 32
local GETUPVAL, GETTABUP = 9, 11
local CONSTANT_BYTES = { [0] = 0, [1] = 0, [17] = 0, [3] = 8, [19] = 8 } -- the others are strings

---@class Prototype
---@field line integer where it is defined
---@field code string its instructions
---@field body string its parameters, instructions and constants, but no names or line numbers
---@field strings table<integer, string> its constants that are strings, from 0
---@field upvalues {is_local: boolean, index: integer}[] what each is in the enclosing function
---@field children Prototype[]

local function reader(dump)
  local position, read = HEADER_BYTES + 1, {}
  function read.bytes(count)
    position = position + count
    return dump:sub(position - count, position - 1)
  end
  function read.size()
    local size = 0
    repeat
      local byte = read.bytes(1):byte()
      size = size << 7 | byte & 0x7f
    until byte >= 0x80
    return size
  end
  function read.string()
    return read.bytes(math.max(read.size() - 1, 0))
  end
  return read
end

local function read_prototype(read)
  read.string() -- the source's name
  local prototype = { line = read.size(), strings = {}, upvalues = {}, children = {} }
  read.size() -- the last line
  local body = { read.bytes(3) }
  prototype.code = read.bytes(4 * read.size())
  body[2] = ("s4"):pack(prototype.code)
  for index = 0, read.size() - 1 do
    local tag = read.bytes(1):byte()
    local constant = CONSTANT_BYTES[tag] and read.bytes(CONSTANT_BYTES[tag]) or read.string()
    prototype.strings[index] = not CONSTANT_BYTES[tag] and constant or nil
    body[#body + 1] = ("Bs4"):pack(tag, constant)
  end
  for position = 1, read.size() do
    local is_local, index = read.bytes(3):byte(1, 2)
    prototype.upvalues[position] = { is_local = is_local == 1, index = index + 1 }
  end
  for position = 1, read.size() do
    local child = read_prototype(read)
    prototype.children[position], body[#body + 1] = child, ("s4"):pack(child.body)
    for _, upvalue in ipairs(child.upvalues) do
      body[#body + 1] = ("BI2"):pack(upvalue.is_local and 1 or 0, upvalue.index)
    end
  end
  read.bytes(4) -- four empty lists of debugging information
  prototype.body = table.concat(body)
  return prototype
end

local function prototype_of(lua_function)
  return read_prototype(reader(string.dump(lua_function, true)))
end

-- `outer` gives, for each upvalue of the prototype, which of the outermost function's it is.
local function inherit(child, outer)
  local inherited = {}
  for position, upvalue in ipairs(child.upvalues) do
    inherited[position] = not upvalue.is_local and outer[upvalue.index] or nil
  end
  return inherited
end

local function find_reads(prototype, uses)
  for position = 1, #prototype.code, 4 do
    local instruction = ("I4"):unpack(prototype.code, position)
    local operation, use = instruction & 0x7f, uses[(instruction >> 16 & 0xff) + 1]
    if use and operation == GETUPVAL then
      use.whole = true
    elseif use and operation == GETTABUP then
      use.fields[#use.fields + 1] = prototype.strings[instruction >> 24]
    end
  end
  for _, child in ipairs(prototype.children) do
    find_reads(child, inherit(child, uses))
  end
end

---@param lua_function function
---@return string body the same wherever the function is written, and however it is laid out
---@return {whole?: boolean, fields: string[]}[] uses of each upvalue: whole, or these fields alone
function bytecode.describe(lua_function)
  local prototype, uses = prototype_of(lua_function), {}
  for position = 1, #prototype.upvalues do
    uses[position] = { fields = {} }
  end
  find_reads(prototype, uses)
  return prototype.body, uses
end

local function index_file(prototype, is_file_level, index)
  for _, child in ipairs(prototype.children) do
    local flags = inherit(child, is_file_level)
    for position = 1, prototype.line == 0 and #child.upvalues or 0 do
      flags[position] = true
    end
    index[child.line .. child.body] = flags
    index_file(child, flags, index)
  end
  return index
end

local indexes = {}

---Which of a function's upvalues are locals of its file, not of a call that made the function.
---@param lua_function function from a file
---@return table<integer, true>
function bytecode.file_level(lua_function)
  local path, prototype = debug.getinfo(lua_function, "S").source:sub(2), prototype_of(lua_function)
  indexes[path] = indexes[path] or index_file(prototype_of(assert(loadfile(path))), {}, {})
  return indexes[path][prototype.line .. prototype.body] or {}
end

return bytecode
