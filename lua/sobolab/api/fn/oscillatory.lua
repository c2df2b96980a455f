local test_function = require "sobolab.models.test_function"

local definition = {
  name = "oscillatory",
  title = "oscillatory function",
  formula = "prod(i = 1, p, scale * (exp(d[i]*x[i]) * sin(2*pi*c[i]*x[i])^2 + offset))",
  range = { 0, 1 },
  params = { p = 10, scale = 1000 ^ 0.1, offset = 0.3 },
  lists = { c = { 1, 1, 2, 2, 2, 3, 3, 10, 10, 10 }, d = { 5, 5, 2, 2, 2, 1, 1, 1, -1, -1 } },
}

---The oscillatory function: the product of scale * (exp(d_i x_i) sin^2(2 pi c_i x_i) + offset).
---Its `p` inputs (10) lie on [0, 1]; `scale` is 1000^0.1 and `offset` 0.3. The frequencies `c`
---(1, 1, 2, 2, 2, 3, 3, 10, 10, 10) and the growth rates `d` (5, 5, 2, 2, 2, 1, 1, 1, -1, -1) are
---lists, or one number for all.
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {p?: integer, c?: number|number[], d?: number|number[], scale?: number,
---offset?: number, inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.oscillatory({p = 5, c = 1}):sample(5)
return function(options)
  return test_function.new(definition, options)
end
