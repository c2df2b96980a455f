-- The options of an analysis that ask for more than shares of variance.
local check = require "sobolab.base.check"
local event = require "sobolab.analysis.answers.event"
local failure = require "sobolab.base.failure"
local maps = require "sobolab.base.maps"
local measures = require "sobolab.analysis.answers.measures"

local questions = {}

---@class Questions: Thresholds
---@field what_if? table<string, Setting>
---@field measures? string[]
---@field is_brief? boolean the event needs no indices
---@field is_one_of_many? boolean the surrogate then gives up its draws, which take much memory

local MANY = 50 -- analyses

questions.NAMES = { "above", "below", "what_if", "measures", "save" }

---Checkers.
questions.options = maps.update({ what_if = check.table, measures = measures.check }, event.options)

---@param options table checked
---@param analyses integer how many there will be
---@return Questions
function questions.of(options, analyses)
  event.is_asked(options)
  return {
    above = options.above,
    below = options.below,
    what_if = options.what_if,
    measures = options.measures,
    is_one_of_many = analyses > MANY and not options.save,
  }
end

---Raises an error if any question was asked, of rows from which no surrogate can learn.
---@param options table
---@param why string
function questions.refuse(options, why)
  for _, name in ipairs(questions.NAMES) do
    if options[name] then
      failure.raise("%s needs a surrogate, and none can be fitted: %s", name:gsub("_", "-"), why)
    end
  end
end

return questions
