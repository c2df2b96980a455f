-- The first stage: what the rows are, and so which problem is to be solved.
local declared = require "sobolab.analysis.interpret.declared"
local dependence = require "sobolab.analysis.interpret.dependence"
local rows_of = require "sobolab.analysis.interpret.rows"

local interpret = {}

---@class Problem one output, ready to fit
---@field data Training the table's complete rows
---@field rows Rows its distinct rows, in clusters
---@field weights? Array of those, if they do not follow the inputs' distributions
---@field dependence? Ties nil for independent inputs
---@field level number of the intervals
---@field deterministic? boolean the user says that the output has no noise

local LEVEL = 0.95

---Enough for the fit stage alone, which does not ask whether the inputs are dependent.
---@param data Training
---@return Problem
function interpret.problem_to_fit(data)
  local rows = rows_of.prepare(data)
  return { data = data, rows = rows, weights = declared.weights(rows), level = LEVEL }
end

---@param data Training
---@param options {level?: number, dependent?: boolean|"auto", noise?: "auto"|"none"}
---@return Problem
function interpret.problem(data, options)
  local problem = interpret.problem_to_fit(data)
  problem.dependence = dependence.decide(problem.rows, options.dependent, problem.weights ~= nil)
  problem.deterministic = options.noise == "none"
  problem.level = options.level or LEVEL
  return problem
end

return interpret
