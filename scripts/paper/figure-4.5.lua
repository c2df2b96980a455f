-- A random forest's relative L2 error on the g-function, beside that of the additive MARS of Figure
-- 4.1 on the same rows. The caption ends at n = 10,000, and the text at 20,000.
local e, set = experiment({
  name = "figure-4.5",
  title = "Figure 4.5: the error of a random forest",
  quick = { n = { 100, 500, 1000, 2000, 5000, 10000 }, replicates = 3, trees = 500 },
  full = { n = range(500, 10000, 500):concat { 20000 }, replicates = 100 },
}, ...)

local f = fn.g()
local runs = e:study {
  over = { n = set.n },
  replicates = set.replicates,
  run = function(case)
    local d = f:sample(case.n)
    local forest, mars = fit.forest(d, { trees = set.trees }), fit.mars(d, { max_terms = 21 })
    return { forest = l2(forest, f), mars = l2(mars, f) }
  end,
}

local means = runs:group_by("n"):summarise():select("n,forest,mars")
local first, last = means[1], means[#means]
local rate = means:tail(2):line("n", "forest", { log = "xy" })
e:claim(
  "The forest has not converged at the largest size.",
  rate < -0.03,
  "At n = %d its error still goes as n^%.2f (test: a power under -0.03).",
  last.n,
  rate
)
e:claim(
  "On large tables its error is clearly below that of MARS.",
  last.forest < 0.9 * last.mars,
  "At n = %d it is %.3f against %.3f (test: a tenth less).",
  last.n,
  last.forest,
  last.mars
)
local small = runs:filter(runs.n:le(math.max(500, first.n)))
e:claim(
  "On small tables MARS is the better.",
  small.mars:mean() < small.forest:mean(),
  "Up to n = %d its error averages %.3f, and the forest's %.3f.",
  small.n:max(),
  small.mars:mean(),
  small.forest:mean()
)

local axes = { x = "n", y = { "forest", "mars" }, ylabel = "relative L2 error" }
return e:report(plot.line(runs, axes), means)
