-- Each column's role: what the user has declared, and the rest from the names and values.
local block = require "sobolab.analysis.interpret.roles.block"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local columns = require "sobolab.data.table.columns"
local find_identifiers = require "sobolab.analysis.interpret.roles.identifiers"
local first_output = require "sobolab.analysis.interpret.roles.first_output"
local further_outputs = require "sobolab.analysis.interpret.roles.further_outputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local names = require "sobolab.analysis.interpret.names"
local probe = require "sobolab.analysis.interpret.roles.probe"
local question = require "sobolab.analysis.interpret.question"
local text = require "sobolab.base.text"
local witnesses = require "sobolab.analysis.interpret.roles.witnesses"

local roles = {}

---@class Roles
---@field x string[] the inputs
---@field y? string[] the outputs
---@field by? string[] the columns that split the rows into groups
---@field reasons table<string, string> why each other column is left out
---@field guessed? boolean the others explain no column, so the output is only the usual one
---@field question? Question what the user must settle first

roles.COUNTER = "a run counter"

---@param runs Table
---@param name string
---@return boolean
function roles.is_seed(runs, name)
  local column = runs:column(name)
  return names.is_seed(name) and not column:levels() and column:ne(column:floor()):sum() == 0
end

---@param column Array
---@return boolean
local function is_constant(column)
  return not column:levels() and column:min() == column:max()
end

---@param runs Table
---@param name string
---@param convention? string
---@return string?
local function reason_by_name(runs, name, convention)
  if roles.is_seed(runs, name) then
    return "a seed"
  elseif names.is_order(name) then
    return "the order of the runs"
  elseif
    names.is_status(name) and lists.filter(runs:column(name):levels() or {}, names.means_failure)[1]
  then
    return "the runs' status"
  end
  return bookkeeping.reason(runs, name, convention == "input")
    or bookkeeping.sounds_like_gradient(runs, name) and "a gradient"
    or convention == "neither" and "the tool's own record"
    or nil
end

