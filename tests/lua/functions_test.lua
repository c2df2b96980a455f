local references = require "support.true_indices"
local t = require "support.test"

local PI = math.pi

local function as_lua_function(f)
  return fn.define {
    inputs = f.inputs,
    block = true,
    eval = function(...)
      return f(...)
    end,
  }
end

t.test("true indices match the references", function()
  for name, reference in pairs(references) do
    if not t.sanitized or reference.tolerance < 1e-4 or name == "piston" then
      local truth = fn[name]():truth()
      t.near(truth.first, reference.first, reference.tolerance, name)
      t.near(truth.total, reference.total, reference.tolerance, name)
      t.equal(truth.method, reference.tolerance < 1e-4 and "exact" or "quasi-random reference")
      t.between(truth.accuracy, 0, reference.tolerance, name)
    end
  end
end)

t.test("the paper's figures", function()
  local g, gaussian = fn.g():truth().orders, fn.gaussian():truth().orders
  t.near({ g[1], g[2], gaussian[1], gaussian[2] }, { 0.5611, 0.3351, 0.4262, 0.3480 }, 5e-5)
  t.near(fn.oscillatory():truth().orders[1], 0.0648, 5e-5)
  for _, beta in ipairs { 1, -4, 25 } do
    local total = array(fn.sine_squared({ beta = beta }):truth().total)
    t.near({ total:min(), total:max() }, { 0.3341, 0.3341 }, 5e-5)
  end
  t.near(l2(fn.g():anova(1), fn.g()), 0.589, 5e-4)
end)

t.test("g has its closed form for any a", function()
  for _, p in ipairs { 1, 7, 300 } do
    local a, parts, product = {}, {}, 1
    for i = 1, p do
      a[i] = i * p / 30 - 0.9 + math.random()
      parts[i] = 1 / (3 * (1 + a[i]) ^ 2)
      product = product * (1 + parts[i])
    end
    local truth = fn.g({ a = a }):truth()
    parts = array(parts)
    t.near(truth.first, parts / (product - 1), 1e-10)
    t.near(truth.total, parts * product / (1 + parts) / (product - 1), 1e-10)
    t.near(truth.scaled, parts / parts:sum(), 1e-10)
  end
end)

t.test("derivative measures have their closed forms", function()
  local a = array { 0, 1, 9 }
  local squares, slopes = 1 + 1 / (3 * (1 + a) ^ 2), 4 / (1 + a)
  local found = fn.g({ a = a }):truth().derivatives
  t.near(found.absolute, slopes, 1e-9)
  t.near(found.squared, slopes ^ 2 * math.exp(squares:log():sum()) / squares, 1e-9)

  found = fn.sine_squared({ p = 3, beta = 5 }):truth().derivatives
  t.near(found.absolute, array { 5, 1, 1 } * 4 / 2 ^ 2, 1e-9)
  t.near(found.squared, array { 25, 1, 1 } * 2 * PI ^ 2 * (3 / 8) ^ 2, 1e-9)

  found = fn.ishigami():truth().derivatives
  t.equal(found.method, "exact")
  t.near(found.absolute, { 2 / PI * (1 + PI ^ 4 / 50), 14 / PI, 0.2 * PI ^ 2 }, 1e-9)
  t.near(found.squared, { (1 + PI ^ 4 / 25 + PI ^ 8 / 900) / 2, 24.5, 0.08 * PI ^ 6 / 7 }, 1e-9)

  found = fn.friedman({ p = 5 }):truth().derivatives
  t.near({ found.squared.x3, found.squared.x4, found.absolute.x3 }, { 400 / 3, 100, 10 }, 1e-3)
end)

