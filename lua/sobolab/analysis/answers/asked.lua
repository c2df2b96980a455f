-- An event and a what-if, for an analysis that is being made or for one that is finished.
local check = require "sobolab.base.check"
local counted = require "sobolab.analysis.answers.counted"
local event = require "sobolab.analysis.answers.event"
local event_indices = require "sobolab.analysis.answers.event_indices"
local failure = require "sobolab.base.failure"
local maps = require "sobolab.base.maps"
local population = require "sobolab.analysis.answers.population"
local result = require "sobolab.measures.result"
local what_if = require "sobolab.analysis.answers.what_if"

local Indices = {}

local OPTIONS = maps.update({ what_if = check.table }, event.options)

---@param analysis Indices
---@param questions Questions
---@param asking Asking
---@return Indices
local function event_of(analysis, questions, asking)
  local f, estimates = analysis.surrogate, nil
  local runs = population.of(f)
  local found, rare = event.probability(f, runs, questions, asking)
  if not (analysis.is_sample and analysis.data and counted(analysis, found)) then
    if runs:has_dependence() then
      table.insert(found.notes, "The inputs are dependent, so the event has no indices.")
    elseif not questions.is_brief then
      estimates = event_indices(f, runs, rare, asking)
    end
  end
  local fields = { names = analysis.names, title = "the event", method = "importance sampling" }
  fields.level, fields.output = asking.level, analysis.output
  return result.new(maps.update(fields, found), estimates)
end

---@param analysis Indices gains `event` and `what_if`, or loses them, as the questions have it
---@param questions Questions
---@return Indices analysis
local function add(analysis, questions)
  local asking = { seed = analysis.seed, level = analysis.level or 0.95 }
  analysis.event = event.is_asked(questions) and event_of(analysis, questions, asking) or nil
  analysis.what_if = questions.what_if
    and what_if.answer(analysis.surrogate, questions.what_if, questions, asking)
  return analysis
end

---@param analysis Indices
---@param questions Questions
---@return Indices copy with the answers to these questions, in place of any others
local function again(analysis, questions)
  if not (analysis.surrogate and analysis.surrogate.uncertainty) then
    failure.raise("ask: this result kept no surrogate to ask; analyse its output alone")
  end
  return add(result.new(maps.copy(analysis)), questions)
end

---For an analysis: the same, with the `event` and the `what_if` that these options of `analyze`
---give. Nothing is fitted again.
---@param options {above?: number, below?: number, what_if?: table}
---@return Indices
---@usage analyze(fn.ishigami():sample(60)):ask{above = 8, what_if = {x1 = {0, 2}}}
function Indices:ask(options)
  return again(result.check(self, "ask: self"), check.options(options, OPTIONS, "ask"))
end

return { add = add, again = again, ask = Indices.ask }
