-- Effect curves against closed forms, and the plots that show them.
local of_fit = require "sobolab.result.fit_figures"
local t = require "support.test"

local NORMAL = dist.normal(0, 1)
local QUICK = { model = "chaos", seed = 1 }

local function correlated(r, a, b)
  return inputs {
    { "a", a or NORMAL },
    { "b", b or NORMAL },
    { "c", NORMAL },
    correlation = { { 1, r, 0 }, { r, 1, 0 }, { 0, 0, 1 } },
  }
end

local function undeclared(rows)
  return data.new { { "a", rows.a }, { "b", rows.b }, { "c", rows.c }, { "y", rows.y } }
end

local function fitted_series(found, name)
  local series = of_fit.effect(of_fit.of_analysis(found), name, {}).series
  return series[#series]
end

local function covered(series, truth)
  return (series.low:le(truth) * series.high:ge(truth)):mean()
end

t.test("under a declared correlation, an effect is the conditional mean", function()
  local f, x = fn.formula("2*a + a*b*(1 + c)", { inputs = correlated(0.8) }), array { -2, 0, 1 }
  t.near(f:effect("b", x), 1.6 * x + 0.8 * x ^ 2 - 0.8, 0.03)
  t.near(f:effect("c", x), 0.8 * x, 0.03)
  -- E[a | b in its upper half] = r sqrt(2 / pi)
  for _, halves in ipairs { dist.choice { "low", "high" }, dist.choice { 0, 5 } } do
    local half = 0.8 * math.sqrt(2 / math.pi)
    local effect = fn.formula("a + 0*c", { inputs = correlated(0.8, nil, halves) }):effect("b")
    t.near(effect, { -half, half }, 0.01)
  end
  local effect, u = fn.formula("a", { inputs = correlated(0.8, nil, dist.uniform(0, 1)) })
    :effect("b")
  t.near(effect, 0.8 * NORMAL:quantile(u), 0.01)
end)

t.test("from dependent rows, the plot, the JSON and f:effect give the conditional mean", function()
  local f = fn.formula("2*a + a*b*c", { inputs = correlated(0.8) })
  local found = analyze(undeclared(f:sample(1000, { seed = 1 })), QUICK)
  t.equal(found.dependent, true)
  for name, slope in pairs { a = 2, b = 1.6, c = 0.8 } do
    local series = fitted_series(found, name)
    local middle = series.x:abs():lt(1.5)
    t.near(series.y:filter(middle), slope * series.x:filter(middle), 0.25, name)
    t.between(covered(series, slope * series.x), 0.8, 1, name)
    t.between((series.high - series.low):filter(middle):max(), 0.01, 0.9, name)
    t.near(found.surrogate:effect(name, { -1, 1 }), { -slope, slope }, 0.2, name)
  end
  t.equal(found.effects[2].input, "b")
  t.near(array(found.effects[2].mean):slice(3, 9), 1.6 * array(found.effects[2].x):slice(3, 9), 0.2)
  found.surrogate.uncertainty = nil -- as one of very many outputs
  t.equal(fitted_series(found, "b").y:list(), found.effects[2].mean)
end)

t.test("a category takes along the input that depends on it", function()
  local given = correlated(0.8, nil, dist.choice { "low", "high" })
  local rows = fn.formula("a + 0.5*c", { inputs = given }):sample(600, { seed = 2 })
  local series = fitted_series(analyze(undeclared(rows), QUICK), "b")
  local truth = 0.8 * math.sqrt(2 / math.pi) * (2 * series.x:eq("high") - 1)
  t.near(series.y, truth, 0.12)
  t.equal(covered(series, truth), 1)
end)

t.statistical("the band covers a curved conditional mean", function()
  local shares, widths = {}, {}
  for seed = 1, 6 do
    local u = inputs { { "a", dist.uniform(0, 1) }, { "e", NORMAL }, { "c", NORMAL } }
    local rows, turns = u:sample(300, { seed = seed }), 2 * seed
    local b = (turns * rows.a):sin() + 0.3 * (0.5 + rows.a) * rows.e
    local runs = undeclared { a = rows.a, b = b, c = rows.c, y = b + rows.a + 0.5 * rows.c }
    local series =
      fitted_series(analyze(runs, { model = "chaos", seed = 1, dependent = true }), "a")
    shares[seed] = covered(series, (turns * series.x):sin() + series.x)
    widths[seed] = (series.high - series.low):median()
  end
  t.between(array(shares):mean(), 0.88, 1)
  t.between(array(widths):max(), 0, 0.5)
end)

t.test("the true curve does not move with the sample's mean", function()
  local series = of_fit.curve(fn.ishigami(), "x2")
  t.near(series.y, 7 * series.x:sin() ^ 2, 1e-9)
end)

t.test(
  "an effect plot shows a wild run, even among more than it draws, and says how many",
  function()
    local rows = fn.formula("x1 + 0*x2"):sample(1000, { seed = 1 })
    local y = rows.y:list()
    y[502], y[503] = 90, -70
    local runs = data.new { { "x1", rows.x1 }, { "x2", rows.x2 }, { "y", y } }
    local fitted =
      { surrogate = fit.mars(rows), data = require("sobolab.data.training").check(runs, "") }
    local drawn, thinned = of_fit.effect(fitted, "x1", { most = 100 })
    t.equal({ drawn.series[1].y:min(), drawn.series[1].y:max() }, { -70, 90 })
    t.equal(thinned, #drawn.series[1].y .. " of 1,000 runs")
    t.contains(drawn:render { width = 40, height = 14 }, "-50")
    t.equal(select(2, of_fit.effect(fitted, "x1", {})), nil)
  end
)
