local json = require "sobolab.base.json"
local recognise = require "sobolab.data.recognise"
local t = require "support.test"
local tables = require "sobolab.data.table"

local function table_of(x, y)
  local names, columns = {}, {}
  for position, column in ipairs(x) do
    names[position], columns[position] = "x" .. position, array(column)
  end
  local roles = { x = { table.unpack(names) }, y = { "y" } }
  names[#x + 1], columns[#x + 1] = "y", array(y)
  return tables.new(names, columns, roles)
end

local function uniform(count, groups)
  return require("sobolab.data.inputs").numbered(count):grouped(groups or {})
end

-- The order of R's packages, for rows in SALib's.
local function stacking(rows, size)
  local order = {}
  for section = 0, size - 1 do
    for row = section == 0 and 1 or section == 1 and size or section, rows, size do
      order[#order + 1] = row
    end
  end
  return order
end

t.test("SALib's designs give SALib's numbers", function()
  local fixture = json.decode(t.read(t.source .. "/tests/fixtures/salib_designs.json"), "fixture")
  for _, case in ipairs(fixture.cases) do
    local runs = table_of(case.x, case.y)
    if case.saltelli then
      local size = recognise(table.move(runs.columns, 1, 4, 1, {})).block_size
      for _, rows in ipairs { runs, runs:take(stacking(#runs, size)) } do
        local found, second = sobol(rows, { method = "saltelli" }), {}
        t.near(found.first, case.saltelli.first, 1e-9, case.name)
        t.near(found.total, case.saltelli.total, 1e-9, case.name)
        for i = 1, #found.names do
          for j = i + 1, #found.names do
            second[#second + 1] = found:second(i, j)
          end
        end
        t.near({ 0, table.unpack(second) }, { 0, table.unpack(case.saltelli.second or {}) }, 1e-9)
      end
    else
      local found = morris(runs)
      t.near(found.mu, case.morris.mu, 1e-9, case.name)
      t.near(found.mu_star, case.morris.mu_star, 1e-9, case.name)
      for group, sigma in ipairs(case.morris.sigma) do
        t.equal(found.sigma[group] ~= found.sigma[group], sigma ~= sigma, case.name)
        t.near(sigma == sigma and found.sigma[group] - sigma or 0, 0, 1e-9, case.name)
      end
    end
  end
end)

-- Recognises the rows at `order`, and returns the share of them that are rightly in a block.
local function share_found(rows, order, size, label)
  local found = recognise(rows:take(order).columns)
  t.equal(found and found.block_size, size, label)
  local true_block, own_block, right = {}, {}, 0
  for row, original in ipairs(order) do
    local block, truly = found.block[row], (original - 1) // size
    true_block[block], own_block[truly] = true_block[block] or truly, own_block[truly] or block
    right = right + (true_block[block] == truly and own_block[truly] == block and 1 or 0)
  end
  return right / #order
end

local SHAPES = {
  { 2 },
  { 3 },
  { 5, { a = { 1, 4 }, b = { 2, 5 } } },
  { 6, { a = { 1, 2, 6 }, b = { 3, 4, 5 } } },
  { 12 },
}

t.test("every layout is found, whole or with runs dropped", function()
  for _, shape in ipairs(SHAPES) do
    local given = uniform(shape[1], shape[2])
    local groups = #given.groups.names
    for _, case in ipairs {
      { "interleaved", groups + 2, { design = "saltelli", second = false } },
      { "interleaved", 2 * groups + 2, { design = "saltelli" } },
      { "stacked", groups + 2, { design = "saltelli", second = false } },
      { "stacked", 2 * groups + 2, { design = "saltelli" } },
      { "trajectories", groups + 1, { design = "morris" } },
    } do
      local layout, size = case[1], case[2]
      local rows = sample(given, 100 * size, case[3])
      local label = ("%s, %d inputs, blocks of %d"):format(layout, shape[1], size)
      local order, kept =
        layout == "stacked" and stacking(#rows, size) or range(1, #rows):list(), {}
      local found = recognise(rows:take(order).columns, given)
      t.equal(found and { found.layout, found.blocks, found.strays }, { layout, 100, 0 }, label)
      t.equal(found.groups.names, given.groups.names, label)
      t.equal(share_found(rows, order, size, label), 1, label)
      for _, row in ipairs(order) do
        kept[#kept + 1] = math.random() > 0.04 and row or nil
      end
      t.between(share_found(rows, kept, size, label), 0.9, 1, label .. ", dropped")
    end
  end
end)

t.test("rounding, discrete inputs and constants hide no design", function()
  local given = inputs {
    { "switch", dist.choice { "on", "off" }, group = "both" },
    { "count", dist.integers(1, 3) },
    { "u", dist.uniform(0, 1) },
    { "wood", dist.choice { "ash", "oak", "elm" }, group = "both" },
  }
  local rows = sample(given, 800, { design = "saltelli" })
  for _, order in ipairs { range(1, 800):list(), stacking(800, 8) } do
    local x = rows:take(order).columns
    local found = recognise { x[1], x[2], (x[3] * 10):round(), x[4], x[3] * 0 }
    t.equal({ found.blocks, found.groups.of_input }, { 100, { 1, 2, 3, 1, 0 } })
    t.equal({ found.groups.names, found.constants }, { { "x1+x4", "x2", "x3" }, { "x5" } })
  end
end)

t.test("many inputs, with no block whole", function()
  local rows, kept = sample(uniform(40), 82 * 30, { design = "saltelli" }), {}
  for row = 1, #rows do
    kept[#kept + 1] = math.random() > 0.15 and row or nil
  end
  t.between(share_found(rows, kept, 82), 0.99, 1)
end)

t.test("ordinary rows are no design", function()
  for width = 1, 6 do
    for _, design in ipairs { "random", "lhs", "sobol" } do
      local x = sample(uniform(width), 240, { design = design })
      t.equal(recognise(x.columns), nil, design)
      for levels = 2, 4 do
        local coarse, grid = {}, {}
        for input, column in ipairs(x.columns) do
          coarse[input] = (column * levels):floor()
          grid[input] = range(0, levels ^ width - 1) // levels ^ (width - input) % levels
        end
        t.equal(recognise(coarse), nil, ("%s in %d levels of %d"):format(design, levels, width))
        t.equal(recognise(grid), nil, ("a grid of %d levels of %d"):format(levels, width))
      end
      for copies = 2, 2 * width + 2 do
        t.equal(recognise(x:take(range(0, 239) // copies + 1).columns), nil, "repeated rows")
      end
    end
  end
  t.equal(recognise { range(0, 99) // 2, range(0, 99) % 2 }, nil, "a sweep under two settings")
end)

t.test("estimators refuse rows of another design, in words", function()
  local f = fn.ishigami()
  local paths = sample(f, 40, { design = "morris" })
  local blocks = sample(f, 200, { design = "saltelli", second = false })
  t.raises(
    "these 100 rows are not a Saltelli design",
    sobol,
    f:sample(100),
    { method = "saltelli" }
  )
  t.raises("are not a Morris design", morris, f:sample(100))
  t.raises("are a Morris design; use morris", sobol, paths)
  t.raises("are a Saltelli design; use sobol", morris, blocks)
  t.raises("second order needs a Saltelli design with", sobol, blocks, { second = true })
  t.raises("owen needs other runs", sobol, blocks, { method = "owen" })
  t.raises("n is for a model", sobol, blocks, { n = 10 })
  t.raises(
    "y is constant",
    sobol,
    table_of({ blocks.x1, blocks.x2, blocks.x3 }, blocks.y * 0 + 0.1)
  )
  t.raises("too many runs", morris, table_of({ paths.x1, paths.x2, paths.x3 }, paths.y * (0 / 0)))
end)

t.test("failed runs cost only the estimates that need them", function()
  local f = fn.ishigami()
  local runs = sample(f, 8 * 2048, { design = "saltelli" })
  local fails = uniform(1):sample(#runs).x1:lt(0.05)
  local damaged = table_of({ runs.x1, runs.x2, runs.x3 }, fails:where(0 / 0, runs.y))
  local found = sobol(damaged, { method = "saltelli" })
  t.near(found.first, f:truth().first, 0.04)
  t.near(found.total, f:truth().total, 0.04)
  t.near(found:second(1, 3), f:truth():second(1, 3), 0.06)
  t.contains(tostring(found), ("lacks %d runs"):format(fails:sum()))
  t.near(sobol(damaged:take((~fails):which()), { method = "saltelli" }).total, found.total, 2e-3)

  local paths = sample(fn.formula "x1 + 2 * x2 - 3 * x3", 80, { design = "morris" })
  local y = range(1, 80):eq(7):where(0 / 0, paths.y)
  local effects = morris(table_of({ paths.x1, paths.x2, paths.x3 }, y))
  t.near(effects.mu, { 1, 2, -3 }, 1e-12)
  t.contains(tostring(effects), "cost 2 of the 60 effects")
  local unbounded = paths.x1:eq(0):where(-math.huge, paths.x1)
  t.near(morris(table_of({ unbounded, paths.x2, paths.x3 }, paths.y)).mu, { 1, 2, -3 }, 1e-12)
end)

t.test("a table's trajectories give what the model's do", function()
  local f = fn.define {
    inputs = inputs {
      { "rare", dist.choice({ 0, 1 }, { 0.8, 0.2 }) },
      { "n", dist.normal(0, 1) },
      { "u", dist.uniform(0, 2) },
    },
    eval = function(rare, n, u)
      return 5 * rare + n * u
    end,
  }
  local own = morris(f, { levels = 4, trajectories = 50, seed = 3 })
  local read = morris(sample(f, 200, { design = "morris", seed = 3 }))
  t.near(read.mu_star, own.mu_star, 1e-12)
  t.near(read.sigma, own.sigma, 1e-12)

  f = fn.ishigami()
  local plan = { seed = 3, skip = 0, step = 0.1 }
  local x = require("sobolab.data.trajectories").rows(f.inputs, f.inputs.groups, 100, plan)
  own = morris(f, { seed = 3 })
  t.near(morris(table_of(x, f:predict(x))).mu_star, own.mu_star, 0.03 * own.mu_star.x2)
end)
