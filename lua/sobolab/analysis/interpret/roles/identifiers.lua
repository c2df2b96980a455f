-- Columns that only say which point a row is: a scenario's number, a design's name. They repeat, so
-- they are no counters, and they would take the shares of the inputs that they stand for.
local arrays = require "sobolab.bind.array"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local lists = require "sobolab.base.lists"
local names = require "sobolab.analysis.interpret.names"
local units = require "sobolab.bind.units"

local LOOKED_AT, FEWEST_UNNAMED = 5000, 6

---Whether its values are all the whole numbers from 0 or 1 up.
---@param column Array
---@param distinct integer
---@return boolean
local function numbers_its_values(column, distinct)
  return not column:levels()
    and (column:min() == 0 or column:min() == 1)
    and column:max() - column:min() + 1 == distinct
    and column:ne(column:floor()):sum() == 0
end

---@param runs Table
---@param free string[] the columns whose roles are open
---@param possible_inputs string[] those that it could stand for
---@return table<string, string> reasons for each identifier
return function(runs, free, possible_inputs)
  local head, found = runs:take(arrays.steps(math.min(#runs, LOOKED_AT), 1, 1)), {}
  for _, name in ipairs(free) do
    local column = head:column(name)
    local numbers, distinct = units.number { column }
    local is_named = names.is_point(name)
    local may_be = distinct > 1
      and 2 * distinct <= #head
      and (is_named or distinct >= FEWEST_UNNAMED and numbers_its_values(column, distinct))
    local stands_for = lists.filter(may_be and possible_inputs or {}, function(other)
      local values = head:column(other)
      if
        other == name
        or found[other]
        or values:levels()
        or bookkeeping.sounds_like_output(other)
      then
        return false
      end
      local own_distinct = select(2, units.number { values })
      return own_distinct > (is_named and 1 or distinct / 2)
        and select(2, units.number { numbers, values }) == distinct
        and (is_named or math.abs(column:ranks():correlation(values:ranks())) < 0.9)
    end)
    if stands_for[1] then
      found[name] = "an identifier"
    end
  end
  return found
end
