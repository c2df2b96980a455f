-- MARS beside R's earth, on the same rows, at the same degree, and with our term limit set to the
-- number of terms that earth's forward pass reached. With the argument `quick` it skips the two
-- largest tables.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))

local quick = arg[1] == "quick"
local HELD_OUT = 5000

local function functions_of(p)
  return { fn.g { p = p }, fn.gaussian { p = p }, fn.friedman { p = p, noise = 1 } }
end

-- Returns both times, the number of terms, and the ratio of held-out root mean squared errors.
local function compare(f, case, seed)
  local path, runs = bench.path("mars.csv"), f:sample(case.n + HELD_OUT, { seed = seed })
  runs:save(path)
  local answer = bench.r("mars_earth.R", path, case.n, case.degree, table.unpack { case.terms })
  os.remove(path)
  local seconds, terms, squared = answer:match("(%S+) (%S+) (%S+)")
  local d = f:sample(case.n, { seed = seed })
  local fresh = f:sample(HELD_OUT, { seed = seed, skip = case.n })
  assert(d.y[case.n] == runs.y[case.n] and fresh.y[1] == runs.y[case.n + 1], "the rows differ")
  local options =
    { degree = case.degree, max_terms = tonumber(terms), threshold = case.terms and 0 }
  local ours, m = bench.time(function()
    return fit.mars(d, options)
  end)
  local ratio = math.sqrt(((m:predict(fresh) - fresh.y) ^ 2):mean() / tonumber(squared))
  return tonumber(seconds), ours, options.max_terms, ratio
end

local function report(heading, cases)
  local rows =
    { { "n", "p", "degree", "terms", "earth ms", "ours ms", "faster", "least", "error" } }
  for _, case in ipairs(cases) do
    local theirs, ours, terms, ratios = {}, {}, {}, {}
    for k, f in ipairs((case.n < 100000 or not quick) and functions_of(case.p) or {}) do
      theirs[k], ours[k], terms[k], ratios[k] = compare(f, case, k)
    end
    if ours[1] then
      theirs, ours = array(theirs), array(ours)
      rows[#rows + 1] = {
        case.n,
        case.p,
        case.degree,
        array(terms):mean(),
        1000 * theirs:mean(),
        1000 * ours:mean(),
        theirs:sum() / ours:sum(),
        (theirs / ours):min(),
        array(ratios):mean(),
      }
    end
  end
  bench.report(heading, rows)
end

print("Means over the g, Gaussian and Friedman functions. `least` is the smallest of the three")
print("speed-ups, and `error` is our held-out root mean squared error over earth's.\n")
report("Target: 10 times faster, with an error of at most 1.02 on average", {
  { n = 5000, p = 15, degree = 1 },
  { n = 5000, p = 15, degree = 2 },
  { n = 1000, p = 300, degree = 1 },
  { n = 100000, p = 15, degree = 2 },
})
report("Small tables, and large models", {
  { n = 100, p = 15, degree = 1 },
  { n = 500, p = 15, degree = 2 },
  { n = 1000, p = 15, degree = 3, terms = 201 },
})

local rows = { { "n", "p", "degree", "terms", "fit ms", "sobol ms" } }
for _, case in ipairs { { 1000, 15, 4, 200 }, not quick and { 1000000, 20, 2, 41 } or nil } do
  local n, p, degree, terms = table.unpack(case)
  local d = fn.g({ p = p }):sample(n, { seed = 1 })
  local fitting, m = bench.time(function()
    return fit.mars(d, { degree = degree, max_terms = terms, threshold = 0, prune = false })
  end)
  local finding = bench.time(function()
    return sobol(m)
  end)
  rows[#rows + 1] = { n, p, degree, m.terms, 1000 * fitting, 1000 * finding }
end
bench.report("Target: exact indices take less time than the fit", rows)
