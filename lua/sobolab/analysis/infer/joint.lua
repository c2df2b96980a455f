-- Shares of Var(y) under the joint distribution of the rows. docs/dependence.md gives the method.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.dependence"
local clamp = require "sobolab.base.clamp"
local dist = require "sobolab.api.dist"
local evidence = require "sobolab.analysis.infer.evidence"
local folds = require "sobolab.models.cross_validation"
local job = require "sobolab.base.job"
local race = require "sobolab.analysis.fit.selection"
local run_seconds = require("sobolab.bind.pick_freeze").run_seconds
local units = require "sobolab.bind.units"

local joint = {}

local SECONDS = 3 -- of work on one thread, as forecast
local COMPARED_ROWS = 512
local ERROR_BOUND = 2.5 -- the fit's own error is at most this many times its instability
local SHARED_DONORS = 1.15 -- batches share donors, so their spread is a little too small
local SMOOTHER_MISS = 0.01 -- of a main effect
local LEAST_MARGIN = 1e-4

-- The blend without its slowest member, if that takes most of the time and adds next to nothing:
-- more draws are then worth more.
local function lightened(outcome)
  local dealt, slowest, most, seconds, weight = outcome.folds, nil, -1, 0, 0
  for _, member in ipairs(outcome.members) do
    local own = run_seconds(dealt.fits[member.entrant][folds.WHOLE])
    seconds, weight = seconds + own, weight + member.weight
    slowest, most = own > most and member or slowest, math.max(most, own)
  end
  if #outcome.members < 2 or most < 0.75 * seconds then
    return outcome
  end
  local light = { folds = dealt, members = {} }
  light.residuals = (1 - weight) * dealt:residuals(nil, dealt.count)
  for _, member in ipairs(outcome.members) do
    if member ~= slowest then
      local own = member.weight * weight / (weight - slowest.weight)
      table.insert(light.members, { entrant = member.entrant, weight = own })
      light.residuals = light.residuals + own * dealt:residuals(member.entrant, dealt.count)
    end
  end
  local lost = (light.residuals ^ 2):mean() - (outcome.residuals ^ 2):mean()
  return lost < 0.002 * dealt.rows.data.y:variance() and light or outcome
end

local function run_batches(outcome, ties)
  local rows = outcome.folds.rows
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
    race.model(outcome, data.inputs),
    x,
    with_repeats(rows.units),
    of_input,
    set_of_input,
    {
      near = ties.assumed,
      low = low - (high - low) / 2,
      high = high + (high - low) / 2,
      seconds = SECONDS,
      seed = outcome.folds.seed,
    }
  )
  local batches, near = job.run(handle, { label = "conditional sampling" })
  return batches, near, set_of_group
end

