-- The oscillatory function in five inputs, all at the frequency c. The paper gives neither n nor
-- the growth rates: here they are the 2,000 by which MARS has converged on g, and the first five
-- d_i.
local e, set = experiment({
  name = "section-4.2-frequency",
  title = "Section 4.2: MARS as the frequency rises",
  quick = { c = range(1, 10), n = 2000, replicates = 40, max_terms = 21 },
  full = { replicates = 200 },
}, ...)

local functions = {}
for _, c in ipairs(set.c) do
  functions[c] = fn.oscillatory { p = 5, c = c }
end
local runs = e:study {
  over = { c = set.c },
  replicates = set.replicates,
  run = function(case)
    local f = functions[case.c]
    local m = fit.mars(f:sample(set.n), { degree = 1, max_terms = set.max_terms })
    return { error = index_error(sobol(m), f, { scaled = true }) }
  end,
}

local medians = runs:group_by("c"):summarise { error = { "median", "error" } }
local at_one, fastest = medians:where({ c = 1 }).error:mean(), medians[#medians]
e:claim(
  "At frequency 1 the indices are well approximated, as for g.",
  at_one < 0.2,
  "Their errors sum to %.2f, in the median (test: under 0.2).",
  at_one
)
local trend = medians.c:ranks():correlation(medians.error:ranks())
e:claim(
  "MARS does worse as the frequency rises.",
  trend > 0.5,
  "At c = %g they sum to %.2f. The rank correlation with c is %.2f (test: over 0.5).",
  fastest.c,
  fastest.error,
  trend
)

return e:report(plot.box(runs, { x = "c", y = "error", ylabel = "summed error" }))
