-- Stacking (Breiman, 1996): the blend of fits with the least held-out error. The mean takes part,
-- so no blend is worse than it.
local clamp = require "sobolab.base.clamp"
local lists = require "sobolab.base.lists"

local LEAST_WEIGHT, SWEEPS = 0.04, 50

---@class Member
---@field candidate Candidate
---@field weight number

---The weights, at least 0 and with sum 1, that minimise w' G w: weight moves between pairs in turn.
---@param gram number[][]
---@param allowed integer[] those that may be above 0
---@return number[]
local function best_weights(gram, allowed)
  local weights = lists.map(gram, function(_, i)
    return i == allowed[1] and 1 or 0
  end)
  for _ = 1, SWEEPS do
    for _, i in ipairs(allowed) do
      for _, j in ipairs(allowed) do
        local slope, curvature = 0, gram[i][i] + gram[j][j] - 2 * gram[i][j]
        for k, weight in ipairs(weights) do
          slope = slope + weight * (gram[j][k] - gram[i][k])
        end
        if i ~= j and curvature > 0 then
          local moved = clamp(slope / curvature, 0, weights[j])
          weights[i], weights[j] = weights[i] + moved, weights[j] - moved
        end
      end
    end
  end
  return weights
end

---@param folds Folds
---@param candidates Candidate[] fitted on every fold
---@param row_weights? Array fold after fold
---@return Member[] members heaviest first; the mean takes what is left
---@return Array residuals the blend's, held out
return function(folds, candidates, row_weights)
  local residuals, gram = {}, {}
  for i = 1, #candidates + 1 do
    residuals[i], gram[i] = folds:residuals(candidates[i]), {}
    for j = 1, i do
      gram[i][j] = (residuals[i] * residuals[j] * (row_weights or 1)):mean()
      gram[j][i] = gram[i][j]
    end
  end
  local all = lists.up_to(#gram)
  local unrestricted = best_weights(gram, all)
  local allowed = lists.filter(all, function(i)
    return unrestricted[i] >= LEAST_WEIGHT
  end)
  local members, blended = {}, nil
  for i, weight in ipairs(best_weights(gram, allowed)) do
    if weight > 0 then
      blended = weight * residuals[i] + (blended or 0)
    end
    if weight > 0 and candidates[i] then
      table.insert(members, { candidate = candidates[i], weight = weight })
    end
  end
  return lists.sorted_by(members, function(member)
    return -member.weight
  end), blended
end
