-- Main effects of any model: their curves, and their sum, the first-order ANOVA.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.formula"
local clamp = require "sobolab.base.clamp"
local conditional_mean = require "sobolab.measures.conditional_mean"
local distinct = require "sobolab.models.distinct"
local distribution = require "sobolab.data.distribution"
local domain = require "sobolab.models.domain"
local exact = require "sobolab.measures.exact"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local linspace = require "sobolab.data.linspace"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local products = require "sobolab.bind.products"
local quantiles = require "sobolab.bind.quantiles"
local training = require "sobolab.data.training"
local truth = require "sobolab.measures.truth"

local main_effects = {}

local CURVE_POINTS, KNOTS = 101, 129
local BAND_POINTS, BAND_DRAWS = 41, 32
local QUASI_RANDOM_ROWS, TABLE_ROWS = 256, 1024 -- averaged in a band; a table's are less even
local TAIL = 0.005 -- the probability left off an end that a curve cannot reach
local BLOCK_CELLS = 1 << 18 -- input values in one call of the model

-- Each category, or each value of a discrete input that has few.
local function all_values(law, most)
  if law.levels then
    return arrays.new(arrays.steps(#law.levels, 0, 1):list(), law.levels)
  elseif law.atom_count and law.atom_count <= most then
    local values = { law.low }
    while #values < law.atom_count and values[#values] < law.high do
      values[#values + 1] = law:quantile(math.min(law:cdf(values[#values]) + 1e-12, 1))
    end
    return distinct(arrays.new(values))
  end
end

-- Sampling never meets the very ends of a range, where a model such as log(x) may fail.
local function works_at(f, position, value)
  local columns = {}
  for input, law in ipairs(f.inputs.dists) do
    columns[input] =
      arrays.new { input == position and value or law.levels and 0 or law:quantile(0.5) }
  end
  local finished, caught = pcall(model.evaluate_finite, f, columns)
  if failure.is_external(caught) then
    error(caught, 0)
  end
  return finished
end

-- An end that cannot be reached stops at probability `tail`. A discrete input keeps to its values.
local function even_points(f, position, count, tail)
  local law = f.inputs.dists[position]
  local function limit(value, probability)
    local reachable = math.abs(value) < math.huge
      and not f.inputs.correlation -- the normal score of an end is infinite
      and works_at(f, position, value)
    return reachable and value or law:quantile(probability)
  end
  local points = linspace(limit(law.low, tail), limit(law.high, 1 - tail), count)
  return law.atom_count and distinct(law:quantile(law:cdf(points) * (1 - 1e-12))) or points
end

-- Even in the value, and even in the normal score, to follow a long tail too.
local function knots_of(f, position)
  local law = f.inputs.dists[position]
  local scores = distribution.continuous("normal", {}, 0, 1):cdf(linspace(-4.5, 4.5, KNOTS // 2))
  return all_values(law, 2 * KNOTS)
    or distinct(even_points(f, position, KNOTS, 1e-3):concat(law:quantile(scores)))
end

-- Every value of x meets the same rows, so what the other inputs add on their own cancels exactly.
local function by_averaging(f, position, x, rows)
  local count, columns, effects = #rows, {}, {}
  local at_once = clamp(BLOCK_CELLS // (count * #f.inputs), 1, #x)
  local turns = arrays.steps(at_once * count, 0, 1)
  local row_of, value_of = turns % count + 1, turns // count
  for input, column in ipairs(rows.columns) do
    columns[input] = column:take(row_of)
  end
  local mean = model.evaluate_finite(f, rows.columns):mean()
  for first = 1, #x, math.max(at_once, 1) do
    columns[position] = x:take((value_of + first):min(#x))
    local outputs = model.evaluate_finite(f, columns)
    for turn = 0, math.min(at_once - 1, #x - first) do
      effects[first + turn] = outputs:slice(turn * count + 1, (turn + 1) * count):mean() - mean
    end
  end
  return arrays.new(effects)
end

local function averaging_count(f)
  return (f.handle and 2048 or 256) // (#f.inputs > 32 and 4 or 1)
end

local function averaging_rows(f)
  return f.inputs:sample(averaging_count(f), { design = truth.design(f), seed = 1 })
end

---@param f Model
---@return number
local function mean_of(f)
  if exact.applies(f) and not conditional_mean.has_dependence(f) then
    return exact.indices(f, { brief = true }).mean
  end
  return conditional_mean.overall(f, 4 * averaging_count(f))
end

---@param f Model
---@param position integer
---@param count integer
---@return Array
local function curve_points(f, position, count)
  local law = f.inputs.dists[position]
  if law.levels then
    return arrays.new(domain.categories(f, position):list(), law.levels)
  end
  return all_values(law, CURVE_POINTS) or even_points(f, position, count, TAIL)
end

local function effect_at(f, position, x, rows)
  if #x > 0 and conditional_mean.has_dependence(f) then
    local averaging = { count = averaging_count(f), seed = 1 }
    return conditional_mean.of(f, position, x, averaging) - mean_of(f)
  elseif exact.applies(f) then
    local columns = {}
    for input = 1, #f.inputs do
      columns[input] = x -- the others do not count
    end
    return exact.effects(f, columns, nil, position)[1]
  elseif f.own_effect then
    return f:own_effect(position, x)
  end
  return by_averaging(f, position, x, rows or averaging_rows(f))
end

---What `f:effect` does.
---@param f Model
---@param input any
---@param x any
---@return Array|number effect
---@return Array|number|string x
function main_effects.curve(f, input, x)
  local position = named.position(f.inputs.names, input, "effect: the input")
  local law, single = f.inputs.dists[position], type(x) == "number" or type(x) == "string"
  local points = x == nil and curve_points(f, position, CURVE_POINTS)
    or training.conform(
      array.check(single and { x } or x, "effect: x"),
      law,
      f.inputs.names[position]
    )
  local effect = effect_at(f, position, points)
  return single and effect[1] or effect, single and x or points
end

---E[f | input] across the input's range, with a band if an analysis made the model.
---@param f Model
---@param position integer
---@return {x: Array, y: Array, low?: Array, high?: Array}
function main_effects.mean_curve(f, position)
  local known = f.uncertainty
  local x = curve_points(f, position, known and BAND_POINTS or CURVE_POINTS)
  if not known then
    return { x = x, y = effect_at(f, position, x) + mean_of(f) }
  end
  local count = next(known.joint) and TABLE_ROWS or QUASI_RANDOM_ROWS
  local averaging = { count = count, seed = 1, draws = known:thinned(BAND_DRAWS).draws }
  local mean, variance = conditional_mean.of(f, position, x, averaging)
  local margin = quantiles.student(known.level, known.freedom) * assert(variance):sqrt()
  return { x = x, y = mean, low = mean - margin, high = mean + margin }
end

local function tabulated_effect(f, position, rows)
  local law = f.inputs.dists[position]
  local knots = knots_of(f, position)
  local effect = effect_at(f, position, knots, rows)
  if law.levels then
    return bind.tabulated("levels", array.methods.concat({ #law.levels }, effect):list())
  end
  return bind.tabulated("polyline", knots:concat(effect):list())
end

---The first-order ANOVA: exact for a sum of products, and otherwise tabulated.
---@param f Model
---@return Model
function main_effects.additive_part(f)
  if conditional_mean.has_dependence(f) then
    failure.raise("anova needs independent inputs, and those of %s are correlated", f.title)
  end
  if exact.applies(f) then
    return exact.additive_part(f)
  end
  local stage <close> = job.stage("main effects")
  local rows, count = averaging_rows(f), #f.inputs
  local factors, weights, uses = {}, {}, {}
  for position = 1, count do
    factors[position] = tabulated_effect(f, position, rows)
    weights[position], uses[2 * position - 1], uses[2 * position] = 1, position, 1
    stage.fraction = position / count
  end
  local fields = { kind = "anova", title = "first-order ANOVA of " .. f.title }
  fields.inputs, fields.output = f.inputs, f.output
  local function sum_with(intercept)
    return products.new(
      f.inputs,
      intercept,
      factors,
      lists.up_to(count),
      weights,
      lists.up_to(count + 1),
      uses
    )
  end
  -- The intercept makes up the mean, whatever the curves' own means came to.
  local many = f.inputs:sample(16 * #rows, { design = truth.design(f), seed = 2 })
  fields.handle = sum_with(0)
  fields.handle = sum_with(
    model.evaluate_finite(f, many.columns):mean() - exact.indices(fields, { brief = true }).mean
  )
  return model.new(fields)
end

return main_effects
