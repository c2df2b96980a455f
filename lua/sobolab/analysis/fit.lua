-- The second stage: which surrogates fit a problem, and with what weights.
local arrays = require "sobolab.bind.array"
local blend = require("sobolab.bind.model").blend
local candidates_for = require "sobolab.analysis.fit.candidates"
local cross_validation = require "sobolab.models.cross_validation"
local deal_folds = require "sobolab.analysis.fit.folds"
local failure = require "sobolab.base.failure"
local grow = require "sobolab.analysis.fit.growth"
local held_out_errors = require "sobolab.analysis.fit.held_out"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local posterior = require "sobolab.analysis.fit.posterior"
local seed = require "sobolab.base.seed"
local selection = require "sobolab.analysis.fit.selection"
local stack = require "sobolab.analysis.fit.stacking"
local surrogate = require "sobolab.models.surrogate"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"
local vet = require "sobolab.analysis.fit.vetting"

local fit = {}

---@class Ensemble fitted surrogates, with their held-out errors
---@field rows Rows
---@field folds Folds
---@field members Member[] heaviest first; the mean takes what is left
---@field posterior? Candidate if one was sampled, whatever its weight
---@field residuals Array the blend's, held out, fold after fold
---@field held_out HeldOut what they say
---@field reference Model the best sum of products, which tells how the inputs interact
---@field scores Score[] every candidate's, on the first fold
---@field fresh Array[] rows from the inputs' distributions, which no fit has seen
---@field is_named boolean the user chose the surrogate

---@class FitOptions
---@field model? string
---@field degree? integer
---@field seed? integer
---@field for_predictions? boolean the fit must be the best, even if the indices gain nothing
---@field precedent? Precedent

local WHOLE = cross_validation.WHOLE
local FRESH_ROWS = 256

---The name of the surrogate that the options ask for, or "auto".
---@param options FitOptions
---@return string
function fit.model_name(options)
  local name = options.model or options.degree and surrogate.DEFAULT or "auto"
  if options.degree and (name == "auto" or not surrogate.kind(name).options.degree) then
    failure.raise("the %s model has no degree", name)
  end
  return name
end

