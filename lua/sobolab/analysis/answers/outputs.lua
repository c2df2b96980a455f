-- What runs give at some points, scatter included: by a model itself, and by each of its draws.
local bind = require "sobolab.bind.emulator"
local clamp = require "sobolab.base.clamp"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local population = require "sobolab.analysis.answers.population"
local scatter = require "sobolab.models.scatter"

local outputs = {}

local POINT_SECONDS = 1.5e-7 -- for each input of a point
local NOT_COMPILED = 1e-4 -- seconds a row

---How many points fit into a forecast of work on one thread: a power of 2. No clock has a say, so a
---seed repeats its result.
---@param evaluated Model|Draws
---@param seconds number
---@param least integer
---@param most integer
---@return integer
function outputs.affordable(evaluated, seconds, least, most)
  local each = (bind.row_seconds(evaluated) or NOT_COMPILED) + POINT_SECONDS * #evaluated.inputs
  return clamp(1 << math.floor(math.log(math.max(seconds / each, 1), 2)), least, most)
end

---@param known Uncertainty
---@param mean Array the surrogate's values
---@param scores Array of the noise
---@return fun(response: Array, sd: number): Array
local function scattering(known, mean, scores)
  local low, high = known.values.low, known.values.high
  if known.values.is_binary then
    local cut = high - (high - low) * population.NORMAL:cdf(scores)
    return function(response)
      return low + (high - low) * response:gt(cut)
    end
  end
  local residuals = scatter.scale(known.scatter, mean) * scatter.shape(known.scatter, scores)
  return function(response, sd)
    return response + sd * residuals
  end
end

---@param f Model
---@param points Points
---@param drawn? Uncertainty whose draws are wanted too
---@return Array own
---@return Array[] of_draws
function outputs.at(f, points, drawn)
  local mean, scores = model.evaluate_finite(f, points.x), points.scores[#points.scores]
  if not f.uncertainty then
    return mean + (f.noise or 0) * scores, {}
  end
  local run = scattering(f.uncertainty, mean, scores)
  return run(mean, f.uncertainty.spread:median()),
    drawn and lists.map(drawn.draws:evaluate(points.x), function(response, draw)
      local excess = response - response:max(drawn.bulk[1]):min(drawn.bulk[2])
      return run(response + (drawn.gains[draw] - 1) * excess, drawn.spread[draw])
    end) or {}
end

return outputs
