-- The exact engine against the ANOVA decomposition of a full grid, worked out by brute force.
local exact = require "sobolab.measures.exact"
local t = require "support.test"

local SIDE, WIDTH = 7, 4

-- Four inputs of seven unevenly weighted values, so that the grid is their whole distribution.
local function discrete_inputs()
  local list, values, weights = {}, {}, {}
  for input = 1, WIDTH do
    local total = 0
    values[input], weights[input] = {}, {}
    for k = 1, SIDE do
      values[input][k], weights[input][k] = k + math.random(), 0.5 + math.random()
      total = total + weights[input][k]
    end
    weights[input] = (array(weights[input]) / total):list()
    list[input] = { "x" .. input, dist.choice(values[input], weights[input]) }
  end
  return inputs(list), values, weights
end

local function digit(cell, input)
  return (cell - 1) // math.tointeger(SIDE ^ (input - 1)) % SIDE + 1
end

-- E[f | the inputs in the bit mask] at each cell.
local function conditional_mean(grid, mask)
  local sums, masses, keys, means = {}, {}, {}, {}
  for cell, weight in ipairs(grid.weights) do
    local key = 0
    for input = 1, WIDTH do
      key = key * 8 + (mask >> input - 1 & 1) * digit(cell, input)
    end
    keys[cell], masses[key] = key, (masses[key] or 0) + weight
    sums[key] = (sums[key] or 0) + weight * grid.y[cell]
  end
  for cell, key in ipairs(keys) do
    means[cell] = sums[key] / masses[key]
  end
  return array(means)
end

local function fitted_grid(kind, options)
  local given, values, weights = discrete_inputs()
  local f = fn.formula("x1*x2*x3*x4/200 + 3*sin(x1 + x2) + max(x3, x4) + x1", { inputs = given })
  local grid = { m = fit[kind](f:sample(400), options), x = { {}, {}, {}, {} }, weights = {} }
  for cell = 1, SIDE ^ WIDTH // 1 | 0 do
    grid.weights[cell] = 1
    for input = 1, WIDTH do
      grid.x[input][cell] = values[input][digit(cell, input)]
      grid.weights[cell] = grid.weights[cell] * weights[input][digit(cell, input)]
    end
  end
  grid.y = grid.m:predict(grid.x)
  local mean = conditional_mean(grid, 0)
  grid.closed, grid.pure = {}, {}
  grid.variance = ((grid.y - mean) ^ 2 * array(grid.weights)):sum()
  for mask = 0, 15 do
    grid.closed[mask] = ((conditional_mean(grid, mask) - mean) ^ 2 * array(grid.weights)):sum()
      / grid.variance
    grid.pure[mask] = grid.closed[mask]
    for part = 0, mask - 1 do
      grid.pure[mask] = grid.pure[mask] - (part & mask == part and grid.pure[part] or 0)
    end
  end
  return grid
end

local function size(mask)
  return mask == 0 and 0 or (mask & 1) + size(mask >> 1)
end

for kind, options in pairs { mars = { degree = 4, max_terms = 61, threshold = 0 }, lowrank = {} } do
  t.test("every index of " .. kind .. " equals the grid's ANOVA", function()
    local grid = fitted_grid(kind, options)
    local s, orders, shapley =
      sobol(grid.m, { set = { "x1", "x2", "x4" } }), { 0, 0, 0, 0 }, { 0, 0, 0, 0 }
    for mask = 1, 15 do
      orders[size(mask)] = orders[size(mask)] + grid.pure[mask]
      for input = 1, WIDTH do
        shapley[input] = shapley[input] + (mask >> input - 1 & 1) * grid.pure[mask] / size(mask)
      end
    end
    t.near(s.variance / grid.variance, 1, 1e-10)
    t.near(s.orders, orders, 1e-10)
    t.near(s.shapley, shapley, 1e-10)
    t.between(orders[3] + orders[4], 1e-4, 1, "high orders are at stake")
    for i = 1, WIDTH do
      t.near(s.first[i], grid.closed[1 << i - 1], 1e-10)
      t.near(s.total[i], 1 - grid.closed[15 ~ 1 << i - 1], 1e-10)
      for j = 1, i - 1 do
        t.near(s:second(i, j), grid.pure[1 << i - 1 | 1 << j - 1], 1e-10)
      end
    end
    t.near(
      { s.set.pure, s.set.closed, s.set.total },
      { grid.pure[11], grid.closed[11], 1 - grid.closed[4] },
      1e-10
    )
  end)

  t.test("groups and effects of " .. kind .. " equal the grid's conditional means", function()
    local grid = fitted_grid(kind, options)
    local groups = grid.m.inputs:grouped({ odd = { "x1", "x3" } }).groups
    local s = exact.indices(grid.m, { groups = groups })
    t.equal(s.names, { "odd", "x2", "x4" })
    t.near({ s.first.odd, s.total.odd }, { grid.closed[5], 1 - grid.closed[10] }, 1e-10)
    t.near(s:second("odd", "x2"), grid.closed[7] - grid.closed[5] - grid.closed[2], 1e-10)
    local columns = { array(grid.x[1]), array(grid.x[2]), array(grid.x[3]), array(grid.x[4]) }
    local mean, additive = conditional_mean(grid, 0), 0
    for group, mask in ipairs { 5, 2, 8 } do
      t.near(
        exact.effects(grid.m, columns, groups)[group],
        conditional_mean(grid, mask) - mean,
        1e-9
      )
    end
    for input = 1, WIDTH do
      additive = additive + conditional_mean(grid, 1 << input - 1) - mean
    end
    t.near(grid.m:anova(1):predict(grid.x), additive + mean, 1e-9)
  end)
end

t.test("a spline's variance under any distribution equals that of a fine sample", function()
  local laws = {
    dist.normal(0, 1),
    dist.lognormal(0, 0.5),
    dist.beta(0.5, 2),
    dist.gamma(0.7),
    dist.gumbel(0, 1),
    dist.triangular(0, 1, 3),
    dist.weibull(1.5):truncate(0.2, 2),
    dist.loguniform(0.01, 3),
    dist.column(linspace(0, 1.5, 2 ^ 12) ^ 3),
  }
  for _, law in ipairs(laws) do
    local given = inputs { { "x", law } }
    local m = fit.lowrank(fn.formula("sin(2*x) + abs(x - 0.6)", { inputs = given }):sample(300))
    local y, s = m:predict(given:sample(2 ^ 15, { design = "sobol" })), sobol(m)
    t.near(s.mean, y:mean(), 1e-4, tostring(law))
    t.near(s.variance / y:variance(), 1, 2e-3, tostring(law))
  end
end)
