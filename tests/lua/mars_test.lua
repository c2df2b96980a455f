local bind = require "sobolab.bind.mars"
local exact = require "sobolab.measures.exact"
local job = require "sobolab.base.job"
local surrogate = require "sobolab.models.surrogate"
local t = require "support.test"
local tables = require "sobolab.data.table"
local training = require "sobolab.data.training"

local function alike(count, law)
  return require("sobolab.data.inputs").numbered(count, law)
end

-- Runs of `f`, a Lua function of one value an input. `own` forgets the distributions.
local function runs_of(given, n, f, options)
  local rows, y, values = given:sample(n, { seed = options and options.seed or 1 }), {}, {}
  for row = 1, n do
    for input, column in ipairs(rows.columns) do
      values[input] = column[row]
    end
    y[row] = f(table.unpack(values))
  end
  local names, columns = { table.unpack(rows.names) }, { table.unpack(rows.columns) }
  names[#names + 1], columns[#names + 1] = "y", array(y)
  local declared = not (options and options.own) and given or nil
  return tables.new(names, columns, { inputs = declared, x = rows.names, y = { "y" } })
end

local function mapped(d, changes)
  local columns = {}
  for position, name in ipairs(d.names) do
    local values = d.columns[position]:list()
    for row = 1, changes[name] and #values or 0 do
      values[row] = changes[name](values[row])
    end
    columns[position] = array(values)
  end
  return tables.new(d.names, columns, { x = d.roles.x, y = { "y" } })
end

local function squared_error(m, d)
  local predicted, sum = m:predict(d), 0
  for row = 1, #d do
    sum = sum + (predicted[row] - d.y[row]) ^ 2
  end
  return sum / #d
end

local function kinked(a, b, c, d)
  return (0.5 + math.abs(a - 0.3)) * (1 + b) * (0.4 + math.abs(c - 0.6)) * (2 - d)
end

local function longest_term(m)
  local longest = 0
  for _, factors in ipairs(require("sobolab.bind.products").export(m).terms) do
    longest = math.max(longest, #factors // 2)
  end
  return longest
end

-- Jansen's estimators on scrambled Sobol' points, from predictions alone.
local function sampled_indices(m, n)
  local p, doubled = #m.inputs, {}
  for k = 1, 2 * p do
    doubled[k] = { "x" .. k, m.inputs.dists[(k - 1) % p + 1] }
  end
  local columns = inputs(doubled):sample(n, { design = "sobol", seed = 1 }).columns
  local a, b = table.move(columns, 1, p, 1, {}), table.move(columns, p + 1, 2 * p, 1, {})
  local function half_distance(left, right)
    local sum = 0
    for row = 1, n do
      sum = sum + (left[row] - right[row]) ^ 2
    end
    return sum / (2 * n)
  end
  local on_a, on_b, first, total = m:predict(a):list(), m:predict(b):list(), {}, {}
  local variance = half_distance(on_a, on_b)
  for input = 1, p do
    local mixed = table.move(a, 1, p, 1, {})
    mixed[input] = b[input]
    local on_mixed = m:predict(mixed):list()
    first[input] = 1 - half_distance(on_b, on_mixed) / variance
    total[input] = half_distance(on_a, on_mixed) / variance
  end
  return first, total
end

local function check_indices(m, label)
  local s, first, total = exact.indices(m), sampled_indices(m, 1 << (t.sanitized and 13 or 15))
  t.near(s.first, first, t.sanitized and 0.01 or 0.003, label)
  t.near(s.total, total, t.sanitized and 0.01 or 0.003, label)
end

t.test("exact indices of degrees 1 to 4 agree with sampling under each distribution", function()
  for name, d in pairs {
    uniform = runs_of(alike(4), 600, kinked),
    normal = runs_of(alike(4, dist.normal(0.5, 0.3)), 600, kinked),
    column = runs_of(alike(4, dist.beta(1, 2)), 600, kinked, { own = true }),
  } do
    for degree = 1, 4 do
      local m = fit.mars(d, { degree = degree, max_terms = 81, threshold = 0 })
      t.equal({ m.degree, longest_term(m) }, { degree, degree }, name)
      check_indices(m, name .. " " .. degree)
    end
  end
end)

local alloys = inputs {
  { "load", dist.uniform(0, 1) },
  { "alloy", dist.choice({ "a", "b", "c", "d", "e" }, { 1, 2, 3, 1, 1 }) },
  { "heat", dist.normal(0, 1) },
}

local function strength(load, alloy, heat)
  return heat / 4 + ((alloy == "a" or alloy == "d") and 1 + 3 * load or 0)
end

t.test("a categorical input is split into subsets of levels", function()
  local m = fit.mars(runs_of(alloys, 300, strength), { degree = 2, threshold = 0 })
  t.contains(m:formula { digits = 3 }, "* [alloy in {a, d}]")
  t.equal(m.terms, 4)
  t.near(squared_error(m, runs_of(alloys, 200, strength, { seed = 2 })), 0, 1e-20)
  check_indices(m)
end)

t.test("a label with many levels and no effect stays out", function()
  local labels = {}
  for level = 1, 120 do
    labels[level] = "run" .. level
  end
  local given = inputs { { "x", dist.uniform(0, 1) }, { "label", dist.choice(labels) } }
  local d = runs_of(given, 300, function(x)
    return x + math.random()
  end)
  t.equal(exact.indices(fit.mars(d, { degree = 2 })).total.label, 0)
end)

t.test("hundreds of useless inputs mostly stay out", function()
  local f = fn.friedman { p = 200, noise = 1 }
  t.between(
    squared_error(fit.mars(f:sample(300, { seed = 1 })), f:sample(500, { seed = 2 })),
    1,
    3.7
  )
end)

t.test("the fit does not depend on the units or the origin of x or y", function()
  -- Multiples of 2^-20 survive a shift of 1e9 whole.
  local function rounded(value)
    return math.floor(value * 2 ^ 20) / 2 ^ 20
  end
  local d = mapped(runs_of(alike(4), 400, kinked), { x1 = rounded, x3 = rounded, y = rounded })
  for degree = 1, 4 do
    local options = { degree = degree, max_terms = 41, threshold = 1e-5 }
    local m = fit.mars(d, options)
    for _, name in ipairs { "x1", "x3", "y" } do
      for _, change in ipairs { { 1e9, 1 }, { -1e9, 1 }, { 0, 1e9 }, { 0, 1e-9 }, { 0, 1e-120 } } do
        local function move(value)
          return change[1] + change[2] * value
        end
        local other = fit.mars(mapped(d, { [name] = move }), options)
        local label = ("%s by %g and %g"):format(name, table.unpack(change))
        t.equal(other.terms, m.terms, label)
        t.near(other.r2, m.r2, 1e-12, label)
        t.near(exact.indices(other).first, exact.indices(m).first, 1e-6, label)
        t.near(exact.indices(other).total, exact.indices(m).total, 1e-6, label)
      end
    end
  end
end)

t.test("r2, gcv and the held-out path are those of the predictions", function()
  local d, fresh = runs_of(alike(4), 300, kinked), runs_of(alike(4), 700, kinked, { seed = 2 })
  local options = { degree = 2, validation = training.check(fresh, "") }
  local m =
    surrogate.fit_all({ { name = "mars", data = training.check(d, ""), options = options } })[1]
  local variance = squared_error(fit.mars(d, { max_terms = 1 }), d)
  for _, size in ipairs(m.path) do
    local kept = fit.mars(d, { degree = 2, terms = size.terms })
    local fitted, charge = squared_error(kept, d), size.terms + 3 * (size.terms - 1) / 2
    t.equal(kept.terms, size.terms)
    t.near({ size.r2, kept.r2 }, { 1 - fitted / variance, size.r2 }, 1e-12)
    t.near(size.gcv, fitted / (1 - charge / #d) ^ 2, 1e-12)
    t.near(size.error, squared_error(kept, fresh), 1e-12)
    t.between(m.gcv, 0, size.gcv)
  end
end)

t.test("the formula gives the model's predictions", function()
  local d = runs_of(alike(4, dist.normal(0, 2)), 300, kinked)
  local m = fit.mars(d, { degree = 3, max_terms = 31 })
  t.near(fn.formula(m:formula(), { inputs = m.inputs }):predict(d), m:predict(d), 1e-11)
  t.contains(tostring(m), m.terms .. " terms from 300 rows")
end)

t.test("lines, hinges and pure interactions are recovered", function()
  local line = fit.mars(runs_of(alike(3), 50, function(a, b)
    return 1 + 2 * a - 3 * b
  end))
  t.equal({ line.terms, line.stopped }, { 3, "fitted" })
  t.near(line(-10, 10, 0), -49, 1e-10)
  local corner = runs_of(alike(2, dist.integers(0, 9)), 200, function(a)
    return 1 + 2 * math.max(0, a - 4)
  end)
  t.equal(fit.mars(corner):formula { digits = 9 }, "1 + 2 * max(0, x1 - 4)")
  local product = runs_of(alike(3, dist.uniform(-1, 1)), 20000, function(a, b)
    return a * b
  end)
  t.between(fit.mars(product, { degree = 2 }).r2, 0.99, 1)
end)

t.test("a knot is found deep in a skewed input", function()
  local d = runs_of(alike(1, dist.loguniform(1e-9, 1)), 2000, math.log)
  t.between(fit.mars(d).r2, 0.995, 1)
end)

t.test("constant and duplicate columns change nothing", function()
  local d = runs_of(alike(4), 200, kinked)
  local options = { minspan = 4, endspan = 8, degree = 1, max_terms = 15 }
  local constant = mapped(d, {
    x1 = function()
      return 7
    end,
  }).x1
  local padded = tables.new(
    { "flat", "x1", "x2", "copy", "x3", "x4", "again", "y" },
    { constant, d.x1, d.x2, d.x1, d.x3, d.x4, mapped(d, { x3 = math.deg }).x3, d.y },
    { x = { "flat", "x1", "x2", "copy", "x3", "x4", "again" }, y = { "y" } }
  )
  t.equal(
    fit.mars(padded, options):formula { digits = 6 },
    fit.mars(d, options):formula { digits = 6 }
  )
end)

t.test("tiny tables, ties and a constant output give sound models", function()
  for trial = 1, 300 do
    local given = inputs {
      { "a", dist.integers(0, trial % 4) },
      { "b", dist.choice { "u", "v", "w" } },
      { "c", dist.lognormal(0, trial % 7 + 0.1) },
    }
    local d = runs_of(given, 2 + trial % 23, function(a, b)
      return trial % 5 * (a + (b == "u" and 1 or 0) + math.random(0, 1))
    end, { seed = trial })
    local m = fit.mars(d, {
      degree = 1 + trial % 3,
      threshold = 0,
      penalty = trial % 2 * 3,
      prune = trial % 11 > 3,
      minspan = trial % 8 < 4 and 1 or nil,
      endspan = trial % 8 < 4 and 1 or nil,
    })
    local variance = squared_error(fit.mars(d, { terms = 1 }), d)
    t.near(squared_error(m, d), (1 - m.r2) * variance, 1e-8, "trial " .. trial)
    t.between(m.terms, 1, trial % 5 == 0 and 1 or #d)
  end
end)

t.test("the options limit the model", function()
  local d = runs_of(alike(4), 500, kinked)
  for limit = 1, 8 do
    local m = fit.mars(d, { degree = 2, max_terms = limit, prune = false })
    t.equal({ m.terms, m.stopped }, { limit, "max_terms" })
  end
  t.equal(fit.mars(d, { degree = 3, terms = 40, threshold = 0 }).terms, 40)
  t.between(fit.mars(d, { threshold = 0.1 }).terms, 2, fit.mars(d).terms - 1)
  t.between(fit.mars(d, { penalty = 100 }).terms, 1, fit.mars(d).terms - 1)
  t.equal(fit.mars(d, { endspan = 250 }):formula():find("max"), nil)
  t.raises("did you mean max_terms", fit.mars, d, { maxterms = 3 })
  t.raises("degree must be a whole number", fit.mars, d, { degree = 0 })
  t.raises("at least 2 rows", fit.mars, runs_of(alike(4), 1, kinked))
  t.raises("the data must be a table of runs", fit.mars, 3)
  t.raises(
    "beyond double precision",
    fit.mars,
    mapped(d, {
      x2 = function(x)
        return x > 0.5 and 1e308 or -1e308
      end,
    })
  )
end)

t.test("one thread and two give the same model", function()
  local d, formulas = runs_of(alike(6), 12000, kinked), {}
  local before = job.threads()
  for threads = 1, 2 do
    job.threads(threads)
    formulas[threads] = fit.mars(d, { degree = 3, max_terms = 25 }):formula()
  end
  job.threads(before)
  t.equal(formulas[1], formulas[2])
end)

t.test("the model so far can be read between steps", function()
  local d = training.check(runs_of(alike(4), 2000, kinked), "")
  local handle <close> = bind.start(d, { degree = 2, max_terms = 15, penalty = 3 })
  local sizes = { #handle:result().path }
  repeat
    handle:submit(0)
    while handle:state() == "running" do
      job.wait()
    end
    sizes[#sizes + 1] = #handle:result().path
    t.between(sizes[#sizes] - sizes[#sizes - 1], 0, 2)
  until handle:state() == "done"
  t.equal({ sizes[1], sizes[#sizes] }, { 1, 15 })
end)
