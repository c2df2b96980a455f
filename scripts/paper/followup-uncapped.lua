-- The paper's MARS stops improving near n = 1000, at about 20 terms. That cap comes from earth's
-- shortened search, not from the method. Here is Figure 4.1 with it and without it.
local e, set = experiment({
  name = "followup-uncapped",
  title = "Follow-up: MARS without the cap on its terms",
  quick = { f = "g", n = { 100, 300, 1000, 3000, 10000, 30000, 100000 }, replicates = 6 },
  full = { n = logspace(100, 1e6, 13):round(), replicates = 50 },
}, ...)

local f = fn[set.f]()
local anova = f:anova(1)
local models = { capped = { max_terms = 21 }, uncapped = { max_terms = 201, threshold = 1e-6 } }
local runs = e:study {
  over = { model = models, n = set.n },
  replicates = set.replicates,
  run = function(case)
    local m = fit.mars(f:sample(case.n), case.model)
    local error = index_error(sobol(m), f, { scaled = true })
    return { terms = m.terms, to_anova = l2(m, anova), index_error = error }
  end,
}

local means = runs:group_by("model,n"):summarise():drop("count,replicate")
local capped, uncapped = means:where { model = "capped" }, means:where { model = "uncapped" }
local with, without = capped[#capped], uncapped[#uncapped]
local rate = uncapped:tail(3):line("n", "to_anova", { log = "xy" })
e:claim(
  "The cap is why the error levels off (section 4.1).",
  without.to_anova < 0.75 * with.to_anova and rate < -0.2,
  "At n = %d the error against the ANOVA is %.3f with it, and %.3f on %.0f terms without it (test: "
    .. "a quarter less), still falling as n^%.2f (test: a power under -0.2).",
  with.n,
  with.to_anova,
  without.to_anova,
  without.terms,
  rate
)
e:claim(
  "Beyond the paper: without the cap, the indices are closer too.",
  without.index_error < with.index_error,
  "The scaled S have a summed error of %.3f, against %.3f with the cap.",
  without.index_error,
  with.index_error
)

local function curves(y, title)
  return plot.line(runs, { x = "n", y = y, by = "model", log = "xy", ylabel = "", title = title })
end
return e:report(plot.panels {
  curves("terms", "Terms"),
  curves("to_anova", "Error against the ANOVA"),
  curves("index_error", "Error of the scaled S"),
})
