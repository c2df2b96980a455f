-- A random forest's first-order indices on the g-function. The paper judges them against the true
-- S, but those of MARS against the scaled S; here both models are judged both ways.
local e, set = experiment({
  name = "figure-4.6",
  title = "Figure 4.6: the indices of a random forest",
  quick = { n = range(1000, 5000, 1000), replicates = 6, trees = 100 },
  full = { n = range(500, 10000, 500), replicates = 100, trees = 500 },
}, ...)

local f = fn.g()
local function judge(model, s)
  return {
    model = model,
    s1 = s.first.x1,
    s15 = s.first.x15,
    order = array(s.first):ranks():correlation(array(f:truth().first):ranks()),
    error = index_error(s, f, { of = "first" }),
    scaled_error = (array(s.scaled) - array(f:truth().scaled)):abs():sum(),
  }
end
local runs = e:study {
  over = { n = set.n },
  replicates = set.replicates,
  run = function(case)
    local d = f:sample(case.n)
    local forest, mars = fit.forest(d, { trees = set.trees }), fit.mars(d, { max_terms = 21 })
    return { judge("forest", sobol(forest, { tolerance = 0.05 })), judge("mars", sobol(mars)) }
  end,
}

local truth, forests = f:truth().first, runs:where { model = "forest" }
local means = runs:where({ n = runs.n:max() }):group_by("model"):summarise():drop("count,replicate")
local forest, mars = means:where({ model = "forest" })[1], means:where({ model = "mars" })[1]
e:claim(
  "The forest overestimates important inputs.",
  forest.s1 > 1.2 * truth.x1,
  "At n = %d, S1 is %.3f for a true %.3f (test: a fifth too high).",
  forest.n,
  forest.s1,
  truth.x1
)
e:claim(
  "Its indices of unimportant inputs drop close to zero.",
  forest.s15 < truth.x15,
  "S15 is %.4f for a true %.4f (test: below that).",
  forest.s15,
  truth.x15
)
e:claim(
  "Its indices are substantially worse than those of MARS.",
  forest.scaled_error > 1.5 * mars.scaled_error,
  "With all scaled to sum to 1, their summed errors are %.2f and %.2f (test: 1.5 times as much). "
    .. "Against the true S they are %.2f and %.2f.",
  forest.scaled_error,
  mars.scaled_error,
  forest.error,
  mars.error
)
e:claim(
  "It still finds the order of importance (section 1).",
  forest.order > 0.9,
  "The rank correlation with the true S is %.2f (test: over 0.9).",
  forest.order
)

local function boxes(y, title, true_index)
  local axes = { x = "n", y = y, ylabel = "S", name = "forest", title = title }
  return plot.box(forests, axes):with { reference = { y = true_index, name = "true" } }
end
return e:report(
  plot.panels { boxes("s1", "(a) x1", truth.x1), boxes("s15", "(b) x15", truth.x15) },
  means
)