t.test("wing weight and flood agree with their usual statements", function()
  local wing = fn.formula(
    [[c = cos(Lambda*pi/180); 0.036 * Sw^0.758 * Wfw^0.0035 * (A/c^2)^0.6 * q^0.006
      * lambda^0.04 * (100*tc/c)^-0.3 * (Nz*Wdg)^0.49 + Sw*Wp]],
    { inputs = fn.wing_weight().inputs }
  )
  t.near(l2(wing, fn.wing_weight()), 0, 1e-14)
  t.near(
    fn.flood()(1200, 30, 50, 55, 8, 55.5, 5000, 300),
    (4 / 30 * 1000 ^ 0.5) ^ 0.6 - 13.5,
    1e-12
  )
  if not t.sanitized then
    local exact, sampled = fn.wing_weight():truth(), wing:truth()
    t.equal({ exact.method, sampled.method }, { "exact", "quasi-random reference" })
    t.near(sampled.first, exact.first, 1e-4)
    t.near(sampled.total, exact.total, 1e-4)
    t.near(sampled.orders, exact.orders, 1e-4)
    t.between(fn.flood():truth().accuracy, 0, 1e-4)
  end
end)

t.test("a reference finds the higher orders", function()
  local g = fn.g { a = { 0, 0, 0.5, 1 } }
  local sampled = as_lua_function(g):truth()
  t.near(sampled.orders, g:truth().orders, 3e-3)
  t.near(sampled.total, g:truth().total, 3 * sampled.accuracy)
  t.contains(tostring(sampled), "quasi-random reference")
end)

t.test("parameters, inputs and noise can be changed", function()
  local f = fn.g { p = 3, noise = 0.5 }
  t.equal(f.params, { p = 3, a = { -0.5, 0, 0.5 } })
  t.equal(f:with({ p = 4 }).params.a, { -0.5, 0, 0.5, 1 })
  t.equal(f:with({ a = { 1, 2 } }).params, { p = 2, a = { 1, 2 } })
  t.equal(f:with({ a = 9 }):with({ p = 2 }).params.a, { 9, 9 })
  t.equal(f:with({ a = { 1, 2 } }):with({ p = 1 }).noise, 0.5)
  t.equal(f:with(f.params).params, f.params)
  t.equal(rawequal(f:truth(), f:truth()), true)

  local moved = fn.ishigami():with({ inputs = { x1 = dist.normal(0, 1) } }):with { a = 0, b = 0 }
  t.near(moved:truth().variance, (1 - math.exp(-2)) / 2, 1e-10)
  moved = moved:with { inputs = { x2 = dist.uniform(0, 1) } }
  t.equal({ moved.inputs.dists.x1.family, moved.inputs.dists.x2.high }, { "normal", 1 })
  local usual = fn.ishigami()
  t.equal(usual:with({ inputs = usual.inputs:select { 3, 1, 2 } })(3, 1, 2), usual(1, 2, 3))
  local unit = dist.uniform(0, 1)
  local renamed = fn.g { inputs = inputs { { "u", unit }, { "v", unit } } }
  t.near(renamed:truth().total.v, fn.g({ p = 2 }):truth().total.x2, 1e-14)
end)

t.test("noise is seeded, and leaves the rows and the truth alone", function()
  local clean, noisy = fn.ishigami(), fn.ishigami { noise = 2 }
  local d = noisy:sample(20000, { seed = 3 })
  t.equal(d.x1:list(), clean:sample(20000, { seed = 3 }).x1:list())
  local noise = d.y - noisy:predict(d)
  t.near({ noise:mean(), noise:sd(), noise:correlation(d.x1) }, { 0, 2, 0 }, 0.04)
  t.near(noisy:sample(5, { seed = 3, skip = 100 }).y, d.y:slice(101, 105), 1e-12)
  t.near(noisy:truth().total, clean:truth().total, 0)
  t.near(noisy:truth().noise_share, 4 / d.y:variance(), 0.01)
end)

