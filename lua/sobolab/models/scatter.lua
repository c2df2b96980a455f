-- How runs scatter about the mean response, as held-out residuals show it: how the scatter grows
-- with the prediction, and the shape of its distribution. Its size is the draws' to say.
local arrays = require "sobolab.bind.array"
local clamp = require "sobolab.base.clamp"
local distribution = require "sobolab.data.distribution"
local units = require "sobolab.bind.units"

local scatter = {}

---@class Scatter
---@field predictions number[] ascending
---@field scales number[] the sd at each of those, with a mean square of 1 over the rows
---@field shape number[] the standardised residual at each of SCORES

local ROWS_A_BIN, MOST_BINS = 30, 12
local ODD_SHAPE = 6 -- chance seldom takes Jarque and Bera's statistic above this
local UNEVEN = 2 -- nor the bins' variance about their mean above so many times its expectation
local SCORES = arrays.steps(13, -3, 0.5)
local NORMAL = distribution.continuous("normal", {}, 0, 1)

---The line through the points (knots, values), level beyond them.
---@param knots number[]
---@param values number[]
---@param x Array
---@return Array
local function interpolate(knots, values, x)
  local sum = 0 * x + values[1]
  for k = 2, #knots do
    local passed = ((x - knots[k - 1]) / (knots[k] - knots[k - 1] + 1e-300)):max(0):min(1)
    sum = sum + (values[k] - values[k - 1]) * passed
  end
  return sum
end

---@param standardised Array
---@return number[]
local function shape_of(standardised)
  local count, sorted = #standardised, standardised:sorted()
  local reach = -NORMAL:quantile(math.min(3 / count, 0.3)) -- rows are too few beyond this score
  local seen = SCORES:max(-reach):min(reach)
  local own = sorted:take((NORMAL:cdf(seen) * count):ceil()) + (SCORES - seen)
  local skew, excess = (standardised ^ 3):mean(), (standardised ^ 4):mean() - 3
  local trust = math.max(1 - ODD_SHAPE / (count / 6 * (skew ^ 2 + excess ^ 2 / 4) + 1e-300), 0)
  local shape = SCORES + trust * (own - SCORES)
  local even = NORMAL:quantile(arrays.steps(1000, 0.0005, 0.001)) --[[@as Array]]
  local drawn = interpolate(SCORES:list(), shape:list(), even)
  return ((shape - drawn:mean()) / drawn:sd()):list()
end

---The scatter is taken for even and normal, as far as chance could explain the rest.
---@param predicted Array held out
---@param residuals Array
---@return Scatter
function scatter.of_residuals(predicted, residuals)
  local count, order = #predicted, predicted:order()
  local bins = (arrays.steps(count, 1, 1) * clamp(count // ROWS_A_BIN, 1, MOST_BINS) / count):ceil()
  local squares = residuals ^ 2 + 1e-300
  local means, sizes = units.means(squares:take(order) / squares:mean(), bins)
  local knots = units.means(predicted:take(order), bins):list()
  local logs = (means + 1e-12):log()
  local unevenness = (sizes / 2 * (logs - logs:mean()) ^ 2):sum() / math.max(#logs - 1, 1)
  local scales = (logs * math.max(1 - UNEVEN / (unevenness + 1e-300), 0) / 2):exp()
  local at_rows = interpolate(knots, scales:list(), predicted)
  local standardised = residuals / at_rows
  return {
    predictions = knots,
    scales = (scales / math.sqrt((at_rows ^ 2):mean())):list(),
    shape = shape_of((standardised - standardised:mean()) / (standardised:sd() + 1e-300)),
  }
end

---@param found Scatter
---@param predicted Array
---@return Array scale the sd there, over its average
function scatter.scale(found, predicted)
  return interpolate(found.predictions, found.scales, predicted)
end

---@param found Scatter
---@param scores Array normal scores
---@return Array residuals standardised, at the same probabilities
function scatter.shape(found, scores)
  local beyond = scores - scores:max(SCORES[1]):min(SCORES[#SCORES])
  return interpolate(SCORES:list(), found.shape, scores) + beyond
end

return scatter
