-- The rows that an analysis dropped: how many, what drives their loss, and what it could hide.
local arrays = require "sobolab.bind.array"
local blanks = require "sobolab.analysis.interpret.blanks"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local quick_fit = require "sobolab.analysis.interpret.quick_fit"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local failed_runs = {}

local FEWEST_IN_CLUSTER, MOST_LEVELS = 3, 50
local FEWEST_TO_FIT, MOST_FITTED_ROWS, MOST_FITTED_INPUTS = 8, 1000, 200
local NOT_SMALL = 0.1 -- a total index

-- How many standard errors the feature's mean among the failed rows lies from its mean among all.
local function surprise(failed, feature)
  local correlation = failed:correlation(feature)
  return correlation == correlation and correlation * math.sqrt(#failed) or 0
end

local function share_failed(failed, inside)
  return ("%s of %s"):format(text.count((failed * inside):sum()), text.count(inside:sum(), "run"))
end

local function among_categories(name, column, failed, least)
  local levels = column:levels()
  for _, level in ipairs(#levels <= MOST_LEVELS and levels or {}) do
    local inside = column:eq(level)
    if (failed * inside):sum() >= FEWEST_IN_CLUSTER and surprise(failed, inside) > least + 1 then
      return ("%s is %s (%s)"):format(name, level, share_failed(failed, inside))
    end
  end
end

-- Failures may lie to one side, in the middle, or at both ends.
local function among_numbers(name, column, failed, least)
  local offset = column:ranks() - (#column + 1) / 2
  local side, outward = surprise(failed, offset), surprise(failed, offset:abs())
  if math.abs(side) > least or outward < -least then
    local ends = column:filter(failed):quantile { 0.02, 0.98 }
    local inside = column:ge(ends[1]) & column:le(ends[2])
    local low, high = text.number(ends[1]), text.number(ends[2])
    return ("%s is from %s to %s (%s)"):format(name, low, high, share_failed(failed, inside))
  end
  return outward > least and ("%s is near either end of its range"):format(name) or nil
end

---The inputs that predict a failure, the strongest first.
---@param names string[]
---@param x Array[]
---@param failed Array
---@return string[]
local function drivers(names, x, failed)
  local rarer = math.min(failed:sum(), #failed - failed:sum())
  if rarer < FEWEST_TO_FIT or #names > MOST_FITTED_INPUTS then
    return {}
  end
  local rows = arrays
    .steps(#failed, 1, 1)
    :filter(units.deal(arrays.steps(#failed, 1, 1), 1, MOST_FITTED_ROWS, 1))
  local sample = lists.map(x, function(column)
    return column:take(rows)
  end)
  local found = quick_fit(names, sample, failed:take(rows), arrays.steps(#rows, 1, 1))
  local strong = lists.filter(lists.up_to(#names), function(position)
    return found.q2 > 0.1 + 12 / #rows and found.shares[position] > 0.1
  end)
  return lists.map(
    lists.sorted_by(strong, function(position)
      return -found.shares[position]
    end),
    function(position)
      return names[position]
    end
  )
end

---@param names string[]
---@param x Array[]
---@param failed Array
---@return string[] places where the lost rows gather
---@return string[] involved the inputs that mark them
local function clusters(names, x, failed)
  local places, involved = {}, {}
  -- By chance, about one table in 500 passes this.
  local least = math.sqrt(9 + 2 * math.log(3 * #names))
  for position = 1, failed:sum() >= FEWEST_IN_CLUSTER and #names or 0 do
    local among = x[position]:levels() and among_categories or among_numbers
    local place = among(names[position], x[position], failed, least)
    if place then
      table.insert(places, place)
      table.insert(involved, names[position])
    end
  end
  return places, involved
end

---Infinite inputs are the cause of the outputs that are missing beside them.
---@param runs Table
---@param names string[]
---@param output string
function failed_runs.refuse_infinite_inputs(runs, names, output)
  local infinite, rows = {}, nil
  for _, name in ipairs(names) do
    local column = runs:column(name)
    local own = arrays.complete_rows { column } and blanks.of(column) - column:missing()
    if own and own:sum() > 0 then
      table.insert(infinite, name)
      rows = own:max(rows or 0)
    end
  end
  if
    rows
    and rows:sum() > #runs / 10
    and blanks.of(runs:column(output)):filter(rows):mean() > 0.5
  then
    failure.raise(
      "%s infinite in %s of %s, where the runs gave no finite output; sample an unbounded input \z
        between finite limits",
      #infinite > 1 and "the inputs " .. text.join(infinite, 6) .. " are"
        or "the input " .. infinite[1] .. " is",
      text.count(rows:sum()),
      text.count(#runs, "row")
    )
  end
end

---Rows lost at random hide nothing. Rows lost in one region may hide an effect of any input there,
---and the inputs that mark the region, or that are themselves missing, may hide a large one.
---@param runs Table
---@param data Training made from it
---@return Limit? nil if no row was dropped
function failed_runs.limit(runs, data)
  if data.dropped == 0 then
    return nil
  end
  local names, x, gaps, failed = {}, {}, {}, 0
  for position, name in ipairs(lists.concat({ data.name }, data.inputs.names)) do
    local column = runs:column(name)
    if arrays.complete_rows { column } then
      table.insert(gaps, name)
      failed = blanks.of(column):max(failed)
    end
    if name ~= data.name then
      table.insert(names, name)
      table.insert(x, blanks.filled(column, position))
    end
  end
  local dropped = "Dropped %s of %s, for a missing or infinite value of %s."
  local notes =
    { dropped:format(text.count(data.dropped), text.count(#runs, "row"), text.join(gaps, 5)) }
  local causes, places, involved = data:once("failures", function()
    return drivers(names, x, failed), clusters(names, x, failed)
  end)
  local lost = data.dropped / #runs
  if causes[1] then
    table.insert(notes, ("Whether a run fails is driven by %s."):format(text.join(causes, 5)))
  end
  if places[1] then
    table.insert(notes, ("The failed runs cluster where %s."):format(text.join(places, 3)))
  end
  local limit = { notes = notes, may_reach = {} }
  for _, name in ipairs(lists.concat(gaps, involved, causes)) do
    limit.may_reach[name] = math.max(lost, lost > 0.01 and NOT_SMALL or 0)
  end
  if places[1] or causes[1] then
    limit.all_may_reach, limit.ties_inputs = lost, true
    limit.sentence = ("This holds only where the runs succeeded. In the %.0f%% that did not, \z
      any input may matter."):format(math.ceil(100 * lost))
  end
  return limit
end

return failed_runs
