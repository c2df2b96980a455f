-- The evidence on one column's role. Each piece is found only when it is asked for.
local block = require "sobolab.analysis.interpret.roles.block"
local lists = require "sobolab.base.lists"
local names = require "sobolab.analysis.interpret.names"
local probe = require "sobolab.analysis.interpret.roles.probe"
local units = require "sobolab.bind.units"

local witnesses = {}

local TWIN, COPY, EXACT_COPY = 0.7, 0.95, 0.995 -- strengths of a link
local FEW_VALUES, FEWEST_TO_SEE, ENOUGH_TO_BE_SURE = 5, 35, 100

local any = lists.any

---Whether a column of a few levels is cut from an output: the output's ranges under its levels meet
---and do not overlap. An input that switches the output leaves a gap between them.
---@param column ProbedColumn
---@param output ProbedColumn
---@return boolean
function witnesses.is_cut_from(column, output)
  if column.distinct > FEW_VALUES or output.distinct <= 2 * FEW_VALUES then
    return false
  end
  local order = output.values:order()
  local levels, values = units.number({ column.values }):take(order), output.values:take(order)
  local changes = levels:slice(2):ne(levels:slice(1, -2)):which()
  -- A row or two that differ from all the rest stand together in any order.
  local differing = #levels - levels:eq(levels:median()):sum()
  if #changes > 2 * (column.distinct - 1) or differing < 3 then
    return false
  end
  for _, row in ipairs(changes) do
    local nearby = values[math.min(row + 4, #values)] - values[math.max(row - 3, 1)]
    if values[row + 1] - values[row] > 0.8 * nearby then
      return false
    end
  end
  return true
end

---@class Witness
---@field search RoleSearch
---@field column ProbedColumn
---@field inputs ProbedColumn[] the block, without this column
---@field partners ProbedColumn[] those of them that it is linked to
local Witness = {}
Witness.__index = Witness

---@return number q2 of the column, from the independent inputs
function Witness:explained()
  return self.search.sample:predict(self.column, self.inputs).q2
end

---Whether it depends on two independent inputs, as an effect does and a correlated input seldom.
---@return boolean
function Witness:is_common_effect()
  if #self.partners > 1 then
    return true
  end
  local found = self.search.sample:predict(self.column, self.inputs)
  local used = lists.filter(found.shares, function(share)
    return share > 0.1 * (1 - found.q2) / found.q2 + 0.01
  end)
  return #used > 1 and found.q2 >= 0.5
end

---Whether it is closer to an output than to any input.
---@return boolean
function Witness:is_twin()
  local links, nearest = self.column.links, probe.partners(self.column, self.search.outputs)[1]
  local to_input = self.partners[1] and links[self.partners[1].position] or 0
  return nearest ~= nil and links[nearest.position] > math.max(TWIN, to_input)
end

---Whether the known output plainly goes with other inputs that this column does not go with, as it
---would if it were that output's like.
---@return boolean
function Witness:is_separate_cause()
  local output = self.search.outputs[1]
  local causes = probe.partners(output, self.inputs)
  local own = probe.connection(self.column, causes)
  return causes[1] ~= nil and own < 2 * #causes + 3 and probe.connection(output, causes) > own + 8
end

---Whether it is linked to a column, outside the block, that has not been found to be an output.
---@return boolean
function Witness:is_linked_further()
  return any(probe.partners(self.column, self.search.sample.columns), function(other)
    return not self.search.roles[other] and not self.column.shape.even
  end)
end

---Whether it is linked to nothing but outputs, in the block or out of it.
---@return boolean
function Witness:is_independent()
  return not any(probe.partners(self.column, self.search.sample.columns), function(other)
    return self.search.roles[other] ~= "output"
  end)
end

---Whether it is all but the same as a column that has no role yet.
---@return boolean
function Witness:is_copy_of_further()
  return any(self.search.sample.columns, function(other)
    return not self.search.roles[other] and self.column.links[other.position] > EXACT_COPY
  end)
end

---Whether the known output needs it, beside the other possible inputs.
---@return boolean needed
---@return number q2 of that output, with it
function Witness:is_needed()
  local search = self.search
  local others = lists.filter(search.sample.columns, function(other)
    return other ~= self.column
      and search.roles[other] ~= "output"
      and search.roles[other] ~= "doubt"
  end)
  local with = search.sample:predict(search.outputs[1], lists.concat(others, { self.column })).q2
  local without = search.sample:predict(search.outputs[1], others).q2
  return 1 - with < 0.7 * (1 - without) and with - without > 0.002, with
end

---Whether the inputs are all named in one way, as x1, x2, x3 or a, b, c, and it is not.
---@return boolean
function Witness:has_odd_name()
  local first = self.inputs[1]
  ---@param other ProbedColumn
  ---@return boolean
  local function is_unlike(other)
    return not names.are_alike(first.name, other.name)
  end
  return #self.inputs > 2 and not any(self.inputs, is_unlike) and is_unlike(self.column)
end

---Whether it stands out from the inputs: by its name, or as the only one that is unevenly spread.
---@return boolean
function Witness:is_odd()
  return self:has_odd_name()
    or self.column.shape.uneven
      and #self.inputs > 1
      and not any(self.inputs, function(input)
        return input.shape.uneven
      end)
end

---Whether the levels of a design already tell every row from the others, so that the runs needed no
---further input.
---@return boolean
function Witness:is_beyond_design()
  local rows, settings = #self.column.values, {}
  for _, input in ipairs(self.inputs) do
    lists.extend(settings, { 4 * input.distinct <= rows and input.values or nil })
  end
  return #settings > 1
    and 2 * self.column.distinct > rows
    and select(2, units.number(settings)) == rows
end

---Whether it is balanced, over so few rows that a strong factor may part the output as a flag does.
---@return boolean
function Witness:is_factor()
  return self.column.shape.balanced and self.column.independent <= ENOUGH_TO_BE_SURE
end

---Whether there are enough independent rows to say anything of its shape.
---@return boolean
function Witness:is_well_seen()
  return self.column.independent >= FEWEST_TO_SEE
end

---Whether it is evenly spread, over so many rows that hardly any output would be.
---@return boolean
function Witness:is_surely_drawn()
  return self.column.shape.even and self.column.independent > ENOUGH_TO_BE_SURE
end

---Whether it and an output are all but the same.
---@return boolean
function Witness:is_copy()
  return any(self.search.outputs, function(output)
    return self.column.links[output.position] > COPY
  end)
end

---@return boolean
function Witness:is_flag()
  return any(self.search.outputs, function(output)
    return witnesses.is_cut_from(self.column, output)
  end)
end

---@return boolean
function Witness:is_source_of_flag()
  return any(self.search.outputs, function(output)
    return witnesses.is_cut_from(output, self.column)
  end)
end

---Whether it could have been drawn as one of the inputs was.
---@return boolean
function Witness:resembles_inputs()
  local own = self.column.shape
  return not self:has_odd_name()
    and any(self.inputs, function(input)
      return own.even and input.shape.even or own.bell and input.shape.bell and not input.shape.even
    end)
end

---@param search RoleSearch
---@param column ProbedColumn
---@return Witness
function witnesses.on(search, column)
  local inputs = block.without(search.inputs, column)
  local partners = probe.partners(column, inputs)
  return setmetatable(
    { search = search, column = column, inputs = inputs, partners = partners },
    Witness
  )
end

return witnesses
