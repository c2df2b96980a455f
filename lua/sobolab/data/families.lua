-- The families of distributions, by name.
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"

local families = {}

local PARAMETERS = {
  uniform = { "low", "high" },
  loguniform = { "low", "high" },
  normal = { "mean", "sd" },
  lognormal = { "mean", "sd" },
  triangular = { "low", "mode", "high" },
  beta = { "alpha", "beta", "low", "high" },
  gamma = { "shape", "scale" },
  weibull = { "shape", "scale" },
  gumbel = { "location", "scale" },
  exponential = { "rate" },
}

---@type table<string, fun(...: number): Distribution>
families.continuous = {}
for family, names in pairs(PARAMETERS) do
  families.continuous[family] = function(...)
    return distribution.continuous(family, names, ...)
  end
end

---@param low integer
---@param high integer
---@return Distribution
function families.integers(low, high)
  low = check.integer(-1 << 52, 1 << 52)(low, "dist.integers: low")
  high = check.integer(low, low + 9999999)(high, "dist.integers: high")
  local made = distribution.discrete("integers", arrays.steps(high - low + 1, low, 1))
  made.parameters = { low, high }
  return made
end

return families
