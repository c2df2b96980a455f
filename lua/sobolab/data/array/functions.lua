-- The mathematical functions of arrays: as methods, and through Lua's own `math`.
local Array = require("sobolab.bind.array").methods
local bind = require "sobolab.bind.array_math"

local operations = bind.operations

---The absolute values.
---@return Array
---@usage array{-1, 2}:abs()
function Array:abs()
  return operations.abs.apply(self)
end

---The square roots.
---@return Array
---@usage array{4, 9}:sqrt()
function Array:sqrt()
  return operations.sqrt.apply(self)
end

---e to the power of each value.
---@return Array
---@usage array{0, 1}:exp()
function Array:exp()
  return operations.exp.apply(self)
end

---The logarithms to base 10.
---@return Array
---@usage array{10, 1000}:log10()
function Array:log10()
  return operations.log10.apply(self)
end

---The sines, of angles in radians.
---@return Array
---@usage array{0, 1}:sin()
function Array:sin()
  return operations.sin.apply(self)
end

---The cosines.
---@return Array
---@usage array{0, 1}:cos()
function Array:cos()
  return operations.cos.apply(self)
end

---The tangents.
---@return Array
---@usage array{0, 1}:tan()
function Array:tan()
  return operations.tan.apply(self)
end

---The arc sines.
---@return Array
---@usage array{0, 1}:asin()
function Array:asin()
  return operations.asin.apply(self)
end

---The arc cosines.
---@return Array
---@usage array{0, 1}:acos()
function Array:acos()
  return operations.acos.apply(self)
end

---The hyperbolic sines.
---@return Array
---@usage array{0, 1}:sinh()
function Array:sinh()
  return operations.sinh.apply(self)
end

---The hyperbolic cosines.
---@return Array
---@usage array{0, 1}:cosh()
function Array:cosh()
  return operations.cosh.apply(self)
end

---The hyperbolic tangents.
---@return Array
---@usage array{0, 1}:tanh()
function Array:tanh()
  return operations.tanh.apply(self)
end

---The error function of each value.
---@return Array
---@usage array{0, 1}:erf()
function Array:erf()
  return operations.erf.apply(self)
end

---Each value rounded down.
---@return Array
---@usage array{1.5, -1.5}:floor()
function Array:floor()
  return operations.floor.apply(self)
end

---Each value rounded up.
---@return Array
---@usage array{1.5, -1.5}:ceil()
function Array:ceil()
  return operations.ceil.apply(self)
end

---The nearest whole numbers; halves go away from 0.
---@return Array
---@usage array{1.4, 2.5}:round()
function Array:round()
  return operations.round.apply(self)
end

----1, 0 or 1 for each value.
---@return Array
---@usage array{-3, 0, 2}:sign()
function Array:sign()
  return operations.sign.apply(self)
end

---The logarithms.
---@param base? number e by default
---@return Array
---@usage array{1, 8}:log(2)
function Array:log(base)
  local own = base == nil and "log" or base == 2 and "log2" or base == 10 and "log10"
  return own and operations[own].apply(self)
    or operations.log.apply(self) / operations.log.apply(base)
end

---The arc tangents or, given `x`, the angles of the points (x, this array).
---@param x? Array|number
---@return Array
---@usage array{0, 1}:atan()
function Array:atan(x)
  return x == nil and operations.atan.apply(self) or operations.atan2.apply(self, x)
end

local function folding(name)
  return function(result, ...)
    for position = 1, select("#", ...) do
      result = operations[name].apply(result, (select(position, ...)))
    end
    return result
  end
end

-- Only calls that were errors change their meaning, so one function can serve rows and blocks.
local counterparts = { min = folding "min", max = folding "max" }
for name in ("abs sqrt exp log sin cos tan asin acos atan floor ceil"):gmatch("%S+") do
  counterparts[name] = Array[name]
end
for name, for_arrays in pairs(counterparts) do
  rawset(math, name, bind.overload(math[name], for_arrays))
end
