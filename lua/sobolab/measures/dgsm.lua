-- Derivative measures of a model that has slopes.
local check = require "sobolab.base.check"
local derivatives = require "sobolab.measures.derivatives"
local failure = require "sobolab.base.failure"
local model = require "sobolab.models.model"

local checkers =
  { n = check.integer(1, 1 << 31), step = check.number(1e-12, 0.5), seed = check.seed }

---@param f Model
---@param options? table
---@return Derivatives
return function(f, options)
  model.check(f, "dgsm: the first argument")
  options = check.options(options, checkers, "dgsm")
  if f.stepwise then
    failure.raise(
      "dgsm: %s is flat between its steps, so it has no derivative; use morris",
      f.title
    )
  elseif f.inputs.correlation then
    failure.raise("dgsm: it needs independent inputs, and those of %s are correlated", f.title)
  end
  return derivatives.of_model(f, options)
end
