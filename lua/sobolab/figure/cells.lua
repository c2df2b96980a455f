-- The terminal's surface: a grid of cells, with axes and bars made of characters.
local canvas = require "sobolab.bind.canvas"
local style = require "sobolab.figure.style"
local text = require "sobolab.text"

local cells = {}

local Cells = { em = 1, line = 1, margin = 0, padding = 0, least_tile = 1, fine = false }
Cells.__index = Cells

local floor, pens = math.floor, style.pens
local TEXT_PENS = { title = pens.strong, heading = pens.strong, tick = pens.muted }
local BEHIND = { band = true, box = true, outliers = true }
local WIDTHS = { "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" }
local HEIGHTS = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" }
local SHADES = { "·", "░", "▒", "▓", "█" }
local MARKERS = { "●", "■", "▲", "◆" }
local DASHES = { "⠒⠒⠒", "⠒⠀⠒", "⠂⠐⠀", "⠒⠂⠐" }
local HEAT = { 0x5f0087, 0x5f5faf, 0x0087af, 0x00afaf, 0x00af87, 0x5fd75f, 0xafd700, 0xffd700 }

---@param width integer
---@param height integer
---@param glyphs "braille"|"block"|"ascii"
---@param colored boolean without colour, series differ in dashes and shades
---@return Surface
function cells.new(width, height, glyphs, colored)
  local grid = canvas.grid(width, height, glyphs)
  return setmetatable({ canvas = grid, glyphs = glyphs, colored = colored }, Cells)
end

---Writes safe text, and returns the column after it.
function Cells:write(x, y, safe, pen)
  return self.canvas:write(x, y, self.glyphs == "ascii" and style.to_ascii(safe) or safe, pen)
end

function Cells:text(x, y, safe, role)
  self:write(x, y, safe, TEXT_PENS[role])
end

function Cells.width(_, safe)
  return text.width(safe)
end

function Cells.cut(_, raw, width)
  return text.cut(text.safe(raw), floor(width))
end

function Cells.snap(_, length)
  return floor(length)
end

---How many panels fit side by side.
---@param width integer
---@return integer
function cells.most_columns(width)
  return (width + 3) // 36
end

function Cells.most_columns(_, width)
  return cells.most_columns(width)
end

function Cells.margins()
  return 2, 2
end

-- The longest length within `room` that gives each level the same whole number of cells.
function Cells.fit(_, room, levels, slots)
  local each = levels and room // math.max(#levels, 1) or 0
  if slots and slots > 0 and each > slots then
    each = each >= 2 * slots + 1 and 2 * slots + 1 or slots + 1
  end
  return each > 0 and each * #levels or room
end

-- Bars leave a blank row or column between categories when they can spare one.
function Cells.bar_share(_, frame, slots)
  local step = frame.x.levels and math.abs(frame.x.finish - frame.x.start) / #frame.x.levels
  return not step and 0.8 or step >= slots + 1 and (step - 1) // slots * slots / step or 1
end

-- Unless `flush`, the ends of the range fall in the middle of the outermost dots.
function Cells.span(_, range, start, finish, flush)
  local inset = (flush or range.levels) and 0 or start < finish and 0.2 or -0.1
  range.start, range.finish = start + inset, finish - inset
end

function Cells:pen(look, role, count)
  local pen = { color = style.rgb(look.color, "screen") }
  local number = self.colored and look.number // 8 or look.number
  if role == "line" or role == "rule" then
    pen.dash = (look.dashed or role == "rule") and 1 or number
  elseif role == "points" then
    pen.marker = number
  end
  pen.opacity = (BEHIND[role] or count == math.huge) and 0.5 or 1
  return pen
end

