-- What to say of the rows that an analysis dropped: how many, and whether they cluster.
local arrays = require "sobolab.bind.array"
local text = require "sobolab.base.text"

local failed_runs = {}

local FEWEST_IN_CLUSTER, MOST_LEVELS = 3, 50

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

local function clusters(runs, names, output)
  local used = runs:select(names)
  local rows = arrays.complete_rows(used.columns) or arrays.steps(#runs, 1, 1)
  local y = runs:column(output):take(rows)
  local failed, places = (y - y):missing(), {}
  -- By chance, about one table in 500 passes this.
  local least = math.sqrt(9 + 2 * math.log(3 * #names))
  for position = 1, failed:sum() >= FEWEST_IN_CLUSTER and #names or 0 do
    local column = used.columns[position]:take(rows)
    local among = column:levels() and among_categories or among_numbers
    places[#places + 1] = among(names[position], column, failed, least)
  end
  return places
end

---@param runs Table
---@param data Training made from it
---@param notes string[] gains the sentences
function failed_runs.add_notes(runs, data, notes)
  if data.dropped == 0 then
    return
  end
  local gaps = {}
  for _, name in ipairs { data.name, table.unpack(data.inputs.names) } do
    gaps[#gaps + 1] = arrays.complete_rows { runs:column(name) } and name or nil
  end
  local dropped = "Dropped %s of %s, for a missing or infinite value of %s."
  notes[#notes + 1] =
    dropped:format(text.count(data.dropped), text.count(#runs, "row"), text.join(gaps, 5))
  local places = clusters(runs, data.inputs.names, data.name)
  if places[1] then
    local note = "The failed runs cluster where %s. The indices say little about that region."
    notes[#notes + 1] = note:format(text.join(places, 3))
  end
end

return failed_runs
