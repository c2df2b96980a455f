-- The output's spread and its chance of crossing a threshold, with inputs free and narrowed.
local answer_figures = require "sobolab.result.answer_figures"
local answers = require "sobolab.result.answers"
local asked = require "sobolab.analysis.answers.asked"
local asking = require "sobolab.ui.explorer.asking"
local code = require "sobolab.ui.dashboard.code"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local text = require "sobolab.base.text"

---@param state Exploration
---@return string
local function version(state)
  return state:version(code.fields(state:questions(state:title() or "")))
end

---@param state Exploration
---@return table
local function content(state)
  local found, why = asking.analysis(state)
  if not found then
    return { notice = why }
  end
  local questions, own_version = state:questions(assert(state:title())), version(state)
  questions.is_brief = true
  local is_answered, answered = failure.try(asked.again, found, questions)
  job.raise_interrupt()
  if not is_answered then
    return { notice = answered.message, is_problem = true }
  end
  return { found = answered, figure = answer_figures(answered), version = own_version }
end

---@param found Indices
---@return string[] lines of a table: the output as it is, and under any what-if
local function comparison(found)
  local cells = { { "", "as it is", found.what_if and "what if" }, { "mean" }, { "sd" } }
  local output = text.cut(text.safe(found.output), 12)
  cells[4] = found.event and { ("P(%s)"):format(answers.event_name(output, found.event)) }
  for _, own in ipairs { found, found.what_if } do
    table.insert(cells[2], answers.estimate(own, "mean", own.sd))
    table.insert(cells[3], answers.estimate(own, "sd", own.sd))
    table.insert(cells[4] or {}, own.event and answers.estimate(own.event, "probability"))
  end
  return text.align(cells, { true, true, true })
end

---The selected input's setting, and then any others.
---@param state Exploration
---@return Spans
local function conditions(state)
  local input, settings = state:pair(), state:questions(assert(state:title())).what_if or {}
  local spelt, others = {}, {}
  for name, setting in pairs(settings) do
    local value = type(setting) == "table" and table.concat(setting, ":") or tostring(setting)
    local low, high = value:match("^([-+.%deE]*):([-+.%deE]*)$")
    local words = low == "" and " up to " .. high
      or high == "" and " at least " .. low
      or low and (" from %s to %s"):format(low, high)
      or " is " .. value
    table.insert(name:lower() == assert(input):lower() and spelt or others, { name, words })
  end
  table.sort(others, function(a, b)
    return a[1] < b[1]
  end)
  local spans = { { "▸", "accent" }, { input, "strong" }, spelt[1] and spelt[1][2] or " is free" }
  for _, other in ipairs(others) do
    table.insert(spans, ", " .. other[1] .. other[2])
  end
  return spans
end

---The settings follow the keys at once; the answers are grey until they have caught up.
---@param inside Pane
---@param state Exploration
---@param shown? table
local function draw(inside, state, shown)
  if not asking.analysis(state) or not shown then
    inside:notice(select(2, asking.analysis(state)) or "")
    return
  end
  inside = inside:part(1, 0, inside.width - 2, inside.height)
  inside:write(0, 0, conditions(state))
  local found, y = shown.found, 1
  if not found then
    inside:paragraphs(2, shown.is_problem and shown.notice or "", "bad")
    return
  end
  for position, line in ipairs(comparison(found)) do
    inside:write(0, y, line, (position == 1 or shown.version ~= version(state)) and "muted" or nil)
    y = y + 1
  end
  local seen = {}
  for _, own in ipairs { found, found.what_if } do
    for _, note in ipairs(own.event and own.event.notes or {}) do
      y = not seen[note] and inside:paragraphs(y, note, "warning") or y
      seen[note] = true
    end
  end
  local below = inside:part(0, y, inside.width, inside.height - y)
  local panels = shown.figure.panels
  below:figure(below.width >= 72 and shown.figure or panels[#panels])
end

---@type Panel
return {
  title = "What if",
  about = "The output over all the runs that these inputs might give, by the fit. Move a \z
    threshold to see how likely it is to be crossed. Narrow an input to see what controlling it \z
    would gain; inputs that depend on it move with it. Each number has its interval, and the \z
    report keeps what you leave here.",
  version = version,
  content = content,
  draw = draw,
  keys = asking.keys,
}
