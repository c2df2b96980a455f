-- The second stage: which surrogates fit a problem, and with what weights.
local arrays = require "sobolab.bind.array"
local blend = require("sobolab.bind.model").blend
local candidates_for = require "sobolab.analysis.fit.candidates"
local cross_validation = require "sobolab.models.cross_validation"
local deal_folds = require "sobolab.analysis.fit.folds"
local failure = require "sobolab.base.failure"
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
---@field reference Candidate the best sum of products, which tells how the inputs interact
---@field scores Score[] every candidate's, on the first fold
---@field fresh Array[] rows from the inputs' distributions, which no fit has seen
---@field is_named boolean the user chose the surrogate

---@class FitOptions
---@field model? string
---@field degree? integer
---@field seed? integer
---@field warm_start? WarmStart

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

---@param folds Folds
---@param members Member[]
---@param scores Score[]
---@return Candidate
local function best_sum_of_products(folds, members, scores)
  for _, entry in ipairs(lists.concat(members, scores)) do
    if model.is_products(folds.fits[entry.candidate][1]) then
      return entry.candidate
    end
  end
  return folds.screens[#folds.screens]
end

---@param ensemble Ensemble gains its members' fits to all rows
local function fit_all_rows(ensemble)
  local folds, weights, wanted = ensemble.folds, {}, {}
  for _, member in ipairs(ensemble.members) do
    if not member.candidate.posterior then
      table.insert(wanted, member.candidate)
      weights[member.candidate] = member.weight
    end
  end
  if not weights[ensemble.reference] then
    table.insert(wanted, ensemble.reference)
  end
  folds:fit(wanted, lists.concat({ WHOLE }, lists.up_to(folds.count)))
  for _, candidate in ipairs(wanted) do
    vet(folds, candidate, ensemble.fresh, ensemble.rows.cluster_count)
    local missed = (folds:residuals(candidate) ^ 2):mean() / folds.data.y:variance()
    candidate.warm_starts = { key = folds.key, fits = folds.fits[candidate], missed = missed }
    candidate.warm_starts.weight = weights[candidate] or 0
  end
end

---@param problem Problem
---@param options FitOptions
---@return Ensemble
function fit.run(problem, options)
  local name, rows, warm = fit.model_name(options), problem.rows, options.warm_start
  local stage <close> = job.stage("fitting surrogates")
  local given = rows.data.inputs
  local candidates = candidates_for(given)
  local folds = deal_folds(rows, seed.draw(options.seed), candidates.screens)
  local chosen, members, residuals
  if name ~= "auto" then
    chosen = selection.named(folds, name, options.degree)
    members = { { candidate = chosen.finalists[1], weight = 1 } }
    residuals = folds:residuals(chosen.finalists[1])
  else
    if warm and table.concat(warm.names, "\0") == table.concat(given.names, "\0") then
      chosen = selection.from_warm_start(problem, folds, warm)
    else
      chosen = selection.among(problem, folds, candidates, stage)
    end
    local weights = problem.weights and problem.weights:take(folds.order)
    members, residuals = stack(folds, chosen.finalists, weights)
  end
  local design = { design = #given <= 1000 and "sobol" or "lhs", seed = folds.seed }
  ---@type Ensemble
  local ensemble = {
    rows = rows,
    folds = folds,
    members = members,
    posterior = lists.filter(chosen.finalists, function(candidate)
      return candidate.posterior
    end)[1],
    residuals = residuals,
    reference = best_sum_of_products(folds, members, chosen.scores),
    scores = chosen.scores,
    held_out = held_out_errors(problem, folds, residuals),
    fresh = given:sample(FRESH_ROWS, design).columns,
    is_named = name ~= "auto",
  }
  if name == "auto" and ensemble.held_out.is_clustered and not ensemble.posterior then
    ensemble.posterior = posterior.of_few_clusters(problem, folds)
  end
  fit_all_rows(ensemble)
  return ensemble
end

---A scale suits one output only, so transformed members are not handed on.
---@param ensemble Ensemble
---@return WarmStart? nil if no surrogate beat the mean
function fit.warm_start(ensemble)
  local leader = ensemble.members[1]
  if not leader then
    return nil
  end
  local plain = lists.filter(ensemble.members, function(member)
    return not (member.candidate.posterior or member.candidate.link)
  end)
  return {
    names = ensemble.rows.data.inputs.names,
    members = plain[1] and plain or { { candidate = ensemble.reference, weight = 1 } },
    has_posterior = leader ~= plain[1],
  }
end

---The share of variance that each candidate missed on the first fold, best first.
---@param ensemble Ensemble
---@return {name: string, error: number}[]
function fit.errors(ensemble)
  local folds = ensemble.folds
  local baseline = (folds:residuals(nil, 1) ^ 2):mean()
  return lists.map(ensemble.scores, function(score)
    return { name = folds.fits[score.candidate][1].title, error = score.square / baseline }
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
  local title = "blend of " .. text.join(titles)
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
