-- Figure 4.6 for the paper's other two functions, of which it gives only a sentence. x1 is the most
-- important input of each, and the last is the least.
local e, set = experiment({
  name = "section-4.5-functions",
  title = "Section 4.5: the forest on the other two functions",
  quick = { n = { 500, 2000, 3500, 5000 }, replicates = 5, trees = 100 },
  full = { n = range(500, 10000, 500), replicates = 100, trees = 500 },
}, ...)

local functions = { gaussian = fn.gaussian(), oscillatory = fn.oscillatory() }
local runs = e:study {
  over = { f = functions, n = set.n },
  replicates = set.replicates,
  run = function(case)
    local s = sobol(fit.forest(case.f:sample(case.n), { trees = set.trees }), { tolerance = 0.05 })
    local order = array(s.first):ranks():correlation(array(case.f:truth().first):ranks())
    return { most = s.first[1], least = s.first[#s.first], order = order }
  end,
}

local gaussian, oscillatory = functions.gaussian:truth().first, functions.oscillatory:truth().first
local on_gaussian = runs:where { f = "gaussian", n = runs.n:max() }
local on_oscillatory = runs:where { f = "oscillatory", n = runs.n:max() }
e:claim(
  "As on g, the Gaussian function's important inputs are overestimated, and the rest near zero.",
  on_gaussian.most:mean() > 1.2 * gaussian.x1 and on_gaussian.least:mean() < 0.005,
  "At n = %d, S1 is %.3f for a true %.3f (test: a fifth too high), and S20 is %.4f for %.4f "
    .. "(test: under 0.005).",
  runs.n:max(),
  on_gaussian.most:mean(),
  gaussian.x1,
  on_gaussian.least:mean(),
  gaussian.x20
)
e:claim(
  "It finds the order of the Gaussian function's inputs (section 1).",
  on_gaussian.order:mean() > 0.9,
  "The rank correlation of its S with the truth is %.2f (test: over 0.9).",
  on_gaussian.order:mean()
)
e:claim(
  "The forest does not capture the importance of the oscillatory function's inputs.",
  on_oscillatory.order:mean() < 0.9,
  "The rank correlation of its S with the truth is %.2f (test: under 0.9). S1 is %.3f for a "
    .. "true %.3f.",
  on_oscillatory.order:mean(),
  on_oscillatory.most:mean(),
  oscillatory.x1
)

local function boxes(f, y, title, truth)
  local axes = { x = "n", y = y, ylabel = "S", name = "forest", title = title }
  return plot.box(runs:where { f = f }, axes):with { reference = { y = truth, name = "true" } }
end
return e:report(plot.panels {
  boxes("gaussian", "most", "Gaussian, x1", gaussian.x1),
  boxes("gaussian", "least", "Gaussian, x20", gaussian.x20),
  boxes("oscillatory", "most", "oscillatory, x1", oscillatory.x1),
  boxes("oscillatory", "least", "oscillatory, x10", oscillatory.x10),
})
