-- E[f | one input], with its error. The other inputs follow their distribution given that one: so
-- those that depend on it move with it. docs/methods.md gives the method.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local distribution = require "sobolab.data.distribution"
local emulator = require "sobolab.bind.emulator"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local regression_curve = require "sobolab.measures.regression_curve"
local spaced = require "sobolab.models.spaced"
local sum_of = require "sobolab.models.sum_of"
local truth = require "sobolab.measures.truth"
local units = require "sobolab.bind.units"

local conditional_mean = {}

---@class Averaging
---@field count integer the points that are averaged at each value of the input: a power of 2
---@field seed integer
---@field draws? Draws of the true function, for the error of the mean

local NORMAL = distribution.continuous("normal", {}, 0, 1)
local FARTHEST_SCORE = 6
local FEW_POINTS = 16 -- at each value, for the draws
local MOST_ROWS, FEW_ROWS, POINTS_ALONG_ROWS = 4096, 256, 8 -- the last, as a multiple of `count`

---@param f Model
---@return table<integer, Array> rows of the inputs whose dependence only they describe
local function joint_of(f)
  return f.uncertainty and f.uncertainty.joint or {}
end

---@param f Model
---@return boolean whether any of its inputs depend on each other
function conditional_mean.has_dependence(f)
  return f.inputs.correlation ~= nil or next(joint_of(f)) ~= nil
end

---@param given Inputs
---@param count integer
---@param start integer the seed
---@return Array[]
local function sample(given, count, start)
  return given:sample(count, { design = truth.design { inputs = given }, seed = start }).columns
end

