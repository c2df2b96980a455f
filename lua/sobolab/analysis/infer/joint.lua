-- Variances under the joint distribution of the rows. docs/dependence.md gives the method.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.dependence"
local cross_validation = require "sobolab.models.cross_validation"
local evidence = require "sobolab.analysis.infer.evidence"
local job = require "sobolab.base.job"
local model_of = require("sobolab.analysis.fit").model
local quantiles = require "sobolab.bind.quantiles"
local run_seconds = require("sobolab.bind.pick_freeze").run_seconds
local units = require "sobolab.bind.units"

local joint = {}

local SECONDS = 3 -- of work on one thread, as forecast
local COMPARED_ROWS = 512
joint.ERROR_BOUND = 2.5 -- the fit's own error is at most this many times its instability

-- The blend without its slowest member, if that takes most of the time and adds next to nothing:
-- more draws are then worth more.
local function lightened(ensemble)
  local folds, slowest, most, seconds, weight = ensemble.folds, nil, -1, 0, 0
  for _, member in ipairs(ensemble.members) do
    local own = run_seconds(folds.fits[member.candidate][cross_validation.WHOLE])
    seconds, weight = seconds + own, weight + member.weight
    slowest, most = own > most and member or slowest, math.max(most, own)
  end
  if #ensemble.members < 2 or most < 0.75 * seconds then
    return ensemble
  end
  local light = { folds = folds, rows = ensemble.rows, members = {} }
  light.residuals = (1 - weight) * folds:residuals(nil, folds.count)
  for _, member in ipairs(ensemble.members) do
    if member ~= slowest then
      local own = member.weight * weight / (weight - slowest.weight)
      table.insert(light.members, { candidate = member.candidate, weight = own })
      light.residuals = light.residuals + own * folds:residuals(member.candidate, folds.count)
    end
  end
  local lost = (light.residuals ^ 2):mean() - (ensemble.residuals ^ 2):mean()
  return lost < 0.002 * folds.data.y:variance() and light or ensemble
end

local function run_batches(ensemble, ties)
  local rows = ensemble.rows
  local data, set_of_group, set_of_input, x = rows.data, {}, {}, {}
  local of_input = data.inputs.groups.of_input
  for set, groups in ipairs(ties.sets) do
    for _, group in ipairs(groups) do
      set_of_group[group] = set
    end
  end
  local function with_repeats(column)
    return rows.of_original and column:take(rows.of_original) or column
  end
  for input, column in ipairs(data.x) do
    set_of_input[input] = set_of_group[of_input and of_input[input] or input]
    x[input] = with_repeats(column)
  end
  local low, high = data.y:min(), data.y:max()
  local handle = bind.joint(
    model_of(ensemble, data.inputs),
    x,
    with_repeats(rows.clusters),
    of_input,
    set_of_input,
    {
      near = ties.assumed,
      low = low - (high - low) / 2,
      high = high + (high - low) / 2,
      seconds = SECONDS,
      seed = ensemble.folds.seed,
    }
  )
  local batches, near = job.run(handle, { label = "conditional sampling" })
  return batches, near, set_of_group
end

-- How much the blend moves from fold to fold, at the rows. Unlike the residuals, this is no noise.
local function instability(ensemble)
  local folds, by_fold = ensemble.folds, {}
  local count = math.min(#folds.order, COMPARED_ROWS)
  local some = folds.data:take(folds.order:take(arrays.steps(count, 1, #folds.order // count)))
  for fold = 1, folds.count do
    by_fold[fold] = some.y * 0
    for _, member in ipairs(ensemble.members) do
      local fitted = folds.fits[member.candidate][fold]
      by_fold[fold] = by_fold[fold]
        + member.weight * cross_validation.predict(fitted, some.inputs.names, some.x)
    end
  end
  return evidence.jackknife(by_fold)
end

-- What the held-out residuals say, as variances.
local function judge_fit(ensemble, z)
  local folds, r = ensemble.folds, ensemble.residuals
  local rows, squares = ensemble.rows, r * r
  local fit = rows.data.y:take(folds.order) - r
  fit = fit - fit:mean()
  local held_units, count = units.number { rows.clusters:take(folds.order) }
  local gains, missed = folds:residuals(nil, folds.count) ^ 2 - squares, squares:mean()
  local self = { units = count, missed = missed, missed_error = squares:sd() / math.sqrt(count) }
  self.unexplained = missed + rows.scatter
  self.q2 = 1 - self.unexplained / (gains:mean() + missed + rows.scatter)
  self.informative = gains:mean() > 2.5 * gains:sd() / math.sqrt(count) or self.q2 > 0.5
  -- Residuals count most where the fit is far from its mean.
  self.noise = math.max(missed, (squares * fit * fit):mean() / ((fit * fit):mean() + 1e-300))
  self.not_noise = math.max(missed - (rows.noise and rows.noise - rows.scatter or 0), 0)
  self.instability = instability(ensemble)
  self.bounded =
    math.min(joint.ERROR_BOUND * self.instability, self.not_noise + z * self.missed_error / 2)
  local x, of_input = {}, rows.data.inputs.groups.of_input
  for input, column in ipairs(rows.data.x) do
    x[input] = column:take(folds.order)
  end
  self.leftover = {} -- at most this much of each main effect is still in the residuals
  for input, left in ipairs(job.run(units.smooth(x, r, held_units), { label = "smoothing" })) do
    local group = of_input and of_input[input] or input
    self.leftover[group] = (self.leftover[group] or 0)
      + math.max(left.variance, 0)
      + z * left.null_error
  end
  return self
end

---@param ensemble Ensemble
---@param ties Ties
---@param level number
---@return table evidence plain numbers, for the measure stage
function joint.gather(ensemble, ties, level)
  local sampled = lightened(ensemble)
  local batches, near, set_of = run_batches(sampled, ties)
  local z = quantiles.student(level, #batches - 1)
  local fit = judge_fit(ensemble, z)
  fit.bounded = fit.bounded + math.max((sampled.residuals ^ 2):mean() - fit.missed, 0)
  return { batches = batches, near = near, set_of = set_of, z = z, fit = fit }
end

return joint
