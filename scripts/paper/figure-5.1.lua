-- The total index T1 and the derivative index D1 (equation 5.2) of the sine squared function, as
-- the frequency of x1 rises. Both are exact and even in beta. The paper gives no range for beta.
local e, set = experiment({
  name = "figure-5.1",
  title = "Figure 5.1: where derivatives and variance disagree",
  quick = { beta = range(0.1, 20, 0.1) },
  full = { beta = range(0.01, 20, 0.01) },
}, ...)

local runs = e:study {
  over = { beta = set.beta },
  run = function(case)
    local found = dgsm(fn.sine_squared { beta = case.beta })
    local total = array(found.total)
    local bound = array(found.bound) -- one that T refutes is withheld
    local of_bound = (total / where(bound:missing(), 0, bound)):max()
    local D1 = found.index[1]
    return { T1 = total[1], T2 = total[2], D1 = D1, sum = total:sum(), of_bound = of_bound }
  end,
}

local fast = runs:filter(runs.beta:abs():ge(1))
local fastest = runs[runs.beta:abs():order()[#runs]]
e:claim(
  "T1 stays close to 0.34, particularly for large beta.",
  (fast.T1 - 0.34):abs():max() < 0.05,
  "From |beta| = 1 on it lies between %.3f and %.3f (test: within 0.05).",
  fast.T1:min(),
  fast.T1:max()
)
local all = runs.T1:concat(runs.T2) -- x2 to x15 are alike
e:claim(
  "Every total index is about 0.34, for all values of beta.",
  (all - 0.34):abs():max() < 0.05,
  "They lie between %.3f and %.3f (test: within 0.05).",
  all:min(),
  all:max()
)
e:claim(
  "D1 approaches the sum of all total indices: by derivatives, only x1 matters.",
  fastest.D1 > 0.9 * fastest.sum,
  "At beta = %g it is %.2f, of a sum of %.2f (test: over 90%%).",
  fastest.beta,
  fastest.D1,
  fastest.sum
)
e:claim(
  "Each T is at most E[(df/dx)^2] / (pi^2 Var f).",
  runs.of_bound:max() <= 1,
  "The nearest is %.2f of its bound.",
  runs.of_bound:max()
)

return e:report(plot.line(runs, { x = "beta", y = { "T1", "D1" }, ylabel = "index" }))
