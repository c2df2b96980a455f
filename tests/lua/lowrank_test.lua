-- The two surrogates for what polynomials and kernels miss: products of splines, and ridges.
local t = require "support.test"

local function miss(s, truth)
  return (array(s.first) - array(truth.first)):abs():sum()
    + (array(s.total) - array(truth.total)):abs():sum()
end

local function with_output(d, y)
  local columns = {}
  for position, name in ipairs(d.inputs.names) do
    columns[position] = d:column(name)
  end
  return require("sobolab.data.training").new(d.inputs, columns, y)
end

t.test("one product of splines finds kinks that lie between its knots", function()
  local f = fn.formula(
    "(abs(x1 - 0.37) - 0.1) * (abs(x2 - 0.61) + 0.2) * (1 + x3^2) * (2 + sin(5*x4)) + 0*x5"
  )
  t.between(miss(sobol(fit.lowrank(f:sample(400))), f:truth()), 0, 0.02)
end)

t.test("the log scale learns the constant, whatever the shift or sign of y", function()
  local f = fn.oscillatory()
  local d = f:sample(1000)
  for _, y in ipairs { d.y, 1e9 - d.y } do
    local m = fit.lowrank(with_output(d, y), { max_rank = 1 })
    t.equal(m.scale, "log")
    t.between(miss(sobol(m), f:truth()), 0, 0.3)
  end
end)

t.test("more terms are added for a sum of products", function()
  local f = fn.ishigami()
  local m = fit.lowrank(f:sample(300))
  t.between(m.rank, 2, 3)
  t.between(miss(sobol(m), f:truth()), 0, 0.01)
end)

t.test("a spline's slope is that of its values", function()
  for _, scale in ipairs { "linear", "log" } do
    local f = fn.formula("exp(x1) * (2 + sin(3*x2))")
    local m = fit.lowrank(f:sample(300), { scale = scale })
    local x = f.inputs:sample(4096, { design = "sobol" })
    local slope = (m(x.x1, x.x2 + 1e-7) - m(x.x1, x.x2)) / 1e-7
    local found = require("sobolab.measures.exact").derivatives(m)
    t.near(found.squared_slopes[2] / (slope ^ 2):mean(), 1, 1e-3, scale)
    t.near(found.squared_slopes[2], (math.exp(2) - 1) / 2 * (4.5 + 0.375 * math.sin(6) * 2), 0.15)
  end
end)

t.test("ridges follow a kink across the axes", function()
  local f = fn.formula("abs(x1 - x2 + 0.5*x3) + x4")
  local m = fit.ridges(f:sample(200))
  t.between(l2(m, f), 0, 0.01)
  t.between(miss(sobol(m), f:truth()), 0, 0.02)
end)

for _, kind in ipairs { "lowrank", "ridges" } do
  t.test(kind .. " takes categories, ties and constant columns", function()
    local given = inputs {
      { "kind", dist.choice { "a", "b", "c" } },
      { "count", dist.integers(1, 3) },
      { "same", dist.choice { 4 } },
      { "x", dist.uniform(1e9, 1e9 + 1) },
    }
    local gain = { a = 1, b = 3, c = -2 }
    local f = fn.define {
      inputs = given,
      eval = function(level, count, _, x)
        return gain[level] * count * (x - 1e9)
      end,
    }
    local fresh = f:sample(200)
    t.between(
      ((fit[kind](f:sample(200)):predict(fresh) - fresh.y) ^ 2):mean() / fresh.y:variance(),
      0,
      1e-3
    )
  end)

  t.test(kind .. " fits a constant output as that constant", function()
    local d = fn.ishigami():sample(20)
    t.near(fit[kind](with_output(d, d.y * 0 + 7))(0, 1, 2), 7, 1e-9)
  end)
end

t.test("rare categories in a few rows leave a fit on the log scale finite", function()
  local source = require("sobolab.data.inputs").numbered(9)
  for seed = 1, 150 do
    local u, columns = source:sample(20, { seed = seed }).columns, {}
    for position = 1, 8 do
      local words = {}
      for row, value in ipairs(u[position]:list()) do
        words[row] = value < 0.8 and "oak" or value < 0.9 and "ash" or "elm"
      end
      columns[position] = { "x" .. position, position > 4 and array(words) or u[position] }
    end
    local y = (u[1] + dist.normal(0, 1):quantile(u[9])):exp()
    columns[9] = { "y", y }
    local d = data.new(columns, { y = "y" })
    t.between(fit.lowrank(d, { scale = "log" }):predict(d):mean(), y:min(), y:max())
  end
end)
