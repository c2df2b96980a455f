-- Writes 200 runs of a cantilever beam to standard output, as a table to try `analyze` on.
local beam = fn.formula("4 * load * length^3 / (stiffness * width * height^3)", {
  inputs = inputs {
    { "load", dist.gumbel(1000, 150) },
    { "length", dist.uniform(1800, 2200) },
    { "width", dist.normal(50, 0.5) },
    { "height", dist.normal(100, 3) },
    { "stiffness", dist.lognormal(12.2, 0.05) },
  },
})

local runs = beam.inputs:sample(200, { design = "lhs" })
runs:with({ deflection = beam:predict(runs) }):save("-")
