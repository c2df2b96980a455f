-- The exact first-order indices of an additive MARS, for each function's most and least important
-- input. An additive fit's indices sum to 1, so the reference lines are the true S scaled likewise.
local e, set = experiment({
  name = "figure-4.2",
  title = "Figure 4.2: the indices of MARS as the data grow",
  quick = { n = array({ 50 }):concat(range(500, 5000, 500)), replicates = 50, max_terms = 21 },
  full = { n = range(50, 5000, 50), replicates = 200 },
}, ...)

local functions = { g = fn.g(), gaussian = fn.gaussian(), oscillatory = fn.oscillatory() }
local runs = e:study {
  over = { f = functions, n = set.n },
  replicates = set.replicates,
  run = function(case)
    local m = fit.mars(case.f:sample(case.n), { degree = 1, max_terms = set.max_terms })
    local s = sobol(m)
    return {
      l2 = l2(m, case.f),
      most = s.first[1],
      least = s.first[#s.first],
      error = index_error(s, case.f, { scaled = true }),
      order = array(s.first):ranks():correlation(array(case.f:truth().first):ranks()),
    }
  end,
}

local g, oscillatory = functions.g:truth().scaled, functions.oscillatory:truth().scaled
local on_g = runs:where { f = "g", n = runs.n:max() }
local on_oscillatory = runs:where { f = "oscillatory", n = runs.n:max() }
e:claim(
  "The indices of g are well approximated, for important and unimportant inputs.",
  on_g.error:median() < 0.2,
  "At n = %d the median S1 is %.3f for a true %.3f, and S15 is %.3f for %.3f. The errors of all "
    .. "15 sum to %.2f (test: under 0.2).",
  runs.n:max(),
  on_g.most:median(),
  g.x1,
  on_g.least:median(),
  g.x15,
  on_g.error:median()
)
e:claim(
  "That is so although the model's own error is large (the abstract).",
  on_g.error:median() < 0.2 and on_g.l2:median() > 0.5,
  "Its relative L2 error is %.2f (test: over 0.5).",
  on_g.l2:median()
)
local early = runs:filter(runs.f:eq("g") & runs.n:le(1000))
early = early:where { n = early.n:max() }
e:claim(
  "For g, the order of importance is kept, and converges quickly.",
  on_g.order:median() > 0.9 and early.order:median() > 0.8,
  "The rank correlation with the true S is %.2f (test: over 0.9), and %.2f by n = %g (test: 0.8).",
  on_g.order:median(),
  early.order:median(),
  early.n:max()
)
local on_gaussian = runs:where { f = "gaussian", n = runs.n:max() }
e:claim(
  "For a second function, the Gaussian, the indices and their order are found too (section 1).",
  on_gaussian.error:median() < 0.2 and on_gaussian.order:median() > 0.9,
  "The errors sum to %.2f (test: under 0.2), and the rank correlation is %.2f (test: over 0.9).",
  on_gaussian.error:median(),
  on_gaussian.order:median()
)
e:claim(
  "Those of the oscillatory function are not well approximated.",
  on_oscillatory.error:median() >= 0.2,
  "The errors of all 10 sum to %.2f (test: 0.2 or more).",
  on_oscillatory.error:median()
)
e:claim(
  "Nor is their order kept.",
  on_oscillatory.order:median() <= 0.9,
  "The rank correlation is %.2f (test: 0.9 or less).",
  on_oscillatory.order:median()
)
e:claim(
  "Its important input gets about the same index as the unimportant one.",
  on_oscillatory.most:median() < 2 * on_oscillatory.least:median(),
  "The median S1 is %.3f for a true %.3f, and S10 is %.3f for %.3f (test: within a factor of 2).",
  on_oscillatory.most:median(),
  oscillatory.x1,
  on_oscillatory.least:median(),
  oscillatory.x10
)

local function boxes(f, y, title, truth)
  local axes = { x = "n", y = y, ylabel = "S", name = "MARS", title = title }
  return plot
    .box(runs:where { f = f }, axes)
    :with { reference = { y = truth, name = "true, scaled" } }
end
return e:report(plot.panels {
  boxes("g", "most", "g, x1", g.x1),
  boxes("g", "least", "g, x15", g.x15),
  boxes("oscillatory", "most", "oscillatory, x1", oscillatory.x1),
  boxes("oscillatory", "least", "oscillatory, x10", oscillatory.x10),
})
