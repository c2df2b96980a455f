-- The ranking, with each input's indices and their intervals.
local cells = require "sobolab.result.cells"
local clamp = require "sobolab.base.clamp"
local listing = require "sobolab.ui.explorer.listing"
local lists = require "sobolab.base.lists"
local pane = require "sobolab.ui.screen.pane"
local result = require "sobolab.measures.result"
local shares = require "sobolab.ui.screen.shares"
local text = require "sobolab.base.text"

local ARROWS = { up = "↑", down = "↓", mixed = "↕" }
local LEAST_BAR, LEAST_WITH_WHISKERS = 6, 14

---@param own Measure
---@param position integer
---@param digits integer
---@return string value
---@return string interval
local function spelt(own, position, digits)
  local value = own.value[position]
  local low, high = (own.low or {})[position], (own.high or {})[position]
  if own.share and value == value then
    return shares.short(value, digits), low and shares.interval(low, high, digits) or ""
  end
  local is_known = low and low == low
  return cells.number(own, value),
    is_known and text.number(low, 3) .. ".." .. text.number(high, 3) or ""
end

---@class NumberColumn
---@field measure Measure
---@field spans table<integer, Spans> by position
---@field width integer

---@param own Measure
---@param positions integer[]
---@param digits integer
---@return NumberColumn
local function number_column(own, positions, digits)
  local values, intervals, spans = {}, {}, {}
  for place, position in ipairs(positions) do
    values[place], intervals[place] = spelt(own, position, digits)
  end
  local widths = { listing.widest(values) + 2, listing.widest(intervals) }
  widths[1] = math.max(widths[1], #own.label + 1 - widths[2])
  for place, position in ipairs(positions) do
    local interval = { " " .. text.pad(intervals[place], widths[2]), "muted" }
    spans[position] = { text.pad(values[place], widths[1], true), interval }
  end
  return { measure = own, spans = spans, width = widths[1] + widths[2] + 1 }
end

---The measure that ranks, and as many of the others as fit.
---@param found Indices
---@param positions integer[]
---@param room integer
---@return NumberColumn[] shown
---@return Measure[] others
local function number_columns(found, positions, room)
  local leading, shown, others = result.leading(found), {}, {}
  local digits = room >= 52 and 3 or 2
  local main = number_column(leading, positions, digits)
  room = room - main.width
  for _, own in ipairs(found.measures) do
    local is_wanted = own ~= leading and not (own.minor and own.share)
    local column = is_wanted and number_column(own, positions, digits)
    if column and column.width <= room then
      room = room - column.width
      table.insert(shown, column)
    elseif column then
      table.insert(others, own)
    elseif own == leading then
      table.insert(shown, main)
    end
  end
  return shown, others
end

---@param area Pane
---@param found Indices
---@param position integer
---@param longest number
---@param color string
local function draw_bar(area, found, position, longest, color)
  local leading = result.leading(found)
  ---@param value? number
  ---@return number?
  local function place(value)
    return value and value == value and area.x + clamp(value / longest, 0, 1) * area.width or nil
  end
  local bar = { near = area.y, far = area.y + 1, base = area.x, horizontal = true }
  local look = { color = color, number = 0, shaded = leading.key == "total" }
  bar.tip = place(leading.value[position])
  bar.solid_to = look.shaded and place(found.first[position]) or nil
  if not bar.tip then
    return
  end
  area.surface.canvas:clip(area)
  area.surface:bar_body(bar, look)
  if bar.solid_to then
    local solid = { near = bar.near, far = bar.far, base = bar.base, horizontal = true }
    solid.tip, solid.whole = bar.solid_to, bar.tip - bar.solid_to >= 0.75
    area.surface:bar_body(solid, { color = color, number = 0 })
  end
  if leading.low then
    bar.low, bar.high = place(leading.low[position]), place(leading.high[position])
    local is_wide = bar.low and bar.high and bar.high - bar.low >= 2
    if is_wide or area.width >= LEAST_WITH_WHISKERS then
      area.surface:bar_marks(bar, look)
    end
  end
end

---@param state Exploration
---@param found Indices
---@return integer? position of the selected input, or of its group
local function selected(state, found)
  local name, given = state:pair(), found.surrogate and found.surrogate.inputs
  local of_input = given and given.groups.of_input
  return of_input and of_input[lists.find(given.names, name)] or lists.find(found.names, name)
end

---@param found Indices
---@return table<string, string> letters for the dependent inputs, one to each set
local function set_letters(found)
  local letters = {}
  for number, set in ipairs(found.tied or {}) do
    for _, name in ipairs(set.names) do
      letters[name] = string.char(("A"):byte() + (number - 1) % 26)
    end
  end
  return letters
end

---@param found Indices
---@return number
local function longest_bar(found)
  local leading, longest = result.leading(found), 1e-300
  for position, value in ipairs(leading.value) do
    local high = leading.high and leading.high[position] or value
    longest = math.max(longest, value == value and value or 0, high == high and high or 0)
  end
  return leading.share and math.min(math.ceil(longest * 10) / 10, 1) or longest
end

---What the selected input's row had no room for.
---@param others Measure[]
---@param position integer
---@return Spans
local function rest_of_row(others, position)
  local spans = { { "▸", "accent" } }
  for _, own in ipairs(others) do
    local value, interval = spelt(own, position, 2)
    lists.extend(spans, { (" %s %s "):format(own.label, value), { interval, "muted" } })
  end
  return spans
end

---@param inside Pane
---@param state Exploration
---@param _ nil
---@param outer Pane
local function draw(inside, state, _, outer)
  local found, standing = state:analysis()
  if not found then
    inside:notice(listing.absence(state, ""))
    return
  end
  local order, chosen, letters = found:ranking(), selected(state, found), set_letters(found)
  local view, at = state:view("indices"), lists.find(order, chosen)
  local first, last = listing.window(view, at, #order, inside.height - 1, outer)
  local positions, marks_width = table.move(order, first, last, 1, {}), next(letters) and 5 or 3
  local name_width = clamp(listing.widest(found.names), 1, inside.width * 3 // 10)
  local start = 1 + name_width + marks_width
  local shown, others = number_columns(found, positions, inside.width - start - LEAST_BAR - 1)
  local numbers_start = inside.width - 1
  for _, column in ipairs(shown) do
    numbers_start = numbers_start - column.width
  end
  local color, longest = standing == "final" and "blue" or "grey", longest_bar(found)
  for row, position in ipairs(positions) do
    local name, is_idle = found.names[position], (found.status or {})[position] == "negligible"
    local pen = position == chosen and "strong" or is_idle and "muted" or nil
    inside:write(0, row, {
      listing.pointer(position == chosen),
      { text.pad(state:short(name, name_width), name_width), pen },
      { next(letters) and " " .. (letters[name] or " ") or "", "warning" },
      " " .. (ARROWS[found.direction and found.direction[position]] or ""),
    })
    draw_bar(inside:part(start, row, numbers_start - start, 1), found, position, longest, color)
  end
  local x = numbers_start
  for _, column in ipairs(shown) do
    local label = column.measure.label
    local level = column.measure.low and found.level and (", %g%%"):format(100 * found.level) or ""
    label = pane.measure(label .. level) + 1 <= column.width and label .. level or label
    inside:write(math.min(x + 2, x + column.width - #label), 0, label, "muted")
    for row, position in ipairs(positions) do
      inside:write(x, row, column.spans[position])
    end
    x = x + column.width
  end
  local key = result.leading(found).key == "total" and "█ first ░ total"
    or next(letters) and (found.tied[2] and "A, B: dependent sets" or "A: dependent set")
    or ""
  inside:write(1, 0, text.width(key) <= numbers_start and key or "", "muted")
  if others[1] and chosen then
    outer:footnote(rest_of_row(others, chosen))
  end
end

---@param state Exploration
---@param rank integer
local function select_rank(state, rank)
  local found = assert(state:analysis())
  local position, given = found:ranking()[rank], found.surrogate and found.surrogate.inputs
  local member = given and lists.find(given.groups.of_input or {}, position)
  state.input = member and given.names[member] or found.names[position] or state.input
end

local SHARES = "The first index is the share of the output's variance that an input drives alone. \z
  The total index adds what it drives with others; near 0, the input can be fixed. Each interval \z
  should hold the true share, so inputs whose intervals overlap are not ranked. ↑ says that the \z
  output rises with the input, ↓ that it falls, and ↕ both.\nQ², in the top line, is the share of \z
  the variance that the fit predicts on rows that it did not see: 1 is perfect, and 0 is no \z
  better than the mean."
local DEPENDENT = "\nInputs with the same letter move together, so no share is theirs alone. The \z
  Shapley effect divides the variance fairly among them, and ranks the inputs here."
local SCREENING = "One input at a time was moved. μ* (mu*) is the mean size of the change in the \z
  output: near 0, the input does nothing. σ (sigma) is how much that change varies: if it is \z
  large, the effect is curved or depends on other inputs."
local SWEEPS = "One input at a time was moved, from one point. Its swing is how far the output \z
  went. Such rows cannot show shares of variance."

---@type Panel
return {
  title = function(state)
    local found, standing = state:analysis()
    local is_passing = found and standing ~= "final"
    return { "Indices", { is_passing and ", " .. standing or "", "warning" } }
  end,
  about = function(state)
    local found = state:analysis() or { first = true }
    return found.mu_star and SCREENING
      or found.swing and SWEEPS
      or SHARES .. (found.dependent and DEPENDENT or "")
  end,
  draw = draw,
  keys = {
    listing.keys("input", function(state)
      local found = state:analysis()
      return found and lists.find(found:ranking(), selected(state, found)),
        found and #found.names or 0
    end, select_rank),
  },
  click = function(app, _, y)
    local is_row = y > 0 and app.state:analysis() ~= nil
    if is_row then
      select_rank(app.state, app.state:view("indices").top + y)
    end
    return is_row
  end,
}
