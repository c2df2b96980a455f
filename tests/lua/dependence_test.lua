-- Dependent inputs: finding them, and the indices under their joint distribution.
local json = require "sobolab.base.json"
local normals = require "support.tied_normals"
local numbered = require("sobolab.data.inputs").numbered
local rows_of = require "sobolab.analysis.interpret.rows"
local t = require "support.test"
local tables = require "sobolab.data.table"
local ties = require "sobolab.analysis.interpret.dependence"
local training = require "sobolab.data.training"

local KINDS = { "first", "total", "shapley" }
local PAIRED = { { 1, 0.7, 0 }, { 0.7, 1, 0 }, { 0, 0, 1 } }

local function uniform(width, n, seed, design)
  return numbered(width):sample(n, { seed = seed, design = design }).columns
end

local function normal(u)
  return dist.normal(0, 1):quantile(u)
end

local function fractions(width, n, seed)
  local x, sum = uniform(width, n, seed), 0
  for _, u in ipairs(x) do
    sum = sum + u:log()
  end
  for position, u in ipairs(x) do
    x[position] = u:log() / sum
  end
  return x
end

local function words(codes)
  local list = {}
  for row = 1, #codes do
    list[row] = ({ "oak", "elm", "ash" })[codes[row] + 1]
  end
  return array(list)
end

