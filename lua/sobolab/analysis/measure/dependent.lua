-- Shares of Var(y) and their intervals, under the joint distribution of the rows.
local ERROR_BOUND = require("sobolab.analysis.infer.joint").ERROR_BOUND
local array = require "sobolab.data.array"
local clamp = require "sobolab.base.clamp"
local job = require "sobolab.base.job"
local measure = require "sobolab.measures.measure"
local units = require "sobolab.bind.units"

local SHARED_DONORS = 1.15 -- batches share donors, so their spread is a little too small
local SMOOTHER_MISS = 0.01 -- of a main effect
local LEAST_MARGIN = 1e-4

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
  for input, found in ipairs(job.run(units.smooth(data.x, data.y, rows.clusters))) do
    local share = clamp(found.variance / variance, 0, 1)
    local margin = z * math.max(found.error, found.null_error) / variance + SMOOTHER_MISS * share
    local low, high = shares.first.low[input], shares.first.high[input]
    if 2.5 * margin < high - low and share >= low then
      shares.first.value[input] = share
      shares.first.low[input] = math.max(share - margin, 0)
      shares.first.high[input] = math.min(share + margin, 1)
    end
  end
end

-- For an input that is tied to no other, S <= Shapley <= T as usual.
local function put_in_order(shares, group)
  for _, part in ipairs { "value", "low", "high" } do
    local first, total, shapley = shares.first[part], shares.total[part], shares.shapley[part]
    if first[group] > total[group] then
      first[group] = (first[group] + total[group]) / 2
      total[group] = first[group]
    end
    shapley[group] = clamp(shapley[group], first[group], total[group])
  end
end

---@param found table from sobolab.analysis.infer.joint
---@param ensemble Ensemble
---@param ties Ties
---@return Shares
return function(found, ensemble, ties)
  local batches, near, set_of, z, fit = found.batches, found.near, found.set_of, found.z, found.fit
  local names, rows = ensemble.rows.data.inputs.groups.names, across(batches, "rows")
  local self = { z = z, fit = fit, weights = rows / rows:sum(), widest = -1 }
  self.variances = across(batches, "variance")
  self.variance = math.max((self.variances * self.weights):sum(), 0) + fit.unexplained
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
    shares[kind] = { value = values, low = lows, high = highs }
  end
  shares.forecast = self.forecast
  take_smoothed(shares, ensemble.rows, fit, z)
  for set, groups in ipairs(ties.sets) do
    if #groups == 1 then
      put_in_order(shares, groups[1])
    else
      local tied = { names = {} }
      for position, group in ipairs(groups) do
        tied.names[position] = names[group]
      end
      local value, low, high = interval(self, across(batches, "set_total", set), most, 0)
      measure.write(tied, "total", { value = value, low = low, high = high })
      shares.tied[#shares.tied + 1] = tied
    end
  end
  return shares
end
