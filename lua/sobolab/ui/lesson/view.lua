-- Draws the menu of lessons, and a step: its words, its figure under its knobs, and its Lua.
local clamp = require "sobolab.base.clamp"
local knobs = require "sobolab.ui.knob"
local listing = require "sobolab.ui.lesson.listing"
local pane = require "sobolab.ui.screen.pane"
local prediction = require "sobolab.ui.lesson.prediction"
local text = require "sobolab.base.text"

local view = {}

local COLUMN = 78 -- the width of words and code that stand beside the figure
local LEAST_FIGURE_WIDTH, LEAST_FIGURE_HEIGHT = 71, 20 -- for code to share the screen with it

---@param place Place
---@param width integer
---@return Spans left
---@return Spans right
function view.header(place, width)
  if place.in_menu then
    return { { "Sobolab lessons", "strong" } }, ""
  end
  local chosen, step = place:lesson(), place:step()
  local number = ("%d.%d  "):format(place.lesson_number, place.step_number)
  local left = { { number, "accent" }, { place:asked() and "Predict" or step.title, "strong" } }
  local right = { { ("%d of %d"):format(place.step_number, #chosen), "muted" } }
  if pane.measure(left) + pane.measure(chosen.title) + 16 <= width then
    table.insert(right, 1, { chosen.title .. ", ", "muted" })
  end
  return left, right
end

local function write_rows(area, rows, skipped)
  for y = 0, math.min(#rows - skipped, area.height) - 1 do
    area:write(0, y, rows[y + 1 + skipped])
  end
end

local function padded(area)
  return area:part(1, 0, area.width - 2, area.height)
end

local function add_button(place, area, action)
  table.insert(place.buttons, { area = area, action = action })
end

local function draw_menu(whole, place)
  local course, width = place.course, math.min(whole.width - 2, COLUMN)
  local each = clamp((whole.height - 2) // #course, 1, 3)
  local count = math.min(#course, (whole.height - 2) // each)
  local skipped = math.max(place.lesson_number - count, 0)
  local top = math.max((whole.height - count * each) // 3, 1)
  for row = 0, count - 1 do
    local number = skipped + row + 1
    local entry = whole:part((whole.width - width) // 2, top + row * each, width, each)
    local here, chosen = number == place.lesson_number, course[number]
    entry:write(0, 0, {
      { (here and "▸" or " ") .. ("%2d "):format(number), "accent" },
      { " " .. chosen.title .. " ", here and "selected" or "strong" },
    })
    entry:write(5, 1, chosen.summary, "muted")
    add_button(place, entry, function()
      place:go(number, 1)
    end)
  end
end

local function draw_knobs(border, place)
  local all, x, room = place:step().knobs, 0, border.width - 4
  for _, knob in ipairs(all) do
    room = room - pane.measure(knob.name .. tostring(knob.value)) - 6
  end
  for number, knob in ipairs(all) do
    local chosen = knob == place:knob()
    x = border:write(
      x,
      0,
      { { chosen and " ↑↓ " or " ", "accent" }, { knob.name, "warning" }, " " }
    )
    for _, value in ipairs(chosen and knobs.scale(knob, room) or { knob.value }) do
      local pen, start = value ~= knob.value and "muted" or chosen and "selected" or "plain", x
      x = border:write(x, 0, (chosen and " %s " or "%s"):format(value), pen)
      add_button(place, border:part(start, 0, x - start, 1), function()
        place.knob_number, knob.value = number, value
      end)
    end
    x = border:write(x, 0, " ") + 2
  end
end

local function framed(outer, title)
  return padded(outer:frame(title))
end

local function draw_result(outer, place)
  local inside, shown = framed(outer), place.shown or { lines = {} }
  draw_knobs(outer:part(1, 0, outer.width - 2, 1), place)
  if place.busy then
    outer:footnote { { "computing", "muted" } }
  elseif place:step().predict then
    outer:footnote(prediction.outcome(place:step().predict))
  end
  if shown.problem then
    return inside:notice(shown.problem, "bad")
  end
  local lines = {}
  for _, line in ipairs(shown.lines) do
    local safe = text.safe(line)
    local wrapped = text.width(safe) > inside.width and text.wrap(safe, inside.width) or { safe }
    for _, piece in ipairs(wrapped) do
      lines[#lines + 1] = { { piece, shown.figure and not place.busy and "strong" or nil } }
    end
  end
  local rows = shown.figure and math.min(#lines, inside.height // 2) or inside.height
  local above = inside.height - rows
  if shown.figure then
    local gap = inside.height > 24 and 1 or 0
    inside:part(0, gap, inside.width, above - 2 * gap):figure(shown.figure)
  end
  write_rows(inside:part(0, above, inside.width, rows), lines, 0)
end

local function draw_code(outer, rows, place)
  local inside = framed(outer, "Lua")
  local hidden = math.max(#rows - inside.height, 0)
  place.scrolled = clamp(place.scrolled, 0, hidden)
  write_rows(inside, rows, place.scrolled)
  local more = hidden > 0 and "j k scroll, " or ""
  outer:footnote { { more .. "p takes it to the prompt", "muted" } }
end

local function draw_outline(area, place)
  local chosen = place:lesson()
  for number = 1, #chosen <= area.height and #chosen or 0 do
    local row = area:part(0, area.height - #chosen + number - 1, area.width, 1)
    local here = number == place.step_number
    row:write(0, 0, {
      { (here and "▸ " or "  ") .. number .. "  ", here and "accent" or "muted" },
      { chosen[number].title, here and "plain" or "muted" },
    })
    add_button(place, row, function()
      place:go(place.lesson_number, number)
    end)
  end
end

local function draw_beside(whole, place)
  local words = listing.words(place:step(), COLUMN - 4, true)
  local code = listing.code(place:step(), COLUMN - 4)
  local top = math.min(#words + 2, whole.height - 3)
  local height = math.min(#code + 2, whole.height - top)
  write_rows(whole:part(2, 1, COLUMN - 4, top - 1), words, 0)
  draw_code(whole:part(0, top, COLUMN, height), code, place)
  draw_outline(whole:part(2, top + height + 1, COLUMN - 4, whole.height - top - height - 2), place)
  draw_result(whole:part(COLUMN + 1, 0, whole.width - COLUMN - 1, whole.height), place)
end

local function draw_stacked(whole, place)
  local roomy = whole.height >= 30
  local words = listing.words(place:step(), math.min(whole.width - 2, 100), roomy)
  local code = listing.code(place:step(), whole.width - 4)
  local top = math.min(#words + (roomy and 2 or 0), whole.height)
  local rest = whole.height - top
  write_rows(whole:part(1, roomy and 1 or 0, whole.width - 2, top), words, 0)
  if rest - #code - 2 >= LEAST_FIGURE_HEIGHT then
    rest = rest - #code - 2
    draw_code(whole:part(0, top + rest, whole.width, #code + 2), code, place)
  end
  if rest >= 8 then
    draw_result(whole:part(0, top, whole.width, rest), place)
  else
    whole:write(1, whole.height - 1, text.pad("f shows the figure", whole.width - 2), "accent")
  end
end

local function draw_prediction(whole, place)
  local asked = place:asked()
  for position, row in ipairs(prediction.draw(whole, asked)) do
    add_button(place, row, function()
      asked.guess = position
    end)
  end
end

---@param whole Pane
---@param place Place
function view.draw(whole, place)
  place.buttons = {}
  if place.in_menu then
    draw_menu(whole, place)
  elseif place:asked() then
    draw_prediction(whole, place)
  elseif place.alone == "figure" then
    draw_result(whole, place)
  elseif place.alone == "code" then
    draw_code(whole, listing.code(place:step(), whole.width - 4), place)
  elseif whole.width > COLUMN + LEAST_FIGURE_WIDTH then
    draw_beside(whole, place)
  else
    draw_stacked(whole, place)
  end
end

return view
