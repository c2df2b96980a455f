-- The third stage: what the true function may be, from the fits and their held-out residuals.
local evidence = require "sobolab.analysis.infer.evidence"
local joint = require "sobolab.analysis.infer.joint"

---@class Inference
---@field evidence table variances, and the sizes of their errors
---@field reference? Indices the reference fit's own, for independent inputs

---@param problem Problem
---@param ensemble Ensemble
---@return Inference
return function(problem, ensemble)
  if problem.dependence then
    return { evidence = joint.gather(ensemble, problem.dependence, problem.level) }
  end
  local found, reference = evidence.gather(ensemble, problem.weights)
  return { evidence = found, reference = reference }
end
