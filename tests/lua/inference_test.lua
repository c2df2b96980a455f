-- Draws of the true function, and the intervals that follow from them.
local bind = require "sobolab.bind.draws"
local drawn_shares = require "sobolab.analysis.measure.shares"
local draws = require "sobolab.models.draws"
local estimates = require "sobolab.analysis.measure.estimates"
local fit_stage = require "sobolab.analysis.fit"
local infer = require "sobolab.analysis.infer"
local interpret = require "sobolab.analysis.interpret"
local interval = require "sobolab.analysis.measure.interval"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local numbered = require("sobolab.data.inputs").numbered
local t = require "support.test"
local training = require "sobolab.data.training"

local KINDS = { "first", "total" }

local function normals(count, seed)
  return numbered(1, dist.normal(0, 1)):sample(count, { seed = seed }).x1
end

local function truth_of(f)
  return sobol(f, { method = "azzini", n = 32768, scramblings = 1, seed = 1 })
end

local function table_of(x, y, given)
  local columns = lists.map(x, function(column, position)
    return { "x" .. position, column }
  end)
  return data.new(lists.concat(columns, { { "y", y } }), { y = "y", inputs = given })
end

-- `change` may alter the problem. Returns the inference, and a function from a level to the shares.
local function stages(runs, options, change)
  local problem = interpret.problem(training.check(runs, "test"), options or {})
  if change then
    change(problem)
  end
  local ensemble = fit_stage.run(problem, { seed = 1 })
  local inference = infer(problem, ensemble)
  local drawn = drawn_shares(problem, ensemble, inference)
  return inference,
    function(level)
      problem.level = level
      return estimates(problem, ensemble, inference, drawn)
    end
end

t.test("an interval is that of Student's t where the values are normal", function()
  local values = 3 + 2 * dist.normal(0, 1):quantile((range(1, 4000) - 0.5) / 4000)
  for level, quantile in pairs { [0.5] = 0.7064, [0.95] = 2.306, [0.99] = 3.355 } do
    t.near({ interval(values, level, 8) }, { 3, 3 - 2 * quantile, 3 + 2 * quantile }, 0.02)
  end
end)

t.test("draws are weighted sums, and their sampled shares are the exact ones", function()
  local given = inputs {
    { "a", dist.uniform(0, 1), group = "ac" },
    { "b", dist.normal(0, 0.5) },
    { "c", dist.uniform(0, 1), group = "ac" },
    { "d", dist.uniform(0, 1) },
  }
  local d = fn.formula("a*b*c + d*a + b^2 + 1e3", { inputs = given }):sample(80, { seed = 1 })
  local fits = { fit.gp(d), fit.chaos(d), fn.formula("max(a, b*d)", { inputs = given }) }
  local list = lists.map(fits, draws.of_model)
  list[4] = {
    constant = 5,
    terms = { { source = fits[1], weight = 1 }, { source = fits[2], weight = -0.5 } },
  }
  local all, x = draws.new(given, list), { d.a, d.b, d.c, d.d }
  local values = all:evaluate(x)
  t.near(values[3], fits[3]:predict(d), 1e-12)
  t.near(values[4], 5 + fits[1]:predict(d) - values[2] / 2, 1e-6)
  local found = job.run(bind.shares(all, given.groups.of_input, { least_pairs = 8192, seed = 1 }))
  found = require("sobolab.analysis.measure.sampled").as_shares(found)
  for draw, truth in ipairs { sobol(fits[1]), sobol(fits[2]), fits[3]:truth() } do
    t.near(found.variance[draw] / truth.variance, 1, 0.01)
    for group = 1, 3 do
      t.near(
        { found.first[group][draw], found.total[group][draw] },
        { truth.first[group], truth.total[group] },
        0.005
      )
    end
  end
end)

