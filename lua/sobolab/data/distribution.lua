-- The distribution of one input.
local array = require "sobolab.data.array"
local bind = require "sobolab.bind.dist"
local check = require "sobolab.base.check"
local job = require "sobolab.base.job"
local maps = require "sobolab.base.maps"
local text = require "sobolab.base.text"

local distribution = {}

---@class Distribution the distribution of one input
---@field family string the name of the function in `dist` that made it
---@field parameters? number[]
---@field low number the least value, or -math.huge
---@field high number the greatest value, or math.huge
---@field levels? string[] the names of the categories
---@field atom_count? integer how many values a discrete distribution takes
---@field sample_size? integer the rows behind a column's own distribution
---@field truncated? boolean
local Distribution = { __name = "distribution" }
Distribution.__index = Distribution

distribution.check = check.instance(Distribution, "a distribution, such as dist.uniform(0, 1)")

---@param value any
---@return boolean
function distribution.is(value)
  return getmetatable(value) == Distribution
end

---@param handle userdata
---@param fields table
---@return Distribution
function distribution.wrap(handle, fields)
  maps.update(fields, bind.describe(handle))
  fields.handle = handle
  return setmetatable(fields, Distribution)
end

---@param family string
---@param names string[] of the parameters
---@param ... number
---@return Distribution
function distribution.continuous(family, names, ...)
  local parameters = { ... }
  for position, name in ipairs(names) do
    check.number()(parameters[position], ("dist.%s: %s"):format(family, name))
  end
  return distribution.wrap(
    bind.new(family, parameters),
    { family = family, parameters = parameters }
  )
end

---@param family string
---@param values Array
---@param weights? Array
---@return Distribution
function distribution.discrete(family, values, weights)
  weights = weights or require("sobolab.bind.array").steps(#values, 1, 0)
  return distribution.wrap(
    bind.weighted(values, weights),
    { family = family, levels = values:levels() }
  )
end

---Each column's own distribution.
---@param columns Array[]
---@return Distribution[]
function distribution.of_columns(columns)
  local laws = job.run(bind.of_columns(columns), { label = "sorting columns" })
  for position, handle in ipairs(laws) do
    laws[position] =
      distribution.wrap(handle, { family = "column", levels = columns[position]:levels() })
  end
  return laws
end

local function number_or_array(value, label)
  return type(value) == "number" and value or array.check(value, label)
end

---The probability of a value no greater than `x`.
---@param x number|Array
---@return number|Array
---@usage dist.normal(0, 1):cdf(1.96)
function Distribution:cdf(x)
  return bind.cdf(distribution.check(self, "cdf: self"), number_or_array(x, "cdf: x"))
end

---The least value whose `cdf` reaches `probability`.
---@param probability number|Array
---@return number|Array
---@usage dist.gamma(2, 1):quantile(0.5)
function Distribution:quantile(probability)
  distribution.check(self, "quantile: self")
  if type(probability) == "number" then
    check.number(0, 1)(probability, "quantile: the probability")
  end
  return bind.quantile(self, number_or_array(probability, "quantile: the probability"))
end

---The mean.
---@return number
---@usage dist.weibull(2, 1):mean()
function Distribution:mean()
  return (bind.moments(distribution.check(self, "mean: self")))
end

---The variance.
---@return number
---@usage dist.uniform(0, 1):variance()
function Distribution:variance()
  return (select(2, bind.moments(distribution.check(self, "variance: self"))))
end

---The same distribution, given that the value lies between two limits. Either may be nil.
---@param low? number
---@param high? number
---@return Distribution
---@usage dist.normal(30, 8):truncate(15)
function Distribution:truncate(low, high)
  low = (low == nil or low == -math.huge) and -math.huge or check.number()(low, "truncate: low")
  high = (high == nil or high == math.huge) and math.huge or check.number()(high, "truncate: high")
  local handle = bind.truncate(distribution.check(self, "truncate: self"), low, high)
  return distribution.wrap(
    handle,
    { family = self.family, parameters = self.parameters, truncated = true }
  )
end

function Distribution:__tostring()
  local words = {}
  for position, value in ipairs(self.levels or self.parameters or {}) do
    words[position] = self.levels and text.safe(value) or text.number(value, 6)
  end
  local range = (" on [%s, %s]"):format(text.number(self.low, 6), text.number(self.high, 6))
  if self.levels then
    return "one of " .. text.join(words, 6):gsub(" and ([^ ]*)$", " or %1")
  elseif not self.parameters then
    return text.count(self.atom_count, "value") .. range
  end
  return ("%s(%s)%s"):format(self.family, table.concat(words, ", "), self.truncated and range or "")
end

return distribution
