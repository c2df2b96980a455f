-- Figure 4.2 as the number of inputs p grows, with a_i = i p / 30 - 1. The paper gives no n: here
-- it is the 2,000 by which MARS has converged on 15 inputs. The penalty is earth's at every p.
-- The paper calls the first 10 inputs important, and the rest unimportant.
local e, set = experiment({
  name = "figure-4.3",
  title = "Figure 4.3: the indices of MARS as the inputs grow",
  quick = { p = { 5, 25, 50, 100, 150, 200, 250, 300 }, n = 2000, replicates = 25, max_terms = 21 },
  full = { p = range(5, 300, 5), replicates = 200 },
}, ...)

local functions, truths = {}, {}
for _, p in ipairs(set.p) do
  assert(p >= 5, "p must be 5 or more, since x5 is drawn")
  functions[p] = fn.g { a = range(1, p) * p / 30 - 1 }
  truths[p] = functions[p]:truth()
end
local runs = e:study {
  over = { p = set.p },
  replicates = set.replicates,
  run = function(case)
    local options = { degree = 1, max_terms = set.max_terms, penalty = 2 }
    local s, truth = sobol(fit.mars(functions[case.p]:sample(set.n), options)), truths[case.p]
    local has_rest = case.p > 10
    return {
      s11 = has_rest and s.first[11] or 0 / 0,
      true11 = has_rest and truth.scaled[11] or 0 / 0,
      s_rest = has_rest and array(s.first):slice(11):sum() or 0 / 0,
      true_rest = has_rest and array(truth.scaled):slice(11):sum() or 0 / 0,
      s1 = s.first[1],
      s5 = s.first[5],
      true1 = truth.scaled[1],
      true5 = truth.scaled[5],
      error = index_error(s, truth, { scaled = true }),
      in_order = s.first[1] > s.first[2] and s.first[2] > s.first[3] and s.first[3] > s.first[5],
    }
  end,
}

local means = runs:group_by("p"):summarise()
local worst, widest = means:sort("error")[#means], means[#means]
e:claim(
  "The indices are well approximated whatever the dimension.",
  worst.error < 0.2,
  "Their errors sum to %.2f at p = %d, and at worst to %.2f, at p = %d (test: all under 0.2).",
  widest.error,
  widest.p,
  worst.error,
  worst.p
)
local least_kept = means:sort("in_order")[1]
e:claim(
  "The order of importance is kept.",
  least_kept.in_order >= 0.8,
  "S1 > S2 > S3 > S5 in %.0f%% of all fits, and at worst in %.0f%%, at p = %d (test: 80%%).",
  100 * runs.in_order:mean(),
  100 * least_kept.in_order,
  least_kept.p
)

e:claim(
  "The unimportant inputs, from x11 on, are found to be so.",
  means.s_rest:max() < 0.1,
  "At p = %d they get %.3f together, for a true %.3f, and at most %.3f at any p (test: under 0.1).",
  widest.p,
  widest.s_rest,
  widest.true_rest,
  means.s_rest:max()
)

local panels = {}
for _, drawn in ipairs {
  { "1", "x1, important" },
  { "5", "x5, important" },
  { "11", "x11, unimportant" },
  { "_rest", "all from x11 on, together" },
} do
  local found, truth = "s" .. drawn[1], "true" .. drawn[1]
  local own = runs:filter(~runs[found]:missing())
  if #own > 0 then
    local axes = { x = "p", y = found, ylabel = "S", name = "MARS", title = drawn[2] }
    local line = { x = "p", y = truth, name = "true, scaled", color = "red" }
    table.insert(panels, plot.box(own, axes) + plot.line(means, line))
  end
end
return e:report(plot.panels(panels))
