-- Model selection for a large table. The candidates are fitted to more and more of its rows, and
-- always tested on all. Those far behind drop out, and it ends as soon as one is good enough.
local deal_folds = require "sobolab.analysis.fit.folds"
local dists = require "sobolab.bind.dist"
local lists = require "sobolab.base.lists"
local rescaled = require "sobolab.analysis.fit.scales"
local selection = require "sobolab.analysis.fit.selection"

local FIRST_ROWS, ROWS_AN_INPUT, MOST_FIRST_ROWS, GROWTH = 600, 30, 3000, 3
local LEAST_ERROR, MOST_ERROR = 1e-4, 0.003 -- of an index
local COLUMNS_ERROR = 0.4 -- of a large index, times the root of the clusters

---The error that a fit may add to an index unseen: half of that from the inputs' distributions, if
---those are only a sample.
---@param problem Problem
---@return number
local function tolerance(problem)
  local is_known = lists.any(problem.rows.data.inputs.dists, function(law)
    return law.sample_size == nil or dists.is_stratified(law)
  end)
  local half = COLUMNS_ERROR / math.sqrt(problem.rows.cluster_count) / 2
  return is_known and not problem.dependence and LEAST_ERROR or math.min(half, MOST_ERROR)
end

---A fit to m rows that misses a share e errs by about sqrt(e / m) by chance, and e / 2 by omission.
---@param folds Folds
---@param score Score
---@return number
local function index_error(folds, score)
  local missed = score.square / folds.data.y:variance()
  return math.sqrt(missed / folds:training(1).rows) + missed / 2
end

---@param latest Score[]
---@param earlier Score[]
---@return Score[] scores each candidate's last, best first
local function updated(latest, earlier)
  local is_scored = lists.set(lists.map(latest, function(score)
    return score.candidate
  end))
  local dropped = lists.filter(earlier, function(score)
    return not is_scored[score.candidate]
  end)
  return lists.sorted_by(lists.concat(latest, dropped), function(score)
    return score.square
  end)
end

---@param problem Problem
---@param candidates Candidates
---@param start integer the seed
---@param for_predictions? boolean no fit is good enough before all rows are used
---@return Selection? nil if the table is not large
return function(problem, candidates, start, for_predictions)
  local rows = problem.rows
  local size = math.min(math.max(FIRST_ROWS, ROWS_AN_INPUT * #rows.data.x), MOST_FIRST_ROWS)
  size = size * rows.data.rows / rows.cluster_count
  if GROWTH * size > rows.data.rows then
    return nil
  end
  local allowed, scores = for_predictions and 0 or tolerance(problem), {}
  local folds = deal_folds(rows, start, candidates.screens, size)
  ---@param contenders Candidate[]
  ---@return Score[] latest
  ---@return Selection? chosen if their leader is good enough
  local function try(contenders)
    local latest = folds:rank(contenders, 1)
    local leader = { latest[1].candidate }
    scores = updated(latest, scores)
    local is_enough = index_error(folds, latest[1]) <= allowed
      and index_error(folds, folds:rank(leader, folds.count)[1]) <= 1.5 * allowed
    return latest,
      is_enough and { folds = folds, finalists = leader, scores = scores, is_grown = true } or nil
  end
  local left = candidates.screens
  local latest, chosen = try(left)
  for _, first in ipairs { 2, 1 } do -- the costliest is tried last
    if not chosen then
      left = table.move(candidates.all, first, #candidates.all, 1, {})
      latest, chosen = try(left)
    end
  end
  if not chosen then
    left = lists.concat(rescaled(folds, latest, nil), left)
    latest, chosen = try(left)
  end
  local factor, most = 20, 4
  while not chosen do
    local fitted = folds:training(1).rows
    size = 1.5 * GROWTH * size < rows.data.rows and GROWTH * size or math.huge
    local larger = deal_folds(rows, start, candidates.screens, size)
    if larger:training(1).rows == fitted then
      return {
        folds = folds,
        finalists = selection.race(folds, left, latest),
        scores = scores,
        is_grown = true,
      }
    end
    left, folds = selection.survivors(left, latest, factor, most), larger
    factor, most = 4, math.max(most - 1, 2)
    latest, chosen = try(left)
  end
  return chosen
end
