-- What an exploration leaves: its results, and the Lua that makes them again.
local analyze = require "sobolab.analysis.analyze"
local asked = require "sobolab.analysis.answers.asked"
local code = require "sobolab.ui.dashboard.code"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local result = require "sobolab.measures.result"
local spelling = require "sobolab.data.table.option"
local text = require "sobolab.base.text"

local outcome = {}

---Questions that the fit refuses become a note and are forgotten, so that they cost nothing else.
---@param state Exploration
---@param found Indices
---@return Indices copy
local function as_asked(state, found)
  local questions, copy = state.asked[found.title], result.new(maps.copy(found))
  if not questions then
    return copy
  end
  local is_answered, answered = pcall(asked.again, found, questions)
  if is_answered then
    return answered
  elseif not failure.is_ordinary(answered) then
    error(answered, 0)
  end
  state.asked[found.title] = nil
  copy.notes = lists.concat(copy.notes, { ("Not answered: %s."):format(answered) })
  return copy
end

---A copy of the finished results, with what keys asked of them and a note of the rows left out.
---@param state Exploration
---@return Results
function outcome.results(state)
  local results, own = assert(state.attempt.results), {}
  for _, found in ipairs(results) do
    own[found] = as_asked(state, found)
  end
  ---@param entries table[]
  ---@return table[]
  local function replaced(entries)
    return lists.map(entries, function(entry)
      return own[entry] or entry
    end)
  end
  local copy, exclusions = maps.copy(results), state.attempt.plan:exclusions()
  table.move(replaced(results), 1, #results, 1, copy)
  copy.entries, copy.groups = replaced(results.entries), lists.map(results.groups, replaced)
  copy.notes = lists.concat(exclusions, results.notes)
  copy.table_notes = lists.concat(exclusions, results.table_notes)
  return setmetatable(copy, getmetatable(results))
end

---@param plan Plan
---@return table options as `analyze` takes them in Lua
function outcome.options(plan)
  local options = maps.copy(plan.roles)
  for key in pairs(analyze.options) do
    options[key] = plan.options[key]
  end
  return options
end

---@param call string with %s where any options go
---@param first? string the argument before them
---@param options table
---@return string
local function called(call, first, options)
  local arguments = lists.concat({ first }, { next(options) and code.literal(options) })
  return call:format(table.concat(arguments, ", "))
end

---@param state Exploration finished
---@param path? string where it will be saved
---@return string script
function outcome.script(state, path)
  local source, plan = state.source, state.attempt.plan
  local lines = { ("-- Repeats an exploration of %s."):format(text.safe(state.name)) }
  if source.path then
    lines[2] = path and "-- Run it with: sobolab " .. text.safe(path)
    table.insert(lines, called("d = data.read(%s)", code.literal(source.path), source.reading))
  else
    local run = "-- Run it on that table with: loadfile(%s)(d)"
    lines[2] = path and run:format(text.safe(code.literal(path)))
    table.insert(lines, called("d = (...):declare(%s)", nil, source.reading))
  end
  if plan.dropped[1] then
    table.insert(lines, "d = d:drop_rows" .. code.literal(lists.sorted_by(plan.dropped, math.abs)))
  end
  if plan.filter then
    table.insert(lines, ("d = d:filter(%s)"):format(code.literal(plan.filter)))
  end
  table.insert(lines, called("result = analyze(%s)", "d", outcome.options(plan)))
  local results = assert(state.attempt.results)
  local is_list = results.entries[2] or results.roles.by
  local shown = { "print(result)" }
  for position, found in ipairs(results) do
    local questions = state.asked[found.title]
    if questions and (next(questions) or found.event or found.what_if) then
      local call = ":ask" .. code.literal(questions)
      if is_list then
        table.insert(shown, ("print(result[%d]%s)"):format(position, call))
      else
        table.insert(lines, "result = result" .. call)
      end
    end
  end
  return table.concat(lists.concat(lines, shown), "\n") .. "\n"
end

---Leaves the table and the result in globals, for the prompt.
---@param state Exploration
---@param results? Results
---@return string sentence that names them
function outcome.publish(state, results)
  local found = results and analyze.for_lua(results)
  spelling.in_shell = false
  rawset(_G, "d", state.attempt.runs)
  rawset(_G, "options", outcome.options(state.attempt.plan))
  rawset(_G, "result", found)
  rawset(_G, "_", found)
  return results and "The rows in use are in `d`, and their analysis is in `result`."
    or "The rows in use are in `d`. Their analysis was not finished: analyze(d, options) makes it."
end

return outcome
