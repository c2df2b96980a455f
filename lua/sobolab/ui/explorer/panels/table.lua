-- The rows themselves, to scroll and to sort.
local clamp = require "sobolab.base.clamp"
local listing = require "sobolab.ui.explorer.listing"
local lists = require "sobolab.base.lists"
local printing = require "sobolab.data.table.printing"
local rows = require "sobolab.ui.explorer.rows"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local WIDEST_NAME = 16

---@param state Exploration
---@return Array numbers of the rows that pass the filter, in the order chosen
local function listed(state)
  local view, plan = state:view("table"), state.attempt.plan
  local key = table.concat({ plan.filter or "", view.by or "", tostring(view.descending) }, "\0")
  if view.key ~= key then
    local runs = plan:listed()
    local numbers = runs.row_numbers --[[@as Array]]
    view.numbers = view.by and numbers:take(tables.order(runs, { view.by }, view.descending))
      or numbers
    view.key = key
  end
  return view.numbers
end

---@param state Exploration
---@return integer? place of the cursor
---@return integer count
local function place(state)
  local numbers, row = listed(state), rows.cursor(state)
  return row and math.tointeger(numbers:eq(row):which()[1]), #numbers
end

---@param state Exploration
---@param at integer
local function select_row(state, at)
  state.row = math.tointeger(listed(state)[at]) or state.row
end

---As many columns as fit, the selected one among them.
---@param state Exploration
---@param numbers integer[]
---@param room integer
---@return {cells: string[], width: integer, is_text: boolean, position: integer}[]
local function columns_shown(state, numbers, room)
  local view, whole = state:view("table"), state.attempt.plan.whole
  ---@param position integer
  ---@return table
  local function column_at(position)
    local name = whole.names[position]
    local arrow = view.by == name and (view.descending and " ↓" or " ↑") or ""
    local heading = state:short(name, WIDEST_NAME) .. arrow
    local column = printing.column_cells(heading, whole.columns[position], numbers)
    column.position = position
    return column
  end
  local shown = { column_at(state.column) }
  room = room - shown[1].width - 2
  for position = state.column - 1, view.left or 1, -1 do
    local column = column_at(position)
    room = room - column.width - 2
    if room < 0 then
      break
    end
    table.insert(shown, 1, column)
  end
  view.left = shown[1].position
  for position = state.column + 1, room > 0 and #whole.names or 0 do
    local column = column_at(position)
    room = room - column.width - 2
    if room < 0 then
      break
    end
    table.insert(shown, column)
  end
  return shown
end

---@param inside Pane
---@param state Exploration
---@param _ nil
---@param outer Pane
local function draw(inside, state, _, outer)
  local plan, at, count = state.attempt.plan, place(state)
  local first, last = listing.window(state:view("table"), at, count, inside.height - 1, outer)
  local numbers = lists.map(listed(state):slice(first, last):list(), math.floor)
  local margin, is_dropped = #tostring(#plan.whole) + 2, lists.set(plan.dropped)
  local shown = columns_shown(state, numbers, inside.width - margin - 1)
  for y = 0, #numbers do
    local row, is_selected = numbers[y], y > 0 and first + y - 1 == at
    local label = row and (is_dropped[row] and "×" or "") .. row or ""
    local spans = { listing.pointer(is_selected), { text.pad(label, margin - 1, true), "muted" } }
    for _, column in ipairs(shown) do
      local is_chosen = column.position == state.column
      local pen = y == 0 and (is_chosen and "accent" or "strong")
        or is_selected and (is_chosen and "selected" or "strong")
        or is_dropped[row] and "muted"
        or nil
      local cell = text.pad(column.cells[y + 1], column.width, not column.is_text)
      lists.extend(spans, { "  ", { cell, pen } })
    end
    inside:write(0, y, spans)
  end
  local names = #plan.whole.names
  if #shown < names then
    local range = ("columns %d-%d of %d"):format(shown[1].position, shown[#shown].position, names)
    outer:footnote { { range, "muted" } }
  end
end

---@param app App
local function sort(app)
  local state = app.state ---@type Exploration
  local view, name = state:view("table"), state.attempt.plan.whole.names[state.column]
  if view.by ~= name then
    view.by, view.descending = name, true
  elseif view.descending then
    view.descending = false
  else
    view.by = nil
  end
  select_row(state, 1)
end

---@type Panel
return {
  title = function(state)
    local filter = state.attempt.plan.filter
    return filter and "Rows where " .. filter or "Rows"
  end,
  about = "The table as it was read, with each row's number: row 1 is the first below the header. \z
    A dropped row has ×. Sorting changes only this view; a filter also chooses the rows that are \z
    analysed.",
  shows_rows = true,
  lists_rows = true,
  draw = draw,
  keys = {
    listing.keys("row", place, select_row),
    {
      "left",
      "right",
      "h",
      "l",
      shown = "←→ h l",
      help = "select the next column",
      footer = "column",
      action = function(app, which)
        local state = app.state ---@type Exploration
        local position = state.column + (which % 2 == 1 and -1 or 1)
        state.column = math.floor(clamp(position, 1, #state.attempt.runs.names))
      end,
    },
    { "s", help = "sort: down, up, or not", footer = "sort", action = sort },
  },
  click = function(app, _, y)
    if y > 0 then
      select_row(app.state, app.state:view("table").top + y)
    end
    return y > 0
  end,
}
