-- Figure 3.1 gives every estimator the same base rows N, but Owen's then takes 3p + 2 runs a row
-- and Mara's 2. Here each gets the same number of runs, two later estimators join, and T is judged
-- too.
local e, set = experiment({
  name = "followup-estimators",
  title = "Follow-up: the estimators at equal cost, for S and T",
  quick = { f = "g", runs = 80000, design = "random", replicates = 200 },
  full = { runs = 680000 },
}, ...)

local f = fn[set.f]()
local rivals = { "sobol", "sobol2002", "sobol2007", "jansen", "martinez", "eff", "mara" }
local runs = e:study {
  over = { method = { "owen", "saltelli", "azzini", table.unpack(rivals) } },
  replicates = set.replicates,
  run = function(case)
    local runs_a_row = sobol(f, { method = case.method, n = 16, design = "random" }).runs // 16
    local s = sobol(f, { method = case.method, n = set.runs // runs_a_row, design = set.design })
    return {
      relative = index_error(s, f, { relative = true }),
      S = index_error(s, f, { of = "first" }),
      T = s.total and index_error(s, f, { of = "total" }),
      runs = s.runs,
    }
  end,
}

local means =
  runs:group_by("method"):summarise():select("method,runs,relative,S,T"):sort("relative")
local owen = means:where({ method = "owen" })[1]
local others = means:filter(function(row)
  return array(rivals):eq(row.method):sum() > 0
end)
local titles, panels = { relative = "Relative error of S", S = "Error of S", T = "Error of T" }, {}
for position, measure in ipairs { "relative", "S", "T" } do
  local rival, ranked =
    others:sort(measure)[1], means:filter(~means[measure]:missing()):sort(measure)
  e:claim(
    ("Beyond the paper: at equal cost, Owen's is the best of the eight. %s."):format(
      titles[measure]
    ),
    owen[measure] < rival[measure],
    "It has %.3f, and %s has %.3f. The best of all ten is %s, with %.3f.",
    owen[measure],
    rival.method,
    rival[measure],
    ranked.method[1],
    ranked[measure][1]
  )
  panels[position] = plot.bar(ranked.method:list(), ranked[measure], { title = titles[measure] })
end

return e:report(plot.panels(panels), means)
