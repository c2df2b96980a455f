-- The eight estimators of R's sensitivity package on the g-function, with random rows. The error
-- is that of equation 3.4: the sum over the inputs of |estimate - S| / S.
local e, set = experiment({
  name = "figure-3.1",
  title = "Figure 3.1: eight estimators of S",
  quick = { n = { 500, 1000, 2000, 4000, 8000 }, replicates = 60 },
  full = { n = range(500, 40000, 500), replicates = 200 },
}, ...)

local f = fn.g()
local methods = { "sobol", "sobol2002", "sobol2007", "jansen", "martinez", "eff", "mara", "owen" }
local runs = e:study {
  over = { method = methods, n = set.n },
  replicates = set.replicates,
  run = function(case)
    local s = sobol(f, { method = case.method, n = case.n, design = "random" })
    return { error = index_error(s, f, { relative = true }) }
  end,
}

local means = runs:group_by("method,n"):summarise()
local ranking = means:group_by("method"):summarise({ error = { "mean", "error" } }):sort("error")
local function ratio(method, other)
  return (means:where({ method = method }).error / means:where({ method = other }).error):mean()
end

local rival = ranking:filter(ranking.method:ne("owen")).method[1]
e:claim(
  "Owen's estimator is by far the best.",
  ratio(rival, "owen") > 2,
  "Its nearest rival, %s, has %.1f times its error (test: over 2).",
  rival,
  ratio(rival, "owen")
)
for _, pair in ipairs { { "sobol2002", "sobol2007" }, { "martinez", "eff" } } do
  e:claim(
    ("The curves of %s and %s overlap."):format(pair[1], pair[2]),
    math.abs(ratio(pair[1], pair[2]) - 1) < 0.15,
    "The ratio of their errors is %.2f (test: within 0.15 of 1).",
    ratio(pair[1], pair[2])
  )
end
local rate = means:where({ method = "owen" }):line("n", "error", { log = "xy" })
e:claim(
  "Monte Carlo error falls as 1/sqrt(N) (section 1).",
  math.abs(rate + 0.5) < 0.1,
  "Owen's error goes as N^%.2f (test: within 0.1 of -0.5).",
  rate
)

local axes = { x = "n", y = "error", by = "method", log = "xy", xlabel = "base rows N" }
return e:report(plot.line(means, axes), ranking)