t.test("draws pass through the rows, and hold the function between them", function()
  local f = fn.formula("sin(5*x1*x2) + abs(x3 - 0.4) + x1")
  local d, fresh = f:sample(40, { seed = 1 }), f:sample(t.sanitized and 100 or 300, { seed = 2 })
  local inference = stages(d, { noise = "none" })
  t.equal(inference.noise:max(), 0)
  local function bands(rows)
    local values, inside, width = inference.draws:evaluate { rows.x1, rows.x2, rows.x3 }, 0, 0
    for row = 1, #rows do
      local own = array(lists.map(values, function(draw)
        return draw[row]
      end))
      local _, low, high = interval(own, 0.95, inference.freedom)
      inside = inside + (low <= rows.y[row] and rows.y[row] <= high and 1 or 0)
      width = width + high - low
    end
    return inside / #rows, width / #rows
  end
  local inside, width = bands(fresh)
  t.between(inside, 0.88, 1)
  t.between(width, 0.05, 0.5)
  t.between(select(2, bands(d)), 0, width / 2)
end)

local SHAPES = {
  "sin(%.2f*x1 + x2) + x3*x1 + %.2f*x4^2",
  "max(x1, 0.3*%.2f*x2) + %.2f*x3*x4/4",
  "exp(-%.2f*((x1 - 0.3)^2 + 2*(x2 - 0.6)^2)) + %.2f*x3/8 + 0*x4",
  "(x1 + x2 > 0.3*%.2f) + %.2f*x3/2 + 0*x4",
  "(1 + %.2f*x1*x2) / (0.3 + x3 + %.2f*x4/5)",
  "cos(%.2f*(x1 - x2 + x3)) * (1 + %.2f*x4/3)",
}

