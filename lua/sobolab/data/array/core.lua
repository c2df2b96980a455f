-- Arrays: immutable columns of numbers or of categories.
local bind = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local statistics = require "sobolab.bind.array_statistics"
local text = require "sobolab.base.text"

local array = { is = bind.is, methods = bind.methods }

---No function makes a longer array from a count alone.
array.LONGEST = 100000000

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
  elseif type(value) ~= "table" or rawlen(value) == 0 and next(value) then
    check.reject(value, label, "an array or a list")
  end
  for position = 1, #value do
    if type(value[position]) == "string" then
      return of_categories(value, label)
    elseif value[position] == value[position] then
      break
    end
  end
  for position = 1, #value do
    if type(value[position]) ~= "number" then
      check.reject(value[position], ("%s[%d]"):format(label, position), "a number")
    end
  end
  return bind.new(value)
end

---The same checker, for numbers only.
---@param value any
---@param label string
---@return Array
function array.numbers(value, label)
  value = array.check(value, label)
  if bind.levels(value) then
    failure.raise("%s must hold numbers, not categories", label)
  end
  return value
end

---@param a Array
---@param b Array
---@param label string
function array.check_lengths(a, b, label)
  if #a ~= #b then
    failure.raise("%s: the arrays differ in length: %d and %d", label, #a, #b)
  end
end

---@param column Array
---@return Array numbers the same, with categories as their codes from 0
function array.codes(column)
  local levels = bind.levels(column)
  return levels and bind.recode(column, bind.steps(#levels, 0, 1):list()) or column
end

---The values as a plain Lua list.
---@return (number|string)[]
---@usage table.concat(array{1, 2, 3}:list(), " ")
function Array:list()
  return bind.list(array.check(self, "list: self"))
end

---The names of the categories, or nil for numbers.
---@return string[]?
---@usage array{"oak", "ash", "oak"}:levels()
function Array:levels()
  return (bind.levels(array.check(self, "levels: self")))
end

---The values at the given positions.
---@param rows Array|integer[]
---@return Array
---@usage array{10, 20, 30}:take{3, 1}
function Array:take(rows)
  return bind.take(array.check(self, "take: self"), array.numbers(rows, "take: rows"))
end

---The values from position `first` to `last`. Negative positions count from the end.
---@param first integer
---@param last? integer the end by default
---@return Array
---@usage array{10, 20, 30, 40}:slice(2, -2)
function Array:slice(first, last)
  self = array.check(self, "slice: self")
  first = check.integer()(first, "slice: first")
  last = last == nil and #self or check.integer()(last, "slice: last")
  first = math.max(first < 0 and #self + 1 + first or first, 1)
  last = math.min(last < 0 and #self + 1 + last or last, #self)
  return bind.take(self, bind.steps(last < first and 0 or last - first + 1, first, 1))
end

---The positions of the true values: those that are neither 0 nor missing.
---@return Array
---@usage array{3, 8, 5}:gt(4):which()
function Array:which()
  return statistics.which(array.numbers(self, "which: self"))
end

---The values where `test` is true.
---@param test Array as long as this array
---@return Array
---@usage array{3, 8, 5}:filter(array{3, 8, 5}:gt(4))
function Array:filter(test)
  self = array.check(self, "filter: self")
  test = array.numbers(test, "filter: the test")
  array.check_lengths(self, test, "filter")
  return bind.take(self, test:which())
end

---The same arrays, with their categories coded alike; they may not mix numbers and categories.
---@param parts Array[]
---@param label string
---@return Array[]
function array.with_common_levels(parts, label)
  local levels, code_of, codes, recoded = {}, {}, {}, {}
  for position, part in ipairs(parts) do
    codes[position] = {}
    for own, level in ipairs(bind.levels(part) or {}) do
      if not code_of[level] then
        code_of[level], levels[#levels + 1] = #levels, level
      end
      codes[position][own] = code_of[level]
    end
  end
  for position, part in ipairs(parts) do
    if levels[1] and not codes[position][1] and #statistics.present(part) > 0 then
      failure.raise("%s cannot mix numbers and categories", label)
    end
    recoded[position] = levels[1] and bind.recode(part, codes[position], levels) or part
  end
  return recoded
end

---This array, followed by the others.
---@param ... Array|(number|string)[]
---@return Array
---@usage array{1, 2}:concat({3}, array{4, 5})
function Array:concat(...)
  local parts = table.pack(self, ...)
  for position = 1, parts.n do
    parts[position] = array.check(parts[position], "concat: each part")
  end
  return statistics.concat(array.with_common_levels(parts, "concat"))
end

---The results of a Lua function of each value. Operators and methods are much faster.
---@param change fun(value: number|string): number|string
---@return Array
---@usage array{"oak", "beech"}:map(string.len)
function Array:map(change)
  check.callback(change, "map: the argument")
  local values = bind.list(array.check(self, "map: self"))
  for position, value in ipairs(values) do
    values[position] = change(value) or false
  end
  return array.check(values, "map: the results")
end

local MOST_SHOWN, FIRST_SHOWN, LAST_SHOWN = 10, 6, 2

function bind.metatable.__tostring(self)
  local shown, cut = {}, #self > MOST_SHOWN
  for place = 1, cut and FIRST_SHOWN + LAST_SHOWN or #self do
    local value =
      self[cut and place > FIRST_SHOWN and #self - FIRST_SHOWN - LAST_SHOWN + place or place]
    shown[place] = math.type(value) and text.number(value) or text.cut(text.safe(value), 24)
  end
  if cut then
    table.insert(shown, FIRST_SHOWN + 1, "...")
  end
  local size = cut and (" (%s)"):format(text.count(#self, "value")) or ""
  return "array{" .. table.concat(shown, ", ") .. "}" .. size
end

function bind.metatable.__pairs(self)
  return ipairs(self)
end

function bind.metatable.__newindex()
  failure.raise("an array cannot be changed; make another with where(...), or change a:list()")
end

return array
