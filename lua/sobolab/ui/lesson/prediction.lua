-- The question that a step may ask before it shows anything, and the screen that asks it.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"

local prediction = {}

---@class Prediction
---@field question string
---@field choices string[]
---@field answer string one of the choices
---@field cursor integer the choice under it
---@field guess? integer|false the one made; false if the question was passed over

local MOST_CHOICES, WIDEST = 5, 74
local FIELDS = { check.string, check.list(check.string), answer = check.string }

prediction.LETTERS = { "a", "b", "c", "d", "e" }

---A checker for {"What happens?", {"this", "that"}, answer = "that"}.
---@param value any
---@param label string
---@return Prediction
function prediction.check(value, label)
  local given = check.options(check.table(value, label), FIELDS, label)
  local choices = given[2] or {}
  if not given[1] or #choices < 2 or #choices > MOST_CHOICES then
    failure.raise("%s must be a question and a list of 2 to %d choices", label, MOST_CHOICES)
  elseif not lists.find(choices, given.answer) then
    failure.raise("%s needs an answer that is one of its choices", label)
  end
  local question = given[1]:gsub("%s+", " "):match("^ ?(.-) ?$")
  return { question = question, choices = choices, answer = given.answer, cursor = 1 }
end

---@param asked Prediction that has been answered, or passed over
---@return Spans
function prediction.outcome(asked)
  local guess = asked.guess and asked.choices[asked.guess]
  if guess == asked.answer then
    return { { "As you predicted: ", "good" }, { asked.answer, "strong" } }
  end
  local said = guess and ("You said: %s. "):format(guess) or ""
  return { { said, "warning" }, "The answer: ", { asked.answer, "strong" } }
end

---@param whole Pane
---@param asked Prediction
---@return Pane[] rows one for each choice
function prediction.draw(whole, asked)
  local width = math.min(whole.width - 2, WIDEST)
  local top = math.max((whole.height - 16) // 3, 0)
  local area = whole:part((whole.width - width) // 2, top, width, whole.height - top)
  local is_roomy = whole.height >= 2 * #asked.choices + 10
  local y = area:paragraphs(is_roomy and 1 or 0, asked.question) + (is_roomy and 1 or 0)
  y = math.min(y, area.height - #asked.choices)
  return lists.map(asked.choices, function(choice, position)
    local row = area:part(0, y + (position - 1) * (is_roomy and 2 or 1), width, 1)
    local here = position == asked.cursor
    row:write(0, 0, {
      { ("%s %s "):format(here and "▸" or " ", prediction.LETTERS[position]), "accent" },
      { (" %s "):format(choice), here and "selected" or "strong" },
    })
    return row
  end)
end

return prediction
