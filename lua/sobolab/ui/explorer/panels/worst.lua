-- The rows that the fit misses most.
local listing = require "sobolab.ui.explorer.listing"
local lists = require "sobolab.base.lists"
local rows = require "sobolab.ui.explorer.rows"
local text = require "sobolab.base.text"

---@param size number
---@return string
local function times(size)
  return size >= 999.5 and ">999×" or (size < 9.95 and "%.1f×" or "%.0f×"):format(size)
end

---@param state Exploration
---@return string why no row is listed
local function none(state)
  local found, results = state:analysis(), state:shown().results
  return found and found.held_out and "The fit foresees every row exactly."
    or results and results.steps and "Each step has its own: o shows the next."
    or listing.absence(state, "These indices come from no fit.")
end

---@param state Exploration
---@return integer? place of the cursor
---@return integer count
local function place(state)
  local row, worst = rows.cursor(state), rows.worst(state)
  for at, misfit in ipairs(worst) do
    if misfit.row == row then
      return at, #worst
    end
  end
  return nil, #worst
end

---@param state Exploration
---@param at integer
local function select_row(state, at)
  state.row = (rows.worst(state)[at] or {}).row or state.row
end

---@param misfits Misfit[]
---@param is_dropped table<integer, true>
---@param digits integer
---@return string[] lines a heading, and one for each
local function lines_of(misfits, is_dropped, digits)
  local cells = { { "", "row", "value", "expected", "miss" } }
  for position, misfit in ipairs(misfits) do
    local value, expected = rows.cell(misfit.value, digits), rows.cell(misfit.expected, digits)
    local size = is_dropped[misfit.row] and "dropped" or times(misfit.size)
    cells[position + 1] = { "", tostring(misfit.row), value, expected, size }
  end
  return lists.map(text.align(cells), function(line)
    return line:sub(3)
  end)
end

---@param inside Pane
---@param state Exploration
---@param _ nil
---@param outer Pane
local function draw(inside, state, _, outer)
  local worst, dropped = rows.worst(state), state.attempt.plan.dropped
  if dropped[1] then
    local numbers = lists.map(dropped, tostring)
    outer:footnote { { "dropped " .. text.join(numbers, outer.width // 12), "warning" } }
  end
  if not worst[1] then
    inside:notice(none(state))
    return
  end
  local at, is_dropped = place(state), lists.set(dropped)
  local first, last = listing.window(state:view("worst"), at, #worst, inside.height - 1)
  local shown = table.move(worst, first, last, 1, {})
  local lines = lines_of(shown, is_dropped, 4)
  lines = text.width(lines[1]) >= inside.width and lines_of(shown, is_dropped, 2) or lines
  for y, line in ipairs(lines) do
    local misfit = worst[first + y - 2]
    local pen = (y == 1 or is_dropped[misfit.row]) and "muted"
      or misfit.is_gross and "warning"
      or first + y - 2 == at and "strong"
      or nil
    inside:write(0, y - 1, { listing.pointer(y > 1 and first + y - 2 == at), { line, pen } })
  end
end

---@type Panel
return {
  title = function(state)
    local reading, found, standing = state:reading(), state:analysis()
    local title = reading and reading.is_widened and "Worst runs, by last row"
      or "Rows that fit worst"
    return { title, { found and standing ~= "final" and ", " .. standing or "", "warning" } }
  end,
  about = "Each row's output, and what a fit that did not see the row expected. The miss is their \z
    difference, as a multiple of the usual one. Some rows always fit worst: drop one only if you \z
    have reason to think it a slip or a failed run, since dropping true rows makes the fit look \z
    better than it is. The file is never changed, and the report names the rows that you dropped.",
  shows_rows = true,
  draw = draw,
  keys = { listing.keys("row", place, select_row) },
  click = function(app, _, y)
    if y > 0 then
      select_row(app.state, (app.state:view("worst").top or 0) + y)
    end
    return y > 0
  end,
}
