-- Given one output, which other columns are outputs too. Outputs stand together, so the search
-- walks away from the known ones until it meets an input. docs/interpreting.md has the rules.
local block = require "sobolab.analysis.interpret.roles.block"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local names = require "sobolab.analysis.interpret.names"
local probe = require "sobolab.analysis.interpret.roles.probe"
local review = require "sobolab.analysis.interpret.roles.review"
local shape = require "sobolab.analysis.interpret.roles.shape"
local sides = require "sobolab.analysis.interpret.roles.sides"
local witnesses = require "sobolab.analysis.interpret.roles.witnesses"

---@alias Role "input"|"output"|"doubt"

---"beyond" has an output between it and the inputs, "border" lies between the outputs and the
---inputs, and "inside" has an input between it and the outputs.
---@alias ColumnPlace "beyond"|"border"|"inside"

---@class RoleSearch
---@field sample Probe
---@field outputs ProbedColumn[] so far
---@field inputs ProbedColumn[] the independent block, less the outputs found in it
---@field main_inputs ProbedColumn[] those on the side of the outputs that has most of them
---@field roles table<ProbedColumn, Role>
---@field is_settled table<ProbedColumn, any> by its name or its make, whatever it goes with

local DETERMINED, NEARLY_DETERMINED, WELL_EXPLAINED = 0.99, 0.95, 0.8
local TWIN = 0.7 -- the strength of a link
local FEW_ROWS, MANY_ROWS = 100, 300

local any = lists.any

---Whether a column is named as outputs are, or after one of them.
---@param column ProbedColumn
---@param outputs ProbedColumn[]
---@return boolean
local function is_named_output(column, outputs)
  return bookkeeping.sounds_like_output(column.name)
    or any(outputs, function(output)
      return names.is_built_on(column.name, output.name)
    end)
end

---Whether it is numbered like an output, and the inputs are not.
---@param search RoleSearch
---@param column ProbedColumn
---@return boolean
local function is_next_step(search, column)
  local inputs = block.without(search.main_inputs, column)
  ---@param other ProbedColumn
  ---@return boolean
  local function is_sibling(other)
    return bookkeeping.are_siblings(column.name, other.name)
  end
  return inputs[1] ~= nil and any(search.outputs, is_sibling) and not any(inputs, is_sibling)
end

---A column that no independent input is linked to.
---@param witness Witness
---@param place ColumnPlace
---@return Role? nil if a fit shows that it depends on them all the same
local function when_unlinked(witness, place)
  if place == "inside" or witness:is_surely_drawn() then
    return "input"
  elseif witness:explained() > 0 then
    return nil
  end
  local twin, odd = witness:is_twin(), witness:is_odd()
  local even = witness.column.shape.even
  local is_unsure = place == "beyond"
    or is_named_output(witness.column, witness.search.outputs)
    or not even and witness.column.independent <= FEW_ROWS and shape.are_even(witness.inputs)
    or witness.search.outputs[2] and not witness:is_well_seen()
    or witness:is_beyond_design()
  if not (twin or odd or is_unsure) then
    return "input"
  end
  if twin and witness:is_separate_cause() then
    return "input"
  end
  local needed, q2 = witness:is_needed()
  if twin then
    local is_dominant = q2 >= NEARLY_DETERMINED
      and witness:is_well_seen()
      and not odd
      and (not witness:is_copy() or even and q2 >= DETERMINED and witness:is_independent())
    return is_dominant and (place == "border" or witness:resembles_inputs()) and "input" or "doubt"
  elseif needed then
    return "input"
  end
  return place == "border" and witness.column.independent > MANY_ROWS and "input" or "doubt"
end

---A column that depends on several independent inputs.
---@param witness Witness
---@param place ColumnPlace
---@return Role
local function when_common_effect(witness, place)
  local is_unlike = place == "border" and (witness:is_odd() or witness:is_twin())
  if place == "beyond" or is_unlike or witness:is_copy() then
    return "output"
  end
  local q2 = witness:explained()
  local enough = witness.partners[2] and WELL_EXPLAINED or NEARLY_DETERMINED
  if q2 >= DETERMINED or place == "border" and q2 >= enough then
    return "output"
  elseif place == "border" or q2 >= WELL_EXPLAINED or witness:is_odd() then
    return "doubt"
  end
  return "input"
end

---A column that depends on one independent input: a correlated input, or an output of that alone.
---@param witness Witness
---@param place ColumnPlace
---@return Role
local function when_correlated(witness, place)
  local q2, resembles = witness:explained(), witness:resembles_inputs()
  if q2 >= DETERMINED or place ~= "inside" and witness:is_copy_of_further() then
    return "output"
  elseif place == "inside" and (resembles or q2 < WELL_EXPLAINED) then
    return "input"
  end
  local needed, with = witness:is_needed()
  local twin, is_cause = witness:is_twin(), needed and with >= NEARLY_DETERMINED
  if
    place == "beyond"
    and (q2 >= NEARLY_DETERMINED or (witness:is_copy() or not needed) and not resembles)
  then
    return "output"
  elseif place == "beyond" then
    return is_cause and not twin and "input" or "doubt"
  elseif twin then
    local is_dominant = is_cause and resembles and witness:is_well_seen() and not witness:is_copy()
    return (is_dominant or witness:is_surely_drawn()) and "input" or "doubt"
  elseif is_cause or needed and place == "inside" then
    return "input"
  end
  local is_like_them = resembles and (needed or witness.column.independent > FEW_ROWS)
  return is_like_them and q2 < WELL_EXPLAINED and "input" or "doubt"
