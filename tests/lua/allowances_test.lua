-- Each source of doubt in the draws, on a table where an interval misses the truth without it. Most
-- use one quick surrogate, as if model selection had chosen it.
local drawn_shares = require "sobolab.analysis.measure.shares"
local estimates = require "sobolab.analysis.measure.estimates"
local fit_stage = require "sobolab.analysis.fit"
local infer = require "sobolab.analysis.infer"
local interpret = require "sobolab.analysis.interpret"
local numbered = require("sobolab.data.inputs").numbered
local sampled = require "sobolab.analysis.measure.sampled"
local sum_of = require "sobolab.models.sum_of"
local t = require "support.test"
local training = require "sobolab.data.training"

local function sample(formula, noise, rows, seed)
  return fn.formula(formula, { noise = noise }):sample(rows, { design = "random", seed = seed })
end

local function solve(runs, options, change)
  local problem = interpret.problem(training.check(runs, "test"), options)
  local ensemble =
    fit_stage.run(problem, { seed = 1, model = options.model, degree = options.degree })
  ensemble.is_named = false
  if change then
    change(ensemble)
  end
  local inference = infer(problem, ensemble)
  local drawn = drawn_shares(problem, ensemble, inference)
  return estimates(problem, ensemble, inference, drawn), inference, ensemble
end

local function holds(estimate, input, truth)
  return estimate.low[input] <= truth and truth <= estimate.high[input] and 1 or 0
end

