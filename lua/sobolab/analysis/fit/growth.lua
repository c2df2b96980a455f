-- Model selection for a large table. The candidates are fitted to more and more of its rows, and
-- always tested on all. Those far behind drop out, and it ends as soon as one is good enough.
local deal_folds = require "sobolab.analysis.fit.folds"
local lists = require "sobolab.base.lists"
local posterior = require "sobolab.analysis.fit.posterior"
local rescaled = require "sobolab.analysis.fit.scales"
local sample_sizes = require "sobolab.analysis.sample_sizes"
local selection = require "sobolab.analysis.fit.selection"

local FIRST_ROWS, ROWS_AN_INPUT, MOST_FIRST_ROWS, GROWTH = 600, 30, 3000, 3
local LEAST_ERROR, MOST_ERROR = 1e-4, 0.003 -- of an index
local FIRST_FACTOR, FIRST_MOST = 20, 4 -- which candidates go on from the first rows
local ROUGH = 0.001 -- a share missed, above which the candidates that scale set a bar
local VERY_ROUGH = 0.01
local CLEARLY, FAR = 2, 12
local COLUMNS_ERROR = 0.4 -- of a large index, times the root of the clusters

---The error that a fit may add to an index unseen: half of that from the inputs' distributions, if
---those are only a sample.
---@param problem Problem
---@return number
local function tolerance(problem)
  local sizes = sample_sizes(problem.rows.data.inputs, problem.rows.cluster_count)
  local is_known = lists.find(sizes, math.huge)
  local half = COLUMNS_ERROR / math.sqrt(problem.rows.cluster_count) / 2
  return is_known and not problem.dependence and LEAST_ERROR or math.min(half, MOST_ERROR)
end

---A fit to m rows that misses a share e errs by about sqrt(e / m) by chance, and e / 2 by omission.
---@param missed number
---@param rows number
---@return number
local function index_error(missed, rows)
  return math.sqrt(missed / rows) + missed / 2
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

---@class Growth
---@field deal fun(rows: number): Folds that fit about that many
---@field size number
---@field folds Folds of that size
---@field whole? Folds of all rows
---@field bar? Score on those, of the best candidate that scales
---@field allowed number the error of an index
---@field variance number of the output
---@field scores Score[] each candidate's last, best first
---@field latest Score[] of those that are left
---@field earlier table<Candidate, number> their mean squares from a third as many rows

---@param self Growth
---@param finalists Candidate[]
---@return Selection
local function selected(self, finalists)
  return { folds = self.folds, finalists = finalists, scores = self.scores, is_grown = true }
end

---@param self Growth
---@param folds Folds
---@param score Score on the first of them
---@return boolean
local function is_enough(self, folds, score)
  local rows = folds:training(1).rows
  return index_error(score.square / self.variance, rows) <= self.allowed
    and index_error(folds:rank({ score.candidate }, folds.count)[1].square / self.variance, rows)
      <= 1.5 * self.allowed
end

---@param self Growth
---@param contenders Candidate[]
---@return Selection? chosen if their leader is good enough
local function try(self, contenders)
  self.latest = self.folds:rank(contenders, 1)
  self.scores = updated(self.latest, self.scores)
  if is_enough(self, self.folds, self.latest[1]) then
    return selected(self, { self.latest[1].candidate })
  end
end

---@param self Growth
---@return Folds
local function whole(self)
  self.whole = self.whole or self.deal(math.huge)
  return self.whole
end

---@param self Growth
---@param scaling Candidate[]
---@return Selection? chosen if the best of them is good enough, or is far ahead on an output so
---rough that more rows would mend the others only slowly
local function set_bar(self, scaling)
  local bar = whole(self):rank(scaling, 1)[1]
  self.bar = bar
  if not bar then
    return nil
  end
  local is_far_ahead = self.folds ~= self.whole
    and self.allowed > 0
    and bar.square > VERY_ROUGH * self.variance
    and self.latest[1].square > CLEARLY ^ 2 * bar.square
  if is_far_ahead or is_enough(self, self.whole, bar) then
    self.folds, self.scores = self.whole, updated({ bar }, self.scores)
    self.folds:fit_each_fold(bar.candidate)
    return selected(self, { bar.candidate })
  end
end