-- Columns x1, x2, ... and y, with no declared distributions.
local function runs(x, y)
  local names, columns = numbered(#x).names, table.move(x, 1, #x, 1, {})
  local all = table.move(names, 1, #x, 1, {})
  all[#x + 1], columns[#x + 1] = "y", y or uniform(1, #x[1], 99)[1]
  return tables.new(all, columns):declare { x = names, y = { "y" } }
end

local function sets_in(x)
  local found = ties.find(rows_of.prepare(training.check(runs(x), "test")))
  return found and found.sets
end

local function rate(count, draw)
  local caught = 0
  for seed = 1, count do
    caught = caught + (sets_in(draw(seed)) and 1 or 0)
  end
  return caught / count
end

local function quick(d, options)
  options = options or {}
  options.model, options.seed = "chaos", 1
  return analyze(d, options)
end

local function check_indices(a, truth, tolerance)
  for _, kind in ipairs(KINDS) do
    t.near(a[kind], truth[kind], tolerance, kind)
    for position, share in ipairs(truth[kind]) do
      t.between(share, a[kind .. "_lo"][position] - 1e-9, a[kind .. "_hi"][position] + 1e-9, kind)
    end
  end
end

t.test("independent rows are seldom taken for dependent, whatever their distributions", function()
  for _, design in ipairs { "random", "lhs" } do
    local alarms = rate(t.sanitized and 100 or 600, function(seed)
      local x = uniform(3 + seed % 10, 12 + seed * 37 % 300, seed, design)
      x[2] = seed % 3 == 0 and (x[2] * math.pi):tan() or x[2]
      x[3] = seed % 4 == 0 and x[3]:lt(0.03) or seed % 4 == 1 and words(x[3] * 3 // 1) or x[3]
      return x
    end)
    t.between(alarms, 0, t.sanitized and 0.03 or 0.01, design)
  end
end)

t.test("a correlation of 0.3 is caught in 300 rows, and one of 0.04 never counts", function()
  local function correlated(n, rho, seed)
    local x = uniform(5, n, seed)
    x[2] = rho * normal(x[1]) + math.sqrt(1 - rho ^ 2) * normal(x[2])
    return x
  end
  local caught = rate(200, function(seed)
    return correlated(300, 0.3, seed)
  end)
  t.between(caught, 0.95, 1)
  t.equal(sets_in(correlated(50000, 0.04, 1)), nil)
end)

t.test("Sobol' rows are not dependent in any order, but a column made from them is", function()
  for seed, size in ipairs { { 8, 32 }, { 15, 64 }, { 15, 100 }, { 15, 128 }, { 30, 50 } } do
    local x = uniform(size[1], size[2], seed, "sobol")
    local order = (x[1] + x[2] * x[3]):order()
    for input, column in ipairs(x) do
      x[input] = column:take(order)
    end
    t.equal(sets_in(x), nil, size[2] .. " rows")
    if size[2] > 4 * size[1] then
      x[#x] = x[1] + x[#x] / 4
      local first = sets_in(x)[1]
      t.equal({ first[1], first[#first] }, { 1, #x })
    end
  end
end)

t.test("designs and repeated points are not dependent", function()
  for _, size in ipairs { { 3, 16 }, { 20, 32 }, { 30, 50 }, { 60, 128 } } do
    t.equal(sets_in(uniform(size[1], size[2], 1, "sobol")), nil, size[2] .. " Sobol' rows")
  end
  local a, b, saltelli = uniform(4, 20, 1), uniform(4, 20, 2), {}
  for input = 1, 4 do
    saltelli[input] =
      require("sobolab.bind.designs").interleave(a[input], b[input], input, 4, false)
  end
  t.equal(sets_in(saltelli), nil, "Saltelli")
  t.write("inputs.txt", "a 0 1\nb 0 1\nc 0 1\nd 0 1\ne 0 1\n")
  for _, n in ipairs { "30", "300" } do
    local drawn =
      t.sobolab { "sample", "--inputs", t.path("inputs.txt"), "-n", n, "--design", "morris" }
    t.equal(sets_in(data.read(t.write("morris.csv", drawn.stdout)).columns), nil, "Morris")
  end
  local row = range(0, 999)
  t.equal(sets_in { row % 10, row // 10 % 4, row // 40 % 5, row // 200 }, nil, "factorial")
  local points, point = uniform(3, 40, 3), row % 40 + 1
  local repeated = { points[1]:take(point), points[2]:take(point), points[3]:take(point) }
  t.equal(sets_in(repeated), nil, "repeats")
  repeated[4] = row // 40
  t.equal(sets_in(repeated), nil, "the same points under 25 settings")
  repeated[2] = repeated[1] + repeated[2] / 4
  t.equal(sets_in(repeated), { { 1, 2 }, { 3 }, { 4 } })
end)

t.test("dependence without correlation is found, and so are fixed sums and categories", function()
  local u = uniform(6, 500, 1)
  local angle, kind = 2 * math.pi * u[1], u[4] * 3 // 1
  local mostly_kind = u[5]:lt(0.5):where(kind, u[6] * 3 // 1)
  t.equal(sets_in { angle:sin(), u[2], angle:cos() }, { { 1, 3 }, { 2 } }, "a ring")
  t.equal(sets_in { u[1], u[1] * (u[2] - 0.5), u[3] }, { { 1, 2 }, { 3 } }, "a funnel")
  t.equal(sets_in { u[1], words(kind), words(mostly_kind) }, { { 1 }, { 2, 3 } }, "categories")
  for _, width in ipairs { 3, 60 } do
    local x = fractions(width, 200, 2)
    x[width + 1] = uniform(1, 200, 3)[1]
    local sets = sets_in(x)
    t.equal({ #sets, #sets[1] }, { 2, width }, "fractions")
  end
end)

t.statistical("a linear function of correlated normals gets its closed forms", function()
  local x = normals.inputs(PAIRED):sample(2000, { seed = 1 }).columns
  local a = quick(runs(x, x[1] + 2 * x[2] + 1.5 * x[3] + normal(uniform(1, 2000, 5)[1]) / 2))
  check_indices(a, normals.truth(PAIRED, { 1, 2, 1.5 }, 0.25), 0.03)
  t.equal({ a.dependent, #a.tied, a.tied[1].names }, { true, 1, { "x1", "x2" } })
  t.between(7.8 / 10.3, a.tied[1].total_lo, a.tied[1].total_hi)
  t.contains(table.concat(a.verdict, " "), "x2 > x1")
end)

t.test("a function of dependent text categories gets the indices of its cells", function()
  local u, effect = uniform(4, 2000, 2), array { 0, 1, 3 }
  local first = u[1] * 3 // 1
  local second, third = u[2]:lt(0.6):where(first, u[3] * 3 // 1), u[4] * 2 // 1
  local function output(a, b, c)
    return effect:take(a + 1) + b * (1 + c)
  end
  local cell = range(0, 17)
  local codes = { cell % 3, cell // 3 % 3, cell // 9 }
  local chance, value = (0.4 / 3 + 0.6 * codes[1]:eq(codes[2])) / 6, output(table.unpack(codes))
  local truth = normals.from_losses(3, function(known)
    local key, left = cell * 0, (chance * value ^ 2):sum()
    for input, code in ipairs(codes) do
      key = 3 * key + code * (known >> input - 1 & 1)
    end
    for level = 0, 26 do
      local inside = chance * key:eq(level)
      left = left - (inside * value):sum() ^ 2 / math.max(inside:sum(), 1e-300)
    end
    return left
  end)
  local d = runs({ words(first), words(second), words(third) }, output(first, second, third))
  check_indices(quick(d), truth, 0.03)
end)

t.statistical("a curved tie, and an interaction with it", function()
  -- With a uniform on [-1, 1] and b = a^2, y = a + 3 b c has the parts a and 3 b c.
  local u = uniform(2, 2000, 3)
  local a, c = 2 * u[1] - 1, u[2]
  local truth = normals.from_losses(3, function(known)
    local b_squared, c_squared = known & 3 > 0 and 1 / 5 or 1 / 9, known & 4 > 0 and 1 / 3 or 1 / 4
    return (known & 1 > 0 and 0 or 1 / 3) + 9 * (1 / 15 - b_squared * c_squared)
  end)
  check_indices(quick(runs({ a, a ^ 2, c }, a + 3 * a ^ 2 * c), { x = "x1,x2,x3" }), truth, 0.03)
end)

t.statistical("fractions have no total effect, and none is called safe to fix", function()
  local x = fractions(3, 300, 1)
  x[4] = uniform(1, 300, 2)[1]
  local a = quick(runs(x, x[1] + 3 * x[2] * x[3]))
  t.near(a.total, { 0, 0, 0, 0 }, 0.002)
  t.near(array(a.shapley):sum(), 1, 0.002)
  local said = table.concat(a.verdict, "\n")
  t.contains(said, "\nx4 can safely be fixed")
  t.contains(said, "x1, x2 and x3 are tied")
  t.contains(sobol(a.surrogate).notes[1], "in the fitted rows they were not")
  t.contains(sobol(fit.mars(runs(x, x[1]))).notes[1], "as independent")
end)

t.statistical("dependence inside a group does not count, but the group's share has it", function()
  local x = normals.inputs(PAIRED):sample(2000, { seed = 2 }).columns
  local a = quick(runs(x, x[1] + x[2] + x[3]), { groups = { pair = { "x1", "x2" } } })
  t.equal({ a.dependent, a.tied }, { false, {} })
  t.near({ a.first.pair, a.total.pair, a.total.x3 }, { 3.4 / 4.4, 3.4 / 4.4, 1 / 4.4 }, 0.03)
end)

t.statistical(
  "the user can overrule the test, and a declaration is held against the rows",
  function()
    local x = normals.inputs(PAIRED):sample(400, { seed = 3 }).columns
    local d = runs(x, x[1] + x[2] + x[3])
    local as_independent = quick(d, { dependent = false })
    t.near(as_independent.total, { 1 / 3, 1 / 3, 1 / 3 }, 0.06)
    t.contains(as_independent.notes[1], "x1 and x2 are dependent")
    local u = uniform(2, 200, 1)
    local as_dependent = quick(runs(u, 2 * u[1] + u[2]), { dependent = true })
    t.equal(as_dependent.dependent, true)
    t.near(as_dependent.shapley, { 0.8, 0.2 }, 0.08)

    local law = dist.normal(0, 1)
    t.contains(quick(d, { inputs = numbered(3, law) }).notes[1], "declared independent")
    t.equal(quick(d, { inputs = normals.inputs(PAIRED) }).tied[1].names, { "x1", "x2" })
    local opposed = normals.inputs { { 1, -0.5, 0 }, { -0.5, 1, 0 }, { 0, 0, 1 } }
    t.raises("correlation of -0.5", quick, d, { inputs = opposed })
    t.raises("cannot be reweighted", quick, d, { inputs = numbered(3, dist.normal(0.5, 0.6)) })
  end
)

t.test("JSON and CSV carry the tied sets, on one thread as on two", function()
  local x = normals.inputs(PAIRED):sample(200, { seed = 4 }).columns
  runs(x, x[1] + x[2] + x[3]):save(t.path("runs.csv"))
  local function run(threads, ...)
    local options = { "--model", "chaos", "--threads", threads, ... }
    return t.sobolab({ "analyze", t.path("runs.csv"), table.unpack(options) }).stdout
  end
  local source = run("1", "--format", "json")
  t.equal(run("2", "--format", "json", "--report", t.path("page.html")), source)
  t.contains(t.read(t.path("page.html")), "are tied to each other")
  local output = json.decode(source).outputs[1]
  t.equal({ output.dependent, output.tied[1].names }, { true, { "x1", "x2" } })
  local listed = data.read(t.write("out.csv", run("1", "--format", "csv")))
  t.equal(listed.tied_set:list(), { 1, 1, 0 })
  t.equal(listed.shapley_hi[2], output.inputs[2].shapley_hi)
end)

t.test("a model with a correlation matrix has its indices by conditional sampling", function()
  for _, width in ipairs { 3, 9 } do
    local slopes, terms = {}, {}
    local correlation = normals.matrix(width, function(i, j)
      return 0.6 ^ (j - i)
    end)
    for i = 1, width do
      slopes[i], terms[i] = 1 + i % 3, ("%d * x%d"):format(1 + i % 3, i)
    end
    local f = fn.formula(table.concat(terms, " + "), { inputs = normals.inputs(correlation) })
    local found = width == 3 and f:truth() or sobol(f, { seed = 1, n = 4096 })
    for kind, shares in pairs(normals.truth(correlation, slopes)) do
      t.near(found[kind], shares, width == 3 and 0.001 or 0.015, kind)
    end
  end
  -- y = x1 x2: E[y | x1] = rho x1^2, and Var(y) = 1 + rho^2.
  local product = fn.formula("x1 * x2 + 0 * x3", { inputs = normals.inputs(PAIRED) })
  local found = sobol(product, { seed = 1 })
  t.near(
    { found.first.x1, found.total.x1, found.shapley.x1 },
    { 0.98 / 1.49, 0.51 / 1.49, 0.5 },
    0.01
  )
  t.near(sobol(product, { groups = { both = { "x1", "x2" } } }).total, { 1, 0 }, 1e-9)
end)