---Quasi-random points, whose dependent inputs come from rows. Successive points share a row.
---@param f Model
---@param count integer
---@param start integer the seed
---@return Array[] x
---@return Array of_point each one's row, numbered from 1
local function points_of(f, count, start)
  local _, column = next(joint_of(f))
  local rows = spaced(column and #column or count, math.min(count, column and MOST_ROWS or count))
  local each = 1 << math.floor(math.log(count / #rows, 2) + 1e-9)
  local of_point = arrays.steps(each * #rows, 0, 1) // each + 1
  local x = lists.copy(sample(f.inputs, #of_point, start))
  for input, values in pairs(joint_of(f)) do
    x[input] = values:take(rows:take(of_point))
  end
  return x, of_point
end

---@param x Array[]
---@param count integer how many of those points to take
---@param input integer
---@param grid Array
---@return Array[] rows all the points at the grid's first value, then at the next
---@return Array steps each row's place on the grid
function conditional_mean.crossed(x, count, input, grid)
  local index = arrays.steps(count * #grid, 0, 1)
  local points, steps = index % count + 1, index // count + 1
  return lists.map(x, function(column, position)
    return position == input and grid:take(steps) or column:take(points)
  end),
    steps
end

---@param values Array[] one for each draw
---@return Array mean
---@return Array variance
function conditional_mean.across_draws(values)
  local mean = sum_of(values) / #values
  local squares = lists.map(values, function(own)
    return (own - mean) ^ 2
  end)
  return mean, sum_of(squares) / (#values - 1)
end

---@param probabilities Array
---@return Array
local function scores_of(probabilities)
  local least = NORMAL:cdf(-FARTHEST_SCORE)
  return NORMAL:quantile(probabilities:max(least):min(1 - least)) --[[@as Array]]
end

---The normal scores that give these values. A discrete value has a stretch of them.
---@param law Distribution
---@param values Array codes, for categories
---@param within Array a place in that stretch, from 0 to 1
---@return Array
local function scores_at(law, values, within)
  local just_below = values - 1e-9 * values:abs() - 1e-300
  local high = law:cdf(values)
  local low = (law.levels or law.atom_count) and law:cdf(just_below) or high
  return scores_of(low + within * (high - low))
end

---In a Gaussian copula, Z_j + r_ij (z - Z_i) is distributed as Z_j is given Z_i = z.
---@param f Model
---@param input integer
---@param grid Array
---@param count integer
---@param start integer the seed
---@return Array[] rows
---@return Array steps
local function crossed_in_copula(f, input, grid, count, start)
  local names, dists, correlations = f.inputs.names, f.inputs.dists, f.inputs.correlation[input]
  local normals = inputs.numbered(#names, NORMAL).dists
  local drawn = sample(inputs.new(names, normals, f.inputs), count, start)
  local scores, steps = conditional_mean.crossed(drawn, count, 0, grid)
  local values = grid:take(steps)
  local within = NORMAL:cdf(scores[input]) --[[@as Array]]
  local shift = scores_at(dists[input], values, within) - scores[input]
  local probabilities = lists.map(scores, function(own, other)
    return NORMAL:cdf((own + correlations[other] * shift):max(-8):min(8))
  end)
  local rows = job.run(emulator.from_unit(inputs.new(names, dists), probabilities))
  rows[input] = values
  return rows, steps
end

---@param f Model
---@param input integer
---@param grid Array
---@param count integer
---@param start integer the seed
---@return Array[] rows drawn given each value of the grid in turn
---@return Array steps
local function rows_given(f, input, grid, count, start)
  if f.inputs.correlation then
    return crossed_in_copula(f, input, grid, count, start)
  end
  local x = points_of(f, count, start)
  return conditional_mean.crossed(x, #x[1], input, grid)
end

---@param f Model
---@param input integer
---@param count integer the points averaged
---@return number size the fewest independent rows behind the other inputs' distributions
local function sample_size(f, input, count)
  local known = f.uncertainty
  local size = next(known.joint) and math.min(known.clusters, count) or math.huge
  for other, own in ipairs(known.sample_sizes) do
    if other ~= input then
      size = math.min(size, own)
    end
  end
  return size
end

---@param f Model
---@param input integer
---@param grid Array
---@param averaging Averaging
---@return Array mean
---@return Array? variance
local function by_conditioning(f, input, grid, averaging)
  local rows, steps = rows_given(f, input, grid, averaging.count, averaging.seed)
  local values = model.evaluate_finite(f, rows)
  local mean = units.means(values, steps)
  if not averaging.draws then
    return mean
  end
  local few, places = rows_given(f, input, grid, FEW_POINTS, averaging.seed)
  local drawn = lists.map(averaging.draws:evaluate(few), function(own)
    return (units.means(own, places))
  end)
  local _, of_fit = conditional_mean.across_draws(drawn)
  local scatter = units.means((values - mean:take(steps)) ^ 2, steps)
  return mean, of_fit + scatter / sample_size(f, input, #values // #grid)
end

---The rows alone say how the others move with this input. So f is taken at each row, averaged over
---the independent inputs, and regressed on this one: it is never asked about another combination.
---@param f Model
---@param input integer
---@param grid Array
---@param averaging Averaging
---@return Array mean
---@return Array? variance
local function along_rows(f, input, grid, averaging)
  local regress = f.inputs.dists[input].levels and regression_curve.of_categories
    or regression_curve.of_numbers
  local count = math.max(POINTS_ALONG_ROWS * averaging.count, MOST_ROWS)
  local x, of_point = points_of(f, count, averaging.seed)
  local values = model.evaluate_finite(f, x)
  local at_rows = units.means(values, of_point)
  local along = array.codes(x[input]):take(units.first_rows(of_point))
  local curve = regress(along, at_rows, grid)
  if not averaging.draws then
    return curve.fitted(at_rows)
  end
  local few = points_of(f, FEW_ROWS, averaging.seed)
  local own = model.evaluate_finite(f, few)
  local rough = regress(array.codes(few[input]), own, grid)
  local _, of_fit =
    conditional_mean.across_draws(lists.map(averaging.draws:evaluate(few), rough.fitted))
  of_fit = of_fit:missing():where(f.uncertainty.missed, of_fit) -- a category that those few lack
  local rows_a_cluster = math.max(#at_rows / f.uncertainty.clusters, 1)
  -- The independent inputs' distributions come from rows too, and err alike for every row.
  local scatter = units.means((values - at_rows:take(of_point)) ^ 2, of_point)
  local of_others = regress(along, scatter, grid).fitted(scatter):max(0)
    / sample_size(f, input, #values)
  return curve.fitted(at_rows), of_fit + of_others + rows_a_cluster * curve.variances
end

---@param f Model
---@param input integer
---@param grid Array values of that input; categories may be codes
---@param averaging Averaging
---@return Array mean
---@return Array? variance of its error, if there are draws
function conditional_mean.of(f, input, grid, averaging)
  local method = joint_of(f)[input] and along_rows or by_conditioning
  return method(f, input, array.codes(grid), averaging)
end

---@param f Model
---@param count integer a power of 2
---@return number mean over the joint distribution of its inputs
function conditional_mean.overall(f, count)
  return model.evaluate_finite(f, (points_of(f, count, 1))):mean()
end

return conditional_mean
