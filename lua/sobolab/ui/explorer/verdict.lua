-- The verdict and its warnings: as much as fits below the panels, and all of it on request.
local answers = require "sobolab.result.answers"
local lists = require "sobolab.base.lists"
local pane = require "sobolab.ui.screen.pane"
local text = require "sobolab.base.text"

local verdict = {}

local USUAL_LINES = 3

---The verdict of a design that needs no fit is mostly about its limits.
---@param found Indices|Unanalysed
---@return string[]
local function warnings_of(found)
  return lists.concat(found.warnings or found.verdict, found.notes, { found.failure })
end

---@param steps Indices[]
---@return string[] warnings that they all have
local function shared_by(steps)
  local shared = warnings_of(steps[1])
  for _, step in ipairs(steps) do
    local has = lists.set(warnings_of(step))
    shared = lists.filter(shared, function(sentence)
      return has[sentence]
    end)
  end
  return shared
end

---@param attempt Attempt
---@param shown string[] warnings
---@return string? sentence on the outputs that have others
local function elsewhere(attempt, shown)
  local is_shown = lists.set(shown)
  local titles = lists.filter(attempt:titles(), function(title)
    local other = attempt.finished[title]
    return other and lists.any(warnings_of(other), function(sentence)
      return not is_shown[sentence]
    end)
  end)
  local sentence = titles[2] and "%s have warnings" or "%s has a warning"
  return titles[1] and sentence:format(text.join(titles, 3)) .. ": press o."
end

---A preview has no verdict, since its rows are not the user's.
---@param state Exploration
---@return string[] warnings
---@return string[] findings
local function sentences(state)
  local found, standing, problem = state:analysis()
  local attempt = state.attempt
  local of_table = attempt.results and attempt.results.notes or (attempt.reading or {}).notes
  if problem then
    local sentence = attempt.failure and "Nothing was analysed: %s." or "This was not analysed: %s."
    return { sentence:format(problem), state.history[1] and "u undoes the last change." }, {}
  elseif not found then
    return lists.concat(of_table), {}
  elseif standing == "outdated" then
    return { "These numbers are from before the change, and new ones are on their way." }, {}
  elseif standing == "preview" then
    local sentence = "A preview, by a quick fit to %s. The verdict waits for the whole analysis."
    return lists.concat({ sentence:format(text.count(found.rows, "row")) }, of_table), {}
  end
  local lost = found.data and found.data.dropped or 0
  local summarised = attempt.results and lists.find(attempt.results.summaries, found)
  local own = summarised and shared_by(attempt.results.groups[summarised]) or warnings_of(found)
  local warnings = lists.concat(
    own,
    of_table,
    { lost > 0 and ("Left out for a missing value: %s."):format(text.count(lost, "row")) or nil },
    { elsewhere(attempt, own) }
  )
  if not found.warnings then
    local sentence = summarised and "The indices of %s. o shows each step, with its verdict."
    return warnings, { (sentence or "Method: %s."):format(found.method) }
  end
  local findings = { table.unpack(found.verdict, #found.warnings + 1) }
  return warnings, lists.concat(findings, answers.noise(found))
end

---@param said string[]
---@param width integer
---@return string[]
local function wrapped(said, width)
  return text.wrap(text.safe(table.concat(said, " ")), width)
end

---@param lines string[]
---@param most integer
---@param width integer
---@param pen? string
---@return Spans[]
local function first_lines(lines, most, width, pen)
  return lists.map(lists.copy(lines, math.min(#lines, most)), function(line, position)
    if position < most or #lines == most then
      return { { line, pen } }
    end
    local more = { " v more", "accent" }
    local rest = text.cut(line .. " " .. lines[most + 1], width - pane.measure { more })
    return { { rest, pen }, more }
  end)
end

---Warnings come first, and may take more room than the verdict alone would.
---@param state Exploration
---@param width integer
---@param height integer of the screen
---@return Spans[]
function verdict.banner(state, width, height)
  if state.attempt.question then
    return {}
  end
  local warnings, findings = sentences(state)
  local waiting = state:view("errand").waiting
  warnings, findings = wrapped(lists.concat({ waiting }, warnings), width), wrapped(findings, width)
  local usual = height < 20 and 2 or math.max(USUAL_LINES, height // 10)
  local room = math.max(usual, math.min(#warnings + 2, height // 4))
  local lines = first_lines(warnings, room - (findings[1] and 1 or 0), width, "warning")
  lists.extend(lines, first_lines(findings, room - #lines, width))
  while #lines < usual do
    table.insert(lines, "")
  end
  return lines
end

---@param state Exploration
---@return Topic[]
function verdict.topics(state)
  local found, standing = state:analysis()
  local warnings, findings = sentences(state)
  local results, topics = state.attempt.results, {}
  if found and standing == "final" then
    lists.extend(findings, answers.outline(found))
    table.insert(findings, found.q2 and ("Surrogate: %s."):format(found.method) or nil)
  end
  local rows = state.attempt.plan:exclusions()
  table.insert(rows, results and results.left_out and ("Left out: %s."):format(results.left_out))
  for position, said in ipairs { warnings, findings, rows } do
    if said[1] then
      local title = ({ "Warnings", "Verdict", "Rows and columns" })[position]
      table.insert(topics, { title = title, about = table.concat(said, "\n") })
    end
  end
  return topics
end

return verdict
