-- Statistics of arrays. All of them skip missing values.
local array = require "sobolab.data.array.core"
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.array_statistics"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local operations = require("sobolab.bind.array_math").operations

local Array = array.methods

local NAN = math.abs(0 / 0)
local MOST_BINS = 1000000

local function numbers(self, label)
  return array.numbers(self, label .. ": the array")
end

local function present(self, label)
  return bind.present(numbers(self, label))
end

---How many values are not missing.
---@return integer
---@usage array{1, 0/0, 3}:count()
function Array:count()
  return #bind.present(array.check(self, "count: self"))
end

---The sum.
---@return number
---@usage array{1, 2, 3}:sum()
function Array:sum()
  return bind.sum(numbers(self, "sum"))
end

---The running sum.
---@return Array
---@usage array{1, 2, 3}:cumsum()
function Array:cumsum()
  return bind.cumulative_sum(numbers(self, "cumsum"))
end

---The mean.
---@return number
---@usage array{1, 2, 3}:mean()
function Array:mean()
  return bind.mean(present(self, "mean"))
end

---The sample variance, with divisor n - 1.
---@return number
---@usage array{1, 2, 3}:variance()
function Array:variance()
  local values = present(self, "variance")
  return #values > 1 and bind.variance(values) * #values / (#values - 1) or NAN
end

---The sample standard deviation.
---@return number
---@usage array{1, 2, 3}:sd()
function Array:sd()
  return math.sqrt(Array.variance(numbers(self, "sd")))
end

---The least value or, given `other`, the lesser of the two at each position.
---@param other? Array|number
---@return number|Array
---@usage array{3, 1, 2}:min()
function Array:min(other)
  return other ~= nil and operations.min.apply(self, other) or (bind.extremes(numbers(self, "min")))
end

---The greatest value or, given `other`, the greater of the two at each position.
---@param other? Array|number
---@return number|Array
---@usage array{-1, 2}:max(0)
function Array:max(other)
  return other ~= nil and operations.max.apply(self, other)
    or select(2, bind.extremes(numbers(self, "max")))
end

-- Categories sort by name.
local function sort_keys(self)
  local levels = arrays.levels(self)
  if not levels then
    return self
  end
  local sorted, rank_of, ranks = self:levels(), {}, {}
  table.sort(sorted)
  for rank, level in ipairs(sorted) do
    rank_of[level] = rank
  end
  for position, level in ipairs(levels) do
    ranks[position] = rank_of[level]
  end
  return arrays.recode(self, ranks)
end

---The positions that sort the array. Ties keep their order, and missing values go last.
---@return Array
---@usage array{30, 10, 20}:order()
function Array:order()
  return bind.order(sort_keys(array.check(self, "order: self")))
end

---The values in ascending order.
---@return Array
---@usage array{30, 10, 20}:sorted()
function Array:sorted()
  self = array.check(self, "sorted: self")
  return arrays.take(self, Array.order(self))
end

---The rank of each value, from 1. Ties share their mean rank.
---@return Array
---@usage array{30, 10, 10}:ranks()
function Array:ranks()
  return bind.ranks(numbers(self, "ranks"))
end

local probability_check = check.number(0, 1)

---A quantile, or several, by linear interpolation between the sorted values (as in R and NumPy).
---@param probability number|Array|number[]
---@return number|Array
---@usage array{1, 2, 3, 4}:quantile{0.25, 0.75}
function Array:quantile(probability)
  local values, label = present(self, "quantile"), "quantile: the probability"
  if type(probability) == "number" then
    return bind.quantiles(values, arrays.new { probability_check(probability, label) })[1]
  end
  probability = array.numbers(probability, label)
  for position = 1, #probability do
    probability_check(probability[position], label)
  end
  return bind.quantiles(values, probability)
end

---The median.
---@return number
---@usage array{1, 2, 10}:median()
function Array:median()
  return numbers(self, "median"):quantile(0.5)
end

local function complete_pairs(x, y, label)
  x, y = numbers(x, label), array.numbers(y, label .. ": the argument")
  array.check_lengths(x, y, label)
  local rows = arrays.complete_rows { x, y }
  return rows and x:take(rows) or x, rows and y:take(rows) or y
end

---The least-squares line of `y` on this array, over the pairs where both are finite.
---@param y Array|number[]
---@return number slope
---@return number intercept
---@return number correlation
---@usage array{1, 2, 3}:line{3, 5, 7}
function Array:line(y)
  local x
  x, y = complete_pairs(self, y, "line")
  local slope, correlation = bind.line(x, y)
  return slope,
    y:mean() - slope * x:mean(),
    correlation > 1 and 1.0 or correlation < -1 and -1.0 or correlation
end

---Pearson's correlation, over the pairs where both are finite. Spearman's is that of the ranks.
---@param other Array|number[]
---@return number
---@usage array{1, 2, 3}:correlation{2, 4, 7}
function Array:correlation(other)
  return (select(3, Array.line(complete_pairs(self, other, "correlation"))))
end

local function even_edges(values, bins)
  local finite = arrays.complete_rows { values }
  local low, high = bind.extremes(finite and values:take(finite) or values)
  if low ~= low then
    low, high = 0, 1
  elseif low == high then
    local margin = math.max(0.5, math.abs(low) * 1e-6)
    low, high = low - margin, high + margin
  end
  return arrays.steps(bins, low, high / bins - low / bins):concat { high }
end

---How many values fall in each bin, and the bins' edges. A bin holds its lower edge, and the last
---also its upper edge. For categories, the count of each and their names.
---@param bins? integer|Array|number[] how many even bins (10), or their ascending edges
---@return Array counts
---@return Array edges
---@usage array{1, 2, 2, 5}:histogram(4)
function Array:histogram(bins)
  self = array.check(self, "histogram: self")
  local levels = arrays.levels(self)
  if levels then
    return bind.histogram(self, arrays.steps(#levels + 1, 0, 1)), array.check(levels, "levels")
  elseif bins == nil or type(bins) == "number" then
    local edges = even_edges(self, check.integer(1, MOST_BINS)(bins or 10, "histogram: bins"))
    return bind.histogram(self, edges), edges
  end
  local edges = array.numbers(bins, "histogram: bins")
  if #edges < 2 or edges:slice(2):gt(edges:slice(1, -2)):sum() < #edges - 1 then
    failure.raise("histogram: the edges must be two or more ascending numbers")
  end
  return bind.histogram(self, edges), edges
end
