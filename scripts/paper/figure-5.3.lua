-- x1's share of the derivative measure I, for the g-function of Figure 5.2: in truth, and by Morris
-- screening of a MARS fit. The fit's exact derivatives show how much of the error is the fit's own.
-- The paper has two I, E|df/dx| (equation 1.1) and E[(df/dx)^2] (5.2), and both are shown. It gives
-- no Morris settings: these are the classical ones.
local e, set = experiment({
  name = "figure-5.3",
  title = "Figure 5.3: Morris screening of a MARS fit",
  quick = { beta = range(-0.5, 5, 0.5), n = 1000, trajectories = 10, levels = 4, replicates = 20 },
  full = { beta = range(-0.9, 5, 0.1), replicates = 200 },
}, ...)

local function shares(from, absolute, squared)
  absolute, squared = array(absolute), array(squared)
  return {
    from = from,
    absolute = absolute[1] / absolute:sum(),
    squared = squared[1] / squared:sum(),
  }
end
local runs = e:study {
  over = { beta = set.beta },
  replicates = set.replicates,
  run = function(case)
    local f = fn.g { a = { case.beta, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3 } }
    local m = fit.mars(f:sample(set.n), { degree = 1, max_terms = 21 })
    local screen = morris(m, { trajectories = set.trajectories, levels = set.levels })
    local truth, exact = dgsm(f), dgsm(m)
    local mean_square = array(screen.mu) ^ 2 + array(screen.sigma) ^ 2 * (1 - 1 / set.trajectories)
    return {
      shares("truth", truth.absolute, truth.squared),
      shares("Morris on MARS", screen.mu_star, mean_square),
      shares("MARS, exact", exact.absolute, exact.squared),
    }
  end,
}

local truth, screened = runs:where { from = "truth" }, runs:where { from = "Morris on MARS" }
local panels, is_zero = {}, screened.absolute:lt(1e-12)
for _, measure in ipairs { "absolute", "squared" } do
  local ratio = screened[measure] / truth[measure]
  local own_ratio = runs:where({ from = "MARS, exact" })[measure] / truth[measure]
  local misses = (ratio - 1):abs()
  e:claim(
    ("Morris estimates the share poorly, with erratic overestimates (%s slopes)."):format(measure),
    misses:median() > 0.25 and ratio:max() > 2,
    "Its median relative error is %.2f (test: over 0.25), and it is up to %.1f times too high "
      .. "(test: over 2). With the fit's exact derivatives the error is %.2f. %d of the %d "
      .. "estimates are zero.",
    misses:median(),
    ratio:max(),
    (own_ratio - 1):abs():median(),
    is_zero:sum(),
    #screened
  )
  e:claim(
    ("It is especially poor when a_1 > 0 (%s slopes)."):format(measure),
    misses:filter(truth.beta:gt(0)):median() > misses:filter(truth.beta:le(0)):median(),
    "The median relative error is %.2f there, and %.2f elsewhere.",
    misses:filter(truth.beta:gt(0)):median(),
    misses:filter(truth.beta:le(0)):median()
  )
  local axes = { x = "beta", y = measure, name = "each estimate", ylabel = "x1's share" }
  axes.title = ("I from %s slopes"):format(measure)
  panels[#panels + 1] = plot.scatter(screened, axes)
    + plot.line(truth, { x = "beta", y = measure, name = "true", color = "red" })
end

-- Points at zero hide each other, so they are counted.
local zeros = screened:with({ zero = is_zero }):group_by("beta"):summarise()
local title = ("%d of %d estimates are zero"):format(is_zero:sum(), #screened)
local axes = { x = "beta", y = "zero", ylabel = "share of estimates", ylim = { 0, 1 } }
table.insert(panels, plot.bar(zeros, axes):with { title = title })

return e:report(plot.panels(panels))
