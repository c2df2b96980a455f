local code = require "sobolab.ui.dashboard.code"
local session = require "sobolab.ui.dashboard.session"
local settings = require "sobolab.ui.dashboard.settings"
local t = require "support.test"

local function run(chosen)
  local state = session.new(chosen)
  state:run_through()
  return state
end

t.test("errors fall as n grows, towards the true indices", function()
  local f = fn.formula("x1 + 2*x2 + 4*(x1 - 0.5)*(x3 - 0.5)", { noise = 0.2 })
  local state = run(settings.of_function { fn = f, to = 2000, steps = 3, estimator = "jansen" })
  local history, found = state:history(), state:outcome(1).indices
  t.near(found.first, { 3 / 19, 12 / 19, 0 }, 0.02)
  t.near(found.total, { 7 / 19, 12 / 19, 4 / 19 }, 0.02)
  t.near(history.q2[5], 19 / 36 / (19 / 36 + 0.04), 0.01) -- noise limits Q2 alone
  t.between(history.model_error[5], 0, history.model_error[1] / 3)
  t.between(history.index_error[6], history.index_error[5], history.index_error[2] / 2)
  local fitted = state:fit().surrogate
  t.near(state:outcome(1).model_errors[1] / l2(fitted, f), 1, 0.1)
end)

t.test("an additive fit is judged against the rescaled truth", function()
  local chosen = { fn = fn.ishigami(), models = { "mars" }, from = 3000, to = 3000, replicates = 1 }
  local state = run(settings.of_function(chosen))
  t.near(state:true_share("first", 2), 0.4424 / (0.4424 + 0.3139), 1e-3)
  t.between(state:history().index_error[1], 0, 0.08)
end)

t.test("methods that are compared are judged against one truth, and saved together", function()
  local models = { { "mars", degree = 1 }, { "mars", degree = 2 }, { "mars", degree = 2 } }
  table.insert(models, { "mars", degree = 2, max_terms = 5 })
  local f = fn.ishigami()
  local state =
    run(settings.of_function { fn = f, models = models, from = 500, to = 500, replicates = 1 })
  local history = state:history()
  for position = 1, 2 do
    t.near(history.index_error[position], index_error(state:outcome(position).indices, f), 1e-9)
  end
  t.between(history.index_error[2], 0, history.index_error[1] / 2)
  t.near(state:true_share("first", 2), 0.4424, 1e-3)
  t.equal(#history.model:levels(), 4)
  local saved = require "sobolab.ui.dashboard.compared_bars"(state):table()
  t.equal(#saved.series:levels(), 8)
  local own = saved:filter(saved.series:eq("MARS degree 2, total"))
  t.near(own:column("y"):sorted(), array(state:outcome(2).indices.total):sorted(), 0)
  t.near(own.truth:sorted(), array(f:truth().total):sorted(), 0)
end)

t.test("a forest that was let go is fitted again just as it was", function()
  local models = { { "forest", trees = 5 } }
  local state =
    session.new(settings.of_function { fn = fn.ishigami(), models = models, replicates = 1 })
  local contender = state.run.contenders[1]
  state.run:compute(50)
  local before = state.run:fit(contender, 50)
  state.run:compute(80)
  local after = state.run:fit(contender, 50)
  assert(before.surrogate ~= after.surrogate)
  t.near(after.predicted, before.predicted, 0)
end)

t.test("a table's last step is its ordinary analysis", function()
  local runs = fn.ishigami():sample(100)
  local chosen = settings.of_table(runs, { models = { "mars" }, steps = 2, seed = 3 })
  local whole = require("sobolab.analysis.stages").run(chosen.data, { model = "mars", seed = 3 })
  t.near(run(chosen):outcome().indices.total_hi, whole.total_hi, 0)
end)

t.test("y names a table's output, which is then no input, and the line repeats it", function()
  local d = fn.ishigami():sample(150, { seed = 1 })
  local own = data.new { { "a", d.x1 }, { "Kf", d.x2 + 2 * d.x3 }, { "b", d.x2 }, { "c", d.x3 } }
  local several = own:with { w = d.x1 ^ 2 }:declare { x = "a,b,c", y = "w,Kf" }
  local needs_x = { [own:declare { y = "c" }] = true, [own] = false, [several] = false }
  for runs, names_x in pairs(needs_x) do
    local options = { y = "kf", models = { "mars" }, steps = 1 }
    options.x = names_x and "a,b,c" or nil
    local chosen = settings.of_table(runs, options)
    local found = run(chosen):outcome().indices
    t.equal({ found.output, found.names }, { "Kf", { "a", "b", "c" } })
    t.near(found.first, { 0, 0.2, 0.8 }, 0.06)
    t.contains(code.call(chosen), names_x and 'x = {"a,b,c"}, y = "kf"' or 'y = "kf"')
  end
end)

t.test("the line that repeats a run makes the same function", function()
  for _, f in ipairs {
    fn.g { p = 4, noise = 0.1 },
    fn.g { a = { 0, 1 / 3 } },
    fn.ishigami { b = 0.05 },
    fn.borehole(),
    code.read_formula("sum(i = 1, 2, a[i] * x[i]), a = {1, pi}"),
  } do
    local line = code.call(settings.of_function { fn = f, seed = 1 })
    local again = load("return " .. line:sub(#"watch" + 1))().fn
    t.near(again:sample(5, { seed = 1 }).y, f:sample(5, { seed = 1 }).y, 0, line)
  end
end)

t.test("off a terminal demo only computes, and wrong calls name their cause", function()
  local outcome = t.sobolab { "demo", "x1 + b*x2, b = 2", "--degree", "1" }
  t.equal(outcome.status, 0)
  assert(outcome.stdout:find("x2 +0%.800") and not outcome.stdout:find("\27"), outcome.stdout)
  for cause, words in pairs {
    ["did you mean ishigami"] = { "demo", "ishigam" },
    ["did you mean forest"] = { "demo", "--model", "forrest" },
    ["has no number c; it has a, b and noise"] = { "demo", "ishigami", "--knob", "c=1,2" },
    ["NAME=1,2,5"] = { "demo", "ishigami", "--knob", "b=1,many" },
    ['no option "degree"'] = { "demo", "--model", "forest", "--degree", "2" },
  } do
    outcome = t.sobolab(words)
    t.equal(outcome.status, 2)
    t.contains(outcome.stderr, cause)
  end
  t.raises("from (500) is above to (100)", watch, { from = 500, to = 100 })
  t.raises("did you mean models", watch, { model = "mars" })
  t.raises("is constant", watch, { fn = fn.formula("0 * x1"), truth = false })
end)
