-- Missing values among the inputs. Many are no loss at all: the input does not apply to that row,
-- or "none" is one of its levels.
local arrays = require "sobolab.bind.array"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local blanks = {}

local FEW_VALUES, FEWEST_BLANKS = 12, 3
local CHANCE = 1e-3 -- that blanks scattered at random seem to follow another input

---1 where a value is missing or infinite.
---@param column Array
---@return Array
function blanks.of(column)
  return column:levels() and column:missing() or (column - column):missing()
end

---Numbers a column's distinct values, with all its blanks as one.
---@param column Array
---@return Array numbers
---@return integer count
function blanks.number(column)
  return units.number { column:missing():where(0, (units.number { column })) }
end

---The column with each blank replaced by one of its other values, drawn at random. An input that
---does not apply to a row has no effect there, so any value will do; and these leave it independent
---of the input that switches it off.
---@param column Array
---@param seed integer
---@return Array? nil if it has no values
function blanks.filled(column, seed)
  local present = arrays.complete_rows { column }
  if not present then
    return column
  elseif #present == 0 then
    return nil
  end
  local draws = inputs.numbered(1):sample(#column, { seed = seed }).columns[1]
  local donors = present:take((draws * #present):floor() + 1)
  return column:take(blanks.of(column):where(donors, arrays.steps(#column, 1, 1)))
end

---Whether the blanks are exactly the rows with certain levels of another column, or those beyond a
---threshold in it.
---@param is_blank Array
---@param other Array
---@return boolean
local function follows(is_blank, other)
  local numbers, distinct = blanks.number(other)
  if distinct <= math.max(FEW_VALUES, #(other:levels() or {})) then
    return distinct > 1 and select(2, units.number { numbers, is_blank }) == distinct
  end
  local inside, outside = other:filter(is_blank), other:filter(1 - is_blank)
  return inside:count() == #inside
    and (inside:max() < outside:min() or inside:min() > outside:max())
end

---@param runs Table
---@param name string
---@param others string[]
---@return string? controller the input that says where this one does not apply
local function switched_off_by(runs, name, others)
  local is_blank = blanks.of(runs:column(name))
  local count = math.min(is_blank:sum(), #runs - is_blank:sum())
  if 2 * #others * (count / #runs) ^ count * 0.4 ^ count > CHANCE then
    return nil
  end
  return lists.filter(others, function(other)
    local column = runs:column(other)
    return other ~= name and blanks.of(column):ne(is_blank):sum() > 0 and follows(is_blank, column)
  end)[1]
end

---A column of a few levels, with its blanks or infinities as one more, if they are about as common
---as the others.
---@param column Array
---@return Array?
local function with_blank_level(column)
  local is_blank = blanks.of(column)
  local count, present = is_blank:sum(), column:filter(1 - is_blank)
  local numbers, distinct = units.number { present }
  local is_few = distinct <= math.max(FEW_VALUES, #(column:levels() or {}))
    and 3 * distinct <= #present
  if not is_few or count < math.max(FEWEST_BLANKS, #present / distinct / 4) then
    return nil
  end
  local levels = lists.map(present:take(units.first_rows(numbers)):list(), function(value)
    return type(value) == "number" and text.exact_number(value) or value
  end)
  local is_infinite = is_blank - column:missing()
  local codes =
    numbers:concat({ distinct + 1 }):take(is_blank:where(#present + 1, (1 - is_blank):cumsum()))
  lists.extend(levels, { "(none)", "(infinite)" })
  return arrays.new((codes - 1 + is_infinite):list(), levels)
end

---@param runs Table
---@param names string[] the inputs
---@param notes string[] gains a sentence for each kind of blank that is kept
---@return Table runs in which only true losses are still missing
function blanks.keep_rows(runs, names, notes)
  local changed, not_applicable, levelled = {}, {}, {}
  for position, name in ipairs(names) do
    local column = runs:column(name)
    if arrays.complete_rows { column } and column:count() > 0 then
      local controller = switched_off_by(runs, name, names)
      if controller then
        changed[name] = blanks.filled(column, position)
        table.insert(not_applicable, ("%s (by %s)"):format(name, controller))
      elseif not (runs.origin and runs.origin.missing_declared) then
        changed[name] = with_blank_level(column)
        lists.extend(levelled, { changed[name] and name })
      end
    end
  end
  if not_applicable[1] then
    local note =
      'Blanks that another input decides mean "does not apply", and those rows are kept: %s.'
    table.insert(notes, note:format(text.join(not_applicable, 6)))
  end
  if levelled[1] then
    local note = "No value counts as a level of its own in %s, and those rows are kept."
    table.insert(notes, note:format(text.join(levelled, 6)))
  end
  return next(changed) and runs:with(changed) or runs
end

return blanks
