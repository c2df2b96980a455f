-- Operators, comparisons and choices on arrays, element by element.
local array = require "sobolab.data.array.core"
local bind = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local operations = require("sobolab.bind.array_math").operations

local Array, meta = array.methods, bind.metatable

local function operand(value, label)
  return type(value) == "table" and array.check(value, label) or value
end

local function binary(name, label)
  local apply = operations[name].apply
  return function(a, b)
    if type(a) ~= "table" and type(b) ~= "table" then
      return apply(a, b)
    end
    return apply(operand(a, label), operand(b, label))
  end
end

for name in ("add sub mul div mod pow"):gmatch("%S+") do
  meta["__" .. name] = binary(name, "an operand")
end
meta.__unm = operations.neg.apply

local equal, unequal = binary("eq", "eq: the argument"), binary("ne", "ne: the argument")

function meta.__idiv(a, b)
  return (a / b):floor()
end

function meta.__band(a, b)
  return operations.min.apply(unequal(a, 0), unequal(b, 0))
end

function meta.__bor(a, b)
  return operations.max.apply(unequal(a, 0), unequal(b, 0))
end

function meta.__bnot(a)
  return equal(a, 0)
end

-- Lua would turn the result into one boolean, and `x > 0.5 and 1 or 0` would be silently wrong.
function meta.__lt()
  failure.raise("arrays do not compare with < or >; write where(x:gt(0.5), a, b), or lt, le, ge")
end
meta.__le = meta.__lt

---1 where the value is less than `other`, else 0.
---@param other Array|number
---@return Array
---@usage array{1, 2, 3}:lt(2)
function Array:lt(other)
  return operations.lt.apply(self, operand(other, "lt: the argument"))
end

---1 where the value is at most `other`, else 0.
---@param other Array|number
---@return Array
---@usage array{1, 2, 3}:le(2)
function Array:le(other)
  return operations.le.apply(self, operand(other, "le: the argument"))
end

---1 where the value is greater than `other`, else 0.
---@param other Array|number
---@return Array
---@usage array{1, 2, 3}:gt(2)
function Array:gt(other)
  return operations.gt.apply(self, operand(other, "gt: the argument"))
end

---1 where the value is at least `other`, else 0.
---@param other Array|number
---@return Array
---@usage array{1, 2, 3}:ge(2)
function Array:ge(other)
  return operations.ge.apply(self, operand(other, "ge: the argument"))
end

local function is_categorical(value)
  return type(value) == "string" or array.is(value) and bind.levels(value) ~= nil
end

-- Two categories or arrays of them, as numbers that code them alike; and the levels.
local function coded(a, b, label)
  local parts = { a, b }
  for position = 1, 2 do
    parts[position] = array.is(parts[position]) and parts[position]
      or array.check({ parts[position] or false }, label .. ": the argument")
  end
  parts = array.with_common_levels(parts, label)
  local levels = parts[1]:levels()
  local codes = bind.steps(#levels, 0, 1):list()
  local first, second = bind.recode(parts[1], codes), bind.recode(parts[2], codes)
  return array.is(a) and first or first[1], array.is(b) and second or second[1], levels, codes
end

local function compare(test, a, b, label)
  b = operand(b, label .. ": the argument")
  if is_categorical(a) or is_categorical(b) then
    a, b = coded(a, b, label)
  end
  return test(a, b)
end

---1 where the value equals `other`, else 0. It also compares categories.
---@param other Array|number|string
---@return Array
---@usage array{"oak", "ash", "oak"}:eq("oak")
function Array:eq(other)
  return compare(equal, self, other, "eq")
end

---1 where the value differs from `other`, else 0.
---@param other Array|number|string
---@return Array
---@usage array{1, 2, 3}:ne(2)
function Array:ne(other)
  return compare(unequal, self, other, "ne")
end

---1 where the value is missing (NaN), else 0.
---@return Array
---@usage array{1, 0/0}:missing()
function Array:missing()
  return operations.missing.apply(is_categorical(self) and coded(self, self, "missing") or self)
end

---`yes` where this array is true, and `no` where it is 0.
---@param yes Array|number|string
---@param no Array|number|string
---@return Array
---@usage array{1, 2, 3}:gt(1):where(10, 0)
function Array:where(yes, no)
  if not array.is(self) then
    check.reject(self, "where: the test", "an array, such as x:gt(0.5)")
  end
  yes, no = operand(yes, "where: the second argument"), operand(no, "where: the third argument")
  if not (is_categorical(yes) or is_categorical(no)) then
    return operations.where.apply(self, yes, no)
  end
  local yes_codes, no_codes, levels, codes = coded(yes, no, "where")
  return bind.recode(operations.where.apply(self, yes_codes, no_codes), codes, levels)
end
