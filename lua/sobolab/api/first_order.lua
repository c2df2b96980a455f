local first_order = require "sobolab.analysis.first_order"

---First-order indices straight from the rows, with no surrogate: the output is smoothed against
---each input's rank. Use it as a cross-check, or where nothing fits. It holds for dependent inputs
---too, under the rows' own distribution. `level` is that of the intervals (0.95).
---@param data Table
---@param options? {level?: number}
---@return Indices
---@usage first_order(fn.ishigami():sample(2000))
return function(data, options)
  return first_order(data, options)
end