function Cells:axes(box, area, across, up, across_label)
  local left, bottom = area.x - 1, area.y + area.height
  for y = area.y, bottom - 1 do
    self:write(left, y, "│", pens.muted)
  end
  self:write(left, bottom, "└" .. ("─"):rep(area.width), pens.muted)
  for _, tick in ipairs(up.ticks) do
    local y = math.min(canvas.place(up, tick.value) - (up.levels and 0.01 or 0), bottom - 1)
    self:write(left, y, "┤", pens.muted)
    self:write(
      left - 1 - text.width(tick.label),
      y,
      tick.label,
      not up.levels and pens.muted or nil
    )
  end
  local free, right = box.x, box.x + box.width
  for _, tick in ipairs(across.ticks) do
    local width = text.width(tick.label)
    local x = math.min(floor(canvas.place(across, tick.value) - 0.01), left + area.width)
    local start = math.min(x - (width - 1) // 2, right - width)
    if start >= free then
      self:write(x, bottom, x == left and "├" or "┬", pens.muted)
      free = self:write(start, bottom + 1, tick.label, not across.levels and pens.muted or nil) + 1
    end
  end
  if across_label then
    local label = " " .. self:cut(across_label, area.width // 2)
    self:write(area.x + area.width - text.width(label), bottom, label)
  end
end

local function texture(self, look)
  local number = self.colored and 0 or look.number % 3
  return look.shaded and "░" or number == 1 and "▒" or number == 2 and "░" or "█"
end

-- The character for the cell from `at` to `at + 1` of a bar from `from` to `to`. Block characters
-- grow rightwards and upwards only, so any other end is rounded to a whole cell.
local function bar_cell(self, at, from, to, body, partial)
  local covered = math.min(to, at + 1) - math.max(from, at)
  if body == "█" and from <= at + 0.15 and to < at + 1 and self.glyphs == "braille" then
    return partial[floor(covered * 8 + 0.5)]
  end
  return covered >= 0.5 and body or nil
end

---Draws a bar whose sides are at `near` and `far`, from `base` to `tip`, with any interval from
---`low` to `high` and any mark at `truth`.
function Cells:bar(bar, look)
  local pen, body = { color = style.rgb(look.color, "screen") }, texture(self, look)
  local first = floor(bar.near + 0.49)
  local last, sign = math.max(floor(bar.far + 0.49) - 1, first), bar.horizontal and 1 or -1
  local function put(side, along, character, ink)
    if bar.horizontal then
      self:write(along, side, character, ink)
    else
      self:write(side, -along - 1, character, ink)
    end
  end
  local function reach(place) -- along the bar, growing rightwards or upwards
    return math.min(math.max(sign * place, -2000), 2000)
  end
  local from = math.min(reach(bar.base), reach(bar.tip))
  local to = math.max(reach(bar.base), reach(bar.tip))
  for along = floor(from), floor(to) do
    local character = bar_cell(self, along, from, to, body, bar.horizontal and WIDTHS or HEIGHTS)
    for side = first, character and last or first - 1 do
      put(side, along, character, pen)
    end
  end
  local middle = (first + last) // 2
  local function overlay(along, character, bold)
    local inside = body == "█" and along + 0.5 >= from and along + 0.5 <= to
    put(
      middle,
      along,
      character,
      inside and { color = pen.color, reverse = true } or { bold = bold }
    )
  end
  if bar.low and bar.high and reach(bar.high) - reach(bar.low) >= 1 then
    local low, high = floor(reach(bar.low)), floor(reach(bar.high) - 0.01)
    for along = low, high do
      local across = along == low and "├" or along == high and "┤" or "─"
      overlay(along, bar.horizontal and across or "│")
    end
  end
  if bar.truth then
    overlay(floor(math.max(reach(bar.truth) - 0.01, from)), "◆", true)
  end
end

---Fills a rectangle of a heat map. In a `sparse` one, what is next to nothing is only a dot.
function Cells:tile(tile, share, value, sparse)
  local left, top = floor(tile.x + 0.5), floor(tile.y + 0.5)
  local width = floor(tile.x + tile.width + 0.5) - left
  local bottom = floor(tile.y + tile.height + 0.5) - 1
  if sparse and share < 0.02 then
    self:write(left + (width - 1) // 2, (top + bottom) // 2, "·", pens.muted)
    return
  end
  local color = HEAT[math.min(floor(share * #HEAT) + 1, #HEAT)]
  local shade = self.colored and "█" or SHADES[math.min(floor(share * #SHADES) + 1, #SHADES)]
  for y = top, bottom do
    self:write(left, y, shade:rep(width), { color = color })
  end
  local label = value and text.number(value, 2)
  if label and #label + 1 < width then
    local pen = { color = share < 0.375 and 0xffffff or 0, background = color }
    self:write(left + (width - #label) // 2, (top + bottom) // 2, label, pen)
  end
end

function Cells.swatch_width(_, mark)
  return (mark == "line" or mark == "rule") and 4 or 2
end

function Cells:swatch(x, y, mark, look)
  local pen = mark == "truth" and pens.strong or self:pen(look, mark)
  local sample = mark == "truth" and "◆"
    or mark == "points" and MARKERS[pen.marker % 4 + 1]
    or pen.dash and self.glyphs == "braille" and DASHES[pen.dash % 4 + 1]
    or pen.dash and (pen.dash == 0 and "───" or "─ ─")
    or texture(self, look)
  self:write(x, y, sample .. " ", pen)
end

return cells
