-- One output through the stages that follow interpret: fit, infer, measure and judge.
local add_answers = require "sobolab.analysis.answers"
local fit = require "sobolab.analysis.fit"
local infer = require "sobolab.analysis.infer"
local interpret = require "sobolab.analysis.interpret"
local job = require "sobolab.base.job"
local judge = require "sobolab.analysis.judge"
local measure = require "sobolab.analysis.measure"

local stages = {}

---@class StageOptions: FitOptions
---@field level? number
---@field questions? Questions
---@field dependent? boolean|"auto"
---@field noise? "auto"|"none"

---@param data Training
---@param options? StageOptions
---@return Analysis
---@return WarmStart? for another output of the same rows
function stages.run(data, options)
  options = options or {}
  local stage <close> = job.stage("analysing " .. data.name)
  local problem = interpret.problem(data, options)
  local ensemble = fit.run(problem, options)
  stage.fraction = problem.dependence and 0.5 or 0.8
  local inference = infer(problem, ensemble)
  local analysis = judge(problem, measure(problem, ensemble, inference))
  add_answers(problem, inference, analysis, options.questions or {}, ensemble.folds.seed)
  return analysis, fit.warm_start(ensemble)
end

---The surrogate that an analysis would use.
---@param data Training
---@param options {seed?: integer}
---@return Model
function stages.best_fit(data, options)
  local ensemble = fit.run(interpret.problem_to_fit(data), { seed = options.seed })
  local fitted = fit.model(ensemble, data.inputs)
  fitted.q2 = 1 - (ensemble.residuals ^ 2):sum() / (ensemble.folds:residuals() ^ 2):sum()
  fitted.race = fit.errors(ensemble)
  return fitted
end

return stages
