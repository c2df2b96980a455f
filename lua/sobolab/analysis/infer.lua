-- The third stage: draws of what the true function may be. Each member of the ensemble gives a
-- number of them in proportion to its weight.
local add_seeds_error = require "sobolab.analysis.infer.seeds"
local arrays = require "sobolab.bind.array"
local cross_validation = require "sobolab.models.cross_validation"
local draws = require "sobolab.models.draws"
local lists = require "sobolab.base.lists"
local members = require "sobolab.analysis.infer.members"
local new_chance = require "sobolab.analysis.infer.chance"
local posterior = require "sobolab.analysis.fit.posterior"
local seed = require "sobolab.base.seed"

---Draw d says that a run at x gives draws[d](x), plus an effect of the inputs that is too fine to
---draw, plus noise. To find any quantity, take it on every draw, and give the values to
---measure/interval.lua. The arrays have one value for each draw.
---@class Inference
---@field draws Draws of the mean response, as functions of the inputs that vary
---@field unresolved Array the variance of the effect that is too fine
---@field noise Array the variance of the noise in one run
---@field freedom number the draws' spread is itself an estimate, with this many degrees of freedom
---@field fits Model[] the fits that the draws lie about, heaviest first
---@field fit_of Array each draw's position among those
---@field joint? JointMoments for a point of a field: its variances, from those of the components

local DRAWS = 128
local STATES_IF_DEPENDENT = 8 -- conditional sampling is dear
local STRUCTURE_DOUBT = 2.5 -- the sd of the log odds that what a draw leaves over is no noise
local MOST_STRUCTURE = 0.8
local FREEDOM = 6
local DOUBTED_ROWS = 100

---Held-out errors from n rows say little between fits that miss a share u, so those keep only
---n / (n + DOUBTED_ROWS sqrt(u)) of their weight, and the posterior takes the rest. It also takes
---the part of the mean, towards which the others must shrink if there is no posterior.
---@param ensemble Ensemble
---@return Member[] members whose weights sum to 1, heaviest first
---@return number shrink
local function weigh(ensemble)
  local sampled, weighed, sum = ensemble.posterior, {}, 0
  local held_out = ensemble.held_out
  local doubted = sampled and DOUBTED_ROWS * math.sqrt(held_out.unexplained) or 0
  local kept = held_out.clusters / (held_out.clusters + doubted)
  for _, member in ipairs(ensemble.members) do
    if member.candidate ~= sampled then
      table.insert(weighed, { candidate = member.candidate, weight = kept * member.weight })
      sum = sum + kept * member.weight
    end
  end
  if sampled or sum == 0 then
    table.insert(weighed, { candidate = sampled, weight = 1 - sum })
    return lists.sorted_by(weighed, function(member)
      return -member.weight
    end),
      sampled and 1 or 0
  end
  for _, member in ipairs(weighed) do
    member.weight = member.weight / sum
  end
  return weighed, sum
end

---@param weighed Member[]
---@return {candidate?: Candidate, count: integer}[] shares whose counts are even
local function share_out(weighed)
  local shares, so_far, given = {}, 0, 0
  for _, member in ipairs(weighed) do
    so_far = so_far + member.weight
    local count = 2 * math.floor(so_far * DRAWS / 2 + 0.5) - given
    if count > 0 then
      table.insert(shares, { candidate = member.candidate, count = count })
    end
    given = given + count
  end
  return shares
end

---What a draw leaves over is noise, or an effect too fine to draw. A fit that explains nothing
---cannot tell which.
---@param problem Problem
---@param held_out HeldOut
---@param drawn MemberDraws
---@param chance Chance
---@return Array unresolved
---@return Array noise
local function split_spare(problem, held_out, drawn, chance)
  local rows, known = problem.rows, posterior.known_noise(problem)
  local structure = math.min(drawn.structure + held_out.unexplained ^ 8 / 2, MOST_STRUCTURE)
  local unresolved = known and (drawn.spare - known):max(0)
    or drawn.spare * chance.shares(structure, STRUCTURE_DOUBT * chance:normals(1)[1])
  if problem.deterministic then
    return unresolved, 0 * unresolved
  elseif rows.noise then
    local freedom = problem.data.rows - rows.data.rows
    return unresolved, rows.noise * (chance:normals(1)[1] * math.sqrt(2 / freedom)):exp()
  end
  return unresolved, drawn.spare - unresolved + rows.scatter
end

---@param problem Problem
---@param ensemble Ensemble
---@return Inference
return function(problem, ensemble)
  local folds, list, fits = ensemble.folds, {}, {}
  local unresolved, noise, fit_of = arrays.new {}, arrays.new {}, arrays.new {}
  local weighed, shrink = weigh(ensemble)
  for position, share in ipairs(share_out(weighed)) do
    local candidate = share.candidate
    local chance = new_chance(share.count, seed.derive(folds.seed, -position))
    local drawn
    if candidate and candidate.posterior then
      local most_states = problem.dependence and STATES_IF_DEPENDENT or DRAWS
      drawn = members.of_posterior(candidate.posterior, chance, most_states)
    else
      drawn = members.of_folds(problem, ensemble, candidate, shrink, chance)
    end
    local own_unresolved, own_noise = split_spare(problem, ensemble.held_out, drawn, chance)
    lists.extend(list, drawn.list)
    unresolved, noise = unresolved:concat(own_unresolved), noise:concat(own_noise)
    fit_of = fit_of:concat(arrays.steps(share.count, position, 0))
    fits[position] = candidate and folds.fits[candidate][cross_validation.WHOLE]
      or ensemble.reference
  end
  add_seeds_error(problem.rows, list, new_chance(DRAWS, folds.seed), folds.seed)
  return {
    draws = draws.new(folds.data.inputs, list),
    unresolved = unresolved,
    noise = noise,
    freedom = FREEDOM,
    fits = fits,
    fit_of = fit_of,
  }
end
