-- Times studies of many small cases on one worker and on two, and the cost of a case itself.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))

local f = fn.g()

local function small_fit(case)
  local m = fit.mars(f:sample(case.n), { degree = 1, max_terms = 21 })
  return { s1 = sobol(m).first[1], terms = m.terms }
end

local function short_loop(case)
  local sum = 0
  for _ = 1, 10000 + case.n do
    sum = sum + math.random()
  end
  return sum
end

local function nothing()
  return 0
end

-- The best of three, since a study that shares its cores with anything else cannot scale.
local function seconds(run, replicates, workers, file)
  local best = math.huge
  for _ = 1, 3 do
    os.remove(bench.path("study.jsonl"))
    local started = bench.now()
    study {
      over = { n = range(50, 500, 50) },
      replicates = replicates,
      run = run,
      workers = workers,
      file = file,
    }
    best = math.min(best, bench.now() - started)
  end
  return best
end

local rows = { { "case", "cases", "µs a case", "1 worker, s", "2 workers, s", "ratio", "target" } }
for _, trial in ipairs {
  { "MARS on 50 to 500 rows", small_fit, 200, 1.8 },
  { "the same, with a file", small_fit, 200, 1.8, bench.path("study.jsonl") },
  { "a short Lua loop", short_loop, 500, 1.8 },
  { "nothing: the overhead", nothing, 5000, "" },
} do
  local name, run, replicates, target, file = table.unpack(trial)
  local one, two = seconds(run, replicates, 1, file), seconds(run, replicates, 2, file)
  rows[#rows + 1] = { name, 10 * replicates, 1e5 * one / replicates, one, two, one / two, target }
end
bench.report("Studies on one worker and on two", rows)
