-- An additive MARS on ever more rows of the g-function: its size, and its relative L2 error against
-- the function and against its first-order ANOVA. max_terms stands in for earth's cap.
local e, set = experiment({
  name = "figure-4.1",
  title = "Figure 4.1: MARS converges to the first-order ANOVA",
  quick = {
    n = { 50, 100, 150, 200, 300, 500, 700, 1000, 1500, 2000, 3000, 4000, 5000 },
    replicates = 50,
    max_terms = 21,
  },
  full = { n = range(50, 5000, 50), replicates = 200 },
}, ...)

local f = fn.g()
local anova = f:anova(1)
local runs = e:study {
  over = { n = set.n },
  replicates = set.replicates,
  run = function(case)
    local m = fit.mars(f:sample(case.n), { degree = 1, max_terms = set.max_terms })
    return { terms = m.terms, to_function = l2(m, f), to_anova = l2(m, anova) }
  end,
}

local means = runs:group_by("n"):summarise():select("n,terms,to_function,to_anova")
local last = means[#means]
local capped = means:filter(means.terms:ge(0.95 * last.terms))[1]
e:claim(
  "The number of terms is capped at about 20, from about n = 1000.",
  math.abs(last.terms - 20) <= 2 and capped.n >= 500 and capped.n <= 2000,
  "With at most %d allowed, it ends at %.1f, and is within 5%% of that from n = %d (test: 18 to "
    .. "22; 500 to 2000).",
  set.max_terms,
  last.terms,
  capped.n
)
e:claim(
  "The error against the function levels off above 0.5.",
  last.to_function > 0.5 and last.to_function < 1.05 * l2(anova, f),
  "It is %.3f at n = %d; no additive model can go below %.3f (test: within 5%% of that).",
  last.to_function,
  last.n,
  l2(anova, f)
)
local by_2000 = means:filter(means.n:le(2000)).to_function:min()
local done = (means[1].to_function - by_2000) / (means[1].to_function - last.to_function)
e:claim(
  "It has converged by about n = 2000 (section 4.4).",
  done > 0.9 and by_2000 < 1.05 * l2(anova, f),
  "It is %.3f by then, after %.0f%% of its fall (test: 90%%, and within 5%% of the least).",
  by_2000,
  100 * done
)
e:claim(
  "The error against the ANOVA levels off at about zero.",
  last.to_anova < 0.05,
  "It is %.3f at n = %d (test: under 0.05).",
  last.to_anova,
  last.n
)

local function excess(y, color)
  local points = means:with { [y] = means[y] - means[y]:min() }
  local early = points:filter(points.n:le(1000) & points[y]:gt(0))
  local slope, intercept = early:line("n", y, { log = "xy" })
  return plot.scatter(points, { x = "n", y = y, name = y, color = color, log = "xy", ylabel = "" })
    + plot.line(early.n, math.exp(intercept) * early.n ^ slope, { color = color })
end
return e:report(plot.panels {
  plot.line(runs, { x = "n", y = "terms", title = "(a) Terms" }),
  plot.line(runs, { x = "n", y = { "to_function", "to_anova" }, title = "(b) Relative error" }),
  (excess("to_function", "blue") + excess("to_anova", "orange")):with {
    title = "(c) Error less its minimum",
  },
})
