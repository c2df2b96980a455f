-- Lays a figure out and draws it. A surface supplies the measures of its text and its own way to
-- draw axes, bars and swatches; everything else is the same in a terminal and on paper.
local axis = require "sobolab.figure.axis"
local canvas = require "sobolab.bind.canvas"
local clamp = require "sobolab.base.clamp"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local marks = require "sobolab.figure.marks"
local numbers = require "sobolab.bind.series"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local layout = {}

---@alias Box {x: number, y: number, width: number, height: number}

---@class Surface see cells.lua and paper.lua
---@field canvas any
---@field em number the width of a digit
---@field narrow number the mean width of a letter in small text
---@field line number the height of a line of text
---@field fine boolean whether it is paper
---@field text fun(self, x: number, y: number, safe: string, role?: string, ...)
---@field width fun(self, safe: string, role?: string): number
---@field cut fun(self, raw: string, width: number, role?: string): string safe text that fits
---@field snap fun(self, length: number): number a length that can be drawn
---@field most_columns fun(self, width: number): integer? of panels side by side
---@field margins fun(self, across_label?: string, up_label?: string): number, number
---@field fit fun(self, room: number, levels?: string[], slots?: integer): number an axis's length
---@field span fun(self, range: Axis, start: number, finish: number, flush?: boolean) places an axis
---@field bar_share fun(self, frame: Frame, slots: integer): number of a category that bars fill
---@field pen fun(self, look: table, role: string, count?: integer): table
---@field axes fun(self, box: Box, area: Box, across: Axis, up: Axis, ...: string)
---@field bar fun(self, bar: Bar, look: table)
---@field bar_body fun(self, bar: Bar, look: table) in cells, `bar` has these two parts
---@field bar_marks fun(self, bar: Bar, look: table)
---@field tile fun(self, tile: Box, share: number, value: number, sparse?: boolean)
---@field swatch fun(self, x: number, y: number, mark: string, look: table) in the legend
---@field swatch_width fun(self, mark: string): number

local VALUES = { "y", "low", "high", "truth" }

