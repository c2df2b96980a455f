local test_function = require "sobolab.models.test_function"

local definition = {
  name = "piston",
  title = "piston function",
  formula = [[
    A = P0*S + 19.62*M - k*V0/S;
    gas = P0*V0*Ta/T0;
    V = S/(2*k) * (sqrt(A^2 + 4*k*gas) - A);
    2*pi*sqrt(M / (k + S^2*gas/V^2))]],
  inputs = {
    { "M", 30, 60 },
    { "S", 0.005, 0.02 },
    { "V0", 0.002, 0.01 },
    { "k", 1000, 5000 },
    { "P0", 90000, 110000 },
    { "Ta", 290, 296 },
    { "T0", 340, 360 },
  },
}

---The time of one cycle of a piston, in seconds, from 7 inputs (Kenett and Zacks, 1998).
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.piston():sample(5)
return function(options)
  return test_function.new(definition, options)
end
