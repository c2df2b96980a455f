-- Distributions for inputs.
local array = require "sobolab.data.array"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local families = require "sobolab.data.families"

local dist = {}

local continuous = families.continuous

---Uniform between two limits.
---@param low number
---@param high number
---@return Distribution
---@usage dist.uniform(0, 1)
function dist.uniform(low, high)
  return continuous.uniform(low, high)
end

---Uniform in the logarithm, between two positive limits.
---@param low number
---@param high number
---@return Distribution
---@usage dist.loguniform(1e-3, 10)
function dist.loguniform(low, high)
  return continuous.loguniform(low, high)
end

---Normal.
---@param mean number
---@param sd number
---@return Distribution
---@usage dist.normal(10, 2)
function dist.normal(mean, sd)
  return continuous.normal(mean, sd)
end

---Log-normal, from the mean and standard deviation of ln x.
---@param mean number
---@param sd number
---@return Distribution
---@usage dist.lognormal(0, 0.5)
function dist.lognormal(mean, sd)
  return continuous.lognormal(mean, sd)
end

---Triangular.
---@param low number
---@param mode number
---@param high number
---@return Distribution
---@usage dist.triangular(49, 50, 51)
function dist.triangular(low, mode, high)
  return continuous.triangular(low, mode, high)
end

---Beta, on [0, 1] or stretched to other limits.
---@param alpha number
---@param beta number
---@param low? number
---@param high? number
---@return Distribution
---@usage dist.beta(2, 5)
function dist.beta(alpha, beta, low, high)
  return continuous.beta(alpha, beta, low or 0, high or 1)
end

---Gamma, with mean shape * scale.
---@param shape number
---@param scale? number 1 by default
---@return Distribution
---@usage dist.gamma(3, 0.5)
function dist.gamma(shape, scale)
  return continuous.gamma(shape, scale or 1)
end

---Weibull.
---@param shape number
---@param scale? number 1 by default
---@return Distribution
---@usage dist.weibull(1.5, 100)
function dist.weibull(shape, scale)
  return continuous.weibull(shape, scale or 1)
end

---Gumbel, the distribution of maxima.
---@param location number the mode
---@param scale number
---@return Distribution
---@usage dist.gumbel(1013, 558)
function dist.gumbel(location, scale)
  return continuous.gumbel(location, scale)
end

---Exponential, with mean 1 / rate.
---@param rate number
---@return Distribution
---@usage dist.exponential(2)
function dist.exponential(rate)
  return continuous.exponential(rate)
end

---Each whole number from `low` to `high`, equally likely. There may be ten million at most.
---@param low integer
---@param high integer
---@return Distribution
---@usage dist.integers(1, 6)
function dist.integers(low, high)
  return families.integers(low, high)
end

---One of the given numbers or categories, equally likely unless weights are given.
---@param values Array|(number|string)[]
---@param weights? Array|number[]
---@return Distribution
---@usage dist.choice({"steel", "alloy"}, {3, 1})
function dist.choice(values, weights)
  values = array.check(values, "dist.choice: values")
  weights = weights ~= nil and array.check(weights, "dist.choice: weights") or nil
  if weights and #weights ~= #values then
    failure.raise("dist.choice: there are %d values and %d weights", #values, #weights)
  end
  return distribution.discrete("choice", values, weights)
end

---A column's own values. Intervals allow for their being a sample.
---@param values Array|(number|string)[]
---@return Distribution
---@usage dist.column{3, 1, 4, 1, 5}
function dist.column(values)
  return distribution.of_columns({ array.check(values, "dist.column: values") })[1]
end

---A distribution, given that the value lies between two limits. Either may be nil.
---@param law Distribution
---@param low? number
---@param high? number
---@return Distribution
---@usage dist.truncated(dist.normal(0, 1), -2, 2)
function dist.truncated(law, low, high)
  return distribution.check(law, "dist.truncated: the first argument"):truncate(low, high)
end

return dist