-- How much the blend moves from fold to fold, at the rows. Unlike the residuals, this is no noise.
local function instability(outcome)
  local dealt, by_fold = outcome.folds, {}
  local count = math.min(#dealt.order, COMPARED_ROWS)
  local some = dealt.rows.data:take(dealt.order:take(arrays.steps(count, 1, #dealt.order // count)))
  for fold = 1, dealt.count do
    by_fold[fold] = some.y * 0
    for _, member in ipairs(outcome.members) do
      local fitted = dealt.fits[member.entrant][fold]
      by_fold[fold] = by_fold[fold]
        + member.weight * folds.predict(fitted, some.inputs.names, some.x)
    end
  end
  return evidence.jackknife(by_fold)
end

-- What the held-out residuals say, as variances.
local function judge_fit(outcome, z)
  local dealt, r = outcome.folds, outcome.residuals
  local rows, squares = dealt.rows, r * r
  local fit = rows.data.y:take(dealt.order) - r
  fit = fit - fit:mean()
  local held_units, count = units.number { rows.units:take(dealt.order) }
  local gains, missed = dealt:residuals(nil, dealt.count) ^ 2 - squares, squares:mean()
  local self = { units = count, missed = missed, missed_error = squares:sd() / math.sqrt(count) }
  self.unexplained = missed + rows.scatter
  self.q2 = 1 - self.unexplained / (gains:mean() + missed + rows.scatter)
  self.informative = gains:mean() > 2.5 * gains:sd() / math.sqrt(count) or self.q2 > 0.5
  -- Residuals count most where the fit is far from its mean.
  self.noise = math.max(missed, (squares * fit * fit):mean() / ((fit * fit):mean() + 1e-300))
  self.not_noise = math.max(missed - (rows.noise and rows.noise - rows.scatter or 0), 0)
  self.instability = instability(outcome)
  self.bounded =
    math.min(ERROR_BOUND * self.instability, self.not_noise + z * self.missed_error / 2)
  local x, of_input = {}, rows.data.inputs.groups.of_input
  for input, column in ipairs(rows.data.x) do
    x[input] = column:take(dealt.order)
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

local function across(batches, key, position)
  local values = {}
  for batch, found in ipairs(batches) do
    values[batch] = position and found[key][position] or found[key]
  end
  return array.check(values, key)
end

-- A share's error has three sources: the rows and draws, which the batches show; the residuals r,
-- through the influence function (2 r (q - S fit) - S r^2) / V, where q is the part of the fit in
-- question; and what the fit misses, which can only raise it.
local function interval(self, parts, most_missed, smoothing)
  local fit, variance = self.fit, self.variance
  local raw = (parts * self.weights):sum() / variance
  local share = clamp(raw, 0, 1)
  local moved = (parts - raw * (self.variances + fit.unexplained)) * self.weights / variance
  local columns = SHARED_DONORS * math.sqrt(moved:variance() * #moved)
  local apart = share * math.max(1 - share * (1 + fit.unexplained / variance), 0)
  local sampling = math.sqrt(
    4 * fit.noise / variance * apart / fit.units + (share * fit.missed_error / variance) ^ 2
  )
  local margin = self.z * math.sqrt(columns ^ 2 + sampling ^ 2) + LEAST_MARGIN
  local wrong = math.min(0.1 + 2 * math.sqrt(share), 1) * fit.bounded / variance
  local lasting = (fit.not_noise / variance) ^ 2
  local allowance = math.min(wrong + lasting, most_missed / variance)
  local low = share - margin - wrong / ERROR_BOUND - smoothing
  local high = share + margin + allowance + smoothing
  if high - low > self.widest then
    self.widest = high - low
    self.forecast = {
      sampling = 2 * self.z * sampling,
      columns = 2 * self.z * columns + smoothing,
      model = wrong,
      lasting = math.min(lasting, allowance),
      noise = 1 - fit.bounded / math.max(fit.missed, fit.bounded, 1e-300),
      rate = clamp(fit.instability / (fit.missed + 1e-300), 0.7, 2),
    }
  end
  return share, fit.informative and clamp(low, 0, share) or 0, clamp(high, share, 1)
end

-- One input's S needs no draws: smoothing y against it is the closer estimate where draws are dear
-- or the fit is poor. A smoother cannot follow everything, so the drawn S must agree with it.
local function take_smoothed(shares, rows, fit, z)
  local data = rows.data
  if data.inputs.groups.of_input or rows.of_original or not fit.informative then
    return
  end
  local variance = data.y:variance()
  for input, found in ipairs(job.run(units.smooth(data.x, data.y, rows.units))) do
    local share = clamp(found.variance / variance, 0, 1)
    local margin = z * math.max(found.error, found.null_error) / variance + SMOOTHER_MISS * share
    local low, high = shares.first_lo[input], shares.first_hi[input]
    if 2.5 * margin < high - low and share >= low then
      shares.first[input] = share
      shares.first_lo[input] = math.max(share - margin, 0)
      shares.first_hi[input] = math.min(share + margin, 1)
    end
  end
end

-- For an input that is tied to no other, S <= Shapley <= T as usual.
local function put_in_order(shares, group)
  for _, ending in ipairs { "", "_lo", "_hi" } do
    local first, total = shares["first" .. ending], shares["total" .. ending]
    local shapley = shares["shapley" .. ending]
    if first[group] > total[group] then
      first[group] = (first[group] + total[group]) / 2
      total[group] = first[group]
    end
    shapley[group] = clamp(shapley[group], first[group], total[group])
  end
end

---@param outcome Outcome
---@param ties Ties
---@param level number
---@return table shares as from estimate.shares, with Shapley effects and the sets that are `tied`
function joint.shares(outcome, ties, level)
  local sampled = lightened(outcome)
  local batches, near, set_of = run_batches(sampled, ties)
  local names, z =
    outcome.folds.rows.data.inputs.groups.names, dist.normal(0, 1):quantile((1 + level) / 2)
  z = z * (1 + (z * z + 1) / (4 * (#batches - 1))) -- Student's t, to first order
  local fit, rows = judge_fit(outcome, z), across(batches, "rows")
  local self = { z = z, fit = fit, weights = rows / rows:sum(), widest = -1 }
  self.variances = across(batches, "variance")
  self.variance = math.max((self.variances * self.weights):sum(), 0) + fit.unexplained
  local lost = math.max((sampled.residuals ^ 2):mean() - fit.missed, 0)
  fit.bounded = fit.bounded + lost
  local most = math.max(fit.not_noise, fit.bounded)
  local shares = { variance = self.variance, q2 = fit.q2, informative = fit.informative, tied = {} }
  shares.unexplained = fit.unexplained / self.variance
  for _, kind in ipairs { "first", "total", "shapley" } do
    local values, lows, highs = {}, {}, {}
    for group, set in ipairs(set_of) do
      -- Neighbours lie further off with every input that must match.
      local matched = near[set] and kind ~= "first" and #ties.sets[set] - 1 or 0
      local smoothing = matched > 0 and 0.1 * fit.units ^ (-2 / matched) / #ties.sets[set] or 0
      local limit = kind == "first" and fit.leftover[group] or most
      values[group], lows[group], highs[group] =
        interval(self, across(batches, kind, group), limit, smoothing)
      job.checkpoint()
    end
    shares[kind], shares[kind .. "_lo"], shares[kind .. "_hi"] = values, lows, highs
  end
  shares.forecast = self.forecast
  take_smoothed(shares, outcome.folds.rows, fit, z)
  for set, groups in ipairs(ties.sets) do
    if #groups == 1 then
      put_in_order(shares, groups[1])
    else
      local tied = { names = {} }
      for position, group in ipairs(groups) do
        tied.names[position] = names[group]
      end
      tied.total, tied.total_lo, tied.total_hi =
        interval(self, across(batches, "set_total", set), most, 0)
      shares.tied[#shares.tied + 1] = tied
    end
  end
  return shares
end

return joint
