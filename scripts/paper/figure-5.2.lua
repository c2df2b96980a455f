-- T1 and D1, both exact, for a g-function with a_1 = beta. The paper's footnote lists 14 values of
-- a for 15 inputs: here they are beta, nine 0s and five 3s. It gives no range for beta.
local e, set = experiment({
  name = "figure-5.2",
  title = "Figure 5.2: where derivatives and variance agree",
  quick = { beta = range(-0.75, 5, 0.25) },
  full = { beta = range(-0.95, 5, 0.05) },
}, ...)

local runs = e:study {
  over = { beta = set.beta },
  run = function(case)
    local found = dgsm(fn.g { a = { case.beta, 0, 0, 0, 0, 0, 0, 0, 0, 0, 3, 3, 3, 3, 3 } })
    return { T1 = found.total[1], D1 = found.index[1] }
  end,
}

local gap = (runs.T1 - runs.D1):abs():max()
e:claim(
  "On the g-function, T1 and D1 are identical for every beta.",
  gap < 1e-9,
  "While T1 ranges from %.3f to %.3f, they differ by %.0e at most (test: under 1e-9).",
  runs.T1:min(),
  runs.T1:max(),
  gap
)

return e:report(
  plot.line(runs, { x = "beta", y = "T1", name = "T1", ylabel = "index" })
    + plot.scatter(runs, { x = "beta", y = "D1", name = "D1" })
)
