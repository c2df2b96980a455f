-- Neither of the paper's surrogates finds the oscillatory function's indices. `analyze` tries
-- others too, on the log scale as well. All get the same rows, and the error is summed over S and
-- T.
local e, set = experiment({
  name = "followup-oscillatory",
  title = "Follow-up: analyze on the oscillatory function",
  quick = { n = { 300, 1000, 2000 }, replicates = 3 },
  full = { n = { 100, 200, 500, 1000, 2000, 5000 }, replicates = 50 },
}, ...)

local f = fn.oscillatory()
local truth = array(f:truth().total)
local runs = e:study {
  over = { n = set.n },
  replicates = set.replicates,
  run = function(case)
    local d = f:sample(case.n)
    local a = analyze(d)
    return {
      analyze = index_error(a, f),
      mars = index_error(sobol(fit.mars(d, { degree = 3 })), f),
      forest = index_error(sobol(fit.forest(d), { tolerance = 0.05 }), f),
      q2 = a.q2,
      covered = (truth:ge(array(a.total_lo)) & truth:le(array(a.total_hi))):mean(),
    }
  end,
}

local means = runs:group_by("n"):summarise():select("n,analyze,mars,forest,q2,covered")
local last = means[#means]
e:claim(
  "The paper's two surrogates fail on this function (sections 4.2 and 4.5), in T too.",
  math.min(last.mars, last.forest) >= 0.2,
  "At n = %d, MARS of degree 3 has an error of %.2f, and the forest %.2f (test: 0.2 or more).",
  last.n,
  last.mars,
  last.forest
)
e:claim(
  "Beyond the paper: its indices can be found from the same rows.",
  last.analyze < 0.2,
  "analyze has an error of %.3f (test: under 0.2). Over all sizes, its 95%% intervals hold %.0f%% "
    .. "of the true T.",
  last.analyze,
  100 * runs.covered:mean()
)

local axes = { x = "n", y = { "analyze", "mars", "forest" }, log = "xy", ylabel = "index error" }
return e:report(plot.line(runs, axes), means)
