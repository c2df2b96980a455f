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
    return {
      t1 = s.total[1],
      error = index_error(s, case.f, { of = "total" }),
      first_error = index_error(s, case.f, { of = "first" }),
      l2 = l2(m, case.f),
    }
  end,
}

local means = runs:group_by("f,degree"):summarise():select("f,degree,t1,error,first_error,l2")
local panels = {}
for _, name in ipairs(set.f) do
  local f, own = functions[name], means:where { f = name }
  local additive, paired = own:where { degree = 1 }, own:where { degree = 2 }
  local deeper = own:filter(own.degree:gt(2))
  local one, two, higher = additive.error:mean(), paired.error:mean(), deeper.error:min()
  e:claim(
    ("On the %s, degree 2 markedly improves the total indices."):format(f.title),
    two < 0.75 * one,
    "Their summed error goes from %.2f to %.2f (test: down by a quarter).",
    one,
    two
  )
  e:claim(
    ("On the %s, it also lowers the model's error, and that of S."):format(f.title),
    paired.l2:mean() < additive.l2:mean()
      and paired.first_error:mean() < additive.first_error:mean(),
    "They go from %.2f to %.2f, and from %.2f to %.2f (test: both down).",
    additive.l2:mean(),
    paired.l2:mean(),
    additive.first_error:mean(),
    paired.first_error:mean()
  )
  e:claim(
    ("On the %s, higher degrees improve T and the model negligibly."):format(f.title),
    higher >= 0.75 * two and deeper.l2:min() >= 0.75 * paired.l2:mean(),
    "Their errors are %.2f and %.2f at best (test: neither down by a further quarter).",
    higher,
    deeper.l2:min()
  )
  local sum = array(f:truth().total):sum()
  e:claim(
    ("On the %s, degree 2 approximates T well (section 6)."):format(f.title),
    two < 0.2 * sum,
    "The errors sum to %.1f%% of the true T (test: under 20%%). T1 is %.3f for a true %.3f.",
    100 * two / sum,
    paired.t1:mean(),
    f:truth().total[1]
  )
  local axes = { x = "degree", y = "t1", ylabel = "T1", name = "MARS", title = f.title }
  panels[#panels + 1] = plot
    .box(runs:where { f = name }, axes)
    :with { reference = { y = f:truth().total[1], name = "true" } }
end

return e:report(plot.panels(panels), means)
