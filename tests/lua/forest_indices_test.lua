local t = require "support.test"

-- Inputs with so few values that a forest's indices can be had by listing every row.
local choices = {
  { name = "a", values = { -1, 0, 0.5, 2, 3, 7 }, weights = { 1, 2, 3, 1, 2, 1 } },
  { name = "b", values = { "oak", "ash", "elm", "yew" }, weights = { 4, 1, 2, 3 } },
  { name = "c", values = { 1, 2, 3, 4, 5 }, weights = { 3, 0, 1, 3, 3 } },
  { name = "d", values = { 0, 1 }, weights = { 5, 5 } },
}

local function listed_forest()
  local declared, even, rows, weights = {}, {}, {}, {}
  for input, choice in ipairs(choices) do
    declared[input] = { choice.name, dist.choice(choice.values, choice.weights) }
    even[input], rows[input] = { choice.name, dist.choice(choice.values) }, {}
  end
  for row = 1, 6 * 4 * 5 * 2 do
    local rest = row - 1
    weights[row] = 1
    for input, choice in ipairs(choices) do
      local pick = rest % #choice.values + 1
      rows[input][row], rest = choice.values[pick], rest // #choice.values
      weights[row] = weights[row] * choice.weights[pick] / 10
    end
  end
  local function eval(a, b, c, d)
    return 3 * (a - 1.5) * (b:byte() % 7 - 3) + (c - 3) * (a - 4 * d) + c + math.random()
  end
  local runs = fn.define({ inputs = inputs(even), eval = eval }):sample(300)
  local columns = { a = runs.a, b = runs.b, c = runs.c, d = runs.d, y = runs.y }
  local m =
    fit.forest(data.new(columns, { y = "y", inputs = inputs(declared) }), { trees = 8, mtry = 2 })
  local outputs = m:predict(rows)
  local mean = (outputs * array(weights)):sum()
  -- Var E[f | the given inputs], and that mean less E f for each of their values.
  local function closed(given)
    local sums, masses, variance = {}, {}, 0
    for row, weight in ipairs(weights) do
      local key = ""
      for _, input in ipairs(given) do
        key = key .. rows[input][row] .. " "
      end
      sums[key] = (sums[key] or 0) + weight * (outputs[row] - mean)
      masses[key] = (masses[key] or 0) + weight
    end
    for key, mass in pairs(masses) do
      sums[key] = mass > 0 and sums[key] / mass or 0
      variance = variance + mass * sums[key] ^ 2
    end
    return variance, sums
  end
  return m, closed, mean
end

local function true_shares(closed)
  local variance, first, total = closed { 1, 2, 3, 4 }, {}, {}
  for input = 1, 4 do
    local rest = { 1, 2, 3, 4 }
    table.remove(rest, input)
    first[input], total[input] = closed { input } / variance, 1 - closed(rest) / variance
  end
  return first, total, variance
end

t.test("main effects are exact, and indices within the tolerance", function()
  local m, closed, mean = listed_forest()
  local first, total, variance = true_shares(closed)
  local s = sobol(m)
  t.near(s.mean, mean, 1e-12)
  t.near(s.variance / variance, 1, 0.003)
  t.near(s.first, first, 0.003)
  t.near(s.total, total, 0.003)
  for input, choice in ipairs(choices) do
    local main, effects = closed { input }
    t.near(s.first[input] * s.variance, main, 1e-11)
    t.between(s.total_hi[input] - s.total_lo[input], 0, 0.003)
    for pick, value in ipairs(choice.values) do
      if choice.weights[pick] > 0 then
        t.near(m:effect(input, value), effects[value .. " "], 1e-11, choice.name)
      end
    end
  end
  t.equal(s.notes, {})
end)

t.test("a group's indices include the interactions within it", function()
  local m, closed = listed_forest()
  local s, variance = sobol(m, { groups = { ab = { "a", "b" } } }), closed { 1, 2, 3, 4 }
  t.near(s.first.ab, closed { 1, 2 } / variance, 0.003)
  t.near(s.total.ab, 1 - closed { 3, 4 } / variance, 0.003)
  t.near(s.total.c, 1 - closed { 1, 2, 4 } / variance, 0.003)
  assert(closed { 1, 2 } > closed { 1 } + closed { 2 } + 0.05 * variance)
end)

t.test("intervals cover the true indices about as often as they say", function()
  local m, closed = listed_forest()
  local first, total = true_shares(closed)
  local covered, trials = 0, t.sanitized and 20 or 100
  for seed = 1, trials do
    local s = sobol(m, { seed = seed, tolerance = 0.015 })
    for input = 1, 4 do
      for key, truth in pairs { first = first[input], total = total[input] } do
        local inside = s[key .. "_lo"][input] <= truth and truth <= s[key .. "_hi"][input]
        covered = covered + (inside and 1 or 0)
      end
    end
  end
  t.between(covered / (8 * trials), t.sanitized and 0.8 or 0.9, t.sanitized and 1 or 0.99)
end)

t.test("indices agree with plain sampling, for few inputs and for many", function()
  local laws = { dist.normal(1, 2), dist.gamma(0.7, 1), dist.choice { "p", "qq", "rrr" } }
  for _, count in ipairs { 4, 70 } do
    local declared = {}
    for input = 1, count do
      declared[input] = { "x" .. input, laws[input] or dist.uniform(-1, 1) }
    end
    local f = fn.define {
      inputs = inputs(declared),
      eval = function(a, b, c, ...)
        return a * (#c - 1.5) + 3 * select(-1, ...) * (1 + math.sqrt(b)) * (a > 1 and 1 or 0)
      end,
    }
    local m = fit.forest(f:sample(800), { trees = 6, mtry = count })
    local s = sobol(m, { tolerance = t.sanitized and 0.03 or 0.01 })
    local sampled = sobol(m, { method = "jansen", n = t.sanitized and 4096 or 16384 })
    t.near(s.total, sampled.total, t.sanitized and 0.05 or 0.015)
    t.near(s.first, sampled.first, t.sanitized and 0.06 or 0.03)
  end
end)

t.test("an effect is the mean prediction, outside the input's range too", function()
  local runs = fn.ishigami():sample(400)
  local narrow = inputs {
    { "x1", dist.uniform(0, 1) },
    { "x2", dist.normal(0, 1) },
    { "x3", dist.uniform(-3, 1) },
  }
  local columns = { x1 = runs.x1, x2 = runs.x2, x3 = runs.x3, y = runs.y }
  local m = fit.forest(data.new(columns, { y = "y", inputs = narrow }), { trees = 10 })
  local rows = narrow:sample(8192, { design = "sobol" })
  for _, x in ipairs { -2, 0.3, 2.5 } do
    local fixed = m:predict { x1 = rows.x1 * 0 + x, x2 = rows.x2, x3 = rows.x3 }
    t.near(m:effect("x1", x), fixed:mean() - m:predict(rows):mean(), 0.01)
  end
end)

t.test("the only input of a forest explains all of it", function()
  local s = sobol(fit.forest(fn.g({ p = 1 }):sample(200), { trees = 20 }))
  t.near({ s.first[1], s.total[1], s.first_lo[1] }, { 1, 1, 1 }, 1e-9)
end)
