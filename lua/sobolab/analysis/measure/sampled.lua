-- Sampling the draws' shares of variance. All draws use the same points, and so do the fits that
-- they lie about. Those fits are measured far better as well, which tells, and takes out, the
-- error that the points make: they are control variates.
local arrays = require "sobolab.bind.array"
local draws = require "sobolab.models.draws"
local lists = require "sobolab.base.lists"
local mix = require("sobolab.bind.draws").mix
local sum_of = require "sobolab.models.sum_of"

local sampled = {}

---@class Parts of several functions; each array has one value for each
---@field variance Array
---@field first table<integer, Array> each group's share of it; none for a group that has none
---@field total table<integer, Array>
---@field shapley? table<integer, Array> for dependent inputs
---@field set_total? table<integer, Array> likewise, for each set
---@field spread? table<integer, Array> the variance again, from each group's own points

---@alias Sampler fun(functions: Draws): Parts, ... gives variances, and not yet shares

sampled.KINDS = { "first", "total", "shapley", "set_total", "spread" }

---@param parts Parts
---@param change fun(values: Array): Array
---@return Parts
function sampled.map(parts, change)
  local changed = { variance = change(parts.variance) }
  for _, kind in ipairs(sampled.KINDS) do
    changed[kind] = parts[kind] and {}
    for position, values in pairs(parts[kind] or {}) do
      changed[kind][position] = change(values)
    end
  end
  return changed
end

---@param variances Parts
---@return Parts
function sampled.as_shares(variances)
  local shares, whole = { variance = variances.variance }, variances.variance:max(1e-300)
  for _, kind in ipairs(sampled.KINDS) do
    shares[kind] = kind ~= "spread" and variances[kind] and {} or nil
    for position, values in pairs(shares[kind] and variances[kind] or {}) do
      shares[kind][position] = values
        / (variances.spread and variances.spread[position]:max(1e-300) or whole)
    end
  end
  return shares
end

---@param inference Inference
---@param sampler Sampler
---@return Parts variances of the draws and then the fits
---@return any ...
function sampled.of_draws(inference, sampler)
  if inference.joint then
    return inference.joint:of_draws(sampler)
  end
  local list = lists.concat(inference.draws.list, lists.map(inference.fits, draws.of_model))
  return sampler(draws.new(inference.draws.inputs, list))
end

---@param inference Inference
---@param fits Model[] some of its fits
---@param purpose string tells this sampler from the others
---@param sampler Sampler
---@return Parts variances
---@return any ...
function sampled.of_fits(inference, fits, purpose, sampler)
  if inference.joint then
    return inference.joint:of_fit(purpose, sampler)
  end
  return sampler(draws.new(inference.draws.inputs, lists.map(fits, draws.of_model)))
end

---Weighted sums over batches.
---@param parts Parts of some functions, batch after batch
---@param chosen Array the position among those functions of each one wanted
---@param weights Array[] of each batch, for each one wanted
---@return Parts
function sampled.combine(parts, chosen, weights)
  local width, all = #parts.variance // #weights, weights[1]:concat(table.unpack(weights, 2))
  return sampled.map(parts, function(values)
    if width == 1 then
      return mix(all, values)
    end
    return sum_of(lists.map(lists.up_to(width), function(own)
      return chosen:eq(own) * mix(all, values:take(arrays.steps(#weights, own, width)))
    end))
  end)
end

---@param rough Parts of the draws and then the fits, from the same points
---@param precise Parts for each draw, of its fit
---@param fit_of Array
---@return Parts parts of the draws
function sampled.corrected(rough, precise, fit_of)
  local count = #fit_of
  local fits = fit_of + count
  local own, control = rough.variance:slice(1, count):max(0), rough.variance:take(fits):max(1e-300)
  local trust = (control / (own + 1e-300)):min(1) -- a flat fit says nothing of a draw that varies
  local parts = { variance = own * (precise.variance:max(1e-300) / control) ^ trust }
  for _, kind in ipairs(sampled.KINDS) do
    parts[kind] = rough[kind] and {}
    for position, values in pairs(rough[kind] or {}) do
      local error = values:take(fits) - (precise[kind][position] or 0)
      parts[kind][position] = values:slice(1, count) - trust * error
    end
  end
  return parts
end

return sampled
