-- A list with one value for each input, read by position or by name: s.first[1], s.first.x1.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local named = {}

---@alias Named table<integer|string, number>

local metatables = setmetatable({}, { __mode = "k" })

local function metatable_for(names)
  local positions = lists.positions(names)
  local meta = { __name = "named list", names = names }
  function meta.__index(values, key)
    if type(key) == "string" and not positions[key] then
      failure.raise("there is no input called %s%s", key, check.hint(key, names))
    end
    return rawget(values, positions[key] or key)
  end
  function meta.__tostring(values)
    local rows = {}
    for position, name in ipairs(names) do
      local value = values[position]
      rows[position] =
        { text.safe(name), math.type(value) and text.number(value) or text.safe(value) }
    end
    return table.concat(text.align(rows), "\n")
  end
  return meta
end

---Gives `values` its names, in place.
---@param names string[]
---@param values? any[]
---@return Named?
function named.new(names, values)
  metatables[names] = metatables[names] or metatable_for(names)
  return values and setmetatable(values, metatables[names])
end

---The position of an input that is given by name or by position.
---@param names string[]
---@param key any
---@param label string
---@return integer
function named.position(names, key, label)
  if type(key) ~= "string" then
    return check.integer(1, #names)(key, label)
  end
  return lists.find(names, key)
    or failure.raise("%s: there is no input called %s%s", label, key, check.hint(key, names))
end

return named
