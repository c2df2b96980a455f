-- Sampling the draws' shares of variance. All draws use the same points, and so do the fits that
-- they lie about. Those fits are measured far better as well, which tells, and takes out, the
-- error that the points make: they are control variates.
local arrays = require "sobolab.bind.array"
local draws = require "sobolab.models.draws"
local lists = require "sobolab.base.lists"
local units = require "sobolab.bind.units"

local sampled = {}

---@class Parts of several functions; each array has one value for each
---@field variance Array
---@field first table<integer, Array> each group's share of it; none for a group that has none
---@field total table<integer, Array>
---@field shapley? table<integer, Array> for dependent inputs
---@field set_total? table<integer, Array> likewise, for each set

sampled.KINDS = { "first", "total", "shapley", "set_total" }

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

---@param inference Inference
---@return Draws draws and then the fits
function sampled.with_fits(inference)
  local list = lists.concat(inference.draws.list, lists.map(inference.fits, draws.of_model))
  return draws.new(inference.draws.inputs, list)
end

---Weighted sums over batches.
---@param parts Parts of some functions, batch after batch
---@param chosen Array the position among those functions of each one wanted
---@param weights Array[] of each batch, for each one wanted
---@return Parts
function sampled.combine(parts, chosen, weights)
  local width, places, owners = #parts.variance // #weights, {}, {}
  for batch = 1, #weights do
    places[batch], owners[batch] = chosen + (batch - 1) * width, arrays.steps(#chosen, 1, 1)
  end
  local place, owner, weight = table.unpack(lists.map({ places, owners, weights }, function(list)
    return list[1]:concat(table.unpack(list, 2))
  end))
  return sampled.map(parts, function(values)
    return units.sums(values:take(place) * weight, owner)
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
