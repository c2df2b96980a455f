local dist = require "sobolab.api.dist"
local test_function = require "sobolab.models.test_function"

local definition = {
  name = "flood",
  title = "flood model",
  formula = [[
    H = (Q / (B*Ks*sqrt((Zm - Zv) / L)))^0.6;
    Zv + H - Hd - Cb]],
  inputs = {
    { "Q", dist.gumbel(1013, 558):truncate(500, 3000) },
    { "Ks", dist.normal(30, 8):truncate(15) },
    { "Zv", dist.triangular(49, 50, 51) },
    { "Zm", dist.triangular(54, 55, 56) },
    { "Hd", 7, 9 },
    { "Cb", dist.triangular(55, 55.5, 56) },
    { "L", dist.triangular(4990, 5000, 5010) },
    { "B", dist.triangular(295, 300, 305) },
  },
}

---The height of a river above its dyke, in metres, from 8 inputs (Iooss and Lemaitre, 2015).
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.flood():sample(5)
return function(options)
  return test_function.new(definition, options)
end
