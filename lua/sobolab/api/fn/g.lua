local check = require "sobolab.base.check"
local test_function = require "sobolab.models.test_function"

local definition = {
  name = "g",
  title = "g-function",
  formula = "prod(i = 1, p, (abs(4*x[i] - 2) + a[i]) * (1 / (1 + a[i])))",
  range = { 0, 1 },
  params = { p = 15 },
  lists = {
    a = function(i)
      return (i - 2) / 2
    end,
  },
  checks = {
    a = check.that(function(a)
      return a ~= -1
    end, "a number other than -1"),
  },
}

---Sobol's g-function: the product of (|4 x_i - 2| + a_i) / (1 + a_i), on [0, 1].
---`p` is the number of inputs (15). `a` is a list, or one number for all ((i - 2) / 2); the larger
---a_i, the less x_i matters.
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {p?: integer, a?: number|number[], inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.g({a = {0, 1, 9}}):sample(5)
return function(options)
  return test_function.new(definition, options)
end
