-- Lessons as plain text, for a pipe, a handout or a screen reader.
local lesson = require "sobolab.ui.lesson"
local prediction = require "sobolab.ui.lesson.prediction"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local plain = {}

local WIDTH, FIGURE_HEIGHT = 80, 18

local function say(line)
  print(text.unicode and line or style.to_ascii(line))
end

local function say_wrapped(words)
  say(table.concat(text.wrap(text.safe(words), WIDTH), "\n"))
end

---@param course Lesson[]
function plain.list(course)
  local rows = {}
  for number, each in ipairs(course) do
    local steps = text.count(#each, "step")
    rows[number] = { tostring(number), text.safe(each.name), text.safe(each.title), steps }
  end
  say(table.concat(text.align(rows, { true, true, true }), "\n"))
  say("\nName a lesson, or one of its steps: sobolab learn 1, or sobolab learn 1:2")
end

local function print_code(step)
  for line in (lesson.script(step) .. "\n"):gmatch("(.-)\n") do
    say(line == "" and line or "    " .. text.safe(line))
  end
end

-- It comes before the step's title, which may give the answer away.
local function print_question(asked)
  say("")
  say_wrapped("Before you read on, predict: " .. asked.question)
  for position, choice in ipairs(asked.choices) do
    say(("  %s) %s"):format(prediction.LETTERS[position], text.safe(choice)))
  end
end

local function print_step(step, heading)
  if step.predict then
    print_question(step.predict)
  end
  heading = text.safe(heading .. step.title)
  say(("\n%s\n%s"):format(heading, ("-"):rep(text.width(heading))))
  for _, paragraph in ipairs(step.text) do
    say_wrapped(paragraph)
    say("")
  end
  print_code(step)
  say("")
  local shown = lesson.run(step)
  if shown.figure then
    print(shown.figure:render { width = WIDTH, height = FIGURE_HEIGHT })
  end
  for _, line in ipairs(shown.lines) do
    say(text.safe(line))
  end
  say("")
  if step.predict then
    say_wrapped(("The answer: %s."):format(step.predict.answer))
  end
  for _, knob in ipairs(step.knobs) do
    local words = {}
    for place, value in ipairs(knob.values) do
      words[place] = tostring(value)
    end
    local values = knob.typed and "your own" or text.join(words, 20)
    say_wrapped(("Try --set %s=VALUE with %s."):format(knob.name, values))
  end
end

---@param chosen Lesson
---@param only? integer the one step to print
function plain.lesson(chosen, only)
  local title = text.safe(chosen.title)
  say(title .. "\n" .. ("="):rep(text.width(title)))
  for number = only or 1, only or #chosen do
    print_step(chosen[number], ("Step %d of %d: "):format(number, #chosen))
  end
end

return plain
