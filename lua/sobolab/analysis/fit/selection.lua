-- Model selection: candidates are scored on more and more folds, and those far behind drop out.
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local posterior = require "sobolab.analysis.fit.posterior"
local rescaled = require "sobolab.analysis.fit.scales"
local surrogate = require "sobolab.models.surrogate"

local selection = {}

---@class Selection
---@field finalists Candidate[] fitted on every fold
---@field scores Score[] on the first fold, best first

---@class WarmStart what another output's ensemble hands on
---@field names string[] its inputs
---@field members Member[] their candidates hold their fits
---@field has_posterior boolean a posterior led them

local EXACT = 5e-9 -- share of variance missed, over the rows: the indices are then good to 1e-4
local PRECISE = 1e-5 -- share of variance missed, below which no posterior or other scale is tried
local WARM_EFFORT = 0.25

---Those within `factor` of the best, in the mean square or in the mean absolute error, which a few
---rows cannot sway.
---@param candidates Candidate[] whose order is kept
---@param scores Score[]
---@param factor number
---@param most integer
---@return Candidate[]
local function survivors(candidates, scores, factor, most)
  local least_absolute, kept = math.huge, {}
  for _, score in ipairs(scores) do
    least_absolute = math.min(least_absolute, score.absolute)
  end
  for _, score in ipairs(scores) do
    local close = score.square <= factor * scores[1].square
      or score.absolute ^ 2 <= factor / 2 * least_absolute ^ 2
    if close and #kept < most then
      table.insert(kept, score.candidate)
    end
  end
  return lists.filter(candidates, function(candidate)
    return lists.find(kept, candidate)
  end)
end

---@param problem Problem
---@param folds Folds
---@param candidates Candidates
---@param stage {fraction: number}
---@return Selection
function selection.among(problem, folds, candidates, stage)
  local variance = folds.data.y:variance()
  local exact_below = math.min(EXACT * problem.rows.cluster_count, 1e-4) * variance
  local scores = folds:rank(candidates.quick, 1)
  local leader = { scores[1].candidate }
  if scores[1].square < exact_below and folds:rank(leader, folds.count)[1].square < exact_below then
    return { finalists = leader, scores = scores }
  end
  local all, sampled = candidates.all, nil
  scores = folds:rank(all, 1)
  stage.fraction = 0.2
  if scores[1].square > PRECISE * variance then
    sampled = posterior.candidate(problem, folds, 1)
    all = lists.concat(rescaled(folds, scores, sampled and sampled.posterior), all, { sampled })
    scores = folds:rank(all, 1)
  end
  stage.fraction = 0.4
  local few = folds.held[1].rows < 40
  local left = survivors(all, scores, few and 10 or 5, few and 6 or 4)
  left = survivors(left, folds:rank(left, 2), few and 5 or 3, 3)
  if sampled and not lists.find(left, sampled) then
    table.insert(left, sampled)
  end
  stage.fraction = 0.5
  local final = folds:rank(left, folds.count)
  for _, score in ipairs(scores) do -- a leader that stumbled late lets the next one back in
    if not folds.fits[score.candidate][folds.count] and score.square < final[1].square / 2 then
      table.insert(left, score.candidate)
      final = folds:rank(left, folds.count)
      break
    end
  end
  stage.fraction = 0.85
  return { finalists = survivors(left, final, 1e6, #left), scores = scores }
end

---The surrogate that the user asked for.
---@param folds Folds
---@param name string
---@param degree? integer
---@return Selection
function selection.named(folds, name, degree)
  local kind = surrogate.kind(name)
  local options = kind.alone and kind.alone(folds, degree) or { degree = degree }
  local finalists = { { name = name, options = options, is_required = true } }
  return { finalists = finalists, scores = folds:rank(finalists, folds.count) }
end

---Another output's members again. They first keep their structure and are only solved anew, which
---is far cheaper, and search again if that misses much more than their last search did.
---@param problem Problem
---@param folds Folds
---@param warm WarmStart
---@return Selection
function selection.from_warm_start(problem, folds, warm)
  local searching = { warm.members[1].candidate }
  if warm.members[2] and warm.members[2].candidate.warm_starts.weight > 0.25 then
    table.insert(searching, warm.members[2].candidate)
  end
  local solving = lists.map(searching, function(candidate)
    if not (candidate.solve_only and candidate.warm_starts.key == folds.key) then
      return candidate
    end
    return maps.update(maps.copy(candidate), { options = candidate.solve_only })
  end)
  local missed = searching[1].warm_starts.missed
  local allowed = missed + math.min(missed, 0.005) + 10 * EXACT * problem.rows.cluster_count
  local finalists = searching
  if folds:rank(solving, folds.count)[1].square < allowed * folds.data.y:variance() then
    finalists = solving
  end
  if warm.has_posterior then
    finalists = lists.concat(finalists, { posterior.candidate(problem, folds, WARM_EFFORT) })
  end
  local scores = folds:rank(finalists, 1)
  folds:fit(finalists, lists.up_to(folds.count))
  return { finalists = finalists, scores = scores }
end

return selection
