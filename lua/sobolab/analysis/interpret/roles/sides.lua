-- Where the inputs stand, seen from the known outputs.
local block = require "sobolab.analysis.interpret.roles.block"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local probe = require "sobolab.analysis.interpret.roles.probe"

local sides = {}

---@class Sides each list runs away from the outputs
---@field main ProbedColumn[] the side with most of the block
---@field other ProbedColumn[]
---@field between ProbedColumn[] between two outputs
---@field block ProbedColumn[] the independent inputs
---@field is_input table<ProbedColumn, true> those that are inputs whatever their values

local COPY = 0.9 -- the strength of a link
local FEWEST_IN_FAMILY = 3

---@param layout Sides
---@param side ProbedColumn[]
---@return ProbedColumn[]
function sides.in_block(layout, side)
  local members = lists.set(layout.block)
  return lists.filter(side, function(column)
    return members[column]
  end)
end

---Numbered names, such as x1 to x9, that start at the far end of the inputs' side.
---@param main ProbedColumn[]
---@param columns ProbedColumn[] all of them
---@param outputs ProbedColumn[]
---@return ProbedColumn[]
local function numbered_family(main, columns, outputs)
  ---@param column ProbedColumn
  ---@return boolean
  local function is_member(column)
    return bookkeeping.are_siblings(column.name, main[#main].name)
  end
  local family = main[1] and lists.filter(columns, is_member) or {}
  return #family >= FEWEST_IN_FAMILY and not lists.any(outputs, is_member) and family or {}
end

---Names that run a, b, c from the far end of the inputs' side.
---@param main ProbedColumn[]
---@return ProbedColumn[]
local function lettered_family(main)
  local family = lists.filter(main, function(column)
    local steps = math.abs(column.position - main[#main].position)
    return #column.name == 1 and math.abs(column.name:byte() - main[#main].name:byte()) == steps
  end)
  return #family >= FEWEST_IN_FAMILY and family or {}
end

---Of two columns that could each stand in the block, the one further from the outputs does. An even
---spread speaks for the nearer, unless it is a copy of the other and has no inputs beside it.
---@param layout Sides
---@param side ProbedColumn[]
---@param chosen table<ProbedColumn, true>
local function prefer_further(layout, side, chosen)
  local place_of, inputs = lists.positions(side), layout.block
  local has_own_inputs = lists.any(sides.in_block(layout, layout.other), function(column)
    local nearest = probe.partners(column, layout.main)[1]
    return not (nearest and column.links[nearest.position] > COPY)
  end)
  for place, column in ipairs(side) do
    local partners = not lists.find(inputs, column) and probe.partners(column, inputs) or {}
    local nearer = partners[1]
    local across = side == layout.main and 0 or math.huge
    if nearer and (place_of[nearer] or across) < place and not chosen[nearer] then
      local is_copy = column.links[nearer.position] > COPY
      local is_the_source = nearer.shape.even and not column.shape.even
      local stands_alone = place_of[nearer] or not has_own_inputs
      if is_copy and (stands_alone or not is_the_source) or not (partners[2] or is_the_source) then
        inputs[lists.find(inputs, nearer)] = column
      end
    end
  end
end

---@param columns ProbedColumn[] all of them
---@param outputs ProbedColumn[]
---@param possible ProbedColumn[] those that may be in the block
---@param is_input table<ProbedColumn, true> by declaration or convention
---@return Sides
function sides.find(columns, outputs, possible, is_input)
  local first, last, chosen = math.huge, 0, {}
  for _, output in ipairs(outputs) do
    first, last = math.min(first, output.position), math.max(last, output.position)
  end
  local layout = { main = {}, other = {}, between = {}, is_input = maps.copy(is_input) }
  for _, column in ipairs(columns) do
    chosen[column] = is_input[column] or column.shape.balanced or nil
    if column.position < first then
      table.insert(layout.main, 1, column)
    elseif not lists.find(outputs, column) then
      table.insert(column.position > last and layout.other or layout.between, column)
    end
  end
  layout.block = block.largest(possible, chosen).members
  if #sides.in_block(layout, layout.other) > #sides.in_block(layout, layout.main) then
    layout.main, layout.other = layout.other, layout.main
  end
  local family = lists.set(numbered_family(layout.main, columns, outputs))
  maps.update(layout.is_input, family)
  maps.update(family, lists.set(lettered_family(layout.main))) -- less sure, so still to be judged
  if next(family) then
    layout.block = block.largest(possible, maps.update(chosen, family)).members
  end
  prefer_further(layout, layout.main, chosen)
  prefer_further(layout, layout.other, chosen)
  return layout
end

return sides
