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
  local f, own = functions[name], medians:where { f = name }
  local mean, variance = f:truth().mean, f:truth().variance
  local of_constant, least = math.sqrt(variance / (variance + mean ^ 2)), l2(anovas[name], f)
  local first, last = own[1], own[#own]
  local halfway = own:filter(own.n:le(math.max(last.n / 2, first.n))):tail(1)[1]
  local gain = (of_constant - last.to_function) / (of_constant - least)
  e:claim(
    ("On the %s, as on g, the error falls to near the least possible."):format(f.title),
    gain > 0.75,
    "At n = %d its median is %.3f. A constant has %.3f, and no additive model can go below %.3f: "
      .. "so it has come %.0f%% of the way (test: over 75%%).",
    last.n,
    last.to_function,
    of_constant,
    least,
    100 * gain
  )
  local fall, late_fall = first.to_anova - last.to_anova, halfway.to_anova - last.to_anova
  e:claim(
    ("On the %s, the error against the ANOVA falls, then levels off."):format(f.title),
    fall > first.to_anova / 3 and gain > 0.1 and late_fall < fall / 4,
    "It is %.2f at n = %d, %.2f at %d and %.2f at %d (test: down by a third, to better than a "
      .. "constant, with under a quarter of that fall in the last stretch).",
    first.to_anova,
    first.n,
    halfway.to_anova,
    halfway.n,
    last.to_anova,
    last.n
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
