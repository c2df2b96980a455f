-- The fifth stage: what these rows allow us to say. The intervals first widen to hold under all
-- that the rows leave open, so that every file and figure agrees with the verdict.
local columns = require "sobolab.data.table.columns"
local drift_of = require "sobolab.analysis.judge.drift"
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local verdict = require "sobolab.result.verdict"

---The largest total index that a limit leaves open for an input or a group of them.
---@param limit Limit
---@param given Inputs
---@param group integer
---@return number
local function reach(limit, given, group)
  local most, of_input = limit.all_may_reach or 0, given.groups.of_input
  for name, share in pairs(limit.may_reach or {}) do
    local input = lists.find(given.names, name)
    if input and (of_input and of_input[input] or input) == group then
      most = math.max(most, share)
    end
  end
  return most
end

---@param analysis Analysis
---@param limit Limit
local function widen(analysis, limit)
  for group = 1, #analysis.names do
    local is_shown = result.leading(analysis).low[group] >= verdict.MATTERS
    local most = (limit.no_lower_bounds or not is_shown)
        and reach(limit, analysis.data.inputs, group)
      or 0
    for _, own in ipairs(analysis.measures) do
      if own.share and own.low then
        own.low[group] = limit.no_lower_bounds and 0 or own.low[group]
        own.high[group] = math.max(own.high[group], most)
      end
    end
  end
  for _, set in ipairs(analysis.tied) do
    set.total_lo = limit.no_lower_bounds and 0 or set.total_lo
    set.total_hi = math.max(set.total_hi, limit.all_may_reach or 0)
  end
end

---In a Sobol' sequence or a grid, a row's position is itself a function of several inputs, so a fit
---can take a drift for their interaction. Only what an input does alone is then shown.
---@param analysis Analysis
local function discount_interactions(analysis)
  local first = result.measure(analysis, "first") --[[@as Measure]]
  local total = result.measure(analysis, "total") --[[@as Measure]]
  for group = 1, #analysis.names do
    total.low[group] = math.min(total.low[group], first.low[group])
  end
end

---@param problem Problem
---@param analysis Analysis gains its verdict, each input's status, and any `drift` and `constant`
---@return Analysis
return function(problem, analysis)
  local caveats, notes, has_false_ties = {}, {}, false
  for _, limit in ipairs(problem.limits) do
    lists.extend(notes, limit.notes or {})
    has_false_ties = has_false_ties or limit.ties_inputs == true
    if analysis.q2 < (limit.unless_q2 or math.huge) then
      widen(analysis, limit)
      lists.extend(caveats, { limit.sentence })
    end
  end
  analysis.notes = lists.concat(notes, analysis.notes)
  local share, counter = drift_of(problem, analysis), problem.data.counter
  analysis.drift = share
    and { share = share, with = counter and counter.name or "the order of the rows" }
  if share then
    discount_interactions(analysis)
  end
  analysis.constant = columns.without(analysis.names, problem.rows.data.inputs.groups.names)
  verdict.add(analysis, caveats, has_false_ties)
  return analysis
end
