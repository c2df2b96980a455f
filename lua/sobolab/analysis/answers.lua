-- The questions that follow the shares of variance: what the output is like, which way each input
-- moves it, how likely an event is, and what would happen if. docs/methods.md gives the methods.
local asked = require "sobolab.analysis.answers.asked"
local calibration = require "sobolab.analysis.answers.calibration"
local effects = require "sobolab.analysis.answers.effects"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local measure = require "sobolab.measures.measure"
local measures = require "sobolab.analysis.answers.measures"
local moments = require "sobolab.analysis.answers.moments"
local named = require "sobolab.data.named"
local population = require "sobolab.analysis.answers.population"
local result = require "sobolab.measures.result"
local uncertainty_of = require "sobolab.analysis.answers.uncertainty"

---@param problem Problem
---@return boolean whether its rows follow the inputs' distributions
local function is_sample(problem)
  return not (problem.weights or problem.data.marks.chosen)
end

---@param analysis Analysis
---@param runs Population
---@param asking Asking
local function add_effects(analysis, runs, asking)
  local f, wanted = analysis.surrogate, {}
  local of_input = f.inputs.groups.of_input
  for input = 1, #f.inputs do
    if analysis.status[of_input and of_input[input] or input] == "matters" then
      table.insert(wanted, input)
    end
  end
  local curves, directions = effects(f, runs, wanted, asking)
  local position_of = lists.positions(f.inputs.names)
  analysis.effects = curves
  analysis.direction = named.new(
    analysis.names,
    lists.map(analysis.names, function(name)
      local input = position_of[name]
      return input and not f.inputs.labels[input] and directions[input] or false
    end)
  )
end

---@param problem Problem
---@param analysis Analysis
---@param wanted string[]
---@param asking Asking
local function add_measures(problem, analysis, wanted, asking)
  local f, rows = analysis.surrogate, is_sample(problem) and problem.data or nil
  local estimates, notes = measures.of(f, population.of(f), wanted, asking, rows)
  for key, estimate in pairs(estimates) do
    measure.write(analysis, key, estimate)
  end
  lists.extend(analysis.notes, notes)
  result.new(analysis)
end

---@param problem Problem
---@param inference Inference
---@param analysis Analysis gains the answers, and its surrogate its uncertainty
---@param questions Questions
---@param start integer the seed
return function(problem, inference, analysis, questions, start)
  local f, asking = analysis.surrogate, { seed = start, level = problem.level }
  f.uncertainty = uncertainty_of(problem, inference, analysis.held_out)
  local runs = population.of(f)
  maps.update(analysis, moments(f, runs, asking))
  analysis.seed, analysis.sd = start, math.sqrt(analysis.variance)
  analysis.sd_lo = math.min(analysis.sd_lo, analysis.sd)
  analysis.sd_hi = math.max(analysis.sd_hi, analysis.sd)
  add_effects(analysis, runs, asking)
  analysis.is_sample = is_sample(problem) and not problem.rows.may_be_dependent
  asked.add(analysis, questions)
  if questions.measures then
    add_measures(problem, analysis, questions.measures, asking)
  end
  if questions.is_one_of_many then
    f.uncertainty = nil
  elseif is_sample(problem) and not f.uncertainty.values.is_binary then
    f.uncertainty.calibration = calibration(f, runs, problem.data, analysis.held_out, start)
  end
end
