local test_function = require "sobolab.models.test_function"

local definition = {
  name = "borehole",
  title = "borehole function",
  formula = [[
    span = log(r / rw);
    2*pi*Tu*(Hu - Hl) / (span * (1 + 2*L*Tu / (span*rw^2*Kw) + Tu/Tl))]],
  inputs = {
    { "rw", 0.05, 0.15 },
    { "r", 100, 50000 },
    { "Tu", 63070, 115600 },
    { "Hu", 990, 1110 },
    { "Tl", 63.1, 116 },
    { "Hl", 700, 820 },
    { "L", 1120, 1680 },
    { "Kw", 9855, 12045 },
  },
}

---The flow of water through a borehole, in m^3 a year, from 8 inputs (Harper and Gupta, 1983).
---`inputs` replaces distributions, and `noise` is the sd that `sample` adds to y (0).
---@param options? {inputs?: Inputs|table, noise?: number}
---@return Model
---@usage fn.borehole():sample(5)
return function(options)
  return test_function.new(definition, options)
end
