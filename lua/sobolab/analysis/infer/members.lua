-- Draws of the true function from one member of an ensemble.
local arrays = require "sobolab.bind.array"
local cross_validation = require "sobolab.models.cross_validation"
local posterior = require "sobolab.analysis.fit.posterior"
local spaced = require "sobolab.models.spaced"

local members = {}

---@class MemberDraws
---@field list Draw[]
---@field spare Array for each draw, the variance of the rows that it leaves over
---@field structure number about what share of that is no noise

local COMPARED_ROWS = 512
local DETECTABLE = 2 -- clusters' shares of the residuals: so small an effect may go unseen

---@param found Posterior
---@param chance Chance
---@param most_states integer
---@return MemberDraws
function members.of_posterior(found, chance, most_states)
  local list, noise = {}, {}
  local states = math.min(#found.states, most_states, math.ceil(chance.count / posterior.PATHS))
  for draw = 1, chance.count do
    local turn = (draw - 1) // posterior.PATHS % states
    local state = found.states[#found.states - turn]
    local term = { source = state.paths, path = (draw - 1) % posterior.PATHS + 1, weight = 1 }
    list[draw], noise[draw] = { constant = 0, terms = { term } }, state.noise
  end
  return { list = list, spare = arrays.new(noise), structure = 0 }
end

---The jackknife's variance of a fit, over some points. Unlike the residuals, it has no noise.
---@param folds Folds
---@param fits Model[]
---@param points Array[]
---@return number
local function instability(folds, fits, points)
  local by_fold, mean, sum = {}, 0, 0
  for fold = 1, folds.count do
    by_fold[fold] = cross_validation.predict(fits[fold], folds.data.inputs.names, points)
    mean = mean + by_fold[fold] / folds.count
  end
  for _, values in ipairs(by_fold) do
    sum = sum + (values - mean):variance()
  end
  return sum * (folds.count - 1) / folds.count
end

---The fit to all rows, plus a random contrast of the folds' fits with the jackknife's variance.
---@param problem Problem
---@param ensemble Ensemble
---@param candidate Candidate? with none, the draws are constant
---@param shrink number towards the mean
---@param chance Chance
---@return MemberDraws
function members.of_folds(problem, ensemble, candidate, shrink, chance)
  local folds, held_out = ensemble.folds, ensemble.held_out
  local fits, list = folds.fits[candidate], {}
  local points = ensemble.fresh
  if problem.dependence then -- fresh rows would lie where no run can
    points = folds.data:take(spaced(folds.data.rows, COMPARED_ROWS)).x
  end
  local unstable, missed = fits and instability(folds, fits, points) or 0, held_out.missed + 1e-300
  -- The jackknife overstates the variance of an unstable fit (Efron and Stein, 1981).
  local scale = shrink / math.sqrt(1 + 2 * unstable / missed)
  local contrasts, constant = chance:contrasts(folds.count), (1 - shrink) * folds.data.y:mean()
  for draw = 1, chance.count do
    local terms = {}
    if fits then
      terms[1] = { source = fits[cross_validation.WHOLE], weight = shrink }
      for fold, contrast in ipairs(contrasts) do
        local weight = (folds.count - 1) * scale * contrast[draw]
        table.insert(terms, { source = fits[fold], weight = weight })
      end
    end
    list[draw] = { constant = constant, terms = terms }
  end
  local drawn = missed * (chance:normals(1)[1] * (held_out.missed_error / missed)):exp()
  local structure = (unstable / missed) ^ 2 + DETECTABLE / held_out.clusters
  return {
    list = list,
    spare = (drawn - scale ^ 2 * unstable):max(0),
    structure = ensemble.is_named and 0.5 or structure,
  }
end

return members