-- The share of the indices above 0.02 that 95% and 50% intervals hold, and the mean error.
local function calibration(count, rows_of, noise_of)
  local held, indices, error = { [0.95] = 0, [0.5] = 0 }, 0, 0
  for k = 1, count do
    local u, noise = numbered(1):sample(2, { seed = k }).x1, noise_of(k)
    local f = fn.formula(SHAPES[k % #SHAPES + 1]:format(2 + 3 * u[1], 1 + 3 * u[2]))
    local truth = truth_of(f)
    local noisy = f:with { noise = math.sqrt(truth.variance * noise / (1 - noise)) }
    local _, at = stages(noisy:sample(rows_of(k), { seed = k }))
    for level in pairs(held) do
      local found = at(level)
      for _, kind in ipairs(KINDS) do
        for input, share in ipairs(truth[kind]) do
          share = share * (1 - noise)
          local inside = found[kind].low[input] <= share and share <= found[kind].high[input]
          held[level] = held[level] + (share > 0.02 and inside and 1 or 0)
          indices = indices + (share > 0.02 and 0.5 or 0)
          error = error + math.abs(found[kind].value[input] - share) / 2 / count
        end
      end
    end
  end
  return held[0.95] / indices, held[0.5] / indices, error
end

t.statistical("intervals from few rows are neither too narrow nor too wide", function()
  local wide, narrow, error = calibration(36, function()
    return 40
  end, function(k)
    return k > 24 and 0.15 or 0
  end)
  t.between(wide, 0.9, 0.99)
  t.between(narrow, 0.42, 0.68)
  t.between(error, 0, 0.25)
end)

t.statistical("nor are those from too many rows for a posterior", function()
  local wide, narrow = calibration(6, function()
    return 520
  end, function()
    return 0.2
  end)
  t.between(wide, 0.88, 1)
  t.between(narrow, 0.35, 0.75)
end)

t.statistical("a column's own distribution widens the interval, as the forecast says", function()
  local f, inside = fn.formula("2*x1 + x2"), 0
  for seed = 1, 60 do
    local d = f:sample(80, { seed = seed })
    local a = analyze(table_of({ d.x1, d.x2 }, d.y), { seed = seed, dependent = false })
    inside = inside + (a.first_lo[1] <= 0.8 and 0.8 <= a.first_hi[1] and 1 or 0)
    t.between(a.first_hi[1] - a.first_lo[1], 0, 0.2)
    assert(
      a.forecast.columns >= a.forecast.sampling + a.forecast.model
        or a.total_hi[1] - a.total_lo[1] < 1e-3
    )
  end
  t.between(inside, 53, 60)
end)

t.test("without noise, what no fit can follow belongs to the inputs", function()
  local d = fn.formula("x1 + 0.3*sin(3000*x2*x1)"):sample(t.sanitized and 40 or 150, { seed = 1 })
  local declared = analyze(d, { noise = "none", seed = 1 })
  t.equal(declared.noise, 0)
  t.between(declared.total[1] + declared.total[2], 1, 2)
  t.equal(analyze(d:take(range(0, 2 * #d - 1) % #d + 1), { seed = 1 }).noise, 0)
end)

t.statistical("a fit that explains nothing does not call it all noise", function()
  local f = fn.formula("sin(40*x1 + 50*x2*x3)")
  t.between(array(analyze(f:sample(40, { seed = 1 }), { seed = 1 }).total_hi):min(), 0.8, 1)
end)

t.statistical("noise that grows with an input is noise, and no interaction", function()
  local x = numbered(3):sample(300, { seed = 1 }).columns
  local a = analyze(table_of(x, x[1] + 0.7 * x[2] * normals(300, 2), numbered(3)), { seed = 1 })
  t.near(a.total, { 0.338, 0, 0 }, 0.07)
  t.between(math.max(a.total_lo[2], a.total_lo[3]), 0, 0.005)
  t.between(0.662, a.noise_lo, a.noise_hi)
end)

t.test("an output that spans decades is fitted on another scale, which saves and loads", function()
  local f = fn.formula("exp(3*sin(3*x1*x2) + 2*x3*x1 + 2*abs(x2 - x3))")
  local truth = truth_of(f)
  for _, rows in ipairs(t.sanitized and { 40 } or { 60, 520 }) do
    local d = f:sample(rows, { seed = 1 })
    local a = analyze(d, { seed = 1 })
    if not t.sanitized then
      assert(a.method:find("transformed") or a.method:find("Bayesian"), a.method)
      t.between(index_error(a, truth), 0, rows < 100 and 0.15 or 0.02)
    end
    a:save(t.path("result.json"))
    t.equal(
      data.load(t.path("result.json")).surrogate:predict(d):list(),
      a.surrogate:predict(d):list()
    )
  end
end)

t.statistical("an output with a floor is followed as a smooth function that is cut off", function()
  local f = fn.formula("max(sin(3*x1) + x2*x3 + x4 - 1.4, 0)")
  local a = analyze(f:sample(80, { seed = 1 }), { seed = 1 })
  t.between(a.q2, 0.98, 1)
  t.between(index_error(a, truth_of(f)), 0, 0.08)
end)

t.test("an event that two rows show gets wide intervals", function()
  local f = fn.formula("(x1 + x2 + 0.5*x3 > 2.15) + 0*x4")
  local truth, seed, missed = truth_of(f), 0, 0
  for _ = 1, t.sanitized and 1 or 6 do
    local d
    repeat
      seed = seed + 1
      d = f:sample(80, { seed = seed })
    until d.y:sum() == 2
    local a = analyze(d, { seed = 1 })
    for _, kind in ipairs(KINDS) do
      for input = 1, 3 do
        local share = truth[kind][input]
        missed = missed
          + ((share < a[kind .. "_lo"][input] or share > a[kind .. "_hi"][input]) and 1 or 0)
      end
    end
    a:save(t.path("event.json"))
    t.between(data.load(t.path("event.json")).surrogate:predict(d):max(), 0, 1.5)
  end
  t.between(missed, 0, 5)
end)

t.statistical("many weak inputs support each other", function()
  local terms = {}
  for input = 1, 40 do
    terms[input] = ("%.2f*(x%d + 0.05*sin(5*x%d))"):format(1 + input % 3 / 2, input, input)
  end
  local f = fn.formula("(" .. table.concat(terms, " + ") .. ")^2")
  local a = analyze(f:sample(100, { seed = 1 }), { seed = 1 })
  t.between(index_error(a, truth_of(f)), 0, 0.2)
end)

t.statistical("no input matters by chance when residuals go together in clusters", function()
  for seed, rows in ipairs { 150, 150, 150, 600, 600 } do
    local clusters = range(0, rows - 1) % 15 + 1
    local x = lists.map(numbered(4):sample(15, { seed = seed }).columns, function(centres, k)
      return centres:take(clusters) + 0.02 * normals(rows, 10 * seed + k)
    end)
    x[1] = numbered(1):sample(rows, { seed = seed + 50 }).x1
    local y = 12 * x[1] + normals(15, seed + 100):take(clusters) + 0.2 * normals(rows, seed + 200)
    local _, at = stages(table_of(x, y), { dependent = false }, function(problem)
      problem.rows.clusters, problem.rows.cluster_count = clusters, 15
    end)
    local lows = array(at(0.95).total.low)
    t.between(lows[1], 0.3, 0.95)
    t.between(lows:slice(2):max(), 0, 0.002)
  end
end)

t.test("seeds that all points share are a sample too", function()
  -- Seed s has the slope 1 + g_s in x1, so the mean response is x1 + x2, and the noise is g x1.
  local x, slopes = numbered(2):sample(40, { seed = 1 }).columns, normals(6, 3)
  slopes = 0.3 + 0.6 * (slopes - slopes:mean()) / slopes:sd()
  local function width(shared)
    local _, at = stages(
      table_of(x, (1 + slopes:mean()) * x[1] + x[2], numbered(2)),
      {},
      function(problem)
        problem.rows.seed_deviations = shared
            and lists.map(slopes:list(), function(slope)
              return (slope - slopes:mean()) * x[1]
            end)
          or nil
      end
    )
    local first = at(0.95).first
    return first.high[1] - first.low[1], first.low[1]
  end
  t.between(width(false), 0, 0.001)
  local wide, low = width(true)
  t.between(wide, 0.3, 0.8) -- the slope's own interval, 1.3 +- 0.63, gives 0.31 to 0.79
  t.between(low, 0, 0.5)
end)

t.test("shares keep their order, and Shapley effects never sum above 1", function()
  for seed = 1, t.sanitized and 2 or 8 do
    local x = numbered(5):sample(25, { seed = seed }).columns
    x[2] = seed % 2 == 0 and x[1] + x[2] / 5 or x[2]
    local y = (9 * x[1] * x[3]):sin() * (7 * x[5]):cos() + x[2] * x[4]
    local a = analyze(table_of(x, y), { seed = seed, noise = "none" })
    t.between(array(a.shapley):sum(), 0, 1)
    for input = 1, a.dependent and 0 or 5 do
      t.between(a.first[input], a.first_lo[input], math.min(a.first_hi[input], a.total[input]))
      t.between(a.total[input], a.total_lo[input], math.min(a.total_hi[input], 1))
    end
  end
end)

t.test("Shapley effects that are each likely, but not together, are brought down to 1", function()
  local d = fn.formula("x1 * x2 * x3 * x4"):sample(60, { seed = 1 })
  local problem = interpret.problem(training.check(d, "test"), {})
  local ensemble = fit_stage.run(problem, { seed = 1 })
  local inference = infer(problem, ensemble)
  local drawn = drawn_shares(problem, ensemble, inference)
  for input = 1, 4 do
    drawn.total[input] = drawn.total[input] + 0.3
  end
  local found = estimates(problem, ensemble, inference, drawn)
  t.near(found.shapley.value, { 0.25, 0.25, 0.25, 0.25 }, 1e-3)
  t.between(array(found.shapley.value):sum(), 0, 1)
end)

t.test("the draws do not depend on the number of threads", function()
  local d, before = fn.formula("abs(x1 - x2) * exp(x3)"):sample(30, { seed = 1 }), job.threads(1)
  local one = analyze(d, { seed = 1 })
  job.threads(2)
  local two = analyze(d, { seed = 1 })
  job.threads(before)
  t.equal({ two.total, two.total_lo, two.first_hi }, { one.total, one.total_lo, one.first_hi })
end)
