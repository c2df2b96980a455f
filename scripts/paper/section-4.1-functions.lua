-- Figure 4.1 for the paper's other two functions, of which it gives only a sentence.
local e, set = experiment({
  name = "section-4.1-functions",
  title = "Section 4.1: MARS on the other two functions",
  quick = {
    f = { "gaussian", "oscillatory" },
    n = { 100, 200, 500, 1000, 2000, 3500, 5000 },
    replicates = 40,
    max_terms = 21,
  },
  full = { n = range(50, 5000, 50), replicates = 200 },
}, ...)

local functions, anovas = {}, {}
for _, name in ipairs(set.f) do
  functions[name] = fn[name]()
  anovas[name] = functions[name]:anova(1)
end
local runs = e:study {
  over = { f = set.f, n = set.n },
  replicates = set.replicates,
  run = function(case)
    local f = functions[case.f]
    local m = fit.mars(f:sample(case.n), { degree = 1, max_terms = set.max_terms })
    return { terms = m.terms, to_function = l2(m, f), to_anova = l2(m, anovas[case.f]) }
  end,
}

local medians = runs:group_by("f,n"):summarise {
  terms = { "median", "terms" },
  to_function = { "median", "to_function" },
  to_anova = { "median", "to_anova" },
}
for _, name in ipairs(set.f) do
  local own, floor = medians:where { f = name }, l2(anovas[name], functions[name])
  local first, last = own[1], own[#own]
  e:claim(
    ("The %s shows the trends of g: the error falls, then levels off."):format(
      functions[name].title
    ),
    last.to_anova < first.to_anova and last.to_function < 1.1 * floor,
    "From n = %d to %d, the median error against the ANOVA goes from %.2f to %.2f. Against the "
      .. "function it ends at %.3f, and the least possible is %.3f (test: within 10%%).",
    first.n,
    last.n,
    first.to_anova,
    last.to_anova,
    last.to_function,
    floor
  )
end

local function curves(y, title)
  return plot.line(medians, { x = "n", y = y, by = "f", ylabel = "median", title = title })
end
return e:report(plot.panels {
  curves("terms", "Terms"),
  curves("to_function", "Error against the function"),
  curves("to_anova", "Error against the ANOVA"),
})
