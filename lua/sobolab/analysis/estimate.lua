-- From evidence to shares of Var(y) and their intervals. docs/analyze.md gives the reasoning.
local dist = require "sobolab.api.dist"

local estimate = {}

local P = {
  refit = 0.3,
  corr = 0.3,
  point = 1,
  bound = 4,
  doubt = 1,
  jack = 0.5,
  infl = 1,
  left = 1,
  low = 0.0,
  col = 1,
  sp = 0,
  miss = 0.5,
}
estimate.P = P

local KINDS = { "first", "total" }

local function clamp(value, low, high)
  return math.min(math.max(value, low), high)
end

-- The fit to all rows, moved a little towards the mean of the folds' corrected fits.
local function pooled(found, pick)
  local sum = 0
  for _, fold in ipairs(found.folds) do
    sum = sum + pick(fold) / #found.folds
  end
  return (1 - P.refit) * pick(found.whole) + P.refit * sum + P.corr * pick(found.correction)
end

local function jackknife_error(found, kind, group, unexplained)
  local count, sum, squares = #found.folds, 0, 0
  local origin = found.whole[kind][group] / (found.whole.variance + unexplained)
  for _, fold in ipairs(found.folds) do
    local moved = fold[kind][group] / (fold.variance + unexplained) - origin
    sum, squares = sum + moved, squares + moved ^ 2
  end
  return math.sqrt(math.max(squares - sum ^ 2 / count, 0) * (count - 1) / count)
end

---@param found table from sobolab.analysis.evidence
---@param level number
---@return table shares first and total, each with _lo and _hi, and what sums up the fit
function estimate.shares(found, level)
  local z = dist.normal(0, 1):quantile((1 + level) / 2)
  z = z * (1 + (z * z + 1) / (4 * found.units)) -- Student's t, to first order
  -- Where a few rows carry the variance, the model has more of it than they show.
  local unseen = found.relative_miss * math.max(found.whole.variance - found.fit_variance, 0)
  local missed = found.missed + unseen + 1e-12 * found.sample_variance
  local unexplained = missed + found.scatter
  local explained = math.max(
    pooled(found, function(part)
      return part.variance
    end),
    0
  )
  local variance = explained + unexplained
  local not_noise = math.max(missed - (found.known_noise or 0), 0)
  local likely_error = math.min(P.point * found.instability, not_noise)
  local bounded_error =
    math.min(P.bound * found.instability, not_noise + P.miss * z * found.missed_error)
  local doubt = P.doubt * not_noise * not_noise / variance

  local shares = { variance = variance, unexplained = unexplained / variance }
  shares.q2 = 1 - (found.missed + found.scatter) / (found.sample_variance + found.scatter)
  shares.informative = found.gain > 2.5 * found.gain_error or shares.q2 > 0.5
  local widest = -1
  for _, kind in ipairs(KINDS) do
    shares[kind], shares[kind .. "_lo"], shares[kind .. "_hi"] = {}, {}, {}
  end
  for group, leftover in ipairs(found.leftover) do
    local spread = found.leftover_error[group]
    local seen = leftover > 0 and P.left * leftover * leftover ^ 2 / (leftover ^ 2 + 4 * spread ^ 2)
      or 0
    local most_left = math.max(leftover, 0) + z * spread
    for _, kind in ipairs(KINDS) do
      local added, allowance = seen, most_left
      if kind == "total" or found.sizes[group] > 1 then
        added = math.max(added, kind == "total" and found.involvement[group] * likely_error or 0)
        allowance = math.max(
          allowance,
          math.min(
            found.involvement[group] * bounded_error + doubt,
            math.max(not_noise, bounded_error)
          )
        )
      end
      local fitted = math.max(
        pooled(found, function(part)
          return part[kind][group]
        end),
        0
      ) / variance
      local sampling = P.infl * (found.errors[kind][group] / variance) ^ 2
        + P.jack * jackknife_error(found, kind, group, unexplained) ^ 2
      sampling = sampling + (found.sampling[kind][group] / variance / 4) ^ 2
      local columns = found.column_errors and found.column_errors[kind][group] ^ 2 or 0
      local margin = z * math.sqrt(sampling + P.col * columns) + 1e-4
      local corrected = fitted
        + P.low * math.min(found.correction[kind][group], 0) / variance
        - P.sp * found.involvement[group] * likely_error / variance
      local point = clamp(fitted + added / variance, 0, 1)
      shares[kind][group] = point
      shares[kind .. "_lo"][group] = shares.informative and clamp(corrected - margin, 0, point) or 0
      shares[kind .. "_hi"][group] = clamp(fitted + margin + allowance / variance, point, 1)
      if kind == "total" and 2 * margin + allowance / variance > widest then
        widest = 2 * margin + allowance / variance
        local lasting = math.min(doubt, allowance)
          * (1 - likely_error / math.max(not_noise, 1e-300)) ^ 2
        shares.forecast = {
          sampling = 2 * z * math.sqrt(sampling),
          columns = 2 * z * math.sqrt(columns),
          model = (allowance - lasting) / variance,
          lasting = lasting / variance,
          noise = 1 - bounded_error / math.max(missed, bounded_error),
          rate = clamp(found.instability / missed, 0.7, 2),
        }
      end
    end
    for _, ending in ipairs { "", "_lo", "_hi" } do
      local first, total = shares["first" .. ending], shares["total" .. ending]
      total[group] = math.max(total[group], first[group])
    end
  end
  return shares
end

return estimate
