-- Model selection: candidates are scored on more and more folds, and those far behind drop out.
local deal_folds = require "sobolab.analysis.fit.folds"
local lists = require "sobolab.base.lists"
local posterior = require "sobolab.analysis.fit.posterior"
local rescaled = require "sobolab.analysis.fit.scales"
local surrogate = require "sobolab.models.surrogate"

local selection = {}

---@class Selection
---@field folds Folds
---@field is_grown? boolean the candidates were first tried on fewer rows
---@field finalists Candidate[] fitted on every fold
---@field scores Score[] on the first fold, best first

---@class Precedent the fit of a similar output of the same rows
---@field ensemble Ensemble
---@field allowed number its surrogates serve if they miss no larger share than this

local EXACT = 5e-9 -- share of variance missed, over the rows: the indices are then good to 1e-4
local PRECISE = 1e-5 -- share of variance missed, below which no posterior or other scale is tried

---Those within `factor` of the best, in the mean square or in the mean absolute error, which a few
---rows cannot sway.
---@param candidates Candidate[] whose order is kept
---@param scores Score[]
---@param factor number
---@param most integer
---@return Candidate[]
function selection.survivors(candidates, scores, factor, most)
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

---@param folds Folds
---@param all Candidate[]
---@param scores Score[] theirs, on the first fold
---@param sampled? Candidate a posterior, which always stays
---@return Candidate[] finalists
function selection.race(folds, all, scores, sampled)
  local few = folds.held[1].rows < 40
  local left = selection.survivors(all, scores, few and 10 or 5, few and 6 or 4)
  left = selection.survivors(left, folds:rank(left, 2), few and 5 or 3, 3)
  if sampled and not lists.find(left, sampled) then
    table.insert(left, sampled)
  end
  local final = folds:rank(left, folds.count)
  for _, score in ipairs(scores) do -- a leader that stumbled late lets the next one back in
    if not lists.find(left, score.candidate) and score.square < final[1].square / 2 then
      table.insert(left, score.candidate)
      final = folds:rank(left, folds.count)
      break
    end
  end
  return selection.survivors(left, final, 1e6, #left)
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
    return { folds = folds, finalists = leader, scores = scores }
  end
  local all, sampled = candidates.all, nil
  scores = folds:rank(all, 1)
  stage.fraction = 0.2
  if scores[1].square > PRECISE * variance then
    sampled = posterior.candidate(problem, folds)
    all = lists.concat(rescaled(folds, scores, sampled and sampled.posterior), all, { sampled })
    scores = folds:rank(all, 1)
  end
  stage.fraction = 0.4
  return { folds = folds, finalists = selection.race(folds, all, scores, sampled), scores = scores }
end

---@param precedent Precedent
---@param rows Rows
---@return Selection? nil unless the heaviest of its surrogates is good enough here
function selection.like(precedent, rows)
  local earlier, candidate = precedent.ensemble.folds, precedent.ensemble.members[1].candidate
  if candidate.posterior or candidate.link then
    return nil
  end
  local folds = deal_folds(rows, earlier.seed, earlier.screens, earlier:training(0).rows)
  local finalists, allowed = { candidate }, precedent.allowed * rows.data.y:variance()
  local scores = folds:rank(finalists, 1)
  local may_do = scores[1].square <= 2 * allowed
  if may_do and folds:rank(finalists, folds.count)[1].square <= allowed then
    return { folds = folds, finalists = finalists, scores = scores }
  end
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
  return { folds = folds, finalists = finalists, scores = folds:rank(finalists, folds.count) }
end

return selection
