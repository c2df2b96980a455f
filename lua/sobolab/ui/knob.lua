-- A knob: a variable that keys turn through a list of values, in a lesson or on the dashboard.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local knobs = {}

---@alias KnobValue number|string|boolean

---@class Knob
---@field name string
---@field values KnobValue[]
---@field value KnobValue the present one
---@field typed? boolean it takes any text that is typed, such as a file's name

local MOST_VALUES = 1000

local plain_value = check.that(function(value)
  return type(value) == "string"
    or type(value) == "boolean"
    or type(value) == "number" and value - value == 0
end, "a number, a string or a boolean")

---@param value any
---@param label string
---@return KnobValue
local function check_value(value, label)
  return math.type(plain_value(value, label)) and math.tointeger(value) or value
end

local FIELDS = {
  check.that(function(name)
    return type(name) == "string" and name:find("^[%a_][%w_]*$") and load(name .. " = 1")
  end, "the name of a variable"),
  function(values, label)
    values = type(values) == "userdata" and values:list() or check.table(values, label)
    if #values == 0 or #values > MOST_VALUES then
      failure.raise("%s must have from 1 to %d values", label, MOST_VALUES)
    end
    return check.list(check_value)(values, label)
  end,
  start = check_value,
  typed = check.boolean,
}

---A checker for {"n", {10, 100}, start = 100}.
---@param given any
---@param label string
---@return Knob
function knobs.check(given, label)
  local knob = type(given) == "table" and check.options(given, FIELDS, label) or {}
  if not (knob[1] and knob[2]) then
    failure.raise('%s must be a name and its values, as in knobs = {{"n", {10, 100}}}', label)
  end
  if knob.start == nil then
    knob.start = knob[2][1]
  end
  return { name = knob[1], values = knob[2], value = knob.start, typed = knob.typed }
end

---Sets a knob from what someone typed. A number need not be among its values.
---@param knob Knob
---@param typed string
function knobs.set(knob, typed)
  local word, words = typed:match('^%s*"?(.-)"?%s*$'), lists.map(knob.values, tostring)
  local position = lists.find(words, word)
  if position then
    knob.value = knob.values[position]
  elseif knob.typed then
    knob.value = word ~= "" and word or knob.values[1]
  else
    local check_word = math.type(knob.value) and check.number() or check.choice(words)
    knob.value = check_value(check_word(tonumber(word) or word, knob.name), knob.name)
  end
end

---Turns it to its next value, or from a typed number to the nearest on that side.
---@param knob Knob
---@param by integer 1 or -1
---@return boolean turned
function knobs.turn(knob, by)
  local wanted = nil
  for position, value in ipairs(knob.values) do
    if value == knob.value then
      wanted = knob.values[position + by]
      break
    elseif math.type(value) and math.type(knob.value) and (value - knob.value) * by > 0 then
      wanted = wanted and (wanted - value) * by < 0 and wanted or value
    end
  end
  if wanted ~= nil then
    knob.value = wanted
  end
  return wanted ~= nil
end

---As many of its values as fit, around the present one, with a space on either side of each.
---@param knob Knob
---@param room integer cells, besides those of the present value
---@return KnobValue[]
function knobs.scale(knob, room)
  local first = lists.find(knob.values, knob.value)
  if not first then
    return { knob.value }
  end
  local last = first
  ---@param position integer
  ---@return boolean
  local function fits(position)
    local value = knob.values[position]
    room = value ~= nil and room - text.width(text.safe(tostring(value))) - 2 or room
    return value ~= nil and room >= 0
  end
  repeat
    local before = last - first
    last = fits(last + 1) and last + 1 or last
    first = fits(first - 1) and first - 1 or first
  until last - first == before
  return { table.unpack(knob.values, first, last) }
end

return knobs
