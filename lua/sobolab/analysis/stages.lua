-- One output through the stages that follow interpret: fit, infer, measure and judge.
local add_answers = require "sobolab.analysis.answers"
local failure = require "sobolab.base.failure"
local fit = require "sobolab.analysis.fit"
local infer = require "sobolab.analysis.infer"
local interpret = require "sobolab.analysis.interpret"
local job = require "sobolab.base.job"
local judge = require "sobolab.analysis.judge"
local measure = require "sobolab.analysis.measure"
local noise = require "sobolab.analysis.answers.noise"

local stages = {}

---@class StageOptions: FitOptions
---@field level? number
---@field questions? Questions
---@field dependent? boolean|"auto"
---@field noise? "auto"|"none"
---@field is_of_noise? boolean the output is the sd of another's repeats

---@class Solution one output's way through the stages
---@field problem Problem
---@field ensemble Ensemble
---@field inference Inference
---@field analysis Analysis

---The sd of each point's repeats is analysed as an output of its own.
---@param problem Problem
---@param options StageOptions
---@return Indices? shares of its mean response, with each input's `status` and `direction`
local function drivers_of_noise(problem, options)
  local sizes = noise.sizes(problem)
  if not sizes then
    return nil
  end
  local own = { level = options.level, seed = options.seed, dependent = options.dependent }
  own.is_of_noise, own.questions = true, { is_one_of_many = true }
  local finished, found = pcall(stages.run, sizes, own)
  if not finished and failure.is_ordinary(found) then
    return nil
  elseif not finished then
    error(found, 0)
  end
  local drivers = found.mean_response
  drivers.title, drivers.status, drivers.direction = sizes.name, found.status, found.direction
  return drivers
end

---The last two stages.
---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@param is_of_noise? boolean
---@return Analysis
function stages.conclude(problem, ensemble, inference, is_of_noise)
  local analysis, drawn = measure(problem, ensemble, inference)
  judge(problem, analysis)
  if analysis.stochastic or is_of_noise then
    analysis.mean_response = noise.mean_response(analysis, inference, drawn)
  end
  return analysis
end

---@param problem Problem
---@param options StageOptions
---@return Solution
function stages.solve(problem, options)
  local stage <close> = job.stage("analysing " .. problem.data.name)
  local ensemble, questions = fit.run(problem, options), options.questions or {}
  stage.fraction = problem.dependence and 0.5 or 0.8
  local inference = infer(problem, ensemble)
  local analysis = stages.conclude(problem, ensemble, inference, options.is_of_noise)
  add_answers(problem, inference, analysis, questions, ensemble.folds.seed)
  if analysis.stochastic and not questions.is_one_of_many then
    analysis.noise_drivers = drivers_of_noise(problem, options)
  end
  return { problem = problem, ensemble = ensemble, inference = inference, analysis = analysis }
end

---@param data Training
---@param options? StageOptions
---@return Analysis
function stages.run(data, options)
  return stages.solve(interpret.problem(data, options or {}), options or {}).analysis
end

---The surrogate that an analysis would use.
---@param data Training
---@param options {seed?: integer}
---@return Model
function stages.best_fit(data, options)
  local ensemble =
    fit.run(interpret.problem_to_fit(data), { seed = options.seed, for_predictions = true })
  local fitted = fit.model(ensemble, data.inputs)
  fitted.q2 = 1 - (ensemble.residuals ^ 2):sum() / (ensemble.folds:residuals() ^ 2):sum()
  fitted.race = fit.errors(ensemble)
  return fitted
end

return stages
