local check = require "sobolab.base.check"
local stages = require "sobolab.analysis.stages"
local training = require "sobolab.data.training"

---Compares the surrogates on held-out rows, and returns the best or a blend of them. It is the
---surrogate behind `analyze`. The model's `q2` is the share of variance predicted on held-out rows,
---and its `race` lists what each surrogate missed.
---@param data Table
---@param options? {seed?: integer}
---@return Model
---@usage fit.auto(fn.ishigami():sample(100))
return function(data, options)
  options = check.options(options, { seed = check.seed }, "fit.auto")
  return stages.best_fit(training.check(data, "fit.auto"), options)
end
