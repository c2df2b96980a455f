-- Many analyses as one grid of text: a row for each, and a column for each input that matters.
local cells = require "sobolab.result.cells"
local compare = require "sobolab.result.compare"
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local grid = {}

local NAME_WIDTH, LABEL_WIDTH = 14, 24
local MOST_STEPS, STEPS_SHOWN, MOST_NOTES = 12, 6, 8
local NOTABLE = 0.05 -- of the largest value, where no verdict says which inputs matter

---@param all Results
---@param entry Indices
---@return string
local function label_of(all, entry)
  return entry.by and #all.roles.y == 1 and entry.by.text or entry.title
end

---Every analysis or, of a long series, a few steps at even gaps.
---@param all Results
---@return Indices[]
local function rows_shown(all)
  local shown = {}
  for _, group in ipairs(all.groups) do
    local count = all.steps and #group > MOST_STEPS and STEPS_SHOWN or #group
    for row = 0, count - 1 do
      table.insert(shown, group[1 + row * (#group - 1) // math.max(count - 1, 1)])
    end
  end
  return shown
end

---@param all Results
---@return table<string, true> names of the inputs that matter in any analysis
local function mattering(all)
  local found = {}
  for _, entry in ipairs(all) do
    local values = result.leading(entry).value
    local least = NOTABLE * values[entry:ranking()[1]]
    for position, name in ipairs(entry.names) do
      if
        entry.status and entry.status[position] == "matters"
        or not entry.status and values[position] >= least
      then
        found[name] = true
      end
    end
  end
  return found
end

---@param entry Indices
---@param kind Measure
---@param name string
---@return string
local function cell(entry, kind, name)
  local value, low =
    compare.value(entry, kind.key, name), compare.value(entry, kind.key, name, "low")
  if lists.find(entry.constant or {}, name) then
    return "-"
  elseif low ~= low then
    return cells.number(kind, value)
  end
  local high = compare.value(entry, kind.key, name, "high")
  if kind.share then -- rounded outwards
    return ("%.2f %.2f-%.2f"):format(value, low * 100 // 1 / 100, math.ceil(high * 100) / 100)
  end
  return ("%s %s-%s"):format(text.number(value, 3), text.number(low, 2), text.number(high, 2))
end

---@param all Results
---@param entries Indices[]
---@param kind Measure
---@param names string[]
---@return string[] lines
local function block(all, entries, kind, names)
  local rows = { { "", all[1].q2 and (text.unicode and "Q²" or "Q2") or "" } }
  for position, name in ipairs(names) do
    rows[1][position + 2] = text.cut(text.safe(name), NAME_WIDTH)
  end
  for _, entry in ipairs(entries) do
    local row = {
      text.cut(text.safe(label_of(all, entry)), LABEL_WIDTH),
      entry.q2 and ("%.3f"):format(entry.q2) or "",
    }
    for position, name in ipairs(names) do
      row[position + 2] = cell(entry, kind, name)
    end
    table.insert(rows, row)
  end
  return text.align(rows)
end

---Inputs that do not fit across go on in further blocks. Others fill the last one.
---@param lines string[] gains the grid
---@param all Results
---@param width integer
function grid.add(lines, all, width)
  local kind, entries, matters = compare.leading(all), rows_shown(all), mattering(all)
  local ranked = lists.sorted_by(compare.ranked_inputs(all, kind.key), function(name)
    return matters[name] and 0 or 1
  end)
  ranked = lists.filter(ranked, function(name)
    return lists.any(all, function(entry)
      return not lists.find(entry.constant or {}, name)
    end)
  end)
  local heading = #entries < #all and ("At %d of the %d steps"):format(#entries, #all)
    or "Each analysis"
  local interval = kind.low and (", with its %g%% interval"):format(100 * all[1].level) or ""
  table.insert(lines, ("\n%s: %s%s"):format(heading, kind.title, interval))
  local next_input = 1
  repeat
    local names = { ranked[next_input] }
    while ranked[next_input + #names] do
      local wider = lists.concat(names, { ranked[next_input + #names] })
      if text.width(block(all, entries, kind, wider)[1]) > width then
        break
      end
      names = wider
    end
    lists.extend(
      lines,
      lists.concat({ next_input > 1 and "" or nil }, block(all, entries, kind, names))
    )
    next_input = next_input + #names
  until not matters[ranked[next_input]]
  if ranked[next_input] then
    local rest = text.count(#ranked - next_input + 1, "more input")
    table.insert(lines, ("%s, not shown to matter in any"):format(rest))
  end
end

---@param note string
---@param output string
---@return string note as it would read for any output
local function in_general(note, output)
  return (note:gsub(" of " .. output:gsub("%p", "%%%0") .. "%.", " of the output."))
end

---A note that several analyses share is given once.
---@param lines string[] gains the notes
---@param all Results
---@param width integer
function grid.add_notes(lines, all, width)
  local order, owners = {}, {}
  for _, entry in ipairs(all) do
    for _, own in ipairs(entry.notes) do
      local note = in_general(own, entry.output)
      if not owners[note] then
        owners[note] = {}
        table.insert(order, note)
      end
      table.insert(owners[note], label_of(all, entry))
    end
  end
  local shown = all.steps and math.min(#order, MOST_NOTES) or #order
  for _, note in ipairs(lists.copy(order, shown)) do
    local whose = #owners[note] < #all and text.join(owners[note], 3) .. ": " or ""
    text.add_wrapped(lines, "Note: ", whose .. note, width)
  end
  if shown < #order then
    local rest = text.count(#order - shown, "more note")
    table.insert(lines, ("Note: Single steps have %s, in their own results."):format(rest))
  end
end

return grid
