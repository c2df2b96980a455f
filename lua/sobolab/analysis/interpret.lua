-- The first stage: what the rows are, and so which problem is to be solved.
local chosen_rows = require "sobolab.analysis.interpret.chosen_rows"
local declared = require "sobolab.analysis.interpret.declared"
local dependence = require "sobolab.analysis.interpret.dependence"
local lists = require "sobolab.base.lists"
local rows_of = require "sobolab.analysis.interpret.rows"
local wild_rows = require "sobolab.analysis.interpret.wild_rows"

local interpret = {}

---@class Problem one output, ready to fit
---@field data Training the table's complete rows
---@field rows Rows its distinct rows, in clusters
---@field weights? Array of those, if they do not follow the inputs' distributions
---@field dependence? Ties nil for independent inputs
---@field limits Limit[] on what may be claimed
---@field level number of the intervals
---@field deterministic? boolean the user says that the output has no noise

---@class Limit something that the rows cannot show, whatever the fit says
---@field sentence? string for the verdict
---@field notes? string[]
---@field no_lower_bounds? boolean no input can be shown to matter
---@field all_may_reach? number a total index that cannot be ruled out for any input
---@field may_reach? table<string, number> the same, for some inputs
---@field ties_inputs? boolean the rows that are left may tie inputs that the study did not
---@field unless_q2? number it lapses if the fit predicts this well

local LEVEL = 0.95

---Enough for the fit stage alone, which does not ask whether the inputs are dependent.
---@param data Training
---@return Problem
function interpret.problem_to_fit(data)
  local rows = rows_of.prepare(data)
  if data.marks.chosen then
    chosen_rows.check_declared(data)
    return { data = data, rows = rows, limits = lists.copy(data.limits), level = LEVEL }
  end
  local given = rows.data.marks.weights
  return {
    data = data,
    rows = rows,
    weights = given and given / given:mean() or declared.weights(rows),
    limits = lists.concat(data.limits, { wild_rows(data) }, { rows.limit }),
    level = LEVEL,
  }
end

---@param data Training
---@param options {level?: number, dependent?: boolean|"auto", noise?: "auto"|"none"}
---@return Problem
function interpret.problem(data, options)
  local problem = interpret.problem_to_fit(data)
  -- Weights that make inputs dependent have become repeats, and chosen rows only look dependent.
  if not (data.marks.weights or data.marks.chosen) then
    problem.dependence =
      dependence.decide(problem.rows, options.dependent, problem.weights ~= nil, data.correlated)
  end
  problem.deterministic = options.noise == "none"
  problem.level = options.level or LEVEL
  return problem
end

return interpret
