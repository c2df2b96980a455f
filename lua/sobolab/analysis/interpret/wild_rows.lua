-- A few rows whose outputs lie far from the rest: slips of the hand, failed runs, or a long tail.
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local MOST_NAMED, FEWEST_ALLOWED, MOST_SHARE = 10, 3, 0.03
local GAP, LEAST_VARIANCE = 2.5, 0.3
local NOT_SMALL = 0.1 -- a total index

---The rows beyond the last wide gap among the few that lie furthest from the median. Where all the
---others are equal, those few are a rare event, which is what the table is about.
---@param y Array
---@return integer[] rows furthest first
---@return number share of the variance that they hold
local function outlying(y)
  local distances = (y - y:median()):abs()
  local most = math.max(FEWEST_ALLOWED, math.floor(MOST_SHARE * #y))
  if
    distances:max() < 3 * distances:quantile(1 - (most + 1) / #y) or distances:quantile(0.75) == 0
  then
    return {}, 0
  end
  local order, count = (-distances):order():slice(1, most + 1), 0
  for rank = 1, most do
    if distances[order[rank]] > GAP * distances[order[rank + 1]] then
      count = rank
    end
  end
  local squares, rows = (y - y:mean()) ^ 2, order:slice(1, count)
  return count > 0 and rows:list() or {},
    count > 0 and squares:take(rows):sum() / squares:sum() or 0
end

---@param data Training
---@return Limit?
return function(data)
  local rows, share = outlying(data.y)
  if share < math.max(LEAST_VARIANCE, math.min(15 * #rows / data.rows, 0.75)) then
    return nil
  end
  table.sort(rows)
  local numbers = data.marks.numbers or data.kept
  local named = lists.map(rows, function(row)
    return ("%d (%s)"):format(numbers and numbers[row] or row, text.number(data.y[row]))
  end)
  local note = #rows == 1
      and "Row %s alone holds %.0f%% of the variance of %s. If it is a slip or a failed run, \z
        remove it."
    or "Rows %s hold %.0f%% of the variance of %s. If they are slips or failed runs, remove them."
  return {
    notes = { note:format(text.join(named, MOST_NAMED), 100 * share, data.name) },
    all_may_reach = NOT_SMALL,
    no_lower_bounds = true,
    unless_q2 = 0.9,
    sentence = "A few wild rows, which no fit foresees, set these numbers: see the note.",
  }
end
