local job = require "sobolab.base.job"
local t = require "support.test"

t.test("Morris effects of a linear function are its slopes times the ranges", function()
  local laws = inputs {
    { "a", dist.uniform(0, 2) },
    { "b", dist.uniform(-5, 5) },
    { "c", dist.uniform(0, 1) },
  }
  local f = fn.formula("1e6 + 3 * a - b + 0 * c", { inputs = laws })
  for _, options in ipairs { {}, { levels = 4 }, { levels = 10 }, { step = 0.6 } } do
    local found = morris(f, options)
    t.near(found.mu, { 6, -10, 0 }, 1e-7)
    t.near(found.mu_star, { 6, 10, 0 }, 1e-7)
    t.near(found.sigma, { 0, 0, 0 }, 1e-7)
    t.equal(found:ranking(), { 2, 1, 3 })
  end
  local grouped = morris(f, { groups = { ac = { "a", "c" } }, trajectories = 7 })
  t.equal({ grouped.names, grouped.runs, grouped.sigma.ac }, { { "ac", "b" }, 21, 0 / 0 })
  t.near(grouped:table().mu_star, { 6, 10 }, 1e-7)
end)

t.test("the default does not alias, where the grid does", function()
  local f = fn.formula "abs(4 * x1 - 2) + sin(6 * pi * x2)^2"
  t.near(morris(f, { levels = 4 }).mu_star, { 2, 0 }, 1e-9)
  t.near(morris(f).mu_star.x1, 4, 0.35)
  t.between(morris(f).mu_star.x2, 4, 12)
  for seed = 1, 5 do
    local sizes = array(morris(fn.oscillatory(), { seed = seed }).mu_star)
    t.between(sizes:min() / sizes:max(), 0.01, 1)
  end
end)

t.test("Morris takes unbounded and discrete inputs, and gives one result on any threads", function()
  local f = fn.define {
    inputs = inputs { { "n", dist.normal(0, 1) }, { "wood", dist.choice { "ash", "oak" } } },
    eval = function(n, wood)
      return n + (wood == "oak" and 3 or 0)
    end,
  }
  t.near(morris(f).mu_star.wood, 6, 1e-12)
  t.between(morris(f).mu_star.n, 2.5, 10)
  t.near(morris(f, { levels = 4 }).mu.n, (1.1503494 + 0.3186394) * 1.5, 1e-6)
  local before = job.threads(1)
  local alone = morris(fn.g(), { seed = 1 })
  job.threads(3)
  t.equal(morris(fn.g(), { seed = 1 }), alone)
  job.threads(before)
end)

-- On 4 levels the effect of x1 on x1 x2 is x2, which is 0, 1/3, 2/3 or 1 with equal chances.
t.test("Morris intervals cover", function()
  local f, covered, seeds = fn.formula "x1 * x2", { mu = 0, mu_star = 0, sigma = 0 }, 100
  for seed = 1, seeds do
    local found = morris(f, { levels = 4, trajectories = 30, seed = seed })
    for key, value in pairs { mu = 0.5, mu_star = 0.5, sigma = math.sqrt(5) / 6 } do
      local inside = found[key .. "_lo"].x1 <= value and value <= found[key .. "_hi"].x1
      covered[key] = covered[key] + (inside and 1 or 0)
      t.between(found[key .. "_hi"].x1 - found[key .. "_lo"].x1, 0.01, 0.4, key)
    end
  end
  for key, count in pairs(covered) do
    t.between(count / seeds, 0.9, 1, key)
  end
end)

t.test("derivative measures are the same exactly, by gradient and by differences", function()
  local source = "x1^2 * x2 + 3 * x3"
  local hidden = fn.formula("log(exp(" .. source .. "))")
  local lua = fn.define {
    inputs = hidden.inputs,
    eval = function(x1, x2, x3)
      return x1 ^ 2 * x2 + 3 * x3
    end,
  }
  local truth = fn.formula(source):truth()
  for tolerance, f in pairs { [1e-10] = fn.formula(source), [1e-3] = hidden, [3e-3] = lua } do
    local found, squared = dgsm(f), array { 4 / 9, 1 / 5, 9 }
    t.equal(found.method, tolerance < 1e-9 and "exact" or "sampled")
    t.near(found.absolute, { 1 / 2, 1 / 3, 3 }, tolerance)
    t.near(found.squared, squared, tolerance)
    t.near(found.index, squared / squared:sum() * array(truth.total):sum(), tolerance)
    t.near(found.bound, squared / math.pi ^ 2 / truth.variance, 5 * tolerance)
  end
end)

t.test(
  "the bound holds for every distribution that has one, and is sharp where it should be",
  function()
    t.near(dgsm(fn.formula "cos(pi * x1)").bound.x1, 1, 1e-8)
    local function bound(law)
      return dgsm(fn.formula("x", { inputs = inputs { { "x", law } } })).bound.x
    end
    t.near(bound(dist.normal(3, 2)), 1, 1e-6)
    t.near(bound(dist.exponential(2)), 4, 1e-3)
    for _, law in ipairs {
      dist.triangular(0, 1, 4),
      dist.gamma(3, 1),
      dist.weibull(2, 1),
      dist.beta(2, 5),
      dist.gumbel(0, 1),
      dist.loguniform(1, 100),
      dist.normal(0, 1):truncate(0),
    } do
      t.between(bound(law), 1, 20, tostring(law))
    end
    t.equal(bound(dist.lognormal(0, 1)), 0 / 0)
  end
)

t.test("a step gets no bound from slopes, and the other inputs keep theirs", function()
  local found = dgsm(fn.formula "where(x1 > 0.5, 1, 0) + 0.1 * x1 + x2")
  t.equal(found.bound.x1, 0 / 0)
  t.near(found.bound.x2, 1 / math.pi ^ 2 / found.variance, 1e-9)
  t.contains(tostring(found), "steps in x1,")
end)

t.test("differences stay inside the inputs' ranges, and skip those with no slope", function()
  local f = fn.define {
    inputs = inputs { { "x", dist.uniform(0, 1) }, { "k", dist.integers(1, 3) } },
    eval = function(x, k)
      return k * math.sqrt(x * (1 - x))
    end,
  }
  local found = dgsm(f, { step = 0.01 })
  t.near(found.absolute.x, 2, 0.1)
  t.equal(found.absolute.k, 0 / 0)
  t.contains(tostring(found), "central differences")
  t.raises("has no derivative", dgsm, fit.forest(fn.ishigami():sample(50), { trees = 3 }))
end)
