-- The explorer's state: the plan in force with its analysis, those before it, and what is selected.
local abbreviate = require "sobolab.ui.explorer.abbreviate"
local attempts = require "sobolab.ui.explorer.attempt"
local declaring = require "sobolab.data.table.declaring"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local plans = require "sobolab.ui.explorer.plan"
local reader = require "sobolab.data.table.reader"
local seed = require "sobolab.base.seed"
local tables = require "sobolab.data.table"

local session = {}

---@class TableSource
---@field runs Table as it was read
---@field path? string
---@field reading table the options that it was read with, as a script would give them

---@class Exploration
---@field source TableSource
---@field name string
---@field attempt Attempt
---@field history {plan: Plan, attempt?: Attempt, change: string}[] oldest first
---@field outdated? Attempt the last that had something to show, until this one has
---@field asked table<string, Questions> by title: the thresholds and what-ifs that keys have set
---@field column integer the selected column's position
---@field output? string the title in view, once one is chosen; and so for the next three
---@field input? string
---@field partner? string the second input of a pair
---@field row? integer a number in the file
---@field until_answered? boolean the screen closes as soon as no question stands
---@field views table<string, table> what each panel remembers
local Exploration = {}
Exploration.__index = Exploration

---@alias Finality "final"|"preview"|"outdated"

local KEPT = 3 -- earlier analyses that undo need not repeat

---@param given Table|string or its file
---@param options table
---@return TableSource
local function source_of(given, options)
  local reading = {}
  for key in pairs(reader.options) do
    reading[key] = options[key]
  end
  local usable = maps.copy(reading)
  usable.inputs = reading.inputs and reader.options.inputs(reading.inputs, "the inputs")
  if type(given) == "string" then
    return { runs = reader.read(given, usable), path = given, reading = reading }
  end
  local runs = declaring.apply(tables.check(given, "explore: the first argument"), usable)
  return { runs = runs, reading = reading }
end

---@param given Table|string or its file
---@param options table those of data.read and analyze, checked, with `inputs` as a file's name
---@return Exploration
function session.open(given, options)
  local source, own = source_of(given, options), maps.copy(options)
  own.seed = seed.draw(options.seed)
  local self = { source = source, history = {}, asked = {}, column = 1, views = {} }
  self.name = source.runs.origin and source.runs.origin.name:match("[^/]*$") or "your table"
  self.attempt = attempts.new(plans.new(tables.numbered(source.runs), own))
  return setmetatable(self, Exploration)
end

---@param self Exploration
---@param attempt Attempt
local function adopt(self, attempt)
  local old = self.attempt
  self.outdated = (next(old.finished) or next(old.previews)) and old or self.outdated
  self.attempt = attempt
end

---The plan in force, with its roles made firm.
---@return Plan
function Exploration:plan()
  return self.attempt.plan:settled(self.attempt.reading)
end

---@param plan Plan
---@param change string a few words for it
function Exploration:change(plan, change)
  local attempt, old = attempts.new(plan), self.attempt
  table.insert(self.history, { plan = old.plan, attempt = old, change = change })
  if self.history[#self.history - KEPT] then
    self.history[#self.history - KEPT].attempt = nil
  end
  adopt(self, attempt)
end

---@return string change that was undone
function Exploration:undo()
  local last = table.remove(self.history)
  adopt(self, last.attempt or attempts.new(last.plan))
  return last.change
end

---The attempt whose numbers are on show.
---@return Attempt
function Exploration:shown()
  local own = self.attempt
  local is_empty = not (own:is_over() or next(own.finished) or next(own.previews))
  return is_empty and self.outdated or own
end

---The latest reading of the table, unless a question or a failure has put it in doubt.
---@return Reading?
function Exploration:reading()
  return self.attempt.reading or self:shown().reading
end

---@param attempt? Attempt the one on show by default
---@return string? title in view. A series begins with its summary, and until then its last step
function Exploration:title(attempt)
  attempt = attempt or self:shown()
  local titles, results = attempt:titles(), attempt.results
  if lists.find(titles, self.output) then
    return self.output
  elseif results then
    return (results.summaries[1] or results[1]).title
  end
  return titles[attempt.reading and attempt.reading.steps and #titles or 1]
end

---@return Indices? analysis in view
---@return Finality
---@return string? failure why there is none
function Exploration:analysis()
  local attempt, title = self:shown(), self:title()
  if attempt.failure or attempt.question then
    return nil, "final", attempt.failure
  end
  local finished = attempt.finished[title]
  local standing = attempt ~= self.attempt and "outdated" or finished and "final" or "preview"
  if finished and finished.failure then
    return nil, standing, finished.failure
  end
  return finished --[[@as Indices?]] or attempt.previews[title], standing
end

---@return string[] names of the inputs, most important first; a group gives its members
function Exploration:inputs()
  local found, reading = self:analysis(), self:reading()
  local given = found and found.surrogate and found.surrogate.inputs
  if not (found and given and given.groups.of_input) then
    return found
        and lists.map(found:ranking(), function(position)
          return found.names[position]
        end)
      or reading and reading.roles.x
      or {}
  end
  local rank_of, position_of = lists.positions(found:ranking()), lists.positions(given.names)
  return lists.sorted_by(given.names, function(name)
    return rank_of[given.groups.of_input[position_of[name]]]
  end)
end

---Until they are chosen: the leading input, and the one that it depends on or interacts with most.
---@return string? input
---@return string? partner
function Exploration:pair()
  local names, found = self:inputs(), self:analysis() or {}
  local known = lists.set(names)
  local input = known[self.input] and self.input or names[1]
  local candidates = { self.partner }
  for _, related in ipairs(lists.concat(found.tied, lists.copy(found.pairs or {}, 1))) do
    lists.extend(candidates, lists.find(related.names, input) and related.names or {})
  end
  return input,
    lists.filter(lists.extend(candidates, names), function(name)
      return known[name] and name ~= input
    end)[1]
end

---@param title string
---@return Questions questions those of the command line, until keys change them
function Exploration:questions(title)
  local options = self.attempt.plan.options --[[@as Questions]]
  return maps.copy(
    self.asked[title] or { above = options.above, below = options.below, what_if = options.what_if }
  )
end

---The name of a column or an analysis, cut so that it still differs from the others.
---@param name string
---@param width integer
---@return string safe
function Exploration:short(name, width)
  local runs = self.attempt.runs
  return abbreviate(name, runs.positions[name] and runs.names or self:shown():titles(), width)
end

---@param name string of a panel
---@return table
function Exploration:view(name)
  self.views[name] = self.views[name] or {}
  return self.views[name]
end

---A value that changes whenever the analysis in view does, or any of the arguments.
---@param ... any
---@return string
function Exploration:version(...)
  local found, standing = self:analysis()
  local view = self:view("version")
  if view.found ~= found or view.reading ~= self:reading() then
    view.found, view.reading, view.count = found, self:reading(), (view.count or 0) + 1
  end
  local parts = table.pack(view.count, standing, self:title(), ...)
  for position = 1, parts.n do
    parts[position] = tostring(parts[position])
  end
  return table.concat(parts, "\0")
end

return session
