-- Every feature on small, large, wide and awkward tables that nothing was tuned for, beside the
-- fastest peer where there is one and it finishes in reasonable time. Then the other benchmarks.
--   scripts/run scripts/bench/all.lua [board] [analysis] [NAME of another benchmark...]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local executable, path = bench.quote(system.root .. "/sobolab"), bench.path("board.csv")

local SHAPES = {
  { n = 30, p = 2 },
  { n = 400, p = 8, awkward = true },
  { n = 4000, p = 8, awkward = true },
  { n = 40000, p = 8, awkward = true },
  { n = 500, p = 1000 },
  { n = 1000000, p = 5 },
}

-- Awkward tables have skewed inputs, ties and categories.
local function table_of(shape)
  local laws = { dist.uniform(0, 1) }
  if shape.awkward then
    laws = {
      dist.lognormal(0, 1),
      dist.gamma(0.5),
      dist.integers(1, 6),
      dist.beta(2, 8),
      dist.choice { "a", "b", "c", "d" },
    }
  end
  local declared = {}
  for position = 1, shape.p do
    declared[position] = { "x" .. position, laws[(position - 1) % #laws + 1] }
  end
  local rows = inputs(declared):sample(shape.n, { seed = 1 })
  local y = (1 + rows.x1):log() * (2 * rows.x2):cos()
    + (rows.x3 or rows.x1):sqrt() * (rows.x4 or rows.x2)
  y = y + (shape.awkward and rows.x5:eq("b") * rows.x2:min(1) or 0)
  rows:with({ y = y + 0.02 * fn.formula("0*x1", { noise = 1 }):sample(shape.n).y }):save(path)
  return data.read(path, { y = "y", x = "x1:x" .. shape.p })
end

local function python(feature, rows)
  return tonumber(bench.python("board.py", feature, path, rows or 0))
end

local function features(shape, d)
  local n, p = shape.n, shape.p
  local trees, base, trajectories =
    n > 10000 and 10 or 100, p > 100 and 256 or 16384, p > 100 and 4 or 200
  local f = fn.formula(
    ("sqrt(1 + %s) + sin(3*x1*x2)"):format(table.concat(fn.g({ p = p }).inputs.names, " + "))
  )
  local function fitting(name, options)
    local is_sampled = name == "ridges" or name == "network" or name == "oblique"
    return function()
      return sobol(
        fit[name](d, options),
        is_sampled and { method = "azzini", n = 1024 } or nil
      )
    end
  end
  local small, sampled = n <= 400, not (shape.awkward and n > 400) and n < 1e6
  -- name, our work, the peer's name, and its time
  return {
    {
      "read",
      function()
        return data.read(path)
      end,
      "pandas",
      function()
        return python("read")
      end,
    },
    {
      "MARS and indices",
      fitting("mars", { degree = 2 }),
      "earth",
      not shape.awkward and n < 1e6 and function()
        return tonumber(bench.r("mars_earth.R", path, n - 2, 2):match("%S+"))
      end,
    },
    {
      "forest, fit and predict",
      function()
        return fit.forest(d, { trees = trees }):predict(d)
      end,
      "scikit-learn",
      function()
        return python("forest", trees)
      end,
    },
    {
      "GP and indices",
      fitting("gp"),
      "scikit-learn",
      small and function()
        return python("gp")
      end,
    },
    {
      "chaos and indices",
      fitting("chaos"),
      "OpenTURNS",
      n <= 4000 and p <= 100 and function()
        return python("chaos")
      end,
    },
    { "low rank and indices", fitting("lowrank") },
    p <= 100 and { "ridges and indices", fitting("ridges") } or false,
    p <= 100 and { "network and indices", fitting("network") } or false,
    p <= 100 and { "oblique process and indices", fitting("oblique") } or false,
    {
      "first_order",
      function()
        return first_order(d)
      end,
      "SALib",
      function()
        return python("first_order")
      end,
    },
    {
      "analyze, in Lua",
      function()
        return analyze(d)
      end,
    },
    {
      "analyze, from the shell",
      function()
        return bench.shell(("%s analyze %s"):format(executable, bench.quote(path)))
      end,
    },
    {
      "scatter plot",
      function()
        return tostring(plot.scatter(d, { x = "x1", y = "y" }))
      end,
    },
    sampled and {
      "sobol of a formula",
      function()
        return sobol(f, { method = "saltelli", n = base })
      end,
      "SciPy",
      function()
        return python("sobol", base)
      end,
    },
    sampled and {
      "morris",
      function()
        return morris(f, { trajectories = trajectories })
      end,
      "SALib",
      function()
        return python("morris", trajectories)
      end,
    },
    sampled and {
      "Sobol' points",
      function()
        return f.inputs:sample(base, { design = "sobol" })
      end,
      "SciPy",
      function()
        return python("points", base)
      end,
    },
  }
end

local sections = {}

function sections.board()
  for _, shape in ipairs(SHAPES) do
    local rows = { { "feature", "Sobolab, s", "peer", "its s", "ratio" } }
    for _, feature in ipairs(features(shape, table_of(shape))) do
      if feature then
        collectgarbage()
        local ours, theirs = bench.time(feature[2]), feature[4] and feature[4]()
        rows[#rows + 1] = {
          feature[1],
          ours,
          theirs and feature[3] or "",
          theirs or "",
          theirs and theirs / ours or "",
        }
      end
    end
    bench.report(
      ("%s of %s%s"):format(
        text.count(shape.n, "row"),
        text.count(shape.p, "input"),
        shape.awkward and ": skewed, tied and categorical" or ""
      ),
      rows
    )
  end
  bench.report("Start-up (target 0.02 s)", {
    {
      "sobolab -e x=1, through sh",
      (bench.time(function()
        return bench.shell(executable .. " -e x=1")
      end)),
    },
  })
end

function sections.analysis()
  local times, g = {}, fn.g()
  for seed = 10, 1, -1 do
    local d, started = g:sample(1000, { seed = seed }), bench.now()
    analyze(d)
    times[seed] = bench.now() - started
    d:save(path)
  end
  local ours, theirs = array(times):mean(), python("gp")
  bench.report(
    "The whole analysis of g at n = 1000 (mean of 10 tables), beside scikit-learn's GP fit alone",
    {
      { "Sobolab, s", "slowest", "scikit-learn, s", "ratio", "target" },
      { ours, array(times):max(), theirs, theirs / ours, 20 },
    }
  )
  local rows = { { "table, from the shell", "seconds", "peak MB", "the numbers' MB", "Q2" } }
  for _, size in ipairs { { 1000000, 20 }, { 500, 300 } } do
    local formula = "sin(3*x1 + x2) + abs(x3 - x4)*x5 + x6*x7*x8 + 0*x" .. size[2]
    fn.formula(formula, { noise = 0.1 }):sample(size[1]):save(path)
    local code = ("print(analyze(%q).q2, \z
      io.open('/proc/self/status'):read('a'):match('VmHWM:%%s*(%%d+)'))"):format(path)
    local started = bench.now()
    local q2, peak = bench.shell(executable .. " -e " .. bench.quote(code)):match("(%S+)%s+(%d+)")
    rows[#rows + 1] = {
      table.concat(size, " x "),
      bench.now() - started,
      peak * 1024 / 1e6,
      8e-6 * size[1] * (size[2] + 1),
      tonumber(q2),
    }
  end
  bench.report("Large and wide tables (targets: a minute, and four times the table's size)", rows)
end

local OTHERS = {
  "mars",
  "forest",
  "estimators",
  "read",
  "clients",
  "dashboard",
  "explorer",
  "study",
  "paper",
  "run",
  "interrupt",
  "scale",
}
for _, name in ipairs(#arg > 0 and arg or { "board", "analysis", table.unpack(OTHERS) }) do
  if sections[name] then
    sections[name]()
  else
    print(bench.shell(executable .. " " .. bench.quote(bench.folder .. "/" .. name .. ".lua")))
  end
  io.stdout:flush()
end
os.remove(path)
