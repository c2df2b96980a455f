-- Replaces fits that no held-out row could have faulted, but that stray from their fellows.
local array = require "sobolab.data.array"
local cross_validation = require "sobolab.models.cross_validation"
local exact = require "sobolab.measures.exact"

local WHOLE, predict = cross_validation.WHOLE, cross_validation.predict

---No held-out row has tested the fit to all rows. Should it stray from the folds' fits by more than
---they miss, it has met a bad optimum, and the best of them takes its place.
---@param folds Folds
---@param candidate Candidate
---@param fresh Array[]
local function vet_whole_fit(folds, candidate, fresh)
  local fits, names = folds.fits[candidate], folds.data.inputs.names
  local whole = predict(fits[WHOLE], names, fresh)
  local nearest, best, least = math.huge, nil, math.huge
  for fold = 1, folds.count do
    local distance = ((whole - predict(fits[fold], names, fresh)) ^ 2):mean()
    nearest = math.min(nearest, cross_validation.or_infinite(distance))
    local missed = (folds:fold_residuals(candidate, fold) ^ 2):mean()
    if missed < least then
      best, least = fits[fold], missed
    end
  end
  if nearest > 30 * (folds:residuals(candidate) ^ 2):mean() + 1e-6 * whole:variance() then
    fits[WHOLE] = best
  end
end

---A spike too narrow for any row to meet still shows in a fit's exact variance. Such a fit gives
---way to the one with the median variance.
---@param folds Folds
---@param candidate Candidate
---@param cluster_count integer
local function replace_spiked_fits(folds, candidate, cluster_count)
  local fits, listed = folds.fits[candidate], {}
  for fold = WHOLE, folds.count do
    local found = exact.trusted(fits[fold])
    if not found then
      return
    end
    listed[fold + 1] = found.variance
  end
  local variances = array.check(listed, "variances")
  local middle = variances:order()[#variances // 2]
  local usual, sound = variances[middle], fits[middle - 1]
  local missed = (folds:residuals(candidate) ^ 2):mean()
  local slack = 6 * (variances - usual):abs():median()
    + missed
    + 4 * math.sqrt(usual * missed / cluster_count)
  for fold = WHOLE, folds.count do
    if variances[fold + 1] > usual + slack then
      fits[fold] = sound
    end
  end
end

---@param folds Folds
---@param candidate Candidate fitted on every fold, and on all rows
---@param fresh Array[] rows that no fit has seen
---@param cluster_count integer
return function(folds, candidate, fresh, cluster_count)
  vet_whole_fit(folds, candidate, fresh)
  replace_spiked_fits(folds, candidate, cluster_count)
end
