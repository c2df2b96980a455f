-- JSON. Numbers keep every digit; NaN and the infinities are written as null.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.json"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"

local json = {}

local PIECE = 4096 -- the most entries of a list that `write` encodes at once
local BLOCK = 1 << 16 -- bytes

local orders = setmetatable({}, { __mode = "k" })

---Marks `fields` as an object with exactly these keys, in this order. A nil field is null.
---@param keys string[]
---@param fields table
---@return table fields
function json.object(keys, fields)
  orders[fields] = keys
  return fields
end

-- An unmarked table is a list, unless it has string keys: those are then written in sorted order.
local function keys_of(value)
  if orders[value] or rawlen(value) > 0 or next(value) == nil then
    return orders[value]
  end
  local keys = {}
  for key in next, value do
    keys[#keys + 1] = type(key) == "string" and key
      or failure.raise("JSON cannot hold the key %s", tostring(key))
  end
  table.sort(keys)
  return keys
end

---@param value any nil, a boolean, number, string, array, or table of those
---@param indent? integer spaces a level; without it, the text is one line
---@return string
function json.encode(value, indent)
  return bind.encode(value, keys_of, indent or 0)
end

local function write_pieces(list, write)
  for first = 1, #list, PIECE do
    local last = math.min(first + PIECE - 1, #list)
    local piece = arrays.is(list) and list:slice(first, last)
      or table.move(list, first, last, 1, {})
    write((first > 1 and ", " or "") .. json.encode(piece):sub(2, -2))
  end
end

local function write_value(value, write)
  if type(value) ~= "table" and not arrays.is(value) then
    return write(json.encode(value))
  end
  local keys = not arrays.is(value) and keys_of(value)
  write(keys and "{" or "[")
  if keys or type(value[1]) == "table" or arrays.is(value[1]) then
    for position = 1, #(keys or value) do
      write((position > 1 and ", " or "") .. (keys and json.encode(keys[position]) .. ": " or ""))
      write_value(rawget(value, keys and keys[position] or position), write)
    end
  else
    write_pieces(value, write)
  end
  write(keys and "}" or "]")
end

---Gives the same line as `encode`, in blocks: it needs little memory, and can be interrupted.
---@param value any
---@param write fun(block: string)
function json.write(value, write)
  local pieces, size = {}, 0
  write_value(value, function(piece)
    pieces[#pieces + 1], size = piece, size + #piece
    if size >= BLOCK then
      write(table.concat(pieces))
      pieces, size = {}, 0
      job.checkpoint()
    end
  end)
  write(table.concat(pieces))
end

---Null becomes NaN in a list, and is left out of an object.
---@param source string
---@param label? string names the source in an error
---@return any
function json.decode(source, label)
  local valid, value = pcall(bind.decode, source)
  if not valid and failure.is_external(value) then
    error(value, 0)
  elseif not valid then
    failure.raise("%s is not valid JSON: %s", label or "the text", value)
  end
  return value
end

return json
