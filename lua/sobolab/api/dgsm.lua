local check = require "sobolab.base.check"
local derivatives = require "sobolab.measures.derivatives"
local failure = require "sobolab.base.failure"
local model = require "sobolab.models.model"

local checkers =
  { n = check.integer(1, 1 << 31), step = check.number(1e-12, 0.5), seed = check.seed }

---Derivative measures of each input: `absolute` is E|df/dx|, `squared` is E[(df/dx)^2], `index` is
---D, and `bound` is an upper bound on the `total` index. They are exact where the model allows.
---Otherwise they are means over `n` quasi-random points (1,024 to 16,384, by the kind of model) of
---its gradient, or of central differences. `step` asks for differences over that fraction of each
---input's spread (0.0001); widen it for a noisy model. `seed` repeats a result.
---@param f Model
---@param options? {n?: integer, step?: number, seed?: integer}
---@return Derivatives
---@usage dgsm(fn.ishigami())
return function(f, options)
  model.check(f, "dgsm: the first argument")
  options = check.options(options, checkers, "dgsm")
  if f.stepwise or f.kind == "forest" then
    failure.raise(
      "dgsm: %s is flat between its steps, so it has no derivative; use morris",
      f.title
    )
  elseif f.inputs.correlation then
    failure.raise("dgsm: it needs independent inputs, and those of %s are correlated", f.title)
  end
  return derivatives.of_model(f, options)
end
