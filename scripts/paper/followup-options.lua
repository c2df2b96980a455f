-- The paper ends by asking which options of MARS give the best indices. Every combination below is
-- fitted to the same rows, and judged by the summed error of S and T, with no rescaling.
local e, set = experiment({
  name = "followup-options",
  title = "Follow-up: which options of MARS give the best indices",
  quick = {
    f = { "g", "gaussian", "ishigami" },
    n = 1000,
    degree = { 1, 2, 3, 5 },
    max_terms = { 21, 51, 101 },
    penalty = { 0, 3, 10 },
    threshold = { 1e-5, 1e-3 },
    replicates = 4,
  },
  full = { max_terms = { 21, 51, 101, 201 }, threshold = { 1e-5, 1e-3, 1e-2 }, replicates = 30 },
}, ...)

local functions, first_seed = {}, math.random(1 << 40)
for _, name in ipairs(set.f) do
  functions[name] = fn[name]()
end
local runs = e:study {
  over = {
    f = functions,
    degree = set.degree,
    max_terms = set.max_terms,
    penalty = set.penalty,
    threshold = set.threshold,
  },
  replicates = set.replicates,
  run = function(case)
    local m = fit.mars(case.f:sample(set.n, { seed = first_seed + case.replicate }), {
      degree = case.degree,
      max_terms = case.max_terms,
      penalty = case.penalty,
      threshold = case.threshold,
    })
    return { error = index_error(sobol(m), case.f) }
  end,
}

local options = { "degree", "max_terms", "penalty", "threshold" }
local means =
  runs:group_by({ "f", table.unpack(options) }):summarise { error = { "mean", "error" } }
local winners, panels = means:head(0), {}
for _, name in ipairs(set.f) do
  local own = means:where({ f = name }):sort("error")
  local paired = own:filter(own.degree:le(2))
  local modest = paired:filter(paired.max_terms:le(51)).error:min()
  if name == "g" or name == "gaussian" then -- the paper speaks of these two alone
    e:claim(
      ("On %s, degrees above 2 add little (section 4.3), also with other options."):format(name),
      own.error[1] >= 0.75 * paired.error:min(),
      "The least error is %.3f up to degree 2, and %.3f of all (test: not down by a quarter).",
      paired.error:min(),
      own.error[1]
    )
  end
  e:claim(
    ("Beyond the paper: on %s, degree 2 and a few dozen terms are enough."):format(name),
    own.error[1] >= 0.75 * modest,
    "They give an error of %.3f at best, and the best options %.3f (test: not down by a quarter).",
    modest,
    own.error[1]
  )
  winners = winners:append(own:head(3))
end

for position, option in ipairs(options) do
  local best = means:group_by({ "f", option }):summarise { error = { "min", "error" } }
  local axes = { x = option, y = "error", by = "f", points = true, ylabel = "least error" }
  panels[position] = plot.line(best, axes):with { log = option == "threshold" and "xy" or "y" }
end
return e:report(plot.panels(panels), winners)