t.test("the draws lie about the blend, with the part that the mean takes", function()
  local d = sample("x1 + x2", 0.3, 100, 1)
  local _, inference, ensemble = solve(d, { model = "mars" }, function(ensemble)
    ensemble.members[1].weight = 0.5
  end)
  local drawn = inference.draws:evaluate { d.x1, d.x2 }
  t.near(sum_of(drawn) / #drawn, fit_stage.model(ensemble, d.inputs):predict(d), 1e-9)
end)

t.test("with no noise, what a fit misses still counts in the output's variance", function()
  local d = sample("x1 + 4 * (x2 - 0.5) * (x3 - 0.5)", nil, 400, 1)
  local found = solve(d, { degree = 1, noise = "none" })
  t.near(found.variance, 1 / 12 + 1 / 9, 0.025)
end)

t.test("noise from a few repeats is as unsure as a variance with so few degrees", function()
  local d = sample("x1 + x2", nil, 20, 1)
  local twice = d:take(range(0, 39) % 20 + 1)
  local noise = sample("0 * x1", 0.2, 40, 2).y
  local runs = twice:with({ y = twice.y + noise }):declare { y = "y", inputs = d.inputs }
  local _, inference = solve(runs, { model = "chaos" })
  t.near(inference.noise:log():sd(), math.sqrt(2 / 20), 0.06)
end)

t.statistical("the share of noise, from the held-out error, is held as often as stated", function()
  local held = 0
  for seed = 1, 40 do
    local _, inference = solve(sample("x1", 0.1, 100, seed), { model = "chaos" })
    local low, high =
      table.unpack((inference.noise + inference.unresolved):quantile({ 0.025, 0.975 }):list())
    held = held + (low <= 0.01 and 0.01 <= high and 1 or 0)
  end
  t.between(held, 33, 40)
end)

t.statistical("a fit's own scatter is not counted again in what it leaves over", function()
  local sum = 0
  for seed = 1, 6 do
    local d = sample("sin(9 * x1 * x2) + x3 * x4 * x5", nil, 60, seed)
    local _, inference, ensemble = solve(d, { model = "mars", degree = 2 })
    sum = sum + (inference.noise + inference.unresolved):median() / ensemble.held_out.missed / 6
  end
  t.between(sum, 0.3, 0.85)
end)

t.statistical("what unsteady fits miss is more often an effect, and less often noise", function()
  local function as_effect(runs, options)
    local _, inference = solve(runs, options)
    return (inference.unresolved / (inference.unresolved + inference.noise + 1e-300)):median()
  end
  t.between(as_effect(sample("abs(x1 - x2) * abs(x3 - x4)", nil, 300, 1), { degree = 3 }), 0.1, 1)
  t.between(as_effect(sample("x1 + 0 * (x2 + x3 + x4)", 0.2, 300, 1), { model = "chaos" }), 0, 0.05)
end)

t.statistical("an effect too weak for any fold to find is not ruled out", function()
  local held = 0
  for seed = 1, 8 do
    local d = sample("x1 + 0.06 * sin(60 * x2)", 0.2, 200, seed)
    held = held + holds(solve(d, { model = "chaos" }).total, 2, 0.0018 / (0.0018 + 1 / 12 + 0.04))
  end
  t.between(held, 7, 8)
end)

t.test("a named surrogate's blind spot may belong to any input", function()
  local a =
    analyze(sample("x1 + 2 * (x2 - 0.5) * (x3 - 0.5)", nil, 400, 1), { degree = 1, seed = 1 })
  t.between(0.25, a.total_lo.x2, a.total_hi.x2)
  t.between(0.75, a.total_lo.x1, a.total_hi.x1)
end)

t.test("a nearly flat fit does not correct draws that vary", function()
  local rough = { variance = array { 1, 1, 1e-6 }, first = { array { 0.3, 0.4, 0.9 } }, total = {} }
  local precise = { variance = array { 2e-6, 2e-6 }, first = { array { 0.5, 0.5 } }, total = {} }
  local found = sampled.corrected(rough, precise, array { 1, 1 })
  t.near({ found.variance[1], found.first[1][1], found.first[1][2] }, { 1, 0.3, 0.4 }, 1e-5)
end)

t.statistical("in pure noise, no surrogate shows an effect", function()
  for seed = 1, 6 do
    local found = solve(sample("0 * (x1 + x2 + x3)", 1, 60, seed), { model = "forest" })
    t.equal(array(found.total.low):max(), 0)
  end
end)

t.test("an effect may go on into a long tail that no row reaches", function()
  for _, spread in ipairs { 0.3, 1 } do
    local given = inputs { { "a", dist.lognormal(0, spread) }, { "b", dist.gamma(0.7) } }
    local d = fn.formula("0.4 * a + b", { inputs = given }):sample(60, { seed = 1 })
    local own = 0.16 * (math.exp(spread ^ 2) - 1) * math.exp(spread ^ 2)
    local first = solve(d, { model = "chaos" }).first
    t.between(own / (own + 0.7), first.low[1], first.high[1])
    t.between(first.high[1] - first.low[1], 0, 0.1 * spread)
  end
end)

t.test("an exact fit's interval is as wide as the rounding that the exact engine allows", function()
  local first = solve(sample("x1 + 2 * x2", nil, 30, 1), { model = "chaos" }).first
  t.between(0.2 + require("sobolab.measures.exact").MOST_ROUNDING, first.low[1], first.high[1])
end)

t.statistical("intervals for dependent inputs hold the closed form as often as stated", function()
  local held = 0
  for seed = 1, 20 do
    local z = numbered(3, dist.normal(0, 1)):sample(150, { design = "random", seed = seed })
    local b = 0.6 * z.x1 + 0.8 * z.x2
    local columns = { { "a", z.x1 }, { "b", b }, { "c", z.x3 }, { "y", z.x1 + 2 * b + z.x3 } }
    local found = solve(data.new(columns, { y = "y" }), { model = "chaos" })
    for input, truth in ipairs { { 2.2 ^ 2, 0.64 }, { 2.6 ^ 2, 2.56 }, { 1, 1 } } do
      held = held
        + holds(found.first, input, truth[1] / 8.4)
        + holds(found.total, input, truth[2] / 8.4)
    end
  end
  t.between(held / 120, 0.9, 1)
end)

t.test("the posterior gives more of the draws where few rows judge between poor fits", function()
  local function its_share(unexplained)
    local runs = sample("abs(x1 - x2) * x3", nil, 30, 1)
    local _, inference = solve(runs, {}, function(ensemble)
      local other = ensemble.folds.screens[1]
      ensemble.folds:fit({ other }, { 0, 1, 2, 3, 4, 5 })
      ensemble.members = { { candidate = other, weight = 1 } }
      ensemble.held_out.unexplained = unexplained
    end)
    local position = inference.fits[1].kind == "posterior" and 1 or 2
    return inference.fit_of:eq(position):mean()
  end
  t.between(its_share(1e-4), 0, 0.1)
  t.between(its_share(0.5), 0.5, 0.9)
end)
