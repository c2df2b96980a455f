-- Draws that suit the indices are often too far apart for single predictions, since a few runs in
-- the tails hold most of a smooth fit's error. The held-out residuals tell by how much.
local clamp = require "sobolab.base.clamp"
local model = require "sobolab.models.model"
local prediction = require "sobolab.models.prediction"
local spaced = require "sobolab.models.spaced"

local FEWEST_POINTS, MOST_POINTS, MOST_CELLS, MOST_ROWS = 64, 256, 1 << 20, 2048
local COMPARED = { 0.5, 0.9 } -- quantiles of the errors' sizes

---@param f Model with its uncertainty, not yet calibrated
---@param runs Population which the rows are a sample of
---@param data Training
---@param held_out Array each row's prediction
---@param start integer the seed
---@return number factor at most 1, for the sd of a prediction
return function(f, runs, data, held_out, start)
  local rows = spaced(data.rows, MOST_ROWS)
  local some = data:take(rows)
  -- The fit to all rows may be worse than those of the folds, and its own residuals then show it.
  local own = some.y - model.evaluate(f, some.x)
  local misses = own:abs():max((some.y - held_out:take(rows)):abs())
  local count = clamp(MOST_CELLS // #f.inputs, FEWEST_POINTS, MOST_POINTS)
  local points, factor = runs:draw(count, start), 0
  local expected = prediction.sd(f, points.x) * points.scores[runs:width()]:abs() + 1e-300
  for _, probability in ipairs(COMPARED) do
    factor = math.max(factor, misses:quantile(probability) / expected:quantile(probability))
  end
  return factor > 0 and math.min(factor, 1) or 1
end
