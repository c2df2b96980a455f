-- The neural network, alone and as the bar for a large table.
local t = require "support.test"

local curved = fn.formula("floor(x1 + x2 * x3 + 0.5) + x4 + 0 * x5")

local function missed(m, f)
  local fresh = f:sample(2000, { design = "random", seed = 9 })
  return ((m:predict(fresh) - fresh.y) ^ 2):mean() / fresh.y:variance()
end

t.statistical("a network follows a jump along a curved surface, which MARS cannot", function()
  local d = curved:sample(3000, { design = "random", seed = 1 })
  local m = fit.network(d, { seed = 1 })
  t.between(missed(m, curved), 0, 0.025)
  t.between(missed(fit.mars(d, { degree = 3 }), curved), 0.05, 1)
  t.near(sobol(m, { seed = 1 }).total, sobol(curved, { seed = 1 }).total, 0.02)
end)

t.statistical("under noise, its prior keeps idle inputs out", function()
  local f = fn.formula("x1 * x2 + 0 * (x3 + x4 + x5 + x6 + x7 + x8)")
  local d = f:sample(400, { design = "random", seed = 2 })
  local noise = dist.normal(0, 0.15):quantile(f:sample(400, { design = "random", seed = 3 }).x1)
  local m = fit.network(d:with({ y = d.y + noise }):declare { y = "y" }, { seed = 1 })
  t.between(missed(m, f), 0, 0.05)
end)

t.test("a network takes categories, and a constant output", function()
  local given = inputs { { "kind", dist.choice { "a", "b" } }, { "x", dist.uniform(1e9, 1e9 + 1) } }
  local f = fn.define {
    inputs = given,
    eval = function(kind, x)
      return (kind == "a" and 1 or -2) * (x - 1e9)
    end,
  }
  local d = f:sample(200)
  t.between(missed(fit.network(d), f), 0, 1e-3)
  t.near(fit.network(d:with({ y = 0 * d.y + 7 }):declare { y = "y" })("a", 1e9), 7, 1e-9)
end)

t.statistical("a large table with a curved jump is analysed with it", function()
  local found = analyze(curved:sample(4000, { design = "random", seed = 4 }), { seed = 1 })
  t.contains(found.method, "neural network")
  t.near(found.total, sobol(curved, { seed = 1 }).total, 0.02)
  t.between(found.total_lo.x5, 0, 1e-4) -- the network's own wiggles are no effect
end)
