local t = require "support.test"

local euler = 0.5772156649015329

-- Each distribution, with its mean and variance in closed form.
local known = {
  { dist.uniform(2, 5), 3.5, 0.75 },
  {
    dist.loguniform(1, math.exp(2)),
    (math.exp(2) - 1) / 2,
    (math.exp(4) - 1) / 4 - (math.exp(2) - 1) ^ 2 / 4,
  },
  { dist.normal(10, 2), 10, 4 },
  { dist.lognormal(0, 1.5), math.exp(1.125), (math.exp(2.25) - 1) * math.exp(2.25) },
  { dist.triangular(0, 1, 4), 5 / 3, 13 / 18 },
  { dist.triangular(0, 0, 1), 1 / 3, 1 / 18 },
  { dist.beta(2, 5), 2 / 7, 10 / 392 },
  { dist.beta(0.05, 0.1), 1 / 3, 0.005 / (0.0225 * 1.15) },
  { dist.gamma(3, 2), 6, 12 },
  { dist.gamma(0.05), 0.05, 0.05 },
  { dist.gamma(400), 400, 400 },
  { dist.weibull(2, 1), math.sqrt(math.pi) / 2, 1 - math.pi / 4 },
  { dist.gumbel(1, 2), 1 + 2 * euler, 4 * math.pi ^ 2 / 6 },
  { dist.exponential(4), 0.25, 0.0625 },
  { dist.normal(0, 1):truncate(0), math.sqrt(2 / math.pi), 1 - 2 / math.pi },
  { dist.exponential(1):truncate(100), 101, 1 },
  { dist.uniform(0, 10):truncate(1, 20):truncate(0, 3), 2, 1 / 3 },
  { dist.integers(1, 1000), 500.5, (1000 ^ 2 - 1) / 12 },
  { dist.integers(1, 10):truncate(2, 4.5), 3, 2 / 3 },
  { dist.choice({ 0, 10 }, { 3, 1 }), 2.5, 18.75 },
  { dist.column { 1, 1, 4, 0 / 0 }, 2, 2 },
}

for _, case in ipairs(known) do
  local law, mean, variance = table.unpack(case)
  t.test("moments, quantiles and draws of " .. tostring(law), function()
    t.near(law:mean() / mean, 1, 1e-6, "mean")
    t.near(law:variance() / variance, 1, 1e-6, "variance")
    for _, probability in ipairs(law.atom_count and {} or { 1e-3, 0.1, 0.5, 0.77 }) do
      t.near(law:cdf(law:quantile(probability)), probability, 1e-9, "cdf of quantile")
    end
    local sum, n = 0, 4096
    for _, value in ipairs(inputs { { "x", law } }:sample(n, { design = "sobol" }).x) do
      t.between(value, law.low, law.high)
      sum = sum + value
    end
    t.near(sum / n, mean, 2 * math.sqrt(variance / n), "sample mean")
  end)
end

t.test("impossible parameters are refused in words", function()
  t.raises("needs low < high", dist.uniform, 1, 1)
  t.raises("needs sd > 0", dist.normal, 0, -1)
  t.raises("dist.normal: sd must be a number, not nil", dist.normal, 0)
  t.raises("nothing between", dist.truncated, dist.uniform(0, 1), 2, 3)
  t.raises("at least one value", dist.column, {})
  t.raises("2 values and 1 weights", dist.choice, { 1, 2 }, { 1 })
end)

t.test("a very long column keeps its moments and its extremes", function()
  local values = inputs({ { "x", dist.lognormal(0, 2) } }):sample(250000).x
  local law = dist.column(values)
  t.between(law.atom_count, 30000, 40000)
  t.equal({ law.low, law.high, law.sample_size }, { values:min(), values:max(), 250000 })
  t.near({ law:mean() / values:mean(), law:variance() / values:sd() ^ 2 }, { 1, 1 }, 1e-5)
  t.near(law:cdf(values:median()), 0.5, 1e-4)
end)

t.test("beta and gamma quantiles hold for very large shapes", function()
  -- From SciPy 1.10, to a millionth of a standard deviation.
  for _, case in ipairs {
    { dist.beta(1e6, 1e6), 0.001, 0.4989074390580451 },
    { dist.beta(2e5, 1e9), 0.45, 0.0001999034995722801 },
    { dist.gamma(9e5, 1), 0.2, 899201.4709229169 },
  } do
    t.near(case[1]:quantile(case[2]), case[3], 1e-6 * math.sqrt(case[1]:variance()))
    t.near(case[1]:cdf(case[3]), case[2], 1e-8)
  end
  -- The cube root of such a gamma variable is normal (Wilson and Hilferty).
  local root = 1 - 1 / 9e10 + dist.normal(0, 1):quantile(1e-9) / 3e5
  t.near(dist.gamma(1e10, 1):quantile(1e-9), 1e10 * root ^ 3, 0.1)
end)
