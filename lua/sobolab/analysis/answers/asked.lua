-- An event and a what-if, for an analysis that is being made or for one that is finished.
local check = require "sobolab.base.check"
local counted = require "sobolab.analysis.answers.counted"
local event = require "sobolab.analysis.answers.event"
local event_indices = require "sobolab.analysis.answers.event_indices"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local population = require "sobolab.analysis.answers.population"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"
local what_if = require "sobolab.analysis.answers.what_if"

local Indices = {}

local OPTIONS = maps.update({ what_if = check.table }, event.options)

---@param data Training
---@param probability number
---@return string? note if so many runs were left out that it could be a tenth higher
local function of_lost_runs(data, probability)
  local lost = data.dropped / (data.dropped + data.rows)
  local note = "It rests on the runs that gave a value. If the other %s all count as the event, \z
    its probability may be as high as %s."
  if lost > probability / 10 then
    return note:format(text.count(data.dropped), text.number(probability * (1 - lost) + lost, 2))
  end
end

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
  lists.extend(found.notes, { analysis.data and of_lost_runs(analysis.data, found.probability) })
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