---The columns that may be inputs or outputs.
---@param runs Table
---@param conventions table<string, string>
---@param reasons table<string, string> gains why each of the others is not
---@return string[]
local function usable_columns(runs, conventions, reasons)
  local declared = runs.declared
  local chosen = lists.set(lists.concat(declared.x, declared.y))
  local skipped, former = lists.set(declared.skip), lists.set(declared.former)
  local derived = lists.set(declared.derived)
  local usable = lists.filter(runs.names, function(name)
    job.checkpoint()
    if not (chosen[name] or reasons[name]) then
      reasons[name] = skipped[name] and "as asked"
        or former[name] and "another output"
        or derived[name] and "derived"
        or reason_by_name(runs, name, conventions[name])
    end
    return not reasons[name]
  end)
  if declared.x or #usable > probe.MOST_COLUMNS then
    return usable
  end
  local free = columns.without(usable, declared.y)
  local inputs = declared.y and free or lists.copy(free, #free - 1)
  maps.update(reasons, find_identifiers(runs, free, inputs))
  return lists.filter(usable, function(name)
    return not reasons[name]
  end)
end

---The output by its name or its place alone.
---@param runs Table
---@param candidates string[]
---@return string output
---@return boolean is_named
local function usual_output(runs, candidates)
  local named = lists.filter(candidates, bookkeeping.sounds_like_output)
  local y = runs.names[runs.positions.y]
  return lists.find(candidates, y) and y or named[#named] or candidates[#candidates],
    named[1] ~= nil
end

---@param sample Probe
---@param list string[]
---@return ProbedColumn[]
local function probed(sample, list)
  local found = {}
  for _, name in ipairs(list) do
    lists.extend(found, { sample.named[name] })
  end
  return found
end

---@param list ProbedColumn[]
---@return string[]
local function names_of(list)
  return lists.map(list, function(column)
    return column.name
  end)
end

---@param all string[]
---@param chosen string[]
---@return string[] those of `all` that are chosen
local function in_order(all, chosen)
  return columns.without(all, columns.without(all, chosen))
end

---@class RoleTask
---@field runs Table
---@field usable string[]
---@field candidates string[] those that may be outputs
---@field inputs string[] by declaration or convention
---@field by string[] they split the rows, and act on the outputs as inputs do
---@field outputs string[] likewise, and then those found
---@field doubtful string[]
---@field flags string[] the outputs that are cut from another
---@field independent string[] the inputs and doubtful columns that are independent of each other
---@field rivals? string[]
---@field guessed? boolean

---@param task RoleTask gains the first output
---@param sample? Probe
local function add_first_output(task, sample)
  local usual, is_named = usual_output(task.runs, task.candidates)
  local candidates = sample and probed(sample, task.candidates) or {}
  if not (sample and candidates[1]) or is_named and not sample.named[usual] then
    task.outputs, task.guessed = { usual }, not is_named and #task.candidates > 1
    return
  end
  local is_input = lists.set(probed(sample, task.inputs))
  for _, column in ipairs(sample.columns) do
    is_input[column] = is_input[column] or column.is_setting or nil
  end
  local found = first_output(sample, candidates, is_input)
  task.outputs, task.guessed = { found.column.name }, found.guessed
  task.rivals = found.rivals and in_order(task.candidates, names_of(found.rivals))
end

---A series often starts from one value in every run. Such a step is no constant input.
---@param task RoleTask
---@return string[]
local function constant_steps(task)
  local step, input = task.outputs[#task.outputs], columns.without(task.usable, task.outputs)[1]
  return lists.filter(columns.without(task.candidates, task.outputs), function(name)
    return bookkeeping.are_siblings(name, step)
      and not bookkeeping.are_siblings(name, input)
      and is_constant(task.runs:column(name))
  end)
end

---@param task RoleTask gains the further outputs, and the columns in doubt
---@param sample Probe
local function add_further_outputs(task, sample)
  local known = probed(sample, task.outputs)
  if not known[1] then
    return
  end
  local found = further_outputs(sample, known, lists.set(probed(sample, task.inputs)))
  for _, column in ipairs(sample.columns) do
    if found[column] == "doubt" and not task.runs.declared.x then
      table.insert(task.doubtful, column.name)
    elseif found[column] ~= "input" and not lists.find(known, column) then
      table.insert(task.outputs, column.name)
    end
  end
  local outputs = probed(sample, task.outputs)
  task.flags = names_of(lists.filter(outputs, function(column)
    return lists.any(outputs, function(output)
      return witnesses.is_cut_from(column, output)
    end)
  end))
  local is_input = {}
  local possible = lists.filter(sample.columns, function(column)
    is_input[column] = found[column] == "input" or nil
    return found[column] ~= "output"
  end)
  task.independent = names_of(block.largest(possible, is_input).members)
  lists.extend(task.outputs, constant_steps(task))
end

---@param task RoleTask
local function search(task)
  local runs, declared = task.runs, task.runs.declared
  local open = columns.without(task.usable, task.inputs, task.outputs, declared.y)
  if not open[1] or declared.x and declared.y then
    return
  elseif declared.x and #task.candidates == 1 and not task.outputs[1] then
    task.outputs = lists.copy(task.candidates)
    return
  end
  local looked_at = columns.without(
    runs.names,
    columns.without(runs.names, task.usable, task.outputs, task.by),
    declared.derived
  )
  local usual, is_named = usual_output(runs, task.candidates)
  local sample = probe.new(runs, looked_at, task.outputs[1] or is_named and usual or nil)
  local has_looked = task.outputs[1] or is_named
  if not task.outputs[1] and task.candidates[1] then
    add_first_output(task, sample)
    if declared.y and (task.guessed or task.rivals) then -- the declared output was derived
      task.outputs, task.guessed, task.rivals = {}, nil, nil
    end
  end
  if task.outputs[1] and not has_looked and runs:column(task.outputs[1]):count() < #runs then
    sample = probe.new(runs, looked_at, task.outputs[1])
  end
  if sample and not task.rivals then
    add_further_outputs(task, sample)
  end
end

---@param list string[]
---@param one string
---@param several string
---@return string? clause nil for an empty list
local function being(list, one, several)
  return list[1] and text.join(list, 6) .. (list[2] and " are " .. several or " is " .. one)
end

---Inputs stand together, so each answer takes one more of the doubtful columns for an input, the
---nearest to the sure inputs first. Of many, it takes none, those that are independent, or all.
---@param runs Table
---@param found Roles
---@param doubtful string[]
---@param independent string[]
---@return Question
local function ask_about_inputs(runs, found, doubtful, independent)
  local y = not runs.declared.y and question.abbreviate(runs, found.y) or nil
  local sure, answers = columns.without(found.x, doubtful), {}
  local middle = runs.positions[sure[(#sure + 1) // 2]]
  local nearest_first = lists.sorted_by(doubtful, function(name)
    return math.abs(runs.positions[name] - middle)
  end)
  local tied, choices = columns.without(doubtful, independent), { doubtful }
  if #doubtful < question.MOST_ANSWERS then
    for count = 1, #doubtful - 1 do
      table.insert(choices, columns.without(doubtful, lists.copy(nearest_first, count)))
    end
  elseif tied[1] and #tied < #doubtful then
    table.insert(choices, tied)
  end
  for _, outputs in ipairs(lists.concat(choices, { {} })) do
    local meaning = lists.concat(
      { being(columns.without(doubtful, outputs), "an input", "inputs") },
      { being(outputs, "another output", "other outputs") }
    )
    table.insert(answers, {
      meaning = table.concat(meaning, ", and "),
      options = { y = y, x = question.abbreviate(runs, columns.without(found.x, outputs)) },
    })
  end
  local either = being(doubtful, "an input or another output", "inputs or other outputs")
  return { doubt = "the numbers do not tell whether " .. either, answers = answers }
end

---Of several outputs, one is meant if it alone is called y, response or the like, or if the others
---are flags cut from it. Letters such as y and z are on a par.
---@param task RoleTask
---@param outputs string[]
---@return string[] that one, or all
local function meant(task, outputs)
  local letters = lists.filter(outputs, function(name)
    return #name == 1
  end)
  local named = lists.filter(outputs, function(name)
    return names.is_surely_output(name, task.runs.positions) or #name == 1 and #letters > 1
  end)
  local uncut = columns.without(outputs, task.flags)
  return #named == 1 and named or #uncut == 1 and uncut or outputs
end

---@param runs Table
---@param list string[]
---@param outputs string[] in order
---@return string[] those of the list that have an output on either side
local function standing_between(runs, list, outputs)
  local place = runs.positions
  return lists.filter(list, function(name)
    return place[outputs[1]] < place[name] and place[name] < place[outputs[#outputs]]
  end)
end

---A design whose runs all failed, or were never made, must not have an input taken for its output.
---@param runs Table
---@param reasons table<string, string>
---@return string?
local function empty_output(runs, reasons)
  return lists.filter(runs.names, function(name)
    return reasons[name] == "empty" and bookkeeping.sounds_like_output(name)
  end)[1]
end

---@param runs Table
---@param set_aside? table<string, string> columns with other uses, and what those are
---@param by? string[] those of them that split the rows
---@return Roles
function roles.find(runs, set_aside, by)
  local declared, reasons = runs.declared, maps.copy(set_aside or {})
  local conventions = names.by_convention(runs.names)
  local usable = usable_columns(runs, conventions, reasons)
  local free = columns.without(usable, declared.x, declared.y)
  ---@param role string
  ---@return string[]
  local function marked(role)
    return lists.filter(free, function(name)
      return conventions[name] == role
    end)
  end
  ---@type RoleTask
  local task = {
    runs = runs,
    usable = usable,
    inputs = lists.concat(declared.x or marked("input"), by),
    by = by or {},
    -- An output that was derived says nothing of where the table's own outputs are.
    outputs = lists.concat(
      columns.without(declared.y or {}, declared.derived),
      declared.former,
      marked("output")
    ),
    candidates = lists.filter(columns.without(free, marked("input")), function(name)
      return #(runs:column(name):levels() or {}) <= 2 -- two categories can be 0 and 1
    end),
    doubtful = {},
    flags = {},
    independent = {},
  }
  search(task)
  local unfilled = (task.guessed or task.rivals) and empty_output(runs, reasons)
  if unfilled then
    return { x = declared.x or usable, y = { unfilled }, reasons = reasons }
  end
  local outputs = meant(task, in_order(task.candidates, task.outputs))
  local found = { reasons = reasons, guessed = task.guessed }
  found.y = declared.y or outputs[1] and outputs or nil
  found.x = declared.x or columns.without(usable, found.y, task.outputs)
  for _, name in ipairs(columns.without(usable, found.x, found.y)) do
    reasons[name] = lists.find(task.outputs, name) and "another output" or "not among the inputs"
  end
  if task.rivals then
    found.question = question.which_output(runs, task.rivals)
    local last = runs.names[#runs.names]
    if reasons[last] == "empty" then
      found.question.doubt = ("the last column, %s, is empty, and %s"):format(
        last,
        found.question.doubt
      )
    end
  elseif not declared.y and #outputs > 1 then
    local possible = lists.concat(outputs, standing_between(runs, task.doubtful, outputs))
    found.question = question.which_outputs(runs, in_order(task.candidates, possible))
  elseif found.y then
    local are_all = #task.doubtful == #found.x -- some column is an input
    local doubtful = columns.without(task.doubtful, are_all and { found.x[1] } or {})
    found.question = doubtful[1] and ask_about_inputs(runs, found, doubtful, task.independent)
  end
  return found
end

---What `d.roles` gives.
---@param runs Table
---@return Roles
function roles.settled_roles(runs)
  local found = roles.find(runs)
  if found.question then
    question.raise(found.question)
  end
  return found
end

return roles
