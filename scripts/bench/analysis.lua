-- The time of one whole analysis, and of evaluating all its draws at 10,000 rows.
--   scripts/run --threads 2 scripts/bench/analysis.lua
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local fit = require "sobolab.analysis.fit"
local infer = require "sobolab.analysis.infer"
local interpret = require "sobolab.analysis.interpret"
local training = require "sobolab.data.training"

---A function that no quick surrogate fits exactly, so that every step is taken.
---@param count integer of inputs
---@return Model
local function kinked(count)
  local terms = { "max(x1, x2 * x3)", "sin(4 * x4 * x5)" }
  for input = 6, count do
    table.insert(terms, ("exp(x%d * x%d) / %d"):format(input, input - 4, input - 4))
  end
  return fn.formula(table.concat(terms, " + "))
end

local rows = { { "function", "rows", "inputs", "seconds", "of CPU", "target", "10,000 rows" } }
for _, case in ipairs {
  { name = "kinked", f = kinked(10), rows = 100, target = 0.5 },
  { name = "wing weight", f = fn.wing_weight(), rows = 100, target = 0.5 },
  { name = "kinked", f = kinked(15), rows = 300, target = 1.5 },
  { name = "g", f = fn.g(), rows = 300, target = 1.5 },
} do
  local name, f, count, target = case.name, case.f, case.rows, case.target
  local runs, fresh = f:sample(count, { seed = 1 }), f.inputs:sample(10000, { seed = 2 })
  local started, calls = os.clock(), 0
  local seconds = bench.time(function()
    calls = calls + 1
    return analyze(runs, { seed = 1 })
  end)
  local work = (os.clock() - started) / calls
  local problem = interpret.problem(training.check(runs, name), {})
  local inference = infer(problem, fit.run(problem, { seed = 1 }))
  local predicting = bench.time(function()
    return inference.draws:evaluate(fresh.columns)
  end)
  table.insert(rows, { name, count, #f.inputs, seconds, work, target, predicting })
end
bench.report("One analysis", rows)
