local job = require "sobolab.base.job"
local kind = require "sobolab.models.surrogates.forest"
local t = require "support.test"
local threads = require("sobolab.bind.job").threads
local training = require "sobolab.data.training"

local function categories(count)
  local names = {}
  for level = 1, count do
    names[level] = "c" .. level
  end
  return dist.choice(names)
end

local mixed = fn.define {
  inputs = inputs {
    { "a", dist.normal(0, 1) },
    { "few", categories(4) },
    { "count", dist.integers(-3, 3) },
    { "many", categories(100) },
    { "skewed", dist.loguniform(1e-12, 1e12) },
  },
  eval = function(a, few, count, many, skewed)
    return a * tonumber(few:sub(2)) + count + math.sin(many:sub(2)) + math.log(skewed) / 9
  end,
}

-- The forest's output by a plain walk down its exported trees.
local function plain_walk(m, rows)
  local flat, node, level = kind.export(m), 0, 0
  local function read()
    node = node + 1
    local input, value = math.tointeger(flat.inputs[node]), flat.values[node]
    if input == 0 then
      return value
    end
    local levels, right = m.inputs.dists[input].levels, {}
    for _ = 1, levels and value or 0 do
      level = level + 1
      right[levels[flat.levels[level] + 1]] = true
    end
    local column = rows:column(m.inputs.names[input])
    return { column = column, cut = value, right = levels and right, read(), (read()) }
  end
  local sums = {}
  local roots = {}
  while node < #flat.inputs do
    roots[#roots + 1] = read()
  end
  for _, root in ipairs(roots) do
    for row = 1, #rows do
      local at = root
      while type(at) == "table" do
        local x = at.column[row]
        at = at[(at.right and at.right[x] or not at.right and x > at.cut) and 2 or 1]
      end
      sums[row] = (sums[row] or flat.offset) + flat.scale * at / #roots
    end
  end
  return sums
end

t.test("predictions are those of a plain walk", function()
  for _, case in ipairs {
    { mixed, runs = 1500, trees = 5, rows = 700 },
    { mixed, runs = 40, trees = 530, rows = 40 },
    { mixed, runs = 300, trees = 5, rows = 3 },
    { fn.g(), runs = 3000, trees = 4, rows = 3000 },
    { fn.g { p = 1 }, runs = 500, trees = 3, rows = 257 },
  } do
    local m, rows =
      fit.forest(case[1]:sample(case.runs), { trees = case.trees }), case[1]:sample(case.rows)
    t.near(m:predict(rows), plain_walk(m, rows), 1e-11)
  end
end)

t.test("a value at a cut goes left, and a missing one gives a missing prediction", function()
  local x, y, at = {}, {}, { 1, 1.0001, -math.huge, math.huge, 0 / 0 }
  for row = 1, 100 do
    x[row], y[row] = row % 2 * 2, row % 2 * 10
  end
  local m = fit.forest(data.new({ x = x, y = y }, { y = "y" }), { trees = 20 })
  t.equal(m:predict({ x = at }):list(), { 0, 10, 0, 10, 0 / 0 })
  table.move(x, 1, 50, #at + 1, at)
  t.equal(m:predict({ x = at }):slice(1, 5):list(), { 0, 10, 0, 10, 0 / 0 })
end)

t.test("the defaults are randomForest's, and the errors on g are ranger's", function()
  -- Relative L2 errors of ranger with mtry = 5.
  for n, wanted in
    pairs(t.sanitized and { [500] = 0.67 } or { [500] = 0.67, [2000] = 0.58, [10000] = 0.5 })
  do
    local sum, replicates = 0, n < 10000 and 6 or 2
    for _ = 1, replicates do
      sum = sum + l2(fit.forest(fn.g():sample(n), { trees = 60 }), fn.g(), { n = 4096 })
    end
    t.near(sum / replicates, wanted, 0.035, "n = " .. n)
  end
  local m = fit.forest(fn.g():sample(100))
  t.equal({ m.trees, m.mtry, m.node_size, #m.oob }, { 500, 5, 5, 100 })
  t.equal(fit.forest(fn.g({ p = 2 }):sample(20)).mtry, 1)
  t.contains(tostring(m), "out of bag: Q2")
end)

t.test("the out-of-bag error is close to that on fresh rows", function()
  local f = fn.friedman()
  local runs, fresh = f:sample(2000), f:sample(4000)
  local m = fit.forest(runs, { trees = 100 })
  t.near(m.oob_mse, ((m.oob - runs.y) ^ 2):mean(), 1e-9)
  t.near(m.oob_q2, 1 - m.oob_mse / ((runs.y - runs.y:mean()) ^ 2):mean(), 1e-9)
  t.between(m.oob_mse / ((m:predict(fresh) - fresh.y) ^ 2):mean(), 0.9, 1.2)
end)

t.test("shifts and units of inputs and output change nothing", function()
  local u = fn.g({ p = 4 }):sample(600)
  local function fitted(shift, unit, y, y_shift, y_unit)
    local columns = { y = y * y_unit + y_shift, grid = math.floor(u.x4 * 20) * unit + shift }
    for _, name in ipairs { "x1", "x2", "x3" } do
      columns[name] = u[name] * unit + shift
    end
    local m = fit.forest(data.new(columns, { y = "y" }), { trees = 30, mtry = 2, seed = 5 })
    return (m.oob - y_shift) / y_unit, sobol(m, { seed = 1, tolerance = 1 }).total
  end
  for _, y in ipairs { u.y, math.floor(u.y * 2) } do
    local oob, total = fitted(0, 1, y, 0, 1)
    for _, case in ipairs {
      { 273.15, 0.1, 32, 1.8 },
      { -1e6, 0.7, -1e6, 1 },
      { 0, 1e-200, 0, 1e250 },
      { 0, 1e300, 0, 1e-250 },
    } do
      local other, other_total = fitted(case[1], case[2], y, case[3], case[4])
      t.near(other, oob, 1e-8)
      t.near(other_total, total, 1e-6)
    end
  end
end)

t.test("inputs that are copies of each other are treated alike", function()
  local u = fn.g({ p = 1 }):sample(200)
  local runs = data.new({ a = u.x1, b = -u.x1, c = u.x1, y = u.y }, { y = "y", x = "a:c" })
  local uses = { [0] = 0, 0, 0, 0 }
  for _, input in ipairs(kind.export(fit.forest(runs, { trees = 100, mtry = 3 })).inputs:list()) do
    uses[input] = uses[input] + 1
  end
  t.near({ uses[1] / uses[0], uses[2] / uses[0], uses[3] / uses[0] }, { 0.33, 0.33, 0.33 }, 0.03)
end)

t.test("one thread and two give the same numbers", function()
  local runs, rows, found = mixed:sample(800), mixed:sample(3000), {}
  for count = 1, 2 do
    local before = threads(count)
    local m = fit.forest(runs, { trees = 150, seed = 4 })
    local s = sobol(m, { seed = 2, tolerance = 0.01 })
    found[count] = { m.oob:list(), m:predict(rows):list(), s.first, s.total, s.total_hi }
    threads(before)
  end
  t.equal(found[1], found[2])
  assert(fit.forest(runs, { trees = 150, seed = 5 }).oob[1] ~= found[1][1][1])
end)

t.test("between steps the result is the forest of the trees so far", function()
  local runs = fn.g():sample(3000)
  local handle = kind.start(training.check(runs, "test"), { trees = 5000, seed = 1 })
  t.equal(handle:result().leaves, 1)
  local early = job.run(handle, {
    on_step = function()
      return false
    end,
  })
  t.between(early.trees, 1, 4999)
  t.equal(early.oob:list(), fit.forest(runs, { trees = early.trees, seed = 1 }).oob:list())
end)

t.test("constant outputs, constant inputs and single rows are fitted", function()
  local same = array { 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1 }
  for _, columns in ipairs {
    { x = range(1, 8), y = same },
    { x = same, y = range(1, 8) },
    { x = { 1 }, y = { 2 } },
  } do
    local m = fit.forest(data.new(columns, { y = "y", x = "x" }))
    t.equal(m.leaves, 500)
    t.near(m(3), array(columns.y):mean(), 0.2)
    t.equal({ sobol(m).first[1], sobol(m).total[1] }, { 0, 0 })
    t.contains(tostring(m), "500 trees")
  end
end)

t.test("outputs that differ in their last digit are told apart", function()
  for _, n in ipairs { 40, 400 } do
    local x, y = range(1, n), {}
    for row = 1, n do
      y[row] = row == 1 and 0 or row > 0.9 * n and 0.1 + 0.2 or 0.3
    end
    local flat =
      kind.export(fit.forest(data.new({ x = x, y = y }, { y = "y", x = "x" }), { trees = 50 }))
    t.near(flat.values:filter(flat.values:gt(5)):median(), 0.9 * n + 0.5, 1)
  end
end)

t.test("bad options and too many categories are refused", function()
  local runs = fn.ishigami():sample(20)
  t.raises("mtry must be a whole number from 1 to 3", fit.forest, runs, { mtry = 4 })
  t.raises("trees must be", fit.forest, runs, { trees = 0 })
  t.raises("node_size must be", fit.forest, runs, { node_size = 0.5 })
  local wide = fn.define { inputs = inputs { { "id", categories(1025) } }, eval = string.len }
  t.raises("id has 1025 categories", fit.forest, wide:sample(10))
end)

t.test("an export comes back whole, and a damaged one is refused or sound", function()
  local m, rows = fit.forest(mixed:sample(60), { trees = 3 }), mixed:sample(50)
  local function revived(flat)
    local handle = kind.import(flat, m.inputs)
    local fields = { kind = "forest", inputs = m.inputs, handle = handle }
    return require("sobolab.models.model").new(fields)
  end
  t.equal(revived(kind.export(m)):predict(rows):list(), m:predict(rows):list())
  local refused, values = 0, { 0, 1, 2, 3, 4, 6, -1, 0.5, 99, 1e30, 0 / 0 }
  for _ = 1, 200 do
    local flat, key = kind.export(m), ({ "inputs", "values", "levels" })[math.random(3)]
    flat[key] = flat[key]:list()
    if math.random(8) == 1 then
      table.remove(flat[key])
    else
      flat[key][math.random(#flat[key])] = values[math.random(#values)]
    end
    local sound, other = pcall(revived, flat)
    if sound then
      local wanted = plain_walk(other, rows)
      t.near(other:predict(rows), wanted, 1e-12 * math.abs(array(wanted)):max())
      t.equal(#other:effect("a", { 0, 1 }), 2)
    else
      refused = refused + 1
      t.contains(tostring(other), "the forest is damaged")
    end
  end
  t.between(refused, 60, 190)
  t.raises(
    "a tree is incomplete",
    revived,
    { offset = 0, scale = 1, inputs = {}, values = {}, levels = {} }
  )
  t.raises("offset must be a number", revived, {})
end)
