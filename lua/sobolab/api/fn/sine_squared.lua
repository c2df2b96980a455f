local test_function = require "sobolab.models.test_function"

local definition = {
  name = "sine_squared",
  title = "sine squared function",
  formula = "sin(2*pi*beta*x1)^2 * prod(i = 2, p, sin(2*pi*x[i])^2)",
  range = { 0, 1 },
  params = { p = 15, beta = 1 },
}

---The sine squared function: the product of sin^2(2 pi x_i) on [0, 1], with x1 at its own pace.
---`p` is the number of inputs (15), and `beta` the frequency of x1 (1).
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {p?: integer, beta?: number, inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.sine_squared({beta = 3}):sample(5)
return function(options)
  return test_function.new(definition, options)
end
