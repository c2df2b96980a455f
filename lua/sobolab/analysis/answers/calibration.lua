-- Draws that suit the indices are often too far apart for single predictions, since a few runs in
-- the tails hold most of a smooth fit's error. The held-out residuals tell by how much.
local prediction = require "sobolab.models.prediction"

local POINTS = 256
local COMPARED = { 0.5, 0.9 } -- quantiles of the errors' sizes

---@param f Model with its uncertainty, not yet calibrated
---@param runs Population which the rows are a sample of
---@param residuals Array held out
---@param start integer the seed
---@return number factor at most 1, for the sd of a prediction
return function(f, runs, residuals, start)
  local points, factor = runs:draw(POINTS, start), 0
  local expected = prediction.sd(f, points.x) * points.scores[runs:width()]:abs() + 1e-300
  for _, probability in ipairs(COMPARED) do
    factor =
      math.max(factor, residuals:abs():quantile(probability) / expected:quantile(probability))
  end
  return factor > 0 and math.min(factor, 1) or 1
end
