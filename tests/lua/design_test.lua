local job = require "sobolab.base.job"
local numbered = require("sobolab.data.inputs").numbered
local t = require "support.test"

local function is_stratified(values)
  local seen = {}
  for _, value in ipairs(values) do
    if seen[value] then
      return false
    end
    seen[value] = true
  end
  return true
end

t.test("Sobol' points and Latin hypercubes put one point in each stratum", function()
  for design, n in pairs { sobol = 64, lhs = 50 } do
    for position, column in ipairs(numbered(4096):sample(n, { design = design }).columns) do
      assert(is_stratified((column * n):floor()), design .. " in dimension " .. position)
    end
  end
end)

t.test("the first two Sobol' coordinates fill every dyadic box", function()
  local points = numbered(2):sample(256, { design = "sobol" })
  for bits = 0, 8 do
    assert(
      is_stratified((points.x1 * 2 ^ bits):floor() * 256 + (points.x2 * 2 ^ (8 - bits)):floor())
    )
  end
end)

t.test("scrambled points integrate a smooth function at the rate n^-1.5", function()
  local function median_error(n)
    local errors = {}
    for seed = 1, 31 do
      local u = numbered(3):sample(n, { design = "sobol", seed = seed })
      errors[seed] = math.abs((u.x1 + u.x2 + u.x3):exp():mean() - (math.exp(1) - 1) ^ 3)
    end
    return array(errors):median()
  end
  t.between(math.log(median_error(64) / median_error(4096), 64), 1.3, 2.5)
end)

t.test("a design goes on where it stopped, on any number of threads", function()
  for _, design in ipairs { "random", "sobol" } do
    local given = inputs { { "a", dist.normal(0, 1) }, { "b", dist.gamma(2) } }
    local before = job.threads(2)
    local whole = given:sample(5000, { design = design, seed = 3 })
    job.threads(1)
    local rest = given:sample(4963, { design = design, seed = 3, skip = 37 })
    job.threads(before)
    t.equal(rest.b:list(), whole.b:slice(38):list())
  end
  t.raises("cannot be extended", numbered(1).sample, numbered(1), 5, { design = "lhs", skip = 5 })
  t.raises("have 4096 dimensions", numbered(1).sample, numbered(4097), 5, { design = "sobol" })
end)

t.test("unseeded draws differ from call to call and repeat from run to run", function()
  local code = "local f = fn.ishigami() print(f:sample(1).y[1], f:sample(1).y[1], math.random())"
  local output = t.sobolab({ "-e", code }).stdout
  local first, second = output:match("(%S+)%s+(%S+)")
  assert(first ~= second)
  t.equal(t.sobolab({ "-e", code }).stdout, output)
  assert(t.sobolab({ "--seed", "2", "-e", code }).stdout ~= output)
end)

t.test("a correlation matrix is met, and an impossible one refused", function()
  local a, b, c =
    { "a", dist.normal(0, 1) }, { "b", dist.normal(5, 2) }, { "c", dist.uniform(0, 1) }
  local rows =
    inputs({ a, b, correlation = { { 1, -0.6 }, { -0.6, 1 } } }):sample(8192, { design = "sobol" })
  t.near({ rows.a:correlation(rows.b), rows.b:mean(), rows.b:sd() }, { -0.6, 5, 2 }, 0.005)
  t.raises(
    "not positive definite",
    inputs,
    { a, b, c, correlation = { { 1, 0.9, -0.9 }, { 0.9, 1, 0.9 }, { -0.9, 0.9, 1 } } }
  )
  t.raises("must be 2 by 2", inputs, { a, b, correlation = { { 1 } } })
  t.raises("two inputs are called a", inputs, { a, a })
end)
