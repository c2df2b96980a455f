-- First-order indices by smoothing, with no surrogate.
local check = require "sobolab.base.check"
local clamp = require "sobolab.base.clamp"
local job = require "sobolab.base.job"
local quantiles = require "sobolab.bind.quantiles"
local result_type = require "sobolab.measures.result"
local rows_of = require "sobolab.analysis.interpret.rows"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

---@param data Table
---@param options? table
---@return Indices
return function(data, options)
  options = check.options(options, { level = check.probability }, "first_order")
  data = training.check(data, "first_order")
  local rows, level = rows_of.prepare(data), options.level or 0.95
  local row_units = rows.of_original and rows.clusters:take(rows.of_original) or rows.clusters
  local variance, z = data.y:variance(), quantiles.normal(level)
  local first, low, high = {}, {}, {}
  for input, found in
    ipairs(job.run(units.smooth(data.x, data.y, row_units), { label = "smoothing" }))
  do
    local share = found.variance / variance
    local margin = z * math.max(found.error, found.null_error) / variance
    first[input] = clamp(share, 0, 1)
    low[input] = clamp(share - margin, 0, first[input])
    high[input] = math.min(first[input] + margin, 1)
  end
  return result_type.new({
    title = data.name,
    method = "smoothing, no surrogate",
    names = data.inputs.names,
    level = level,
    variance = variance,
    notes = rows.notes,
  }, { first = { value = first, low = low, high = high } })
end
