local test_function = require "sobolab.models.test_function"

local definition = {
  name = "ishigami",
  title = "Ishigami function",
  formula = "sin(x1) * (1 + b*x3^4) + a*sin(x2)^2",
  range = { -math.pi, math.pi },
  count = 3,
  params = { a = 7, b = 0.1 },
}

---The function of Ishigami and Homma: sin x1 + a sin^2 x2 + b x3^4 sin x1, on [-pi, pi].
---`a` is 7 and `b` is 0.1.
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {a?: number, b?: number, inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.ishigami({b = 0.05}):sample(5)
return function(options)
  return test_function.new(definition, options)
end
