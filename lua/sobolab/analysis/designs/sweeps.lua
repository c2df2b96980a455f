-- One-at-a-time sweeps. They show each input's effect with the others at the base point, and
-- nothing of how inputs act together, so they have no shares of variance.
local arrays = require "sobolab.bind.array"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local named = require "sobolab.data.named"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local sweeps = {}

---@class Sweeps
---@field away Array[] for each input, 1 in the rows where it has left its base value
---@field moved Array how many inputs have, in each row
---@field base string[] such as "a = 0", for those whose base value is known

local MOST_OTHER_ROWS = 0.1

---The level of an input at the base point, where the table does not give its value.
sweeps.BASE = "(base)"

---@param names string[]
---@param x Array[]
---@return Sweeps? nil unless nearly every row differs from one point in at most one input
function sweeps.find(names, x)
  local found, moved, varying = { away = {}, base = {} }, arrays.steps(#x[1], 0, 0), 0
  for position, column in ipairs(x) do
    local numbers, distinct = units.number { column }
    local _, sizes = units.means(numbers, numbers)
    local marked = lists.find(column:levels() or {}, sweeps.BASE) and column:eq(sweeps.BASE):which()
    local usual = marked and #marked > 0 and numbers[marked[1]] or (sizes * -1):order()[1]
    if sizes[usual] == 1 and not marked then
      return nil -- a base value recurs while the other inputs move
    end
    local value = column[units.first_rows(numbers)[usual]]
    found.away[position] = numbers:ne(usual)
    local shown = math.type(value) and text.number(value) or value
    lists.extend(found.base, { not marked and ("%s = %s"):format(names[position], shown) or nil })
    moved, varying = moved + found.away[position], varying + (distinct > 1 and 1 or 0)
    if moved:gt(1):mean() > MOST_OTHER_ROWS then
      return nil
    end
  end
  found.moved = moved
  local moves_one = moved:min() == 1 and moved:max() == 1
  local is_one_choice = moves_one and found.base[1] and #x[1] > 4 * varying
  return varying > 1 and not is_one_choice and found or nil
end

---@param design Sweeps
---@param runs Table
---@param output string
---@return Indices
function sweeps.analyse(design, runs, output)
  local names, y = runs.declared.x or {}, runs:column(output)
  y = y + (y - y)
  local at_base, on_axes = design.moved:eq(0), design.moved:le(1)
  local used = y:filter(on_axes)
  if used:count() == 0 or used:min() == used:max() then
    failure.raise("the output %s does not change along any sweep", output)
  end
  local swings = measure.collect(#names, function(position)
    local rows = (at_base | design.away[position] & on_axes) & ~y:missing()
    local along =
      units.means(y:filter(rows), (units.number { runs:column(names[position]):filter(rows) }))
    return #along > 1 and along:max() - along:min() or 0 / 0
  end)
  local found = result.new({
    names = names,
    title = output,
    output = output,
    rows = used:count(),
    method = "from the base point",
    status = named.new(
      names,
      lists.map(names, function()
        return "unknown"
      end)
    ),
    notes = { design.base[1] and ("The base point is %s."):format(text.join(design.base, 12)) },
  }, { swing = swings })
  found.verdict = {
    ("The rows move one input at a time. A swing is the range of %s along one sweep, with the \z
      other inputs at the base point; %s has the largest."):format(
      output,
      names[found:ranking()[1]]
    ),
    "Such a design cannot show interactions or total indices. An input with no swing here may \z
      still matter when others move, so none is shown to be negligible.",
    "For shares of variance, vary all the inputs together, as `sobolab sample` does.",
  }
  return found
end

return sweeps
