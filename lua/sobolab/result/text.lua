-- Results as text for people.
local answers = require "sobolab.result.answers"
local cells = require "sobolab.result.cells"
local grid = require "sobolab.result.grid"
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local writer = {}

local MOST_IN_FULL, WIDEST = 4, 110
local MOST_OF_EVENT = 8 -- inputs

---Shares have a solid bar for the first of them, within a shaded one for the second. Any other
---result has a solid bar for its leading measure.
---@param found Indices
---@return Measure solid
---@return Measure? shaded
local function barred(found)
  local leading = result.leading(found)
  if leading.share then
    return found.measures[1], found.measures[2]
  end
  return leading
end

---@param lines string[] the heading and a line for each of `shown`, which gain bars
---@param found Indices
---@param shown integer[]
---@param width integer
local function add_bars(lines, found, shown, width)
  local room = math.min(width - text.width(lines[1]) - 2, 40)
  if room < 5 then
    return
  end
  local solid, shaded = barred(found)
  local outer, longest = shaded or solid, solid.share and 1e-9 or 0
  for _, position in ipairs(shown) do
    longest = math.max(longest, outer.value[position], solid.value[position])
  end
  for rank, position in ipairs(shown) do
    local bar = text.bar(solid.value[position] / longest, outer.value[position] / longest, room)
    lines[rank + 1] = lines[rank + 1] .. (bar ~= "" and "  " .. bar or "")
  end
  if shaded and room >= 16 then
    local key = { text.bar(1, 1, 1), solid.label, text.bar(0, 1, 1), shaded.label }
    lines[1] = lines[1] .. "  " .. table.concat(key, " ")
  end
end

---The ranked table with bars.
---@param found Indices
---@param width integer
---@param most? integer inputs
---@return string[]
local function table_lines(found, width, most)
  local order = found:ranking()
  local shown = lists.copy(order, most and #order > most + 1 and most or #order)
  local rows = { { "input" } }
  for rank, position in ipairs(shown) do
    rows[rank + 1] = { text.cut(text.safe(found.names[position]), 24) }
  end
  for _, column in ipairs(cells.columns(found, shown, { brief = true, dash = " - " })) do
    for line, cell in ipairs(lists.concat({ column.heading }, column.cells)) do
      table.insert(rows[line], cell)
    end
  end
  local lines = text.align(rows)
  add_bars(lines, found, shown, width)
  if #shown < #order then
    local leading = result.leading(found)
    local rest = cells.number(leading, leading.value[order[#shown + 1]])
    table.insert(lines, ("%d more, none above %s"):format(#order - #shown, rest))
  end
  return lines
end

---@param found Indices
---@return string
local function heading(found)
  if not found.q2 then
    return ("%s of %s (%s)"):format(result.leading(found).family, found.title, found.method)
  end
  return ("Shares of the variance of %s, from %s. Surrogate: %s. Held-out %s %s, unexplained \z
    %.3f."):format(
    found.title,
    text.count(found.rows, "row"),
    found.method,
    text.unicode and "Q²" or "Q2",
    (found.q2 > 0.999 and "%.5f" or "%.3f"):format(found.q2),
    found.unexplained
  )
end

---@param lines string[] gain the event and the what-if, if they were asked for
---@param found table a result
---@param width integer
local function add_asked(lines, found, width)
  local event, what_if = answers.asked(found)
  if event then
    local has_indices = found.event.total ~= nil
    table.insert(lines, "")
    text.add_wrapped(lines, "", event .. (has_indices and " What decides it:" or ""), width)
    lists.extend(lines, has_indices and table_lines(found.event, width, MOST_OF_EVENT) or {})
  end
  if what_if then
    table.insert(lines, "")
    text.add_wrapped(lines, "", what_if, width)
  end
end

---@param found Indices
---@return string
function writer.of_result(found)
  local columns, height = text.terminal_width(1)
  local width, lines = math.min(columns or 80, WIDEST), {}
  if found.probability then
    add_asked(lines, { output = found.output, event = found }, width)
    return table.concat(lines, "\n", 2)
  end
  local ranked =
    table_lines(found, width, height and math.max(height - (found.verdict and 16 or 6), 10))
  text.add_wrapped(lines, "", heading(found), width)
  lists.extend(lines, found.verdict and lists.concat({ "" }, ranked, { "" }) or ranked)
  for _, sentence in ipairs(found.verdict or {}) do
    text.add_wrapped(lines, "- ", sentence, width)
  end
  text.add_wrapped(lines, "- ", table.concat(answers.noise(found), " "), width)
  text.add_wrapped(lines, "- ", table.concat(answers.outline(found), " "), width)
  for _, note in ipairs(found.notes) do
    text.add_wrapped(lines, found.verdict and "Note: " or "", note, width)
  end
  add_asked(lines, found, width)
  return table.concat(lines, "\n")
end

---@param lines string[]
---@param all Results
---@param width integer
local function add_roles(lines, all, width)
  local roles = all.roles
  local dropped = all.dropped > 0 and (" used, %s dropped"):format(text.count(all.dropped)) or ""
  local entries = {
    { #roles.y > 1 and "Outputs:  " or "Output:   ", text.join(roles.y, 8) },
    { #roles.x > 1 and "Inputs:   " or "Input:    ", text.join(roles.x, 20) },
    { "By:       ", text.join(roles.by or {}) },
    { "Left out: ", all.left_out or "" },
    { "Rows:     ", text.count(all.rows) .. dropped },
  }
  for _, note in ipairs(all.notes) do
    table.insert(entries, { "Note:     ", note })
  end
  for _, entry in ipairs(entries) do
    text.add_wrapped(lines, entry[1], entry[2], width)
  end
end

---The columns' roles, then each analysis, or one grid when there are many.
---@param all Results
---@return string
function writer.of_set(all)
  local width, lines = math.min(text.terminal_width(1) or 80, WIDEST), {}
  local in_full = #all <= MOST_IN_FULL
  add_roles(lines, all, width)
  if in_full then
    for _, entry in ipairs(all) do
      table.insert(lines, "\n" .. writer.of_result(entry))
    end
  end
  if #all > 1 then
    grid.add(lines, all, width)
  end
  if not in_full then
    grid.add_notes(lines, all, width)
    for _, entry in ipairs(all) do
      text.add_wrapped(lines, "- ", answers.in_brief(entry) or "", width)
    end
  end
  for _, entry in ipairs(all.entries) do
    if entry.failure then
      local note = ("%s was not analysed: %s."):format(entry.title, entry.failure)
      text.add_wrapped(lines, "Note: ", note, width)
    end
  end
  if all.steps and not in_full then
    table.insert(lines, "\n" .. tostring(require("sobolab.result.figure").of_set(all)))
  end
  for _, summary in ipairs(all.summaries) do
    table.insert(lines, "\n" .. writer.of_result(summary))
  end
  return table.concat(lines, "\n")
end

return writer
