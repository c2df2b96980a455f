-- Columns that are neither inputs nor outputs, and what a column's name says of it.
local arrays = require "sobolab.bind.array"
local level_count = require("sobolab.bind.reader").level_count
local lists = require "sobolab.base.lists"
local units = require "sobolab.bind.units"

local bookkeeping = {}

local FEWEST_COUNTED, FEWEST_WITH_GAPS, FIRST_ROWS = 5, 15, 5000

local function words(list)
  local found = {}
  for word in list:gmatch("%S+") do
    found[#found + 1] = word
  end
  return lists.set(found)
end

local IDENTIFIERS = words "run id evalid runid runno runnumber row rowid unnamed0 caseid sampleid"
local COUNTERS = words [[index idx no nr num number case trial sample sim simulation iteration iter
  experiment exp eval evaluation job obs replicate rep seed realization realisation record
  member realname]]
local OUTPUTS =
  words "y out output outputs response resp result target objective obj qoi responsefn"

local function letters(name)
  return (name:lower():gsub("[^%w]", ""))
end

local function is_whole(column)
  return column:ne(column:floor()):sum() == 0
end

---@param name string
---@return boolean
function bookkeeping.sounds_like_counter(name)
  local word = letters(name)
  return (
    COUNTERS[word]
    or IDENTIFIERS[word:match("^(.-)2?$")]
    or word == "" and name:find("#")
    or name:find("[_ .][Ii][Dd]$")
    or name:find("%lI[Dd]$")
  )
      and true
    or false
end

---Whether the column only numbers the runs: it counts up, perhaps with gaps, or its name says so
---and its values are whole and mostly distinct.
---@param runs Table
---@param name string
---@return boolean
function bookkeeping.is_counter(runs, name)
  local column, word = runs:column(name), letters(name)
  local first = column:slice(1, FIRST_ROWS)
  if
    #column < 2
    or level_count(column) > 0
    or not is_whole(first)
    or first:count() < #first / 2
  then
    return false
  end
  local is_named = bookkeeping.sounds_like_counter(name)
  if IDENTIFIERS[word] or is_named and 2 * select(2, units.number { first }) > #first then
    return true
  end
  local steps = first:slice(2) - first:slice(1, -2)
  if #first >= FEWEST_WITH_GAPS and steps:min() >= 1 and steps:median() <= 2 and steps:sd() > 0 then
    return true
  end
  local counts = #column >= FEWEST_COUNTED
    and first[2] == first[1] + 1
    and column:eq(arrays.steps(#column, column[1], 1)):sum() == #column
  return counts and (column[1] == 0 or column[1] == 1 or name == runs.names[1] or #column > 50)
end

---Why the column can be no input, or nil if it can be one.
---@param runs Table
---@param name string
---@param is_input? boolean by a tool's convention, so that its words are no label
---@return string?
function bookkeeping.reason(runs, name, is_input)
  local column = runs:column(name)
  local first = column:slice(1, FIRST_ROWS)
  if first:count() == 0 and column:count() == 0 then
    return "empty"
  elseif level_count(column) == 0 then
    return bookkeeping.is_counter(runs, name) and "a run counter" or nil
  elseif is_input then
    return nil
  elseif name == "row" and runs.origin and runs.origin.unnamed[name] then
    return "row names"
  end
  local present = column:count()
  local distinct = select(2, units.number { column }) - (#column - present)
  if 2 * present < #column and (distinct == 1 or 4 * distinct > present) then
    return "remarks on a few rows"
  end
  return (distinct == 1 and present == #column or 2 * distinct > math.max(present, 4)) and "a label"
    or nil
end

---Whether the name is one that outputs go by, such as y, y2 or response_1.
---@param name string
---@return boolean
function bookkeeping.sounds_like_output(name)
  return OUTPUTS[letters(name):gsub("%d+$", "")]
    or OUTPUTS[name:lower():match("^(%a%a%a+)[_ .]") or ""]
    or false
end

---Whether two names differ only in their numbers, as the steps of a series do.
---@param name string
---@param other? string
---@return boolean
function bookkeeping.are_siblings(name, other)
  local number = "%d+[.,]?%d*"
  return other ~= nil and name:gsub(number, "0") == other:gsub(number, "0")
end

---Whether the name is that of a derivative by another column, such as dy/dx1 or grad_x1.
---@param runs Table
---@param name string
---@return boolean
function bookkeeping.sounds_like_gradient(runs, name)
  local lower = name:lower():gsub("∂", "d")
  local by = lower:match("^grad%a*[_ .[(]+(.-)[])]?$")
    or lower:match("^grad(.+)$")
    or lower:match("^deriv%a*[_ .]+(.+)$")
  if by and (runs.positions[by] or runs.positions[by:match("[^_]*$")]) then
    return true
  end
  for split, after in lower:gmatch("()[/_]?d_?()") do
    local of = lower:sub(1, split - 1):match("^d_?(.+)$")
    if
      of
      and runs.positions[lower:sub(after)]
      and (runs.positions[of] or of == "y" or of == "f")
    then
      return true
    end
  end
  return false
end

return bookkeeping
