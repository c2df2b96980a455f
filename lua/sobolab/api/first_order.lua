local check = require "sobolab.base.check"
local clamp = require "sobolab.base.clamp"
local dist = require "sobolab.api.dist"
local indices = require "sobolab.measures.result"
local job = require "sobolab.base.job"
local rows_of = require "sobolab.analysis.interpret.rows"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

---First-order indices straight from the rows, with no surrogate: the output is smoothed against
---each input's rank. Use it as a cross-check, or where nothing fits. It holds for dependent inputs
---too, under the rows' own distribution. `level` is that of the intervals (0.95).
---@param data Table
---@param options? {level?: number}
---@return Indices
---@usage first_order(fn.ishigami():sample(2000))
return function(data, options)
  options = check.options(options, { level = check.probability }, "first_order")
  data = training.check(data, "first_order")
  local rows, level = rows_of.prepare(data), options.level or 0.95
  local row_units = rows.of_original and rows.units:take(rows.of_original) or rows.units
  local variance, z = data.y:variance(), dist.normal(0, 1):quantile((1 + level) / 2)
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
  return indices.new {
    title = data.name,
    method = "smoothing, no surrogate",
    names = data.inputs.names,
    first = first,
    first_lo = low,
    first_hi = high,
    level = level,
    variance = variance,
    notes = rows.notes,
  }
end
