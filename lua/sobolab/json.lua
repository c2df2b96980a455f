-- JSON. Numbers keep every digit; NaN and the infinities are written as null.
local bind = require "sobolab.bind.json"
local failure = require "sobolab.failure"

local json = {}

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

---Null becomes NaN in a list, and is left out of an object.
---@param source string
---@param label? string names the source in an error
---@return any
function json.decode(source, label)
  local valid, value = pcall(bind.decode, source)
  if not valid then
    failure.raise("%s is not valid JSON: %s", label or "the text", value)
  end
  return value
end

return json
