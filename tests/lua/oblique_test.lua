-- The Gaussian process along learnt directions, alone and in an analysis.
local t = require "support.test"

local wave = fn.formula("sin(6 * x1 - 5 * x2 + 3 * x3) + 0 * x4")

t.statistical("it follows a wave across the axes, which the plain process cannot", function()
  local fresh, oblique, plain = wave:sample(1000, { seed = 9 }), {}, {}
  local function missed(m)
    return ((m:predict(fresh) - fresh.y) ^ 2):mean() / fresh.y:variance()
  end
  for seed = 1, 7 do
    local d = wave:sample(40, { seed = seed })
    oblique[seed], plain[seed] = missed(fit.oblique(d, { seed = 1 })), missed(fit.gp(d))
  end
  t.between(array(oblique):median(), 0, 0.02)
  t.between(array(plain):median(), 0.2, 10)
end)

t.statistical("so an analysis of such a wave is near the truth", function()
  local truth, errors = sobol(wave, { seed = 1 }), {}
  for seed = 1, 5 do
    local found = analyze(wave:sample(40, { seed = seed }), { seed = 1 })
    errors[seed] = (array(found.total) - array(truth.total)):abs():sum()
  end
  t.between(array(errors):median(), 0, 0.15)
end)

t.test("it takes categories, more rows than a block, and a constant output", function()
  local given = inputs { { "kind", dist.choice { "a", "b" } }, { "x", dist.uniform(1e9, 1e9 + 1) } }
  local f = fn.define {
    inputs = given,
    eval = function(kind, x)
      return (kind == "a" and 1 or -2) * (x - 1e9)
    end,
  }
  local d, fresh = f:sample(150), f:sample(300)
  t.near(fit.oblique(d):predict(fresh), fresh.y, 0.01)
  t.near(fit.oblique(d:with({ y = 0 * d.y + 7 }):declare { y = "y" })("a", 1e9), 7, 1e-9)
end)
