-- What fit.gp and fit.chaos have in common.
local exact = require "sobolab.measures.exact"
local job = require "sobolab.base.job"
local surrogate = require "sobolab.models.surrogate"
local t = require "support.test"
local training = require "sobolab.data.training"

local function define(given, eval)
  return fn.define { inputs = inputs(given), eval = eval }
end

local function runs_of(given, columns, eval)
  local y = {}
  for row = 1, #columns[1] do
    local values = {}
    for position, column in ipairs(columns) do
      values[position] = column[row]
    end
    y[row] = eval(table.unpack(values))
  end
  local x = {}
  for position, column in ipairs(columns) do
    x[position] = array(column)
  end
  return training.new(inputs(given), x, array(y))
end

local function refit(kind, runs, options)
  local request = { name = kind, data = training.check(runs, "test"), options = options }
  return surrogate.fit_all({ request })[1]
end

local function expect(m, first, total, tolerance)
  local s = exact.indices(m, { brief = true })
  t.near(s.first, first, tolerance, "first")
  t.near(s.total, total, tolerance, "total")
  t.between(s.rounding, 0, exact.MOST_ROUNDING, "rounding")
end

local UNIT = dist.uniform(0, 1)
local PAIR = { { "a", UNIT }, { "b", UNIT } }

for _, kind in ipairs { "gp", "chaos" } do
  local function test(name, body)
    t.test(kind .. ": " .. name, body)
  end

  test("shifting and scaling x and y changes no index", function()
    for _, units in ipairs { { 0, 1 }, { 1e9, 1 }, { 0, 1e9 }, { 0, 1e-9 }, { -1e100, 1e100 } } do
      local shift, scale = table.unpack(units)
      local law = dist.uniform(shift, shift + scale)
      local f = define({ { "a", law }, { "b", law } }, function(a, b)
        return shift + scale * ((a - shift) / scale) * ((b - shift) / scale)
      end)
      expect(fit[kind](f:sample(60, { seed = 1 })), { 3 / 7, 3 / 7 }, { 4 / 7, 4 / 7 }, 1e-3)
    end
  end)

  test("categories, booleans, integers and a constant column", function()
    local worth = { red = -1, green = 0, blue = 1 }
    local f = define({
      { "colour", dist.choice { "red", "green", "blue" } },
      { "flag", dist.integers(0, 1) },
      { "count", dist.integers(1, 5) },
      { "fixed", dist.integers(3, 3) },
      { "x", dist.uniform(-1, 1) },
    }, function(colour, flag, count, _, x)
      return worth[colour] * (1 + 3 * x) + 2 * flag + count
    end)
    local v = 2 / 3 + 2 + 1 + 2
    local first = { 2 / 3 / v, 1 / v, 2 / v, 0, 0 }
    local total = { 8 / 3 / v, 1 / v, 2 / v, 0, 2 / v }
    expect(fit[kind](f:sample(120, { seed = 2 })), first, total, 2e-3)
  end)

  test("a three-level factorial is not bent between its levels", function()
    local columns = { {}, {}, {} }
    for row = 0, 26 do
      for position, column in ipairs(columns) do
        column[row + 1] = row // 3 ^ (position - 1) % 3 / 2
      end
    end
    local given = { { "a", UNIT }, { "b", UNIT }, { "c", UNIT } }
    local m = fit[kind](runs_of(given, columns, function(a, b, c)
      return a * b + c * c
    end))
    local v = 7 / 144 + 4 / 45
    expect(
      m,
      { 3 / 144 / v, 3 / 144 / v, 4 / 45 / v },
      { 4 / 144 / v, 4 / 144 / v, 4 / 45 / v },
      0.01
    )
  end)

  test("long tails neither set the indices nor get lost", function()
    local given = { { "a", dist.lognormal(0, 1) }, { "b", dist.normal(0, 1) } }
    local saturating = define(given, function(a, b)
      return math.log(a) + b
    end)
    expect(fit[kind](saturating:sample(150, { seed = 3 })), { 0.5, 0.5 }, { 0.5, 0.5 }, 0.005)
    local straight = define(given, function(a, b)
      return a + 2 * b
    end)
    local own = math.exp(2) - math.exp(1)
    local shares = { own / (own + 4), 4 / (own + 4) }
    expect(fit[kind](straight:sample(150, { seed = 3 })), shares, shares, 0.03)
  end)

  test("copies of noisy rows do not pass for an exact fit", function()
    local columns, noise = { {}, {} }, {}
    math.randomseed(4)
    for row = 1, 80 do
      local a, b = math.random(), math.random()
      noise[a] = math.random() - 0.5
      for copy = 0, 2 do
        columns[1][row + 80 * copy], columns[2][row + 80 * copy] = a, b
      end
    end
    local runs = runs_of(PAIR, columns, function(a)
      return 3 * a + noise[a]
    end)
    local m = fit[kind](runs)
    t.between((m.loo - runs.y):variance(), 0.05, 0.12, "the noise has variance 1/12")
    t.equal(m.loo[1], m.loo[81])
  end)

  test("leave-one-out predictions are those of refits", function()
    local runs = training.check(fn.ishigami():sample(40, { seed = 5 }), "test")
    runs = training.new(runs.inputs, runs.x, runs.y + math.sin(1e4 * runs.x[1]))
    local m = fit[kind](runs)
    for _, row in ipairs { 1, 17, 40 } do
      local others = range(1, 40):ne(row):which()
      local point = { runs.x[1][row], runs.x[2][row], runs.x[3][row] }
      t.near(refit(kind, runs:take(others), { like = m }):predict(point)[1], m.loo[row], 1e-6)
    end
  end)

  test("`like` finds inputs by name, and survives the loss of one", function()
    local runs = training.check(fn.ishigami():sample(120, { seed = 6 }), "test")
    local m = fit[kind](runs)
    local s = exact.indices(m)
    local again = exact.indices(refit(kind, runs:select { 3, 1, 2 }, { like = m }))
    t.near(again.total, { s.total[3], s.total[1], s.total[2] }, 1e-3)
    t.equal(#refit(kind, runs:select { 2, 3 }, { like = m }).loo, 120)
  end)

  test("exact indices and slopes agree with the predictions", function()
    local f = define({ { "a", dist.lognormal(0, 0.6) }, { "b", UNIT } }, function(a, b)
      return math.abs(b - 0.4) * math.sqrt(a) + math.sin(a)
    end)
    local m = fit[kind](f:sample(60, { seed = 7 }))
    local sampled = sobol(m, { method = "saltelli", n = 1 << 13, seed = 1 })
    expect(m, sampled.first, sampled.total, 0.005)
    local rows, slopes = m.inputs:sample(1 << 13, { design = "sobol", seed = 1 }), {}
    for position, step in ipairs { { 1e-5, 0 }, { 0, 1e-5 } } do
      local moved = m:predict { rows.a + step[1], rows.b + step[2] }
      slopes[position] = (((moved - m:predict(rows)) / 1e-5) ^ 2):mean()
    end
    t.near(exact.derivatives(m).squared_slopes, slopes, 0.01)
  end)

  test("tiny and constant tables give a model", function()
    for rows = 1, 5 do
      local m = fit[kind](fn.ishigami():sample(rows, { seed = rows }))
      t.between(m(0, 0, 0), -100, 100)
      t.contains(tostring(m), "row")
    end
    local flat = define(PAIR, function()
      return 0.1
    end)
    t.near(fit[kind](flat:sample(30))(0.5, 0.5), 0.1, 1e-15)
  end)

  test("a few inputs are found among many", function()
    local given, first, total = {}, {}, {}
    for position = 1, t.sanitized and 40 or 300 do
      given[position], first[position], total[position] = { "x" .. position, UNIT }, 0, 0
    end
    first[7], first[31], total[7], total[31] = 3 / 7, 3 / 7, 4 / 7, 4 / 7
    local f = fn.formula("x7 * x31", { inputs = inputs(given) })
    expect(fit[kind](f:sample(150, { seed = 8 })), first, total, 1e-3)
  end)

  test("a large table is fitted alike on any number of threads", function()
    local f, found = fn.ishigami(), {}
    local runs, threads = f:sample(2500, { seed = 9 }), job.threads()
    for count = 1, t.sanitized and 1 or 2 do
      job.threads(2 * count - 1)
      local m = fit[kind](runs, { seed = 1, effort = 0.1 })
      expect(m, f:truth().first, f:truth().total, 0.005)
      found[count] = m(1, 2, 3)
    end
    job.threads(threads)
    t.equal(found[1], found[#found])
  end)

  test("the fit can be read after every step", function()
    local runs = training.check(fn.ishigami():sample(80, { seed = 10 }), "test")
    local seen = 0
    job.run(surrogate.kind(kind).start(runs, { seed = 1 }), {
      on_step = function(handle)
        t.between(surrogate.model(kind, handle:result(), runs, {})(0, 1, 0), -20, 20)
        seen = seen + 1
      end,
    })
    t.between(seen, 3, 100)
  end)

  test("bad options are refused", function()
    t.raises("effort", fit[kind], fn.ishigami():sample(10), { effort = 0 })
    t.raises("effort", fit[kind], fn.ishigami():sample(10), { efort = 1 })
  end)
end

t.test("chaos: Ishigami's function from 300 rows", function()
  local f = fn.ishigami()
  for seed = 1, 5 do
    expect(fit.chaos(f:sample(300, { seed = seed })), f:truth().first, f:truth().total, 1e-4)
  end
end)

t.test("chaos: a polynomial is recovered term for term, even with no main effect", function()
  local law = dist.uniform(-1, 1)
  local given = inputs { { "a", law }, { "b", law }, { "c", law } }
  local m = fit.chaos(fn.formula("a * b + c", { inputs = given }):sample(50, { seed = 1 }))
  t.equal({ m.terms, m.degree, m.order }, { 3, 2, 2 })
  expect(m, { 0, 0, 0.75 }, { 0.25, 0.25, 0.75 }, 1e-4)
end)

t.test("chaos: it finds a pure three-way interaction", function()
  local f = fn.formula("(2 * x1 - 1) * (2 * x2 - 1) * (2 * x3 - 1) + 0 * x4 + 0 * x5")
  expect(fit.chaos(f:sample(100, { seed = 1 })), { 0, 0, 0, 0, 0 }, { 1, 1, 1, 0, 0 }, 1e-6)
end)

t.test("chaos: high degrees do not run away in a long tail", function()
  local f =
    fn.formula("sin(a) + b", { inputs = inputs { { "a", dist.lognormal(0, 0.6) }, PAIR[2] } })
  for seed = 1, 5 do
    expect(fit.chaos(f:sample(1000, { seed = seed })), f:truth().first, f:truth().total, 0.03)
  end
end)

t.test("gp: it tells fast variation from noise", function()
  local f = fn.formula("sin(20 * x1) * x2 + x3")
  local runs = training.check(f:sample(150, { seed = 1 }), "test")
  expect(fit.gp(runs), f:truth().first, f:truth().total, 0.005)
  local noise = inputs({ { "e", dist.normal(0, 1) } }):sample(150, { seed = 9 }).e
  t.between(exact.indices(fit.gp(training.new(runs.inputs, runs.x, noise))).variance, 0, 0.1)
end)

t.test("chaos: degree and max_terms are limits", function()
  local runs = fn.ishigami():sample(200, { seed = 1 })
  t.equal(fit.chaos(runs, { degree = 4 }).degree, 4)
  t.equal(fit.chaos(runs, { max_terms = 6 }).terms, 6)
end)

t.test("gp: it learns the noise, the kinks, the groups and the inert input", function()
  local f = fn.formula("abs(x1 - 0.5) * x2 * 4 + sin(3 * x3 * x4) + 0 * x5")
  local runs = training.check(f:sample(250, { seed = 1 }), "test")
  local m = fit.gp(runs)
  for _, part in ipairs(m.parts) do
    local names = table.concat(part)
    t.equal(names:find("x[12]") and names:find("x[34]") and names or false, false)
  end
  t.between(m.smoothness.x1, 0.5, 2.5)
  t.between(exact.indices(m).total.x5, 0, 1e-5)
  t.contains(tostring(m), " + f(")

  local noise = inputs({ { "e", dist.normal(0, 0.1) } }):sample(250, { seed = 2 }).e
  local noisy = training.new(runs.inputs, runs.x, runs.y + noise)
  t.near(fit.gp(noisy).noise, 0.1, 0.015)
  t.near(refit("gp", noisy, { start = fit.gp(noisy, { effort = 0.1 }) }).noise, 0.1, 0.015)
end)
