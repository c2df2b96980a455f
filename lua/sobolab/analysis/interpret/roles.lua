-- Each column's role: what the user has declared, and the rest from the names and values.
local bookkeeping = require "sobolab.data.table.bookkeeping"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local outputs = require "sobolab.analysis.interpret.outputs"
local probe = require "sobolab.analysis.interpret.probe"
local text = require "sobolab.base.text"

local roles = {}

local MOST_RESTARTS = 4

---@class Roles
---@field x string[] the inputs
---@field y? string[] the outputs
---@field by? string[] the columns that split the rows into groups
---@field reasons table<string, string> why each other column is left out
---@field unclear? boolean several outputs were found, and the user has not chosen
---@field rivals? string[] any one of these may be the output, and the user must say which
---@field guessed? boolean the others explain no column, so the output is only the usual one

local function is_constant(column)
  return not column:levels() and column:min() == column:max()
end

-- Two categories can be an output, as 0 and 1.
local function can_be_output(column)
  return #(column:levels() or {}) <= 2
end

-- Columns with few values would leave too few complete rows to judge the others by.
local function sample_of(runs, names)
  local varying = lists.filter(names, function(name)
    return not is_constant(runs:column(name))
  end)
  return #varying > 1
      and (probe.new(runs, varying) or probe.new(
        runs,
        lists.filter(varying, function(name)
          return 2 * runs:column(name):count() > #runs
        end)
      ))
    or nil
end

