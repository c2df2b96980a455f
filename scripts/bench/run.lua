-- What `sobolab run` adds to each run, beside GNU parallel; and the index error from about 500
-- runs, beside SALib's. The argument is the number of seeds (5).
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local system = require "sobolab.bind.system"

local SEEDS, RUNS = math.tointeger(tonumber(arg[1] or 5)), 1000
local folder = bench.path("run")

local function write(name, content)
  local file <close> = assert(io.open(folder .. "/" .. name, "w"))
  file:write(content)
  return folder .. "/" .. name
end

-- Milliseconds a run, start-up included: the best of three.
local function per_run(line)
  local best = math.huge
  for _ = 1, 3 do
    local started = bench.now()
    bench.shell(("cd %s && %s >/dev/null 2>&1"):format(bench.quote(folder), line))
    best = math.min(best, bench.now() - started)
    bench.shell(("cd %s && rm -rf runs.csv runs.csv.runs"):format(bench.quote(folder)))
  end
  return 1000 * best / RUNS
end

local function overhead()
  write("inputs.txt", "x 0 1\n")
  write("values.txt", ("0.5\n"):rep(RUNS))
  local bare = per_run("xargs -a values.txt -n 1 /bin/echo")
  local line = "%s run --inputs inputs.txt -n %d --command '/bin/echo {x}' -o runs.csv -j 1"
  local ours =
    per_run(line:format(bench.quote(system.root .. "/sobolab"), RUNS) .. " --no-analysis")
  local theirs = per_run("parallel -j 1 --joblog runs.csv -a values.txt /bin/echo")
  bench.report(("Milliseconds for each of %d runs of echo, one at a time"):format(RUNS), {
    { "runner", "in all", "overhead", "target" },
    { "xargs, which keeps nothing", bare, 0, "" },
    { "sobolab run", ours, ours - bare, "under 0.5, and under parallel's" },
    { "GNU parallel, with a job log", theirs, theirs - bare, "" },
  })
end

local SALIB_NAMES = { uniform = "unif", normal = "norm", lognormal = "lognorm" }

local function parameter_file(given)
  local lines = {}
  for position, name in ipairs(given.names) do
    local law = given.dists[position]
    local a, b = table.unpack(law.parameters)
    lines[position] = ("%s %.17g %.17g NA %s\n"):format(name, a, b, SALIB_NAMES[law.family])
  end
  return write("parameters.txt", table.concat(lines))
end

local function first_then_total(found, ending)
  local values = {}
  for _, key in ipairs { "first", "total" } do
    for _, value in ipairs(found[key .. (ending or "")]) do
      values[#values + 1] = value
    end
  end
  return array(values)
end

-- SALib gets the design without second-order runs, which is its most accurate for the budget.
local function compare(name)
  local f = fn[name]()
  local truth, parameters = first_then_total(f:truth()), parameter_file(f.inputs)
  local base_rows = 1 << math.floor(math.log(500 / (#f.inputs + 2), 2) + 0.5)
  local count, ours, on_theirs, theirs, covered = base_rows * (#f.inputs + 2), 0, 0, 0, 0
  local function error_of(values)
    return (values - truth):abs():mean() / SEEDS
  end
  bench.python("run_salib.py", "sample", parameters, base_rows, SEEDS, folder)
  for seed = 1, SEEDS do
    ours = ours + error_of(first_then_total(analyze(sample(f, count, { seed = seed }))))
    local rows = data.read(("%s/x%d.txt"):format(folder, seed), { inputs = f.inputs })
    local y = f:predict(rows)
    write(("y%d.txt"):format(seed), ("%.17g\n"):rep(#y):format(table.unpack(y:list())))
    local found = analyze(rows, { y = y })
    local low, high = first_then_total(found, "_lo"), first_then_total(found, "_hi")
    local slack = f:truth().accuracy or 0
    on_theirs = on_theirs + error_of(first_then_total(found))
    covered = covered + (low:le(truth + slack) & high:ge(truth - slack)):mean() / SEEDS
  end
  for line in bench.python("run_salib.py", "analyze", parameters, SEEDS, folder):gmatch("[^\n]+") do
    local values = {}
    for word in line:gmatch("%S+") do
      values[#values + 1] = tonumber(word)
    end
    theirs = theirs + error_of(array(values))
  end
  return { name, count, theirs, ours, ours / theirs, 0.1, on_theirs, covered }
end

bench.shell(("rm -rf %s && mkdir %s"):format(bench.quote(folder), bench.quote(folder)))
overhead()
bench.report(("Mean absolute error of the first and total indices, over %d seeds"):format(SEEDS), {
  { "model", "runs", "SALib", "ours", "ratio", "target", "ours on SALib's rows", "covered" },
  compare "borehole",
  compare "piston",
  compare "ishigami",
})
