-- Figure 3.1 gives every estimator the same base rows N, but Owen's then takes 3p + 2 runs a row
-- and Mara's 2. Here each gets the same number of runs, two later estimators join, and T is judged
-- too.
local e, set = experiment({
  name = "followup-estimators",
  title = "Follow-up: the estimators at equal cost, for S and T",
  quick = { f = "g", runs = { 5000, 20000, 80000 }, design = "random", replicates = 60 },
  full = { runs = logspace(5000, 640000, 8):round(), replicates = 200 },
}, ...)

local f, runs_a_row = fn[set.f](), {}
local of_the_paper =
  { "sobol", "sobol2002", "sobol2007", "jansen", "martinez", "eff", "mara", "owen" }
local methods = array(of_the_paper):concat { "saltelli", "azzini" }
for _, method in ipairs(methods) do
  runs_a_row[method] = sobol(f, { method = method, n = 64, design = "random" }).runs // 64
end
local runs = e:study {
  over = { method = methods, runs = set.runs },
  replicates = set.replicates,
  run = function(case)
    local n = case.runs // runs_a_row[case.method]
    local s = sobol(f, { method = case.method, n = n, design = set.design })
    return {
      relative_S = index_error(s, f, { relative = true }),
      S = index_error(s, f, { of = "first" }),
      T = s.total and index_error(s, f, { of = "total" }),
    }
  end,
}

local means = runs:group_by("method,runs"):summarise():select("method,runs,relative_S,S,T")
local largest = means:where({ runs = means.runs:max() }):sort("relative_S")
local rivals = largest:filter(function(row)
  return array(of_the_paper):eq(row.method):sum() == 1 and row.method ~= "owen"
end)
local owen, panels = largest:where({ method = "owen" })[1], {}
for _, measure in ipairs { "relative_S", "S", "T" } do
  local rival, best = rivals:sort(measure)[1], largest:sort(measure)[1]
  e:claim(
    ("At equal cost, Owen's is still the best of the eight by the error in %s."):format(measure),
    owen[measure] < rival[measure],
    "With %d runs it has %.3f, and %s has %.3f. The best of all ten is %s, with %.3f.",
    owen.runs,
    owen[measure],
    rival.method,
    rival[measure],
    best.method,
    best[measure]
  )
  local judged = largest:filter(~largest[measure]:missing()):sort(measure)
  panels[#panels + 1] =
    plot.bar(judged, { x = "method", y = measure, title = "Error in " .. measure })
end

return e:report(plot.panels(panels), largest)
