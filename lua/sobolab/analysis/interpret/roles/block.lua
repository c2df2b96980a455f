-- The largest block of mutually independent columns, which is where a study's inputs are. That the
-- others predict a column is not enough to make it an output, since a linear output predicts its
-- inputs just as well. But inputs are independent without it, and never without one of their own.
local arrays = require "sobolab.bind.array"
local lists = require "sobolab.base.lists"

local block = {}

---@class Block
---@field members ProbedColumn[] in the table's order
---@field evens integer how many of them are evenly spread, less those that are plainly not
---@field unbroken integer how many were taken, from one end of the table, before any was refused

---Takes the columns in turn, unless they are linked to one already taken.
---@param order ProbedColumn[]
---@param is_input table<ProbedColumn, true> these come first, and are all taken
---@param from_an_end boolean
---@return Block
local function take_in_turn(order, is_input, from_an_end)
  local found, linked, refused = { members = {}, evens = 0, unbroken = 0 }, nil, not from_an_end
  for _, known in ipairs { true, false } do
    for _, column in ipairs(order) do
      linked = linked or arrays.steps(#column.links, 0, 0)
      if (is_input[column] == true) ~= known then
        goto continue
      elseif known or linked[column.position] == 0 then
        table.insert(found.members, column)
        linked = linked + column.links
        found.evens = found.evens + (column.shape.even and 1 or column.shape.uneven and -1 or 0)
        found.unbroken = found.unbroken + (refused and 0 or 1)
      else
        refused = true
      end
      ::continue::
    end
  end
  found.members = lists.sorted_by(found.members, function(column)
    return column.position
  end)
  return found
end

---@param a Block
---@param b Block
---@return boolean
local function is_better(a, b)
  if #a.members ~= #b.members then
    return #a.members > #b.members
  elseif a.evens ~= b.evens then
    return a.evens > b.evens
  end
  return a.unbroken > b.unbroken
end

---@param columns ProbedColumn[]
---@param is_input table<ProbedColumn, true> those known to be inputs
---@return Block
function block.largest(columns, is_input)
  local backwards = lists.sorted_by(columns, function(column)
    return -column.position
  end)
  local least_linked = lists.sorted_by(columns, function(column)
    return column.links:sum()
  end)
  local best = take_in_turn(columns, is_input, true)
  if #best.members == #columns then
    return best
  end
  for place, order in ipairs { columns, backwards, least_linked } do
    local evenest = lists.sorted_by(order, function(column)
      return column.shape.even and 0 or column.shape.uneven and 2 or 1
    end)
    for _, found in ipairs {
      take_in_turn(order, is_input, place < 3),
      take_in_turn(evenest, is_input, false),
    } do
      if is_better(found, best) then
        best = found
      end
    end
  end
  return best
end

---@param columns ProbedColumn[]
---@param ... ProbedColumn
---@return ProbedColumn[] the others
function block.without(columns, ...)
  local left_out = lists.set { ... }
  return lists.filter(columns, function(column)
    return not left_out[column]
  end)
end

return block
