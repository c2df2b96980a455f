-- The total index of x1, exact for each fit, as MARS is allowed deeper interactions. The paper
-- gives no n: here it is the 2,000 by which an additive MARS has converged. The other options are
-- earth's.
local e, set = experiment({
  name = "figure-4.4",
  title = "Figure 4.4: total indices and the degree of MARS",
  quick = { f = { "g", "gaussian" }, degree = range(1, 5), n = 2000, replicates = 20 },
  full = { replicates = 200 },
}, ...)

local functions = {}
for _, name in ipairs(set.f) do
  functions[name] = fn[name]()
end
local runs = e:study {
  over = { f = functions, degree = set.degree },
  replicates = set.replicates,
  run = function(case)
    local m = fit.mars(case.f:sample(set.n), { degree = case.degree })
    local s = sobol(m)
    return { t1 = s.total[1], error = index_error(s, case.f, { of = "total" }), l2 = l2(m, case.f) }
  end,
}

local means, panels = runs:group_by("f,degree"):summarise():select("f,degree,t1,error,l2"), {}
for _, name in ipairs(set.f) do
  local f, own = functions[name], means:where { f = name }
  local one, two = own:where({ degree = 1 }).error:mean(), own:where({ degree = 2 }).error:mean()
  local higher = own:filter(own.degree:gt(2)).error:min()
  e:claim(
    ("On the %s, degree 2 markedly improves the total indices."):format(f.title),
    two < 0.75 * one,
    "Their summed error goes from %.2f to %.2f (test: down by a quarter).",
    one,
    two
  )
  e:claim(
    ("On the %s, higher degrees improve them negligibly."):format(f.title),
    higher >= 0.75 * two,
    "It goes from %.2f to %.2f at best (test: not down by a further quarter).",
    two,
    higher
  )
  local axes = { x = "degree", y = "t1", ylabel = "T1", name = "MARS", title = f.title }
  panels[#panels + 1] = plot
    .box(runs:where { f = name }, axes)
    :with { reference = { y = f:truth().total[1], name = "true" } }
end

return e:report(plot.panels(panels), means)
