-- Each output of one group of rows, by the way that suits it: an estimator for the rows' design,
-- surrogates of its own, or the components of a field.
local arrays = require "sobolab.bind.array"
local failed_runs = require "sobolab.analysis.interpret.failed_runs"
local failure = require "sobolab.base.failure"
local field = require "sobolab.analysis.field"
local fit = require "sobolab.analysis.fit"
local fractions = require "sobolab.analysis.designs.fractions"
local interpret = require "sobolab.analysis.interpret"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local parts = require "sobolab.analysis.interpret.parts"
local questions = require "sobolab.analysis.answers.questions"
local screen = require "sobolab.measures.screen"
local side_by_side = require "sobolab.base.side_by_side"
local sobol = require "sobolab.measures.sobol"
local stages = require "sobolab.analysis.stages"
local sweeps = require "sobolab.analysis.designs.sweeps"

---@class Outputs the work on one group of rows
---@field part TablePart
---@field options AnalyzeOptions
---@field found table<string, Indices|Unanalysed>
---@field advance fun(found?: Indices) is called as each output is done

local FEWEST_IN_FIELD = 12
local MOST_CELLS_AT_ONCE = 4000000 -- each analysis copies its table several times

---A failure that is meant for the user becomes the output's entry.
---@generic T
---@param self Outputs
---@param output string
---@param work fun(): T
---@return T?
local function attempt(self, output, work)
  job.checkpoint()
  local finished, outcome = pcall(work)
  if finished then
    return outcome
  elseif not failure.is_ordinary(outcome) then
    error(outcome, 0)
  end
  self.found[output] = { output = output, failure = outcome }
  self.advance()
end

---@param self Outputs
---@param output string
---@param found Indices?
local function keep(self, output, found)
  if found then
    found.rows = found.data and found.data.table_rows or found.rows
    self.found[output] = found
    self.advance(found)
  end
end

---@param runs Table
---@param output string
---@param options AnalyzeOptions
---@return Indices
local function by_estimator(runs, output, options)
  failed_runs.refuse_infinite_inputs(runs, runs.declared.x, output)
  local settings = { y = output, level = options.level }
  local found
  if options.method == "morris" then
    found = screen(runs, settings)
  else
    settings.method = options.method
    found = sobol(runs, settings)
  end
  found.output = output
  found.rows = #(arrays.complete_rows { runs:column(output) } or runs)
  return found
end

---Designs from which no surrogate can learn are analysed at once.
---@param self Outputs
---@return fun(output: string): Problem? gives the problem of an output that needs surrogates
local function plan(self)
  local part, options = self.part, self.options
  parts.prepare(part)
  local runs, names = part.runs, part.runs.declared.x
  local x = runs:select(names).columns
  local swept = not arrays.complete_rows(x) and sweeps.find(names, x)
  local fraction = not (swept or part.reading.weights) and fractions.find(x)
  return function(output)
    local y = runs:column(output)
    if swept and not y:levels() then
      questions.refuse(options, "these rows change one input at a time")
      return keep(self, output, sweeps.analyse(swept, runs, output))
    elseif fraction and not (y:levels() or arrays.complete_rows { y } or options.groups) then
      questions.refuse(options, "these rows are a fractional factorial")
      return keep(self, output, fractions.analyse(fraction, runs, output, options.level or 0.95))
    end
    local data = parts.training(part, output, options)
    lists.extend(data.limits, { fraction and fractions.limit(fraction, names) or nil })
    return interpret.problem(data, options)
  end
end

---@param problems Problem[]
---@return Problem[][] sets that have the same inputs, rows and clusters
local function with_same_rows(problems)
  local sets, set_of = {}, {}
  for _, problem in ipairs(problems) do
    local key = ("%p %d"):format(problem.rows.data.of_inputs, problem.rows.cluster_count)
    if not set_of[key] then
      set_of[key] = {}
      table.insert(sets, set_of[key])
    end
    table.insert(set_of[key], problem)
  end
  return sets
end

---@param self Outputs
---@param problems Problem[]
local function by_surrogates(self, problems)
  ---@type FieldWork
  local work = {
    solve = function(problem, precedent)
      local solution = attempt(self, problem.data.name, function()
        return stages.solve(problem, maps.update({ precedent = precedent }, self.options))
      end)
      keep(self, problem.data.name, solution and solution.analysis)
      return solution
    end,
    keep = function(problem, analyse)
      keep(self, problem.data.name, attempt(self, problem.data.name, analyse))
    end,
  }
  local data = problems[1] and problems[1].data
  local most_at_once = data and math.max(MOST_CELLS_AT_ONCE // (data.rows * #data.x), 1)
  local may_combine = fit.model_name(self.options) == "auto" and not self.options.for_predictions
  local unrelated = {}
  for _, set in ipairs(with_same_rows(problems)) do
    if may_combine and #set >= FEWEST_IN_FIELD then
      field(set, work)
    else
      lists.extend(unrelated, set)
    end
  end
  side_by_side(unrelated, work.solve, most_at_once)
end

---@param part TablePart
---@param options AnalyzeOptions
---@param advance fun(found?: Indices)
---@return (Indices|Unanalysed)[] entries in the order of the outputs
return function(part, options, advance)
  local self, outputs = { part = part, options = options, found = {} }, part.reading.roles.y or {}
  self.advance = advance
  local problem_of, problems = not options.method and plan(self), {}
  for _, output in ipairs(outputs) do
    local problem = attempt(self, output, function()
      if not problem_of then
        keep(self, output, by_estimator(part.runs, output, options))
      end
      return problem_of and problem_of(output) or nil
    end)
    lists.extend(problems, { problem })
  end
  by_surrogates(self, problems)
  return lists.map(outputs, function(output)
    return self.found[output]
  end)
end
