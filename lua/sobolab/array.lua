-- Arrays: immutable columns of numbers or of categories.
local bind = require "sobolab.bind.array"
local check = require "sobolab.check"
local text = require "sobolab.text"

local array = { is = bind.is }

---@class Array a column of numbers or categories, read as a[i] and #a; NaN is a missing value
local Array = bind.methods

local function of_categories(values, label)
  local codes, levels, code_of = {}, {}, {}
  for position = 1, #values do
    local value = values[position]
    if value == value and not code_of[check.string(value, ("%s[%d]"):format(label, position))] then
      levels[#levels + 1] = value
      code_of[value] = #levels - 1
    end
    codes[position] = code_of[value] or value
  end
  return bind.new(codes, levels)
end

---A checker that takes an array, or makes one from a list of numbers or of strings.
---@param value any
---@param label string
---@return Array
function array.check(value, label)
  if bind.is(value) then
    return value
  elseif type(value) ~= "table" then
    check.reject(value, label, "an array or a list")
  end
  for position = 1, #value do
    if type(value[position]) == "string" then
      return of_categories(value, label)
    elseif value[position] == value[position] then
      break
    end
  end
  return bind.new(value)
end

---The values as a plain Lua list.
---@return (number|string)[]
---@usage table.concat(array{1, 2, 3}:list(), " ")
function Array:list()
  return bind.list(self)
end

---The names of the categories, or nil for numbers.
---@return string[]?
---@usage array{"oak", "ash", "oak"}:levels()
function Array:levels()
  return (bind.levels(self))
end

---The values at the given positions.
---@param rows Array|integer[]
---@return Array
---@usage array{10, 20, 30}:take{3, 1}
function Array:take(rows)
  return bind.take(self, array.check(rows, "take: rows"))
end

function bind.metatable.__tostring(self)
  local shown = {}
  for position = 1, math.min(#self, 8) do
    local value = self[position]
    shown[position] = math.type(value) and text.number(value) or text.safe(value)
  end
  local rest = #self > #shown and (", ... %s in all"):format(text.count(#self)) or ""
  return "array{" .. table.concat(shown, ", ") .. rest .. "}"
end

return array
