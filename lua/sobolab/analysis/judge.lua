-- The fifth stage: what these rows allow us to say.
local verdict = require "sobolab.result.verdict"

---@param analysis Analysis gains its verdict
---@return Analysis
return function(analysis)
  analysis.verdict = verdict.of(analysis, analysis.informative)
  return analysis
end
