local check = require "sobolab.base.check"
local test_function = require "sobolab.models.test_function"

local definition = {
  name = "gaussian",
  title = "Gaussian function",
  formula = "prod(i = 1, p, scale * exp((x[i] - b[i])^2 * (-1 / c[i])))",
  range = { -1, 1 },
  params = { p = 20, scale = 1.2 },
  lists = {
    b = { 0.4, 0.3, 0.2, 0.1 },
    c = { 0.5, 0.5, 0.5, 0.5, 1, 1, 1, 1, 2.5, 2.5, 2.5, 2.5, 3, 3, 3, 3, 5, 5, 5, 5 },
  },
  checks = { c = check.positive },
}

---The Gaussian function: the product of scale * exp(-(x_i - b_i)^2 / c_i), on [-1, 1].
---`p` is the number of inputs (20) and `scale` is 1.2. The centres `b` (0.4, 0.3, 0.2, 0.1, and
---again) and the widths `c` (four each of 0.5, 1, 2.5, 3 and 5) are lists, or one number for all.
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {p?: integer, b?: number|number[], c?: number|number[], scale?: number,
---inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.gaussian({p = 4}):sample(5)
return function(options)
  return test_function.new(definition, options)
end