---The cheapest go first. The costliest seldom gains a factor of FAR on the screens, so it is left
---out if another has gained more.
---@param self Growth
---@param candidates Candidates
---@return Selection? chosen
---@return Candidate[] tried
local function try_first_rows(self, candidates)
  local left = table.move(candidates.all, 2, #candidates.all, 1, {})
  local chosen = try(self, candidates.screens)
  local screened = self.latest[1].square
  chosen = chosen or try(self, left)
  if not chosen and self.latest[1].square > ROUGH * self.variance then
    chosen = set_bar(self, candidates.scaling)
  end
  local is_comparable = self.bar and self.folds == self.whole
  local least = math.min(self.latest[1].square, is_comparable and self.bar.square or math.huge)
  if not chosen and screened < FAR * least then
    left = candidates.all
    chosen = try(self, left)
  end
  if not chosen then
    left = lists.concat(rescaled(self.folds, self.latest, nil), left)
    chosen = try(self, left)
  end
  return chosen, left
end

---@param self Growth
---@param scores Score[] from a third as many rows
local function remember(self, scores)
  for _, score in ipairs(scores) do
    self.earlier[score.candidate] = score.square
  end
end

---Its mean square from so many rows, if that goes on falling as the same power of their number.
---@param self Growth
---@param score Score
---@param rows number
---@return number
local function forecast(self, score, rows)
  local fall = math.min(score.square / self.earlier[score.candidate], 1)
  return score.square * fall ^ math.log(rows / self.folds:training(1).rows, GROWTH)
end

---@param self Growth
---@param left Candidate[]
---@param bar Score of a fit to all rows
---@return Candidate[] hopeful those that match it already, or are set to beat it clearly
local function hopeful(self, left, bar)
  local is_hopeful = {}
  for _, score in ipairs(self.latest) do
    local at_best = self.earlier[score.candidate] and forecast(self, score, bar.fit.rows)
    is_hopeful[score.candidate] = score.square <= bar.square
      or at_best and CLEARLY * at_best < bar.square
  end
  return lists.filter(left, function(candidate)
    return is_hopeful[candidate]
  end)
end

---The next size is skipped if the leader is not set to be good enough there either.
---@param self Growth
---@param is_first boolean
---@return number
local function next_size(self, is_first)
  local rows = GROWTH * self.folds:training(1).rows
  local may_do = is_first
    or index_error(forecast(self, self.latest[1], rows) / self.variance, rows)
      <= CLEARLY * self.allowed
  return may_do and 2 * GROWTH * self.size < self.folds.data.rows and GROWTH * self.size
    or math.huge
end

---@param problem Problem
---@param candidates Candidates
---@param start integer the seed
---@param for_predictions? boolean no fit is good enough before all rows are used
---@return Selection? nil if the table is not large
return function(problem, candidates, start, for_predictions)
  local rows = problem.rows
  if rows.cluster_count <= posterior.MOST_ROWS then
    return nil
  end
  local first_size = math.min(math.max(FIRST_ROWS, ROWS_AN_INPUT * #rows.data.x), MOST_FIRST_ROWS)
  first_size = first_size * rows.data.rows / rows.cluster_count
  first_size = GROWTH * first_size > rows.data.rows and math.huge or first_size
  ---@type Growth
  local self = {
    deal = function(size)
      return deal_folds(rows, start, candidates.screens, size)
    end,
    size = first_size,
    folds = deal_folds(rows, start, candidates.screens, first_size),
    allowed = for_predictions and 0 or tolerance(problem),
    variance = rows.data.y:variance(),
    scores = {},
    latest = {},
    earlier = {},
  }
  self.whole = first_size == math.huge and self.folds or nil
  local chosen, left = try_first_rows(self, candidates)
  local bar, factor, most = self.bar, FIRST_FACTOR, FIRST_MOST
  if bar and not chosen and self.folds == self.whole then
    left = lists.concat(left, { bar.candidate })
    chosen = try(self, left)
  elseif bar and not chosen then
    left = selection.survivors(left, self.latest, factor, most)
    remember(self, self.deal(first_size / GROWTH):rank(left, 1))
  end
  while not chosen and self.folds ~= self.whole do
    left = selection.survivors(left, self.latest, factor, most)
    left = bar and hopeful(self, left, bar) or left
    self.size = left[1] and next_size(self, self.size == first_size) or math.huge
    self.folds = self.size == math.huge and whole(self) or self.deal(self.size)
    remember(self, self.latest)
    factor, most = 4, math.max(most - 1, 2)
    if self.folds:training(1).rows == whole(self):training(1).rows then
      self.folds, left = self.whole, lists.concat(left, { bar and bar.candidate })
    end
    chosen = try(self, left)
  end
  if first_size < math.huge and not for_predictions then
    left = { self.latest[1].candidate } -- from so many rows, a blend would hardly move an index
  end
  return chosen or selected(self, selection.race(self.folds, left, self.latest))
end
