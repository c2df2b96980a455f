-- From evidence to shares of Var(y) and their intervals. docs/analyze.md gives the reasoning. The
-- constants were chosen on the tuning functions of the accuracy benchmark.
local clamp = require "sobolab.base.clamp"
local quantiles = require "sobolab.bind.quantiles"

local estimate = {}

local FOLD_WEIGHT = 0.4 -- of the folds' fits in an estimate, beside the fit to all rows
local ERROR_BOUND = 2.5 -- the fit's own error is at most this many times its instability
local LEAST_MARGIN = 1e-4 -- for rounding, quadrature and the tails that no row reaches

local KINDS = { "first", "total" }

-- `value` where it stands clear of its standard error, and next to nothing where it does not.
local function if_clear(value, standard_error)
  return value == 0 and 0 or value / (1 + (3 * standard_error / value) ^ 2)
end

-- One part of the variance. The residuals' correction is mostly noise for a good fit, and essential
-- for one that is biased.
local function part(found, pick, least_error)
  local sum = 0
  for _, fold in ipairs(found.folds) do
    sum = sum + pick(fold) / #found.folds
  end
  sum = math.max((1 - FOLD_WEIGHT) * pick(found.whole) + FOLD_WEIGHT * sum, 0)
  local standard_error = math.max(2 * math.sqrt(sum * found.missed / found.units), least_error)
  return math.max(sum + if_clear(pick(found.correction), standard_error), 0)
end

local function jackknife_variance(found, pick, unexplained)
  local count, sum, squares = #found.folds, 0, 0
  local origin = pick(found.whole) / (found.whole.variance + unexplained)
  for _, fold in ipairs(found.folds) do
    local moved = pick(fold) / (fold.variance + unexplained) - origin
    sum, squares = sum + moved, squares + moved ^ 2
  end
  return math.max(squares - sum ^ 2 / count, 0) * (count - 1) / count
end

-- Splits the variance into what the fit explains, what it likely or at most gets wrong, and noise.
local function balance(found, z)
  -- Where a few rows carry the variance, the model has more of it than they show.
  local unseen = found.relative_miss * math.max(found.whole.variance - found.fit_variance, 0)
  local missed = found.missed + unseen + 1e-12 * found.sample_variance
  local explained = part(found, function(parts)
    return parts.variance
  end, found.missed_error)
  local self = { missed = missed, unexplained = missed + found.scatter }
  local not_noise = math.max(missed - (found.known_noise or 0), 0)
  self.variance = explained + self.unexplained
  -- Noise touches every row. Misses that gather in a few, as along a jump, are the fit's own.
  local evenness = found.typical_miss / (found.missed + 1e-300) -- 1 for normal noise
  local gathered = found.missed * clamp((0.6 - evenness) / 0.45, 0, 1)
  self.likely = math.min(math.max(found.instability, gathered), not_noise)
  self.bounded = math.min(
    math.max(ERROR_BOUND * found.instability, 2 * gathered),
    not_noise + z * found.missed_error / 2
  )
  -- The poorer the fit, the less its stability says that the rest is noise; and residuals with
  -- longer tails than normal ones may hide more than they show.
  local hidden = z * math.max(found.missed_error - found.missed * math.sqrt(2 / found.units), 0)
  self.doubt = (not_noise + hidden) ^ 2 / self.variance
  self.most = math.max(not_noise + hidden, self.bounded)
  return self
end

-- Returns the share, the ends of its interval, and what makes up their distance.
local function one_share(found, whole, kind, group, z)
  local function pick(parts)
    return parts[kind][group]
  end
  local variance, leftover, spread =
    whole.variance, found.leftover[group], found.leftover_error[group]
  local added, allowance =
    if_clear(math.max(leftover, 0), spread), math.max(leftover, 0) + z * spread
  if kind == "total" or found.sizes[group] > 1 then
    local involvement = found.involvement[group]
    added = math.max(added, kind == "total" and involvement * whole.likely or 0)
    allowance = math.max(allowance, math.min(involvement * whole.bounded + whole.doubt, whole.most))
  end
  -- The influence function and the jackknife measure one error in two ways.
  local sampling = (
    (pick(found.errors) / variance) ^ 2 + jackknife_variance(found, pick, whole.unexplained)
  )
      / 2
    + (pick(found.sampling) / variance / 4) ^ 2
  sampling = math.max(sampling, pick(found.rivalry) / 2)
  sampling = sampling + (found.tail_errors and pick(found.tail_errors) ^ 2 or 0)
  local fitted = part(found, pick, pick(found.errors)) / variance
  sampling = sampling + (found.peak_error * math.min(fitted, 1 - fitted)) ^ 2
  local columns = found.column_errors and pick(found.column_errors) ^ 2 or 0
  local margin = z * math.sqrt(sampling + columns) + LEAST_MARGIN
  local share = clamp(fitted + added / variance, 0, 1)
  local lasting = math.min(whole.doubt, allowance)
    * (1 - whole.bounded / math.max(whole.most, 1e-300)) ^ 2
  return share,
    clamp(fitted - margin, 0, share),
    clamp(fitted + margin + allowance / variance, share, 1),
    {
      sampling = 2 * z * math.sqrt(sampling),
      columns = 2 * z * math.sqrt(columns),
      model = (allowance - lasting) / variance,
      lasting = lasting / variance,
    }
end

---@param found table from sobolab.analysis.infer.evidence
---@param level number
---@return Shares
function estimate.shares(found, level)
  local z = quantiles.student(level, found.units)
  local whole, widest = balance(found, z), -1
  local shares = { variance = whole.variance, unexplained = whole.unexplained / whole.variance }
  shares.q2 = 1 - (found.missed + found.scatter) / (found.sample_variance + found.scatter)
  shares.informative = found.gain > 2.5 * found.gain_error or shares.q2 > 0.5
  for _, kind in ipairs(KINDS) do
    local values, lows, highs = {}, {}, {}
    for group = 1, #found.leftover do
      local share, low, high, causes = one_share(found, whole, kind, group, z)
      values[group], lows[group], highs[group] = share, shares.informative and low or 0, high
      if kind == "total" then
        values[group] = math.max(share, shares.first.value[group])
        lows[group] = math.max(lows[group], shares.first.low[group])
        highs[group] = math.max(high, shares.first.high[group])
      end
      if high - low > widest then
        widest, shares.forecast = high - low, causes
      end
    end
    shares[kind] = { value = values, low = lows, high = highs }
  end
  shares.forecast.noise = 1 - whole.bounded / math.max(whole.missed, whole.bounded)
  shares.forecast.rate = clamp(found.instability / whole.missed, 0.7, 2)
  return shares
end

return estimate
