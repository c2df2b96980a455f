-- The error of `analyze` beside the best peer's, and how its intervals do.
--   scripts/run scripts/bench/accuracy.lua SET [PATTERN]
-- SET is `fresh`, `named`, `tuning`, or a folder as accuracy_cases.lua describes. PATTERN picks
-- functions. A set's tables and its peers' scores are made once, which takes about half an hour.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local drawn_shares = require "sobolab.analysis.measure.shares"
local estimates = require "sobolab.analysis.measure.estimates"
local fit = require "sobolab.analysis.fit"
local infer = require "sobolab.analysis.infer"
local interpret = require "sobolab.analysis.interpret"
local lists = require "sobolab.base.lists"
local scores = dofile(bench.folder .. "/accuracy_scores.lua")
local training = require "sobolab.data.training"

local PEERS = { "botorch", "sklearn", "openturns", "openturns_hyperbolic", "earth" }
local LEVELS = { 0.95, 0.5 }
local MOST_TABLES = tonumber(os.getenv("SOBOLAB_TABLES") or 10)

---@class AccuracyOutcome
---@field case AccuracyCase
---@field error number
---@field best? number the best peer's error
---@field tallies table<number, Tally> by level

---@param case AccuracyCase
---@return AccuracyOutcome
local function run(case)
  local outcome, count =
    { case = case, error = 0, tallies = {} }, math.min(#case.tables, MOST_TABLES)
  for seed = 1, count do
    local problem = interpret.problem(training.check(case.tables[seed], case.name), {})
    local ensemble = fit.run(problem, { seed = seed })
    local inference = infer(problem, ensemble)
    local drawn = drawn_shares(problem, ensemble, inference)
    for _, level in ipairs(LEVELS) do
      problem.level, outcome.tallies[level] = level, outcome.tallies[level] or scores.new_tally()
      local found = estimates(problem, ensemble, inference, drawn)
      for _, kind in ipairs { "first", "total" } do
        scores.add(outcome.tallies[level], case[kind], found[kind].low, found[kind].high)
      end
      local error = scores.error(case, found.first.value, found.total.value)
      outcome.error = outcome.error + error / count / #LEVELS
    end
  end
  for _, peer in ipairs(PEERS) do
    local error = tonumber(case.peers[peer])
    if error then
      outcome.best = math.min(outcome.best or error, error)
    end
  end
  return outcome
end

---@param ratios number[]
---@return number|string
local function geometric_mean(ratios)
  return ratios[1] and math.exp(array(ratios):log():mean()) or ""
end

local HEADINGS = {
  "error",
  "over best peer's",
  "worst",
  "over baseline's",
  "95% covers",
  "50% covers",
  "score over baseline's",
}

---@param label string
---@param outcomes AccuracyOutcome[]
---@return (string|number)[] row under HEADINGS; errors and ratios are geometric means
local function summary(label, outcomes)
  local errors, over_peer, over_baseline, over_score, covered = {}, {}, {}, {}, {}
  for _, outcome in ipairs(outcomes) do
    local case, wide = outcome.case, outcome.tallies[LEVELS[1]]
    local error = math.max(outcome.error, case.floor)
    table.insert(errors, outcome.error)
    if outcome.best then
      table.insert(over_peer, error / math.max(outcome.best, case.floor))
    end
    if case.peers.sobolab then
      table.insert(over_baseline, error / math.max(tonumber(case.peers.sobolab) or 0, case.floor))
      table.insert(over_score, wide.score / wide.count / tonumber(case.peers.sobolab_score))
    end
  end
  for position, level in ipairs(LEVELS) do
    local inside, count = 0, 0
    for _, outcome in ipairs(outcomes) do
      inside, count = inside + outcome.tallies[level].covered, count + outcome.tallies[level].judged
    end
    covered[position] = count == 0 and "" or ("%.1f%%"):format(100 * inside / count)
  end
  local worst = over_peer[1] and array(over_peer):max() or ""
  return {
    label,
    geometric_mean(errors),
    geometric_mean(over_peer),
    worst,
    geometric_mean(over_baseline),
    covered[1],
    covered[2],
    geometric_mean(over_score),
  }
end

---@param heading string
---@param outcomes AccuracyOutcome[]
---@param label_of fun(case: AccuracyCase): string
local function report(heading, outcomes, label_of)
  local labels, members = {}, {}
  for _, outcome in ipairs(outcomes) do
    local label = label_of(outcome.case)
    if not members[label] then
      table.insert(labels, label)
      members[label] = {}
    end
    table.insert(members[label], outcome)
  end
  local rows = lists.map(labels, function(label)
    return summary(label, members[label])
  end)
  bench.report(heading, lists.concat({ lists.concat({ "" }, HEADINGS) }, rows))
end

local folder = assert(arg[1], "name a set or a folder")
if not folder:find("/") then
  folder = bench.path("accuracy-" .. arg[1])
  if not io.open(folder .. "/functions.csv") then
    bench.python("accuracy.py", "tables", arg[1], folder)
  end
  if arg[1] ~= "tuning" then
    bench.python("accuracy.py", "peers", arg[1], folder)
  end
end
local cases = lists.filter(dofile(bench.folder .. "/accuracy_cases.lua")(folder), function(case)
  return (case.name .. " " .. case.size):find(arg[2] or "")
end)
local outcomes = lists.map(cases, run)
report("By function", outcomes, function(case)
  return case.name .. " " .. case.size
end)
report("By family", outcomes, function(case)
  return case.family
end)
report("By noise", outcomes, function(case)
  return case.noisy and "with noise" or "without"
end)
report("By size", outcomes, function(case)
  return case.size
end)
report("In all", outcomes, function()
  return "all"
end)