end

---Parts of a constant sum are all outputs if one is, and otherwise inputs, unless they depend on
---columns outside the sum.
---@param witness Witness
---@return Role?
local function by_total(witness)
  local total = witness.column.total
  ---@param other ProbedColumn
  ---@return boolean
  local function is_mate(other)
    return other.total == total
  end
  if total and any(witness.search.outputs, is_mate) then
    return "output"
  elseif total and #lists.filter(witness.partners, is_mate) == #witness.partners then
    return "input"
  end
end

---A flag that is cut from an output is one too, and so is the column that a flag is cut from.
---@param witness Witness
---@param place ColumnPlace
---@return Role?
local function by_flags(witness, place)
  local is_linked = witness.partners[1] ~= nil
  if not is_linked and (place == "inside" or witness:is_factor()) then
    return nil
  elseif witness:is_flag() then
    local is_cut = place == "beyond" or is_linked or not witness:is_needed()
    return is_cut and (is_linked or not witness.column.shape.balanced) and "output" or "doubt"
  elseif witness:is_source_of_flag() and not witness:is_surely_drawn() then
    return is_linked and "output" or "doubt"
  end
end

---@param search RoleSearch
---@param column ProbedColumn
---@param place ColumnPlace
---@return Role
local function judge(search, column, place)
  local witness = witnesses.on(search, column)
  local is_linked = witness.partners[1] ~= nil or place == "border" and witness:is_linked_further()
  local is_named = is_named_output(column, search.outputs)
  local is_chosen = column.is_setting
    and not (place == "beyond" and is_linked and (is_named or not column.shape.balanced))
  local role = by_flags(witness, place)
    or is_chosen and "input"
    or is_next_step(search, column) and "output"
    or by_total(witness)
    or column.varies_at_a_point and place ~= "inside" and "output"
    or names.is_surely_output(column.name, search.sample.named) and place ~= "inside" and "output"
  search.is_settled[column] = role or is_named
  role = role or not is_linked and when_unlinked(witness, place)
  if role then
    return role
  elseif is_named and (place ~= "inside" or witness:explained() >= WELL_EXPLAINED) then
    return "output"
  end
  return (witness:is_common_effect() and when_common_effect or when_correlated)(witness, place)
end

---Judges columns in turn, away from the outputs.
---@param search RoleSearch
---@param columns ProbedColumn[]
---@param place ColumnPlace until an input is met
local function walk(search, columns, place)
  local passed = {}
  for _, column in ipairs(columns) do
    local role = search.roles[column] or judge(search, column, place)
    search.roles[column] = role
    if role == "output" then
      table.insert(search.outputs, column)
      search.inputs = block.without(search.inputs, column)
      search.main_inputs = block.without(search.main_inputs, column)
      for _, between in ipairs(passed) do -- it stands between two outputs
        search.roles[between] = "output"
      end
    elseif role == "doubt" and place ~= "inside" then
      table.insert(passed, column)
    elseif role == "input" then
      place, passed = "inside", {}
    end
    job.checkpoint()
  end
end

---@param sample Probe
---@param outputs ProbedColumn[] the known ones; at least one
---@param is_input table<ProbedColumn, true> inputs by declaration or convention
---@return table<ProbedColumn, Role>
return function(sample, outputs, is_input)
  local possible = lists.filter(sample.columns, function(column)
    if lists.find(outputs, column) then
      return false
    end
    local is_suspect = column.varies_at_a_point
      or is_named_output(column, outputs)
        and #probe.partners(column, sample.columns) > #probe.partners(column, outputs)
    return is_input[column] or not is_suspect
  end)
  local layout, roles = sides.find(sample.columns, outputs, possible, is_input), {}
  for _, column in ipairs(sample.columns) do
    roles[column] = lists.find(outputs, column) and "output"
      or layout.is_input[column] and "input"
      or nil
  end
  ---@type RoleSearch
  local search = {
    sample = sample,
    outputs = lists.copy(outputs),
    inputs = layout.block,
    main_inputs = sides.in_block(layout, layout.main),
    roles = roles,
    is_settled = maps.copy(roles),
  }
  local has_inputs_too = any(sides.in_block(layout, layout.other), function(column)
    local strength = column.links[outputs[1].position]
    return strength > 0 and strength < TWIN and witnesses.on(search, column):is_separate_cause()
  end)
  walk(search, layout.between, "beyond")
  walk(search, layout.other, has_inputs_too and "border" or "beyond")
  walk(search, layout.main, "border")
  review(search, outputs)
  return roles
end
