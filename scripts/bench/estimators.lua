-- The sampling estimators beside SciPy and SALib. Name parts to run only those:
--   scripts/run scripts/bench/estimators.lua [speed] [accuracy] [agreement] [points]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local files = require "sobolab.base.files"
local json = require "sobolab.base.json"
local system = require "sobolab.bind.system"

local function python(...)
  return json.decode(bench.python("estimators.py", ...), "Python's answer")
end

local parts = {}

function parts.speed()
  local n, g, factors = 65536, fn.g(), {}
  for input, a in ipairs(g.params.a) do
    factors[input] = ("(abs(4*x%d - 2) + %.17g) / %.17g"):format(input, a, 1 + a)
  end
  local peers = python("speed", n, table.unpack(g.params.a))
  local rows = { { "ours", "seconds", "SciPy", "ratio", "target", "SALib", "ratio" } }
  for _, case in ipairs {
    { "fn.g", g, 5 },
    { "fn.formula", fn.formula(table.concat(factors, " * ")), 1 },
  } do
    local seconds = bench.time(function()
      return sobol(case[2], { method = "saltelli", n = n })
    end)
    rows[#rows + 1] = {
      case[1],
      seconds,
      peers.scipy,
      peers.scipy / seconds,
      case[3],
      peers.salib,
      peers.salib / seconds,
    }
  end
  bench.report("S and T of the g-function, N = 65,536. SciPy's time is without intervals.", rows)
end

local function salib_error(f, n, seeds)
  local x_path, y_path, columns = bench.path("unit.txt"), bench.path("y.csv"), {}
  python("designs", n, seeds, #f.inputs, x_path)
  for input, column in ipairs(data.read(x_path).columns) do
    columns[input] = f.inputs.dists[input]:quantile(column)
  end
  data.new({ { "y", f:predict(columns) } }):save(y_path)
  return python("estimate", n, seeds, #f.inputs, y_path)
end

-- SALib gets at least as many runs as any of ours.
function parts.accuracy()
  local n, seeds = 2048, 6
  local rows = {
    {
      "function",
      "runs",
      "SALib",
      "saltelli, 1",
      "saltelli",
      "azzini",
      "guided",
      "its runs",
      "ratio",
    },
  }
  for _, f in ipairs { fn.ishigami(), fn.g(), fn.borehole(), fn.piston(), fn.flood() } do
    local truth = sobol(f, { n = 1 << 16, seed = 0 })
    local function mean_error(estimate)
      local sum = 0
      for seed = 1, seeds do
        local found = estimate(seed)
        for _, key in ipairs { "first", "total" } do
          sum = sum + (array(found[key]) - array(truth[key])):abs():sum()
        end
      end
      return sum / seeds
    end
    local theirs, runs = salib_error(f, n, seeds), nil
    local row = {
      f.title,
      n * (#f.inputs + 2),
      mean_error(function(seed)
        return theirs[seed]
      end),
    }
    for position, method in ipairs { "saltelli", "saltelli", "azzini", "guided" } do
      row[#row + 1] = mean_error(function(seed)
        local found = sobol(f, {
          method = method,
          n = method == "saltelli" and n or n // 2,
          seed = seed,
          scramblings = position == 1 and 1 or 8,
        })
        runs = found.runs
        return found
      end)
    end
    rows[#rows + 1] = table.move({ runs, row[3] / row[7] }, 1, 2, #row + 1, row)
  end
  bench.report("The summed error of S and T. Ours have 8 scramblings, but for the first.", rows)
end

local function largest_gap(found, expected)
  local ours, gap = { second = {} }, 0
  for i = 1, found.pairs and #found.names or 0 do
    for j = i + 1, #found.names do
      table.insert(ours.second, found:second(i, j))
    end
  end
  for key, values in pairs(expected) do
    local gaps = (array(ours[key] or found[key]) - array(values)):abs()
    gap = math.max(gap, gaps:max()) -- the sigma of a group is NaN, and skipped
  end
  return gap
end

local function analysed(runs, design)
  return design == "morris" and morris(runs) or sobol(runs, { method = "saltelli" })
end

function parts.agreement()
  local rows = { { "design", "made by", "largest gap", "target" } }
  for _, case in ipairs(json.decode(bench.python("salib_fixtures.py", 256, 7), "SALib's").cases) do
    local runs =
      data.new { x1 = case.x[1], x2 = case.x[2], x3 = case.x[3], x4 = case.x[4], y = case.y }
    local found = analysed(runs:declare { y = "y", x = "x1:x4" }, case.morris and "morris")
    rows[#rows + 1] = { case.name, "SALib", largest_gap(found, case.morris or case.saltelli), 1e-9 }
  end
  local parameters, x_path, y_path =
    bench.path("inputs.txt"), bench.path("x.txt"), bench.path("y.csv")
  for _, groups in ipairs { { "a", "b", "c", "d" }, { "ac", "b", "ac", "d" } } do
    local lines = "a -3 3 %s unif\nb 1 0.5 %s norm\nc 1 9 %s logunif\nd 0 1 %s unif\n"
    files.write(parameters, lines:format(table.unpack(groups)))
    for _, design in ipairs { "saltelli", "morris" } do
      local words = {
        system.root .. "/sobolab",
        "sample",
        "--inputs",
        parameters,
        "--design",
        design,
        "-n",
        2000,
        "-o",
        x_path,
      }
      for position, word in ipairs(words) do
        words[position] = bench.quote(word)
      end
      bench.shell(table.concat(words, " ") .. " 2>&1")
      local x = data.read(x_path, { inputs = parameters })
      local y = x.a:sin() * x.c + x.b * x.b * x.d
      data.new({ { "y", y } }):save(y_path)
      local found = analysed(x:with({ y = y }):declare { y = "y" }, design)
      local gap = largest_gap(found, python("analyse", design, parameters, x_path, y_path))
      rows[#rows + 1] = { design .. (groups[1] == "ac" and ", groups" or ""), "us", gap, 1e-9 }
    end
  end
  bench.report("Our analysis against SALib's, on the same runs.", rows)
end

function parts.points()
  local rows = { { "dimensions", "points", "measure", "ours", "SciPy", "ratio" } }
  for _, case in ipairs { { 8, 1024, 200 }, { 3000, 256, 40 } } do
    local dimensions, n, seeds = table.unpack(case)
    local cube, path = require("sobolab.data.inputs").numbered(dimensions), bench.path("points.bin")
    files.write(path, function(write)
      for seed = 1, seeds do
        for _, column in ipairs(sample(cube, n, { seed = seed }).columns) do
          write(string.pack("<" .. ("d"):rep(n), table.unpack(column:list())))
        end
      end
    end)
    local found = python("points", n, seeds, dimensions, path)
    os.remove(path)
    for position, measure in ipairs { "smooth product", "neighbouring pairs", "discrepancy" } do
      local ours, theirs = found.ours[position], found.scipy[position]
      rows[#rows + 1] = { tostring(dimensions), n, measure, ours, theirs, theirs / ours }
    end
  end
  bench.report("Scrambled Sobol' points: integration error and discrepancy, over many seeds.", rows)
end

for _, name in ipairs(arg[1] and arg or { "speed", "accuracy", "agreement", "points" }) do
  assert(parts[name], "the parts are speed, accuracy, agreement and points")()
end
