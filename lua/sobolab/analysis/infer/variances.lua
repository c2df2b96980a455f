-- The variance that the fitted surrogates give to each input.
local cross_validation = require "sobolab.models.cross_validation"
local exact = require "sobolab.measures.exact"
local lists = require "sobolab.base.lists"
local sobol = require "sobolab.measures.sobol"

local variances = {}

---@class Variances a model's variance, and its first-order and total parts for each group
---@field variance number
---@field first number[]
---@field total number[]

local KINDS = { "first", "total" }
local FEW_POINTS, MANY_POINTS = 4096, 65536

local function sampled(fitted, n, start)
  return sobol(
    fitted,
    fitted.own_indices and { seed = start }
      or { method = "azzini", n = n, scramblings = 1, seed = start }
  )
end

local function new_variances(groups)
  local sum = { variance = 0, first = {}, total = {} }
  for position in ipairs(groups.names) do
    sum.first[position], sum.total[position] = 0, 0
  end
  return sum
end

local function add_variances(sum, s, weight, position_of)
  local variance = weight * s.variance
  sum.variance = sum.variance + variance
  for own, name in ipairs(s.variance > 0 and s.names or {}) do
    for _, kind in ipairs(KINDS) do
      sum[kind][position_of[name]] = sum[kind][position_of[name]] + variance * s[kind][own]
    end
  end
end

-- Adds one member to the variances of every fold. Where it must be sampled, all folds share a few
-- points, and many more on the whole fit tell, and take out, the error that those few make.
local function add_member(found, fits, weight, position_of, start)
  local shared = {}
  for fold = cross_validation.WHOLE, #fits do
    local s = exact.trusted(fits[fold])
    if not s then
      s, shared[fold] = sampled(fits[fold], FEW_POINTS, start), true
    end
    add_variances(found.folds[fold] or found.whole, s, weight, position_of)
    shared[fold] = shared[fold] and s
  end
  if shared[cross_validation.WHOLE] and not fits[cross_validation.WHOLE].own_indices then
    local precise = sampled(
      fits[cross_validation.WHOLE],
      exact.applies(fits[1]) and 4 * FEW_POINTS or MANY_POINTS,
      start
    )
    local sums = { found.whole, found.sampling }
    for fold = 1, #fits do
      sums[#sums + 1] = shared[fold] and found.folds[fold] or nil
    end
    for _, sum in ipairs(sums) do
      add_variances(sum, precise, weight, position_of)
      add_variances(sum, shared[cross_validation.WHOLE], -weight, position_of)
    end
  end
end

---The members' variances, weighted. Averaging them, instead of taking those of the blend, keeps
---what the members disagree on, which stands in for a part of what they miss.
---@param ensemble Ensemble
---@param groups Groups
---@return {whole: Variances, folds: Variances[], sampling: Variances}
function variances.of_members(ensemble, groups)
  local found = { whole = new_variances(groups), sampling = new_variances(groups), folds = {} }
  local scale, position_of = 0, lists.positions(groups.names)
  for fold = 1, ensemble.folds.count do
    found.folds[fold] = new_variances(groups)
  end
  for _, member in ipairs(ensemble.members) do
    scale = scale + member.weight
  end
  for _, member in ipairs(ensemble.members) do
    add_member(
      found,
      ensemble.folds.fits[member.candidate],
      scale * member.weight,
      position_of,
      ensemble.folds.seed
    )
  end
  return found
end

---Surrogates that fit the rows alike may still differ where there are none, as in long tails. A
---rival's squared difference from the blend counts less, the more it misses on held-out rows, and
---the more noise hides that.
---@param found table the evidence so far
---@param ensemble Ensemble
---@param groups Groups
function variances.add_rivals(found, ensemble, groups)
  local ours, best, position_of =
    found.folds[1], ensemble.scores[1].square, lists.positions(groups.names)
  local not_noise = math.min(found.instability / (found.missed + 1e-300), 1)
  found.rivalry = new_variances(groups)
  for _, result in ipairs(ensemble.scores) do
    local fitted = ensemble.folds.fits[result.candidate][1]
    local s = result.square < 30 * best and exact.trusted(fitted)
    local theirs = new_variances(groups)
    local weight = not_noise ^ 2 * math.min(2 * best / result.square, 1)
    if s then
      add_variances(theirs, s, 1, position_of)
    end
    for _, kind in ipairs(theirs.variance > 0 and KINDS or {}) do
      for group, part in ipairs(theirs[kind]) do
        local gap = part / (theirs.variance + found.missed)
          - ours[kind][group] / (ours.variance + found.missed)
        found.rivalry[kind][group] = math.max(found.rivalry[kind][group], gap ^ 2 * weight)
      end
    end
  end
end

return variances
