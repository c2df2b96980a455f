-- A point of a field, analysed through the components in place of fits of its own.
local arrays = require "sobolab.bind.array"
local blend = require("sobolab.bind.model").blend
local deal_folds = require "sobolab.analysis.fit.folds"
local draws = require "sobolab.models.draws"
local held_out_errors = require "sobolab.analysis.fit.held_out"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local moments = require "sobolab.analysis.field.moments"
local stages = require "sobolab.analysis.stages"
local text = require "sobolab.base.text"

---@class Combination how the components give a point
---@field weights number[] of the standardised components, in the point's units
---@field residuals Array held out, fold after fold
---@field nearest integer the component that is most like it

---@param problem Problem
---@param basis Basis
---@param weights number[]
---@return Model
local function combined_fit(problem, basis, weights)
  local data, fits, factors, names = problem.rows.data, {}, {}, {}
  local constant = data.y:mean()
  for k, component in ipairs(basis.components) do
    fits[k], factors[k], names[k] = component.fit, weights[k] / component.sd, component.name
    constant = constant - factors[k] * component.fitted_mean
  end
  return model.new {
    kind = "blend",
    title = "a weighted sum of the fits of " .. text.join(names, 4),
    inputs = data.inputs,
    output = data.name,
    rows = data.rows,
    handle = blend(data.inputs, constant, fits, factors, true),
  }
end

---@param problem Problem
---@param basis Basis
---@param combination Combination
---@return Ensemble
local function ensemble_of(problem, basis, combination)
  local residuals, candidate = combination.residuals, { name = "field", options = {} }
  local first = basis.components[1].solution.ensemble
  local folds = deal_folds(problem.rows, first.folds.seed, {})
  local fitted = combined_fit(problem, basis, combination.weights)
  folds:adopt(candidate, fitted)
  return {
    rows = problem.rows,
    folds = folds,
    members = { { candidate = candidate, weight = 1 } },
    residuals = residuals,
    reference = fitted,
    scores = {},
    fresh = first.fresh,
    held_out = held_out_errors(problem, folds, residuals),
    is_named = false,
  }
end

---The point is as unsure as the component most like it, in proportion to their held-out errors.
---@param ensemble Ensemble
---@param basis Basis
---@param combination Combination
---@return Inference
local function inference_of(ensemble, basis, combination)
  local nearest = basis.components[combination.nearest]
  local like, own = nearest.solution, ensemble.rows
  local ratio = ensemble.held_out.missed / (like.ensemble.held_out.missed + 1e-300)
  local of_repeats = own.noise and own.noise / (like.problem.rows.noise + 1e-300)
  local fitted, deviation = ensemble.reference, math.sqrt(ratio)
  local about = { draws.of_model(fitted), draws.of_model(nearest.fit) }
  return {
    draws = draws.on_demand(basis.inputs, function()
      return lists.map(like.inference.draws.list, function(draw)
        return draws.sum({ about[1], about[2], draw }, { 1, -deviation, deviation })
      end)
    end),
    unresolved = ratio * like.inference.unresolved,
    noise = (of_repeats or ratio) * like.inference.noise,
    freedom = like.inference.freedom,
    fits = { fitted },
    fit_of = arrays.steps(#like.inference.fit_of, 1, 0),
    joint = moments.of_point {
      basis = basis,
      weights = combination.weights,
      nearest = combination.nearest,
      deviation = deviation * nearest.sd,
    },
  }
end

---@param problem Problem
---@param basis Basis
---@param combination Combination
---@return Analysis
return function(problem, basis, combination)
  local ensemble = ensemble_of(problem, basis, combination)
  local analysis = stages.conclude(problem, ensemble, inference_of(ensemble, basis, combination))
  analysis.mean, analysis.sd = problem.rows.data.y:mean(), math.sqrt(analysis.variance)
  for k, component in ipairs(basis.components) do -- from the rows to the inputs' distributions
    local shift = component.solution.analysis.mean - component.fitted_mean
    analysis.mean = analysis.mean + combination.weights[k] * shift / component.sd
  end
  return analysis
end