local function first_output(runs, candidates, sample)
  local named = lists.filter(candidates, bookkeeping.sounds_like_output)
  local usual = runs.names[runs.positions.y]
  usual = lists.set(candidates)[usual] and usual or named[#named]
  if #candidates == 1 or usual and is_constant(runs:column(usual)) then
    return usual or candidates[1]
  end
  local found, rivals
  if sample then
    found, rivals = outputs.likeliest(sample, lists.set(candidates))
  end
  local output = found or usual or candidates[#candidates]
  local is_open = output ~= usual and not is_constant(runs:column(output))
  rivals = columns.without(candidates, columns.without(candidates, rivals, { output }))
  return output, not (found or usual), is_open and rivals[2] and rivals or nil
end

local function are_adjacent(candidates, names)
  local is_member, stretches = lists.set(names), 0
  for place, name in ipairs(candidates) do
    local starts = is_member[name] and not is_member[candidates[place - 1] or false]
    stretches = stretches + (starts and 1 or 0)
  end
  return stretches == 1
end

-- Outputs usually stand together. Scattered ones suggest that the search began at an input which
-- they determine, so it begins again at each of the others.
local function side_by_side(sample, candidates, scattered)
  local is_candidate = lists.set(candidates)
  for place = #scattered, math.max(#scattered - MOST_RESTARTS + 1, 1), -1 do
    local start = scattered[place]
    local found = lists.concat({ start }, outputs.further(sample, { [start] = true }))
    found = lists.filter(found, function(name)
      return is_candidate[name]
    end)
    if #found >= #scattered and are_adjacent(candidates, found) then
      return found
    end
  end
  return scattered
end

-- A series often starts from one value in every run. Such a step is no constant input.
local function constant_steps(runs, candidates, steps)
  local first = columns.without(candidates, steps)[1]
  return lists.filter(candidates, function(name)
    return bookkeeping.are_siblings(name, steps[1])
      and not bookkeeping.are_siblings(name, first)
      and is_constant(runs:column(name))
  end)
end

local function leave_out(runs, reasons)
  local declared = runs.declared
  local chosen = lists.set(lists.concat(declared.x, declared.y))
  local skipped, former = lists.set(declared.skip), lists.set(declared.former)
  local derived = lists.set(declared.derived)
  return lists.filter(runs.names, function(name)
    job.checkpoint()
    if not chosen[name] then
      reasons[name] = skipped[name] and "as asked"
        or former[name] and "another output"
        or derived[name] and "derived"
        or bookkeeping.reason(runs, name)
        or bookkeeping.sounds_like_gradient(runs, name) and "a gradient"
        or nil
    end
    return not reasons[name]
  end)
end

-- A design whose runs all failed, or were never made, must not have an input taken for its output.
local function empty_output(runs, reasons)
  return lists.filter(runs.names, function(name)
    return reasons[name] == "empty" and bookkeeping.sounds_like_output(name)
  end)[1]
end

---@param runs Table
---@return Roles
function roles.find(runs)
  local declared, reasons = runs.declared, {}
  local used = leave_out(runs, reasons)
  local found = { x = declared.x, y = declared.y, reasons = reasons }
  local candidates = lists.filter(columns.without(used, declared.x, declared.y), function(name)
    return can_be_output(runs:column(name))
  end)
  -- An output that was derived says nothing of where the table's own outputs are.
  local known = lists.concat(columns.without(declared.y or {}, declared.derived), declared.former)
  local is_settled = declared.x and (declared.y or #candidates == 1) or not candidates[1]
  local sample = not is_settled
      and sample_of(
        runs,
        columns.without(runs.names, columns.without(runs.names, used, known), declared.derived)
      )
    or nil
  local others = {}
  if not known[1] and candidates[1] and not (declared.x and declared.y) then
    others[1], found.guessed, found.rivals = first_output(runs, candidates, sample)
    others[1] = not (declared.y and found.guessed) and others[1] or nil
  end
  local unfilled = (found.guessed or found.rivals)
    and not declared.y
    and empty_output(runs, reasons)
  if unfilled then
    return { x = declared.x or used, y = { unfilled }, reasons = reasons }
  end
  if sample then
    local further = outputs.further(sample, lists.set(lists.concat(known, others)))
    local all = lists.concat(others, further)
    if not known[1] and not declared.x and #all > 1 and not are_adjacent(candidates, all) then
      others, further = side_by_side(sample, candidates, all), {}
    end
    further =
      lists.concat(further, constant_steps(runs, candidates, lists.concat(known, others, further)))
    others = columns.without(candidates, columns.without(candidates, others, further))
  end
  found.y, found.guessed = declared.y or others[1] and others, not declared.y and found.guessed
  found.unclear = not declared.y and #others > 1
  found.rivals = not declared.y and not found.unclear and found.rivals or nil
  for _, name in ipairs(declared.y and others or {}) do
    reasons[name] = "another output"
  end
  found.x = declared.x or columns.without(used, found.y, others)
  for _, name in ipairs(columns.without(used, found.x, found.y, others)) do
    reasons[name] = "not among the inputs"
  end
  return found
end

---The shortest way to name the columns: "a:d" where four or more follow each other.
---@param runs Table
---@param names string[]
---@return string
function roles.abbreviate(runs, names)
  local parts, first = {}, 1
  for last, name in ipairs(names) do
    if runs.positions[names[last + 1] or false] ~= runs.positions[name] + 1 then
      parts[#parts + 1] = last - first > 2 and names[first] .. ":" .. name
        or table.concat(names, ",", first, last)
      first = last + 1
    end
  end
  return table.concat(parts, ",")
end

---Raises an error if the user must choose the output.
---@param runs Table
---@param found Roles
function roles.refuse_unclear(runs, found)
  if found.rivals then
    failure.usage(
      "the numbers do not tell which of %s is the output; name it, as in {y = %q}",
      text.join(found.rivals, 6),
      found.rivals[1]
    )
  elseif found.unclear then
    failure.usage(
      "%s all look like outputs; choose with {y = %q}, or take all with {y = %q}",
      text.join(found.y, 6),
      found.y[1],
      roles.abbreviate(runs, found.y)
    )
  end
end

---What `d.roles` gives.
---@param runs Table
---@return Roles
function roles.settled_roles(runs)
  local found = roles.find(runs)
  roles.refuse_unclear(runs, found)
  return found
end

return roles
