-- Candidates that fit the output on another scale: the one that a posterior finds.
local bind = require "sobolab.bind.link"
local maps = require "sobolab.base.maps"
local posterior = require "sobolab.analysis.fit.posterior"

local LEADERS = 2 -- how many of the best candidates try it
local SKEWED = 1
local STRAIGHT = 0.97 -- a scale whose squared correlation with the output is above this is no use

---@param y Array
---@return boolean
local function is_skewed(y)
  return math.abs((((y - y:mean()) / y:sd()) ^ 3):mean()) > SKEWED
end

---@param folds Folds
---@param found Posterior?
---@return Link?
local function link_for(folds, found)
  local y = folds.data.y
  local low, high = y:min(), y:max()
  local at_ends = (y:eq(low) + y:eq(high)):mean()
  if at_ends == 1 then -- yes or no: a prediction is held between them
    return { low = 2 * low - high, high = 2 * high - low, values = { low, low, high, high } }
  end
  local link = found and found.link
  if not found and is_skewed(y) then
    link = posterior.link_of_some_rows(folds)
  end
  if link and y:correlation(bind.invert(link, y)) ^ 2 < STRAIGHT then
    return link
  end
end

---@param folds Folds
---@param scores Score[] of the plain candidates, best first
---@param found Posterior? of all the rows, if they are few enough
---@return Candidate[]
return function(folds, scores, found)
  local link, candidates = link_for(folds, found), {}
  if link then
    for rank = 1, math.min(LEADERS, #scores) do
      candidates[rank] = maps.update(maps.copy(scores[rank].candidate), { link = link })
    end
  end
  return candidates
end