t.test("main effects are exact, or close by averaging", function()
  local f = fn.ishigami()
  local effect, x = f:effect("x1")
  t.near({ x[1], x[#x] }, { -PI, PI }, 0)
  t.near(effect, x:sin() * (1 + 0.1 * PI ^ 4 / 5), 1e-10)
  t.near(f:effect(2, 1), 7 * math.sin(1) ^ 2 - 3.5, 1e-10)
  t.near(as_lua_function(f):effect("x1"), effect, 0.02)
  t.equal(#as_lua_function(f):effect("x1", {}), 0)

  effect, x = fn.formula("(x1 + x2)^2 + log(x1)"):effect(1)
  t.near(effect, x ^ 2 + x - 5 / 6 + x:log() + 1, 2e-3)
end)

t.test("the first-order ANOVA of any model", function()
  local laws = { x1 = dist.normal(1, 2), x2 = dist.integers(0, 2), m = dist.choice { "a", "b" } }
  local f = fn.formula("(x1 + x2)^2 + (m == 'b')", { inputs = laws })
  local additive = fn.formula("x1^2 + 2*x1 + x2^2 + 2*x2 - 2 + (m == 'b')", { inputs = laws })
  t.near(l2(f:anova(1), additive), 0, 3e-3)
  t.near(f:effect("m"), { -0.5, 0.5 }, 1e-2)
  t.equal(select(2, f:effect("x2")):list(), { 0, 1, 2 })
  local forest = fit.forest(fn.ishigami():sample(200), { trees = 10 })
  t.near(forest:anova(1):effect("x2"), forest:effect("x2"), 0.5)
end)

t.test("l2 is the same exactly and by sampling", function()
  local f = fn.ishigami()
  local m = fit.mars(f:sample(300), { degree = 2 })
  t.near(l2(m, f), l2(m, f, { n = 65536 }), 1e-4)
  t.near(l2(m, f), l2(m, f:sample(65536, { design = "sobol" })), 1e-4)
  t.near(l2(fn.formula("x1 + 3"), fn.formula("x1 + 0*x2"), { relative = false }), 3, 1e-12)
  t.near(l2(f:with { a = 7 + 1e-9 }, f, { relative = false }), 1e-9 * (3 / 8) ^ 0.5, 1e-12)
  t.equal(l2(f, f), 0)
  local function picks_b(levels)
    return fn.formula("1 + (m == 'b')", { inputs = dist.choice(levels) })
  end
  t.equal(l2(picks_b { "a", "b" }, picks_b { "b", "a" }), 0)
  t.raises("no input called x4", l2, fn.g(), f)
end)

t.test("errors of indices", function()
  local found, truth = sobol(fn.formula("x1 + x2 + 0*x3")), fn.formula("x1 + 2*x2 + 0*x3")
  t.near(index_error(found, truth), 4 * 0.3, 1e-12)
  t.near(index_error(found, truth:truth(), { of = "total" }), 2 * 0.3, 1e-12)
  t.near(index_error(found, truth, { relative = true }), 0.3 / 0.2 + 0.3 / 0.8, 1e-12)
  t.near(index_error(sobol(fn.g():anova(1)), fn.g(), { scaled = true }), 0, 1e-12)
  t.raises("3 indices and 15 true ones", index_error, found, fn.g())
  t.raises("must be indices", index_error, truth, truth)
end)

t.test("wrong calls name their cause", function()
  t.raises("did you mean beta?", fn.sine_squared, { betta = 2 })
  t.raises("p must be a whole number from 1", fn.g, { p = 0 })
  t.raises("p must be a whole number from 1", fn.g, { a = {} })
  t.raises("a has 2 values for 3 inputs", fn.g, { p = 3, a = { 1, 2 } })
  t.raises("a[2] must be a number other than -1", fn.g, { a = { 0, -1 } })
  t.raises("c[1] must be a positive number", fn.gaussian, { c = 0 })
  t.raises("noise must be a number of 0 or more", fn.piston, { noise = -1 })
  t.raises("has 3 inputs, not 8", fn.ishigami, { inputs = fn.flood().inputs })
  t.raises("no input called q", fn.ishigami, { inputs = { q = dist.uniform(0, 1) } })
  local f = fn.ishigami()
  t.raises("the order must be 1", f.anova, f, 2)
  t.raises("no input called x9", f.effect, f, "x9")
  t.raises("has no parameters", f.with, f:anova(1), {})
end)
