-- What the fits and their held-out residuals say about each index. All are variances, not shares.
local cross_validation = require "sobolab.models.cross_validation"
local exact = require "sobolab.measures.exact"
local job = require "sobolab.base.job"
local laws = require "sobolab.analysis.infer.laws"
local model = require "sobolab.models.model"
local surrogate = require "sobolab.models.surrogate"
local units = require "sobolab.bind.units"
local variances = require "sobolab.analysis.infer.variances"

local evidence = {}

local KINDS = { first = "main", total = "total" }

local function held_effects(guides, folds, groups, kind)
  local by_fold, joined = {}, {}
  for fold, guide in ipairs(guides) do
    by_fold[fold] = exact.effects(guide, folds.held[fold].x, kind, groups)
  end
  return setmetatable(joined, {
    __index = function(_, group)
      local parts = {}
      for fold, effects in ipairs(by_fold) do
        parts[fold] = effects[group]
      end
      return parts[1]:concat(table.unpack(parts, 2))
    end,
  })
end

-- With residuals r and the fit's projection q, a part's variance is off by 2 E[q r] to first order,
-- and its share S has the influence function (2 r (q - S fit) - S r^2) / V.
local function add_residual_terms(found, ensemble, guides, groups, held)
  local function mean_and_error(values)
    values = held.weights and values * held.weights or values
    local mean = values:mean()
    local sums = held.cluster_count < #values and units.sums(values - mean, held.clusters)
      or values - mean
    return mean, math.sqrt((sums * sums):sum()) / #values
  end
  local r = ensemble.residuals
  local fit = held.y - r
  fit = fit - fit:mean()
  r = r - r:mean() * (1 - 1 / math.sqrt(held.cluster_count))
  found.missed, found.missed_error = mean_and_error(r * r)
  found.typical_miss = (r:abs():median() / 0.6745) ^ 2 -- the variance of normal noise that size
  found.fit_variance = mean_and_error(fit * fit)
  found.correction = { variance = mean_and_error(2 * fit * r) }
  found.gain, found.gain_error =
    mean_and_error(ensemble.folds:residuals(nil, ensemble.folds.count) ^ 2 - r * r)
  found.sample_variance = found.gain + found.missed
  local large = (fit * fit):ge((fit * fit):quantile(0.8)):which()
  found.relative_miss = found.fit_variance > 0 and (1 / (1 + (fit / r):take(large) ^ 2)):mean() or 1
  local common, variance = (2 * fit + r) * r, found.whole.variance + found.missed
  found.errors = {}
  for kind, effect in pairs(KINDS) do
    local effects = held_effects(guides, ensemble.folds, groups, effect)
    found.correction[kind], found.errors[kind] = {}, {}
    for group = 1, #groups.names do
      job.checkpoint()
      local own = 2 * effects[group] * r
      found.correction[kind][group] = mean_and_error(own)
      found.errors[kind][group] =
        select(2, mean_and_error(own - found.whole[kind][group] / variance * common))
    end
  end
end

-- What is left of each main effect in the residuals.
local function add_leftovers(found, ensemble, groups, held)
  local x = {}
  for input, column in ipairs(ensemble.rows.data.x) do
    x[input] = column:take(ensemble.folds.order)
  end
  local r = held.weights and ensemble.residuals * held.weights ^ 0.5 or ensemble.residuals
  found.leftover, found.leftover_error, found.sizes = {}, {}, {}
  local smoothing = units.smooth(x, r, held.clusters)
  for input, smoothed in ipairs(job.run(smoothing, { label = "smoothing" })) do
    local group = groups.of_input and groups.of_input[input] or input
    found.leftover[group] = (found.leftover[group] or 0) + smoothed.variance
    found.leftover_error[group] =
      math.sqrt((found.leftover_error[group] or 0) ^ 2 + smoothed.null_error ^ 2)
    found.sizes[group] = (found.sizes[group] or 0) + 1
  end
end

---The jackknife variance of a function that each fold gives at the same rows.
---@param by_fold Array[]
---@return number
function evidence.jackknife(by_fold)
  local mean, sum = 0, 0
  for _, values in ipairs(by_fold) do
    mean = mean + values / #by_fold
  end
  for _, values in ipairs(by_fold) do
    sum = sum + (values - mean):variance()
  end
  return sum * (#by_fold - 1) / #by_fold
end

-- How much the fit moves from fold to fold at fresh rows, and in which inputs. Unlike the
-- residuals, this holds no noise.
local function add_instability(found, ensemble, guides, groups)
  local folds = ensemble.folds
  local given = folds.data.inputs
  local fresh = ensemble.fresh
  local blends, guided, effects = {}, {}, {}
  for fold, guide in ipairs(guides) do
    guided[fold], effects[fold] =
      model.evaluate(guide, fresh), exact.effects(guide, fresh, "total", groups)
    blends[fold] = guided[fold] * 0
    for _, member in ipairs(ensemble.members) do
      local fitted = folds.fits[member.candidate][fold]
      blends[fold] = blends[fold]
        + member.weight * cross_validation.predict(fitted, given.names, fresh)
    end
  end
  found.instability, found.involvement = evidence.jackknife(blends), {}
  local whole = evidence.jackknife(guided)
  for group = 1, #groups.names do
    local by_fold = {}
    for fold = 1, #guides do
      by_fold[fold] = effects[fold][group]
    end
    found.involvement[group] = whole > 0 and math.min(evidence.jackknife(by_fold) / whole, 1) or 0
  end
end

---@param ensemble Ensemble
---@param row_weights? Array
---@return table evidence plain numbers, for the measure stage
---@return Indices guide the guide's own indices, with pairs and Shapley effects
function evidence.gather(ensemble, row_weights)
  local _ <close> = job.stage("intervals")
  local folds = ensemble.folds
  local rows = ensemble.rows
  local given, groups, guides = rows.data.inputs, rows.data.inputs.groups, {}
  local found = variances.of_members(ensemble, groups)
  for fold = 1, folds.count do
    guides[fold] = laws.under(given, folds.fits[ensemble.reference][fold])
  end
  local held =
    { y = rows.data.y:take(folds.order), weights = row_weights and row_weights:take(folds.order) }
  held.clusters, held.cluster_count = units.number { rows.clusters:take(folds.order) }
  found.units, found.scatter = held.cluster_count, rows.scatter
  found.known_noise = rows.noise and rows.noise - rows.scatter
  add_residual_terms(found, ensemble, guides, groups, held)
  add_leftovers(found, ensemble, groups, held)
  add_instability(found, ensemble, guides, groups)
  variances.add_rivals(found, ensemble, groups)
  local guide = laws.under(given, folds.fits[ensemble.reference][cross_validation.WHOLE])
  local heaviest = (ensemble.members[1] or {}).candidate or ensemble.reference
  local leader = folds.fits[heaviest][cross_validation.WHOLE]
  local is_costly = surrogate.kind(ensemble.reference.name).costly_indices
  local resamples = is_costly and rows.data.rows > 300 and 24 or 64
  found.column_errors = laws.column_errors(found, rows, guide, folds.seed, resamples)
  found.peak_error = laws.peak_error(found, rows, leader, folds.seed)
  found.tail_errors = laws.tail_errors(found, guide)
  return found, exact.indices(guide)
end

return evidence
