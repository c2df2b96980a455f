local job = require "sobolab.base.job"
local t = require "support.test"

local ESTIMATORS = { table.unpack(require("sobolab.measures.pick_freeze").methods, 2) }
local DESIGNS = { "random", "sobol" }
local ishigami = fn.ishigami()

-- The same function, as one that has no closed form and is not compiled.
local function in_lua(f, change)
  return fn.define {
    inputs = f.inputs,
    block = true,
    eval = function(...)
      local y = f:predict { table.unpack({ ... }, 1, #f.inputs) }
      return change and change(y) or y
    end,
  }
end

local function each_index(found, truth, visit)
  for _, key in ipairs { "first", found.total and "total" } do
    for input, share in ipairs(truth[key]) do
      visit(share, found[key][input], found[key .. "_lo"][input], found[key .. "_hi"][input])
    end
  end
end

-- The root mean square error, and the share of non-zero indices that their intervals cover.
local function judge(f, options, seeds)
  local squares, count, covered, judged = 0, 0, 0, 0
  for seed = 1, seeds do
    options.seed = seed
    each_index(sobol(f, options), f:truth(), function(share, estimate, low, high)
      squares, count = squares + (estimate - share) ^ 2, count + 1
      judged = judged + (share > 1e-9 and 1 or 0)
      covered = covered + (share > 1e-9 and low <= share and share <= high and 1 or 0)
    end)
  end
  return math.sqrt(squares / count), covered / judged
end

-- Thousands of small jobs go faster on one thread, above all on a busy machine.
local function on_one_thread(body)
  return function()
    local before = job.threads(1)
    body()
    job.threads(before)
  end
end

t.test(
  "every estimator covers, and converges at its rate",
  on_one_thread(function()
    for _, method in ipairs(ESTIMATORS) do
      for _, design in ipairs(DESIGNS) do
        local label, options =
          method .. " on " .. design, { method = method, design = design, n = 1024 }
        local coarse, coverage = judge(ishigami, options, t.sanitized and 2 or 400)
        t.between(coarse, 0, 0.1, label)
        if not t.sanitized then
          t.between(coverage, 0.93, 0.98, label)
          options.n = 16 * 1024
          local rate = math.log(coarse / judge(ishigami, options, 24), 16)
          local is_quasi_random = design == "sobol" and method ~= "mara" -- shuffling undoes that
          t.between(rate, is_quasi_random and 0.7 or 0.38, is_quasi_random and 1.6 or 0.62, label)
        end
      end
    end
  end)
)

t.test("each costs the runs that its paper says", function()
  local cost = { sobol = 4, eff = 4, owen = 11, mara = 2, azzini = 8 }
  for _, method in ipairs(ESTIMATORS) do
    local runs = 0
    local counted = in_lua(ishigami, function(y)
      runs = runs + #y
      return y
    end)
    t.equal(sobol(counted, { method = method, n = 101 }).runs, 101 * (cost[method] or 5), method)
    t.equal(runs, 101 * (cost[method] or 5), method)
  end
end)

t.test("a Lua model, a shift, a scale and the threads change nothing", function()
  for _, method in ipairs(ESTIMATORS) do
    local options = { method = method, n = 700, seed = 4, second = method ~= "mara" }
    local found = sobol(ishigami, options)
    for _, change in ipairs {
      { 0, 1, 1e-12 },
      { 1e9, 1, 1e-6 },
      { 0, 1e200, 1e-12 },
      { 0, -1e-200, 1e-12 },
    } do
      local other = sobol(
        in_lua(ishigami, function(y)
          return change[1] + change[2] * y
        end),
        options
      )
      t.near(other.first_hi, found.first_hi, change[3], method)
      t.near(other.total or { 0 }, found.total or { 0 }, change[3], method)
      t.near(other:second(1, 3) or 0, found:second(1, 3) or 0, change[3], method)
    end
    local before = job.threads(1)
    local alone = sobol(ishigami, options)
    job.threads(3)
    t.equal(sobol(ishigami, options), alone, method)
    job.threads(before)
  end
end)

t.test("pairs, groups and sets agree with the exact engine", function()
  local f = fn.g { a = { 0, 0.5, 1, 3 } }
  for _, method in ipairs { "azzini", "saltelli", "owen" } do
    local options = { groups = { ends = { "x1", "x4" } }, set = { "ends", "x3" } }
    local truth = sobol(f, options)
    options.method, options.n, options.second = method, 1 << 15, true
    local found = sobol(f, options)
    t.equal({ truth.method, found.names }, { "exact", truth.names })
    t.near(found.first, truth.first, 0.01, method)
    t.near(found.total, truth.total, 0.01, method)
    for _, pair in ipairs(found.pairs) do
      local share = truth:second(pair.names[1], pair.names[2])
      t.near(pair.second, share, 2 * (pair.second_hi - pair.second), method)
      t.between(pair.second_hi - pair.second_lo, 1e-6, 0.03, method)
    end
    for key, share in pairs(truth.set) do
      t.near(found.set[key], share, 0.01, key)
    end
  end
  local grouped = { groups = { ends = { 1, 4 } }, method = "mara", n = 1 << 16 }
  t.near(sobol(f, grouped).first, sobol(f, { groups = grouped.groups }).first, 0.02)
end)

t.test(
  "the default is guided, and far closer than plain sampling",
  on_one_thread(function()
    local f = fn.formula "sin(3 * x1 * x2 + x3) + 0 * x4"
    local truth, errors, covered, count =
      sobol(f, { method = "azzini", n = t.sanitized and 1 << 15 or 1 << 21 }), {}, 0, 0
    for _, method in ipairs { "guided", "azzini" } do
      for seed = 1, t.sanitized and 1 or 8 do
        local found = sobol(f, { method = method, n = 256, seed = seed })
        t.equal({ found.method, found.total.x4 }, { method, 0 })
        errors[method] = (errors[method] or 0)
          + (array(found.total) - array(truth.total)):abs():sum()
      end
    end
    t.between(errors.guided / errors.azzini, 0, 0.1)
    t.equal(sobol(f, { n = 256 }).method, "guided")

    f = fn.formula "x1 * abs(x2 - 0.3) + sqrt(x3) * abs(x1 - 0.6) + x2 * x3 * floor(2 * x1)"
    for seed = 1, t.sanitized and 0 or 60 do
      each_index(
        sobol(f, { method = "guided", n = 256, seed = seed }),
        f:truth(),
        function(share, _, low, high)
          covered, count = covered + (low <= share and share <= high and 1 or 0), count + 1
        end
      )
    end
    t.between(covered, 0.9 * count, 0.99 * count)
    local second = sobol(in_lua(ishigami), { second = true, n = 256 })
    t.near(second:second(1, 3), ishigami:truth():second(1, 3), 1e-3)
  end)
)

t.test("a guide's intervals allow for tails that no row reaches", function()
  local laws = inputs {
    { "a", dist.lognormal(0, 0.5) },
    { "b", dist.normal(0, 1) },
    { "c", dist.gamma(2, 1) },
  }
  local f = fn.formula("a * b + c^2 + a", { inputs = laws })
  for seed = 1, 4 do
    local found = sobol(f, { method = "guided", n = 1024, seed = seed })
    t.near(found.first.c, f:truth().first.c, 2 * (found.first_hi.c - found.first.c))
  end
end)

t.test("a tolerance stops once every interval is that narrow", function()
  for _, design in ipairs(DESIGNS) do
    local widths = {}
    local found = sobol(ishigami, {
      method = "jansen",
      design = design,
      tolerance = 0.02,
      on_step = function(so_far)
        widths[#widths + 1] = 0
        each_index(so_far, so_far, function(_, _, low, high)
          widths[#widths] = math.max(widths[#widths], high - low)
        end)
      end,
    })
    t.between(widths[#widths], 0, 0.02, design)
    t.between(widths[#widths // 2], 0.02, 10, design)
    t.near(found.total, ishigami:truth().total, 0.02, design)
  end
  t.contains(tostring(sobol(ishigami, { method = "eff", tolerance = 1e-6, n = 999 })), "is still")
end)

t.test("a rare event is not taken for certainty", function()
  local rare = fn.formula "floor(x1 * x2 * x3 + 0.1)"
  t.contains(tostring(sobol(rare, { n = 1 << 14 })), "Few rows carry the variance")
  t.between(sobol(rare, { tolerance = 0.2 }).n, 1 << 16, 1 << 20)
end)

t.test("a run can be stopped, and its memory does not grow with n", function()
  local found = sobol(ishigami, {
    method = "owen",
    n = 1 << 32,
    on_step = function(so_far)
      return so_far.n < 2048
    end,
  })
  t.equal(found.n, 2048)
end)

t.test("an interrupt inside a Lua model leaves the result so far", function()
  for _, analyse in ipairs { sobol, morris } do
    local watched = false
    local f = in_lua(ishigami, function(y)
      return watched and require("sobolab.base.failure").interrupt(2) or y
    end)
    local _, caught = pcall(analyse, f, {
      on_step = function()
        watched = true
      end,
    })
    t.equal({ caught.kind, caught.partial.names }, { "interrupt", ishigami.inputs.names })
  end
  for _, call in ipairs {
    'sobol(fn.g(), {method = "owen", n = 1 << 32})',
    "dgsm(fn.piston(), {n = 1 << 31})",
  } do
    local interrupted =
      t.sobolab { "-e", 'local sender = io.popen("sleep 0.2; kill -INT $PPID") ' .. call }
    t.equal(interrupted.status, 130, call)
  end
end)

t.test("many inputs fall back on random rows, and one scrambling has no intervals", function()
  local wide = sobol(fn.g { p = 1400, a = 99 }, { method = "owen", n = 2 })
  t.equal({ wide.design, #wide.first }, { "random", 1400 })
  local single = sobol(ishigami, { method = "saltelli", n = 1 << 14, scramblings = 1 })
  t.equal(single.first_lo, nil)
  t.near(single.total, ishigami:truth().total, 2e-3)
end)

t.test("a failing model is reported with its inputs", function()
  local raising = fn.define {
    inputs = ishigami.inputs,
    eval = function(x1)
      return x1 < 3 and x1 or error("diverged")
    end,
  }
  for _, analyse in ipairs { sobol, morris, dgsm } do
    t.raises("diverged", analyse, raising)
    t.raises("at x1 = 3.", analyse, raising)
    t.raises("returned nan at x1 = 0.0", analyse, fn.formula "log(x1 - 0.1 + 0 * x1 * x2)")
  end
  t.raises(
    "returned nan at x1 = 0.0",
    sobol,
    fn.formula "sqrt(x1 - 0.01 * x2)",
    { method = "owen" }
  )
end)

t.test("what cannot be estimated is refused in words", function()
  local normal = dist.normal(0, 1)
  local tied = inputs { { "a", normal }, { "b", normal }, correlation = { { 1, 0.5 }, { 0.5, 1 } } }
  local constant = in_lua(ishigami, function(y)
    return 0.1 + 0 * y
  end)
  t.raises("independent inputs", sobol, fn.formula("a + b", { inputs = tied }), { method = "owen" })
  t.raises("is constant", sobol, constant)
  t.raises("is constant", sobol, constant, { tolerance = 0.01 })
  t.raises("has no closed form", sobol, constant, { method = "exact" })
  t.raises("did you mean jansen", sobol, ishigami, { method = "janson" })
  t.raises("mara takes no tolerance", sobol, ishigami, { method = "mara", tolerance = 0.1 })
  t.raises("no second order", sobol, ishigami, { method = "mara", second = true })
  t.raises("in memory", sobol, ishigami, { method = "mara", n = 1 << 32 })
  t.raises("the set is empty", sobol, constant, { set = {} })
  t.raises("must be a model", sobol, 3)
end)
