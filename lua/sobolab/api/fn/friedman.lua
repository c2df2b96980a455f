local check = require "sobolab.base.check"
local test_function = require "sobolab.models.test_function"

local definition = {
  name = "friedman",
  title = "Friedman function",
  formula = "a*sin(pi*x1*x2) + b*(x3 - 0.5)^2 + c*x4 + d*x5",
  range = { 0, 1 },
  params = { p = 10, a = 10, b = 20, c = 10, d = 5 },
  checks = { p = check.integer(5, 1000) },
}

---Friedman's function: a sin(pi x1 x2) + b (x3 - 0.5)^2 + c x4 + d x5, on [0, 1].
---Of its `p` inputs (10), only five matter. `a`, `b`, `c` and `d` are 10, 20, 10 and 5.
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {p?: integer, a?: number, b?: number, c?: number, d?: number,
---inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.friedman({noise = 1}):sample(5)
return function(options)
  return test_function.new(definition, options)
end
