-- What a run would give, with an interval for the fit's error and the run's own scatter.
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local domain = require "sobolab.models.domain"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local quantiles = require "sobolab.bind.quantiles"
local scatter = require "sobolab.models.scatter"
local sum_of = require "sobolab.models.sum_of"

local prediction = {}

---@class Prediction each array has a value for each row, which is missing if one of its inputs is
---@field value Array
---@field low Array
---@field high Array
---@field sd Array
---@field outside Array 1 for a row beyond those that were fitted
---@field beyond string[] the inputs that take some row there

prediction.DRAWS = 48
local SLOPE = 2 -- what the output may change beyond the rows: its sds, for each range of an input
local BLOCK = 16384 -- rows

---@param known Uncertainty
---@param x Array[]
---@param value Array
---@return Array doubt the variance of the draws about the prediction
---@return Array spread the sd of a run about them
local function errors(known, x, value)
  local blocks = {}
  for first = 1, #value, BLOCK do
    ---@param column Array
    ---@return Array
    local function cut(column)
      return column:slice(first, math.min(first + BLOCK - 1, #value))
    end
    local own = cut(value)
    local squares = lists.map(known.draws:evaluate(lists.map(x, cut)), function(drawn)
      return (drawn - own) ^ 2
    end)
    table.insert(blocks, sum_of(squares) / #squares)
  end
  local spread = known.values.is_binary and 0 or math.sqrt((known.spread ^ 2):mean())
  return known.calibration ^ 2 * blocks[1]:concat(table.unpack(blocks, 2)),
    known.calibration * spread * scatter.scale(known.scatter, value)
end

---@param f Model with its uncertainty
---@param x Array[] among the rows
---@return Array sd of each prediction's error
function prediction.sd(f, x)
  local doubt, spread = errors(f.uncertainty:thinned(prediction.DRAWS), x, model.evaluate(f, x))
  return (doubt + spread ^ 2):sqrt()
end

---Outside the rows the fit goes flat, at once if an input has its column's own distribution. For
---yes or no, the prediction and its interval are of the probability.
---@param f Model
---@param x Array[] with no missing value
---@param level number
---@return Prediction
local function of_complete_rows(f, x, level)
  local known, value = f.uncertainty:thinned(prediction.DRAWS), model.evaluate(f, x)
  local distance, blamed = domain.distance(known.domain, x)
  local doubt, spread = errors(known, x, value)
  local ends_at_rows = lists.any(f.inputs.dists, function(law)
    return law.sample_size ~= nil
  end)
  local flat = ends_at_rows and domain.distance(known.domain, x, true) or distance
  local unsure = doubt + (SLOPE * known.values.sd * flat) ^ 2
  local z, t = quantiles.normal(level), quantiles.student(level, known.freedom)
  local tails = scatter.shape(known.scatter, arrays.new { -z, z })
  local low = value - (t * t * unsure + (tails[1] * spread) ^ 2):sqrt()
  local high = value + (t * t * unsure + (tails[2] * spread) ^ 2):sqrt()
  local found = known:bounded { value = value, low = low, high = high, outside = distance:gt(0) }
  found.sd = (unsure + spread ^ 2):sqrt()
  found.beyond = lists.map(blamed, function(input)
    return f.inputs.names[input]
  end)
  return found --[[@as Prediction]]
end

---@param f Model
---@param rows Table|table
---@param level? number by default, that of the analysis
---@return Prediction
function prediction.at(f, rows, level)
  if not f.uncertainty then
    failure.raise(
      "predict: %s does not know its own error; the surrogate of an analysis does",
      f.title
    )
  end
  local x = model.columns(f.inputs, rows, "predict")
  local count, complete = #x[1], arrays.complete_rows(x)
  if count == 0 or complete and #complete == 0 then
    local none = arrays.steps(count, 0, 0) + 0 / 0
    return { value = none, low = none, high = none, sd = none, outside = none, beyond = {} }
  elseif not complete then
    return of_complete_rows(f, x, level or f.uncertainty.level)
  end
  local is_complete = ~sum_of(lists.map(x, function(column)
    return column:levels() and column:missing() or (column - column):missing()
  end)):gt(0)
  local kept = lists.map(x, function(column)
    return column:take(complete)
  end)
  local found = of_complete_rows(f, kept, level or f.uncertainty.level)
  for _, key in ipairs { "value", "low", "high", "sd", "outside" } do
    found[key] = is_complete:where(found[key]:take(is_complete:cumsum():max(1)), 0 / 0)
  end
  return found
end

---`predict`, when it is given options.
---@param f Model
---@param rows Table|table
---@param options table
---@return Array value
---@return Array? sd
function prediction.predict_with(f, rows, options)
  if not check.options(options, { sd = check.boolean }, "predict").sd then
    return f:predict(rows)
  end
  local found = prediction.at(f, rows)
  return found.value, found.sd
end

return prediction
