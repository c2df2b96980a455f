-- The analysis of one plan, as far as it has got: previews on growing samples of the rows, and then
-- just what `analyze` does.
local analyze = require "sobolab.analysis.analyze"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local questions = require "sobolab.analysis.answers.questions"
local read = require "sobolab.analysis.interpret.reading"

local attempts = {}

---@class Attempt it ends with `results`, a `question` or a `failure`
---@field plan Plan
---@field runs Table
---@field reading? Reading
---@field previews table<string, Indices> by output
---@field previewed table<string, integer> how many sizes have been tried for each
---@field finished table<string, Indices|Unanalysed> by title
---@field results? Results
---@field question? Question
---@field failure? string
local Attempt = {}
Attempt.__index = Attempt

local FIRST_SIZE, GROWTH, PREVIEWS, QUICK_MODEL = 200, 5, 3, "mars"

---@param plan Plan
---@return Attempt
function attempts.new(plan)
  local self = { plan = plan, runs = plan:table(), previews = {}, previewed = {}, finished = {} }
  return setmetatable(self, Attempt)
end

---@return boolean
function Attempt:is_over()
  return (self.results or self.question or self.failure) ~= nil
end

---Finds the roles and the runs, or else a question.
function Attempt:read()
  if not self.reading then
    self.reading, self.question = read(self.runs, self.plan.options)
  end
end

---An analysis adds to the notes of its reading, so each gets its own.
---@param reading Reading
---@return Reading
local function own_copy(reading)
  return maps.update(maps.copy(reading), { notes = lists.copy(reading.notes) })
end

---@param self Attempt
---@param output string
---@param size integer
---@return Indices?
local function on_sample(self, output, size)
  local reading, options = own_copy(assert(self.reading)), maps.copy(self.plan.options)
  local runs = reading.runs
  if size < #runs then
    local order = inputs.numbered(1):sample(#runs, { seed = options.seed }).columns[1]:order()
    reading.runs = runs:take(order:slice(1, size):sorted())
  end
  reading.roles, reading.counter = maps.update(maps.copy(reading.roles), { y = { output } }), nil
  for _, name in ipairs(questions.NAMES) do
    options[name] = nil
  end
  options.model, options.degree = QUICK_MODEL, 2
  local is_done, all = failure.try(analyze.reading, reading, options)
  job.raise_interrupt()
  return is_done and all and all[1] or nil -- a sample may be too poor, where the table is not
end

---Takes the preview of an output one size further. A sample would spoil a design or a group.
---@param output string
---@return boolean whether there was a size left
function Attempt:refine(output)
  local reading, step = self.reading, self.previewed[output] or 0
  if not reading or reading.roles.by or self.plan.options.method or self.finished[output] then
    return false
  end
  local size, rows =
    math.tointeger(FIRST_SIZE * GROWTH ^ step), --[[@as integer]]
    #reading.runs
  if step >= PREVIEWS or step > 0 and 2 * size > rows then
    return false
  end
  local found = on_sample(self, output, 3 * size > rows and step == 0 and rows or size)
  self.previews[output], self.previewed[output] = found or self.previews[output], step + 1
  return true
end

---@param changed? fun() is called as each output is done
function Attempt:finish(changed)
  self:read()
  local reading = self.reading
  if not reading then
    return
  end
  self.results, self.question = analyze.reading(
    own_copy(reading),
    self.plan.options,
    function(found)
      if changed and not reading.roles.by then
        self.finished[found.output] = found
        changed()
      end
    end
  )
  self.finished, self.previews = {}, {}
  for _, entry in ipairs(self.results and self:entries() or {}) do
    self.finished[entry.title] = entry
  end
end

---@return (Indices|Unanalysed)[] entries of the results: any summaries of a series, and the outputs
function Attempt:entries()
  local results = assert(self.results)
  return lists.concat(results.summaries, results.entries)
end

---@return string[] titles of all that can be viewed
function Attempt:titles()
  if not self.results then
    return self.reading and self.reading.roles.y or {}
  end
  return lists.map(self:entries(), function(entry)
    return entry.title
  end)
end

return attempts