local function include(data, column, step)
  local low, high = numbers.extent(column, data.log)
  if low and step then
    local ratio = data.log and (high / low) ^ (0.5 / math.max(#column - 1, 1))
    local half = #column > 1 and (high - low) / (#column - 1) / 2 or 0.5
    low, high = ratio and low / ratio or low - half, ratio and high * ratio or high + half
  end
  if low then
    data.low, data.high = math.min(data.low or low, low), math.max(data.high or high, high)
  end
  data.levels = data.levels or column:levels()
end

local function ranges(figure, surface)
  local log = figure.log or ""
  local x, y = { log = log:find("x") ~= nil }, { log = log:find("y") ~= nil }
  local x_margin, y_margin = surface.margin, surface.margin
  for _, series in ipairs(figure.series) do
    local mark = marks[series.mark]
    if series.x then
      include(x, series.x, mark.padded)
    end
    for _, key in ipairs(VALUES) do
      if series[key] then
        include(y, series[key], mark.padded == "xy")
      end
    end
    for _, outliers in ipairs(series.outliers or {}) do
      include(y, outliers)
    end
    if mark.base and y.log then
      y.low = y.low and y.low / 2
    elseif mark.base then
      y.base, y.low, y.high = 0, math.min(y.low or 0, 0), math.max(y.high or 1, 0)
    elseif mark.padded == "xy" then
      x_margin, y_margin = 0, 0
    end
  end
  return axis.new(x, figure.xlim, x_margin), axis.new(y, figure.ylim, y_margin)
end

-- Each series' colour, dash, marker and slot. Series of one name look alike.
local function looks_of(figure)
  local looks, number_of, count, slots = {}, {}, 0, 0
  for position, series in ipairs(figure.series) do
    local key = series.name or position
    if series.mark ~= "rule" and not number_of[key] then
      number_of[key], count = count, count + 1
    end
    local number = number_of[key] or 0
    slots = slots + (marks[series.mark].slotted and not series.centred and 1 or 0)
    looks[position] = {
      number = number,
      color = series.color or series.mark == "rule" and "red" or style.cycle[number % 8 + 1],
      dashed = series.dashed,
      shaded = series.shaded,
      slot = math.max(slots, 1),
    }
  end
  for _, look in ipairs(looks) do
    look.slots = math.max(slots, 1)
  end
  return looks
end

local function legend_entries(figure)
  local entries, seen, wanted, looks = {}, {}, figure.legend, looks_of(figure)
  local implied = 0
  for _, series in ipairs(figure.series) do
    implied = implied + (series.implied and 1 or 0)
  end
  for position, series in ipairs(figure.legend ~= false and figure.series or {}) do
    local repeats_axis = series.implied and series.name == figure.ylabel and not figure.legend
    if series.name and not seen[series.name] and not (repeats_axis and implied == 1) then
      entries[#entries + 1] = { name = series.name, mark = series.mark, look = looks[position] }
      seen[series.name], wanted = true, wanted or not series.implied or #entries > 1
    end
  end
  for _, series in ipairs(entries[1] and figure.series or {}) do
    if series.truth and not seen["true"] then
      entries[#entries + 1], seen["true"] = { name = "true", mark = "truth", look = {} }, true
    end
  end
  return wanted and entries or {}
end

---The legend broken into rows no wider than `width`; each row has its own `width`.
---@param figure Figure
---@param surface Surface
---@param width number
---@return table[] rows
function layout.legend(figure, surface, width)
  local rows = {}
  for _, entry in ipairs(legend_entries(figure)) do
    local swatch = surface:swatch_width(entry.mark)
    entry.name = surface:cut(entry.name, math.min(width - swatch, 40 * surface.em))
    local size, row = swatch + surface:width(entry.name), rows[#rows]
    entry.offset = row and row.width + 2 * surface.em
    if not row or entry.offset + size > width then
      row, entry.offset = {}, 0
      rows[#rows + 1] = row
    end
    row[#row + 1], row.width = entry, entry.offset + size
  end
  return rows
end

---@param row table one of those that layout.legend gives
---@param surface Surface
---@param x number
---@param y number the middle of the line
function layout.draw_legend(row, surface, x, y)
  for _, entry in ipairs(row) do
    surface:swatch(x + entry.offset, y, entry.mark, entry.look)
    surface:text(x + entry.offset + surface:swatch_width(entry.mark), y, entry.name)
  end
end

local function widest(surface, range)
  local width = 0
  for _, tick in ipairs(range.ticks) do
    width = math.max(width, surface:width(tick.label))
  end
  return width
end

local function vertical_ticks(surface, range, height, most_width)
  local lines = height / surface.line
  local count = range.levels and #range.levels or clamp(lines / 2.2, 2, 8)
  axis.choose_ticks(range, height, count, function()
    return surface.line * (range.levels and surface.fine and 0.75 or 1)
  end)
  for _, tick in ipairs(range.ticks) do
    tick.label = surface:cut(tick.label, most_width)
  end
  return widest(surface, range)
end

local function longest_level(surface, range)
  local width = 0
  for _, level in ipairs(range.levels or {}) do
    width = math.max(width, surface:width(text.safe(level)))
  end
  return width
end

-- The width that a category's name may take along an axis.
local function room_across(surface, width, count)
  return math.max(width / math.max(count, 1) - surface.em, 5 * surface.em)
end

-- Names too long to stand side by side become numbers, if the rows have the same names and so can
-- give the key. Otherwise paper sets them upright, and this returns the height that adds.
local function make_room_for_names(surface, box, across, up)
  local longest = longest_level(surface, across)
  local taken = up.levels and math.min(longest_level(surface, up), box.width / 2) or 0
  local width = box.width - taken - 12 * surface.em
  if not across.levels or longest <= room_across(surface, width, #across.levels) then
    return 0
  elseif table.concat(up.levels or {}, "\0") == table.concat(across.levels, "\0") then
    across.levels = lists.map(lists.up_to(#up.levels), tostring)
    up.levels = lists.map(up.levels, function(name, position)
      return ("%d %s"):format(position, name)
    end)
    return 0
  end
  local most = math.max(box.height - 6 * surface.line, box.height / 3)
  across.upright = surface.fine and math.min(longest, most) or nil
  return across.upright and across.upright - surface.line / 2 or 0
end

local function horizontal_ticks(surface, range, width)
  local count = range.levels and #range.levels or clamp(width / surface.em / 7, 2, 10)
  local most = range.upright or room_across(surface, width, count)
  axis.choose_ticks(range, width, count, function(label)
    return range.upright and 0.75 * surface.line
      or math.min(surface:width(label), range.levels and most or math.huge) + surface.em
  end)
  for _, tick in ipairs(range.levels and range.ticks or {}) do
    tick.label = surface:cut(tick.label, most)
  end
end

-- The axis of a heat map's colours, and the width that its scale takes.
local function heat_axis(figure, surface, height)
  local data = { log = (figure.log or ""):find("z") ~= nil }
  for _, series in ipairs(figure.series) do
    for _, row in ipairs(series.z or {}) do
      include(data, row)
    end
    data.wanted = data.wanted or series.z
  end
  local heat = data.wanted and axis.new(data, figure.zlim, 0)
  return heat, heat and vertical_ticks(surface, heat, height, 12 * surface.em) + 5 * surface.em or 0
end

local function draw_heat_scale(heat, surface, area, sparse)
  local x, steps = area.x + area.width + 2 * surface.em, surface.fine and 64 or area.height
  local height, bottom = area.height / steps, area.y + area.height
  for step = steps, 1, -1 do
    local tile = { x = x, y = bottom - step * height, width = 2 * surface.em, height = height }
    surface:tile(tile, (step - 1) / math.max(steps - 1, 1), nil, sparse)
  end
  surface:span(heat, bottom, area.y)
  for _, tick in ipairs(heat.ticks) do
    surface:text(x + 3 * surface.em, canvas.place(heat, tick.value), tick.label, "tick")
  end
  heat.start, heat.finish = 0, 1
end

-- What goes above the axes: the title, the legend and, in a terminal, the vertical axis's label.
local function heading_of(figure, surface, box)
  local label = not surface.fine and figure[figure.horizontal and "xlabel" or "ylabel"]
  local heading = { label = label and surface:cut(label, box.width // 2) }
  local taken = label and surface:width(heading.label) + 2 * surface.em or 0
  local rows = layout.legend(figure, surface, box.width - taken)
  heading.legend = { table.unpack(rows, 1, math.max(math.floor(box.height / surface.line / 4), 1)) }
  heading.below_title = figure.title and surface:snap(1.35 * surface.line) or 0
  heading.height = heading.below_title + math.max(#heading.legend, label and 1 or 0) * surface.line
  return heading
end

local function draw_heading(figure, surface, box)
  local heading, middle = heading_of(figure, surface, box), box.y + surface.line / 2
  if figure.title then
    surface:text(box.x, middle, surface:cut(figure.title, box.width, "title"), "title")
  end
  middle = middle + heading.below_title
  if heading.label then
    surface:text(box.x, middle, heading.label, "label")
  end
  for position, row in ipairs(heading.legend) do
    local y = middle + (position - 1) * surface.line
    layout.draw_legend(row, surface, box.x + box.width - row.width, y)
  end
  return math.max(heading.height, box.heading or 0)
end

local function draw_series(figure, frame, area, looks)
  local surface = frame.surface
  surface.canvas:clip(area)
  for _, layer in ipairs { "under", "draw", "over" } do
    for position, series in ipairs(figure.series) do
      local paint = marks[series.mark][layer]
      if paint then
        paint(series, frame, looks[position])
      end
    end
  end
end

local function draw_panel(figure, surface, box, bare)
  local x, y = ranges(figure, surface)
  local across, up, across_label, up_label = x, y, figure.xlabel, figure.ylabel
  if figure.horizontal then
    across, up, across_label, up_label = y, x, up_label, across_label
  end
  local top = (bare and 0 or draw_heading(figure, surface, box)) + surface.padding
  local left, bottom = surface:margins(across_label, up_label)
  bottom = bottom + make_room_for_names(surface, box, across, up)
  local area, looks = { y = box.y + top, height = box.height - top - bottom }, looks_of(figure)
  if area.height < surface.line then
    return
  end
  area.height =
    surface:fit(area.height, up.levels, figure.horizontal and looks[1] and looks[1].slots)
  local for_names = math.max(box.width / 3, box.width - 50 * surface.em, 6 * surface.em)
  left = left + vertical_ticks(surface, up, area.height, for_names)
  area.x, area.width = box.x + left, box.width - left - surface.padding
  local heat, scale_width = heat_axis(figure, surface, area.height)
  area.width = area.width - scale_width
  if area.width < 2 * surface.em then
    return
  end
  if heat then
    area.width = surface:fit(area.width, across.levels)
    draw_heat_scale(heat, surface, area, figure.series[1].sparse)
  end
  horizontal_ticks(surface, across, area.width)
  surface:span(across, area.x, area.x + area.width, heat or across.based)
  if up.levels or figure.downward then
    surface:span(up, area.y, area.y + area.height, true)
  else
    surface:span(up, area.y + area.height, area.y, heat or up.based)
  end
  surface:axes(box, area, across, up, across_label, up_label)
  surface.canvas:axes(across, up)
  local frame = { surface = surface, x = x, y = y, heat = heat, flipped = figure.horizontal }
  draw_series(figure, frame, area, looks)
  return frame
end

---@param figure Figure one with panels
---@param most? integer
---@return integer columns
---@return integer rows
function layout.shape(figure, most)
  local count = #figure.panels
  local columns = figure.columns or count <= 3 and count or math.ceil(math.sqrt(count))
  columns = math.max(math.min(columns, count, most or count), 1)
  return columns, math.ceil(count / columns)
end

-- Returns what is left of the box above it.
local function draw_caption(caption, surface, box)
  local lines = text.wrap(text.safe(caption), math.max(math.floor(box.width / surface.narrow), 1))
  local count = math.min(#lines, math.floor(box.height / surface.line / 4))
  local rest = maps.copy(box)
  rest.height = box.height - count * surface.line
  for number = 1, count do
    local line = table.concat(lines, " ", number, number == count and #lines or number)
    local y = box.y + rest.height + (number - 0.5) * surface.line
    surface:text(box.x, y, surface:cut(line, box.width, "tick"), "tick")
  end
  return rest
end

---Draws a figure in `box`. If `bare`, the caller shows its title, its legend and its caption.
---@param figure Figure
---@param surface Surface
---@param box Box
---@param bare? boolean
---@return Frame? frame where its axes are, if it is one panel and had room
function layout.draw(figure, surface, box, bare)
  surface.canvas:clip(box)
  if figure.caption and not bare then
    box = draw_caption(figure.caption, surface, box)
  end
  if not figure.panels then
    return draw_panel(figure, surface, box, bare)
  end
  local top = figure.title and not bare and surface:snap(1.7 * surface.line) or 0
  if top > 0 then
    local title = surface:cut(figure.title, box.width, "heading")
    surface:text(box.x, box.y + surface.line / 2, title, "heading")
  end
  local columns, rows = layout.shape(figure, surface:most_columns(box.width))
  local width = surface:snap((box.width + 3 * surface.em) / columns)
  local height = surface:snap((box.height - top + surface.line) / rows)
  local cell, tallest = { width = width - 3 * surface.em, height = height - surface.line }, 0
  for _, panel in ipairs(figure.panels) do -- so that their axes line up
    tallest = math.max(tallest, panel.series and heading_of(panel, surface, cell).height or 0)
  end
  for position, panel in ipairs(figure.panels) do
    layout.draw(panel, surface, {
      x = box.x + (position - 1) % columns * width,
      y = box.y + top + (position - 1) // columns * height,
      width = cell.width,
      height = cell.height,
      heading = tallest,
    })
  end
end

return layout
