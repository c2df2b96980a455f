-- All the runs that a model's inputs might give. A run is a point of independent normal scores:
-- one for each input, then one that picks a row for the dependent inputs, then one for the noise.
local bind = require "sobolab.bind.emulator"
local distribution = require "sobolab.data.distribution"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local units = require "sobolab.bind.units"

local population = {}

---@class Population
---@field inputs Inputs
---@field sample_sizes number[] the rows behind each input's distribution; infinite if it is known
---@field joint table<integer, Array> rows of the inputs that are drawn together
---@field joint_size number how many independent rows those are worth
local Population = {}
Population.__index = Population

---@class Points
---@field scores Array[]
---@field x Array[] the inputs, with categories as codes
---@field weights? Array with mean 1, if the scores were not drawn from the normal distribution

local NORMAL = distribution.continuous("normal", {}, 0, 1)
local SOBOL_DIMENSIONS = require("sobolab.bind.pick_freeze").sobol_dimensions
local BINS_A_SCORE = 4
population.NORMAL = NORMAL

---@param fields table
---@return Population
function population.new(fields)
  return setmetatable(fields, Population)
end

---@param f Model|{inputs: Inputs}
---@return Population
function population.of(f)
  local known = f.uncertainty
  local joint = known and known.joint or {}
  return population.new {
    inputs = f.inputs,
    sample_sizes = known and known.sample_sizes or lists.map(f.inputs.names, function()
      return math.huge
    end),
    joint = joint,
    joint_size = known and next(joint) and math.min(known.clusters, #select(2, next(joint)))
      or math.huge,
  }
end

---Quasi-random normal scores.
---@param width integer
---@param count integer
---@param start integer the seed
---@return Array[]
function population.normals(width, count, start)
  local design = width <= SOBOL_DIMENSIONS and "sobol" or "lhs"
  return inputs.numbered(width, NORMAL):sample(count, { design = design, seed = start }).columns
end

---@return integer how many scores a point has
function Population:width()
  return #self.inputs + 2
end

---@param input integer
---@return boolean
function Population:is_dependent(input)
  local declared = self.inputs.correlation
  for other, correlation in ipairs(declared and declared[input] or {}) do
    if other ~= input and correlation ~= 0 then
      return true
    end
  end
  return self.joint[input] ~= nil
end

---@return boolean
function Population:has_dependence()
  return self.inputs.correlation ~= nil or next(self.joint) ~= nil
end

---@return number size the fewest rows behind any of the distributions
function Population:sample_size()
  return math.min(self.joint_size, table.unpack(self.sample_sizes))
end

---@param scores Array
---@return Array probabilities never 0 or 1
local function unit(scores)
  return NORMAL:cdf(scores:max(-8):min(8)) --[[@as Array]]
end

---@param self Population
---@param scores Array[]
---@return Array? rows of the joint inputs
local function joint_rows(self, scores)
  local _, column = next(self.joint)
  return column and (unit(scores[#self.inputs + 1]) * #column):ceil()
end

---@param scores Array[]
---@return Points
function Population:at(scores)
  local probabilities = lists.map(lists.copy(scores, #self.inputs), unit)
  local x = job.run(bind.from_unit(self.inputs, probabilities), { label = "sampling" })
  local rows = joint_rows(self, scores)
  for input, column in pairs(self.joint) do
    x[input] = column:take(assert(rows))
  end
  return { scores = scores, x = x }
end

---@param count integer
---@param start integer the seed
---@return Points
function Population:draw(count, start)
  return self:at(population.normals(self:width(), count, start))
end

---@param points Points
---@param rows Array
---@return Points
function population.take(points, rows)
  ---@param column Array
  ---@return Array
  local function take(column)
    return column:take(rows)
  end
  local weights = points.weights and take(points.weights)
  return {
    scores = lists.map(points.scores, take),
    x = lists.map(points.x, take),
    weights = weights,
  }
end

---@param parts Points[]
---@return Points
function population.join(parts)
  ---@param pick fun(part: Points): Array
  ---@return Array
  local function joined(pick)
    local columns = lists.map(parts, pick)
    return columns[1]:concat(table.unpack(columns, 2))
  end
  local all = {}
  for _, key in ipairs { "scores", "x" } do
    all[key] = lists.map(parts[1][key], function(_, position)
      return joined(function(part)
        return part[key][position]
      end)
    end)
  end
  all.weights = parts[1].weights and joined(function(part)
    return part.weights
  end)
  return all
end

---A column's own distribution is a sample, so the mean of h under it errs. To first order the
---variance of that error is the sum, over such columns, of Var(E[h | column]) / rows.
---@param points Points
---@param quantities Array[] each an h, at those points
---@return number[] errors the standard error of each mean
function Population:sampling_errors(points, quantities)
  local weights, variances = points.weights or 0 * quantities[1] + 1, {}
  local deviations = lists.map(quantities, function(h, position)
    variances[position] = 0
    return weights * (h - (weights * h):sum() / weights:sum())
  end)
  ---@param bins Array
  ---@param size number
  local function add(bins, size)
    local masses = (units.sums(weights, bins) + 1e-300) * #bins * size
    for position, deviation in ipairs(deviations) do
      variances[position] = variances[position] + (units.sums(deviation, bins) ^ 2 / masses):sum()
    end
  end
  for input, size in ipairs(self.sample_sizes) do
    if size < math.huge and not self.joint[input] then
      local reach = -NORMAL:quantile(1 / math.max(size, 3))
      add(((points.scores[input]:max(-reach):min(reach) + reach) * BINS_A_SCORE):floor() + 1, size)
    end
  end
  if self.joint_size < math.huge then
    add((units.number { joint_rows(self, points.scores) }), self.joint_size)
  end
  return lists.map(variances, function(variance)
    return math.sqrt(variance)
  end)
end

return population