---Fits the members to all rows, and finds the best sum of products. If that is no member and the
---rows are many, its first fit is good enough.
---@param problem Problem
---@param chosen Selection
---@param members Member[]
---@param fresh Array[]
---@return Model reference
local function fit_all_rows(problem, chosen, members, fresh)
  local folds, wanted, reference = chosen.folds, {}, nil
  for _, member in ipairs(members) do
    lists.extend(wanted, { not member.candidate.posterior and member.candidate or nil })
    if not reference and model.is_products(folds.fits[member.candidate][1]) then
      reference = member.candidate
    end
  end
  local best = lists.filter(chosen.scores, function(score)
    return model.is_products(score.fit)
  end)[1]
  if not (reference or best and chosen.is_grown) then
    reference = best and best.candidate or folds.screens[#folds.screens]
    table.insert(wanted, reference)
  end
  folds:fit(wanted, lists.concat({ WHOLE }, lists.up_to(folds.count)))
  for _, candidate in ipairs(wanted) do
    vet(folds, candidate, fresh, math.min(problem.rows.cluster_count, folds:training(WHOLE).rows))
  end
  return reference and folds.fits[reference][WHOLE] or best.fit
end

---@param rows Rows gains a note, if some of them were not fitted
---@param folds Folds
local function note_rows_used(rows, folds)
  local fitted, tested = folds:training(WHOLE).rows, #folds.order
  if fitted < rows.data.rows then
    local note = "The surrogates were fitted to %s at random, and tested on %s."
    table.insert(
      rows.notes,
      note:format(
        text.count(fitted, "row"),
        tested < rows.data.rows and text.count(tested) or "all"
      )
    )
  end
end

---@param problem Problem
---@param options FitOptions
---@return Ensemble
function fit.run(problem, options)
  local name, rows = fit.model_name(options), problem.rows
  local stage <close> = job.stage("fitting surrogates")
  local given, start = rows.data.inputs, seed.draw(options.seed)
  local candidates = candidates_for(problem)
  local chosen, members, residuals
  if name ~= "auto" then
    chosen = selection.named(deal_folds(rows, start, candidates.screens), name, options.degree)
    members = { { candidate = chosen.finalists[1], weight = 1 } }
    residuals = chosen.folds:residuals(chosen.finalists[1])
  else
    chosen = options.precedent and selection.like(options.precedent, rows)
      or grow(problem, candidates, start, options.for_predictions)
      or selection.among(problem, deal_folds(rows, start, candidates.screens), candidates, stage)
    local weights = problem.weights and problem.weights:take(chosen.folds.order)
    members, residuals = stack(chosen.folds, chosen.finalists, weights)
  end
  local folds = chosen.folds
  note_rows_used(rows, folds)
  local design = { design = #given <= 1000 and "sobol" or "lhs", seed = folds.seed }
  local fresh = given:sample(FRESH_ROWS, design).columns
  ---@type Ensemble
  local ensemble = {
    rows = rows,
    folds = folds,
    members = members,
    posterior = lists.filter(chosen.finalists, function(candidate)
      return candidate.posterior
    end)[1],
    residuals = residuals,
    reference = fit_all_rows(problem, chosen, members, fresh),
    scores = chosen.scores,
    held_out = held_out_errors(problem, folds, residuals),
    fresh = fresh,
    is_named = name ~= "auto",
  }
  if name == "auto" and ensemble.held_out.is_clustered and not ensemble.posterior then
    ensemble.posterior = posterior.of_few_clusters(problem, folds)
  end
  return ensemble
end

---The share of variance that each candidate missed on the first fold, best first.
---@param ensemble Ensemble
---@return {name: string, error: number}[]
function fit.errors(ensemble)
  local folds = ensemble.folds
  local baseline = (folds:residuals(nil, 1) ^ 2):mean()
  return lists.map(ensemble.scores, function(score)
    return { name = score.fit.title, error = score.square / baseline }
  end)
end

---Each distinct row's prediction by a fit that did not see it; NaN for a row in no fold.
---@param ensemble Ensemble
---@return Array
function fit.held_out(ensemble)
  local data, residuals = ensemble.rows.data, ensemble.residuals
  local last = arrays.steps(1, data.rows, 0)
  local places = ensemble.folds.order:concat(last)
  local present = units.sums(arrays.steps(#residuals, 1, 0):concat { 0 }, places)
  return data.y - units.sums(residuals:concat { 0 }, places) / present
end

---The blend of the members' fits to all rows, as a model of `given`, which may hold more inputs.
---@param ensemble {folds: Folds, members: Member[]}
---@param given Inputs
---@return Model
function fit.model(ensemble, given)
  local data = ensemble.folds:training(WHOLE)
  local parts, weights, described, titles, rest = {}, {}, {}, {}, 1
  for position, member in ipairs(ensemble.members) do
    local fitted = ensemble.folds.fits[member.candidate][WHOLE]
    parts[position], weights[position], rest = fitted, member.weight, rest - member.weight
    described[position] = { kind = fitted.kind, title = fitted.title, weight = member.weight }
    titles[position] = ("%s (%.0f%%)"):format(fitted.title, 100 * member.weight)
  end
  local title = "blend of "
    .. text.join(lists.concat(titles, { rest > 0.01 and "the mean" or nil }))
  if weights[1] == 1 and #parts[1].inputs == #given then
    return parts[1]
  elseif weights[1] == 1 then
    title = parts[1].title
  elseif #parts == 0 then
    title = "the mean alone"
  end
  return model.new {
    kind = "blend",
    title = title,
    parts = described,
    inputs = given,
    output = data.name,
    rows = data.rows,
    handle = blend(given, rest * data.y:mean(), parts, weights),
  }
end

return fit
