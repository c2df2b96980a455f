local test_function = require "sobolab.models.test_function"

local definition = {
  name = "wing_weight",
  title = "wing weight function",
  formula = [[
    sweep = cos(Lambda*pi/180);
    0.036 * Sw^0.758 * Wfw^0.0035 * A^0.6 / sweep^1.2 * q^0.006 * lambda^0.04
    * (100*tc)^-0.3 * sweep^0.3 * Nz^0.49 * Wdg^0.49 + Sw*Wp]],
  inputs = {
    { "Sw", 150, 200 },
    { "Wfw", 220, 300 },
    { "A", 6, 10 },
    { "Lambda", -10, 10 },
    { "q", 16, 45 },
    { "lambda", 0.5, 1 },
    { "tc", 0.08, 0.18 },
    { "Nz", 2.5, 6 },
    { "Wdg", 1700, 2500 },
    { "Wp", 0.025, 0.08 },
  },
}

---The weight of a light aircraft's wing, in pounds, from 10 inputs (Forrester et al., 2008).
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.wing_weight():sample(5)
return function(options)
  return test_function.new(definition, options)
end
