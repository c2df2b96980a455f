-- Each input's share of the whole variance of the output, on every draw.
local dependent = require "sobolab.analysis.measure.dependent"
local independent = require "sobolab.analysis.measure.independent"
local job = require "sobolab.base.job"
local new_chance = require "sobolab.analysis.infer.chance"
local seed = require "sobolab.base.seed"
local sum_of = require "sobolab.models.sum_of"

---@class DrawnShares each array has one value for each draw
---@field variance Array of the output
---@field noise Array
---@field first Array[] for each group
---@field total Array[]
---@field shapley? Array[] for dependent inputs
---@field set_total? Array[] likewise, for each set
---@field errors? Parts the part of their spread that is due to the inputs' distributions

local INVOLVEMENT_DOUBT = 2.5 -- the sd of its log odds
local MOST_INVOLVED = 0.9
local NORMALS = 31 -- the groups take turns with these

---Nothing shows whose the unresolved effect is. It is taken for a product with a factor for each
---group, which varies by a random part w of its mean square: the larger, the more the group does in
---the draw. Then T = w / (1 - prod (1 - w)), and S = T prod (1 - w) over the other groups.
---A surrogate that the user named may be blind to a whole input, and so is no guide to w.
---@param parts Parts
---@param count integer of the groups
---@param chance Chance
---@param is_named boolean
---@return Array[] first
---@return Array[] total
local function of_unresolved(parts, count, chance, is_named)
  local normals, involved, flat = chance:normals(math.min(count, NORMALS)), {}, 1
  for group = 1, count do
    local own = parts.total[group] or (0 * parts.variance)
    local median = own:max(0):sqrt():max(is_named and 0.5 or 0.1 / count):min(MOST_INVOLVED)
    involved[group] = chance.shares(median, INVOLVEMENT_DOUBT * normals[group % #normals + 1])
    flat = flat * (1 - involved[group])
  end
  local first, total = {}, {}
  for group, part in ipairs(involved) do
    total[group] = part / (1 - flat)
    first[group] = total[group] * flat / (1 - part)
  end
  return first, total
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@return DrawnShares
return function(problem, ensemble, inference)
  local chance = new_chance(#inference.noise, seed.derive(ensemble.folds.seed, 2))
  local of_draws = problem.dependence and dependent or independent
  local parts, errors = of_draws(problem, ensemble, inference, chance)
  local count = #inference.draws.inputs.groups.names
  local variance = (parts.variance + inference.unresolved + inference.noise):max(1e-300)
  local drawn, fine = parts.variance / variance, inference.unresolved / variance
  local fine_first, fine_total = of_unresolved(parts, count, chance, ensemble.is_named)
  local shares = { variance = variance, noise = inference.noise / variance, errors = errors }
  shares.first, shares.total = {}, {}
  for group = 1, count do
    job.checkpoint()
    shares.first[group] = drawn * (parts.first[group] or 0) + fine * fine_first[group]
    shares.total[group] = drawn * (parts.total[group] or 0) + fine * fine_total[group]
  end
  if problem.dependence then
    local sum = sum_of(fine_total)
    shares.shapley, shares.set_total = {}, {}
    for set, groups in ipairs(problem.dependence.sets) do
      local own = 0 * fine
      for _, group in ipairs(groups) do
        shares.shapley[group] = drawn * parts.shapley[group] + fine * fine_total[group] / sum
        own = own + fine_total[group]
      end
      shares.set_total[set] = drawn * parts.set_total[set] + fine * own:min(1)
    end
  end
  return shares
end
