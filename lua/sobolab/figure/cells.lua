-- The terminal's surface: a grid of cells, with axes and bars made of characters.
local canvas = require "sobolab.bind.canvas"
local clamp = require "sobolab.base.clamp"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local cells = {}

local Cells = { em = 1, line = 1, margin = 0, padding = 0, least_tile = 1, fine = false }
Cells.__index, Cells.narrow = Cells, 1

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
  if slots and slots > 0 and each > slots and each < 2 * slots + 1 then
    each = slots + 1
  end
  return each > 0 and each * #levels or room
end

-- Bars leave a gap between categories when they can spare one.
function Cells.bar_share(_, frame, slots)
  local step = frame.x.levels and math.abs(frame.x.finish - frame.x.start) / #frame.x.levels
  local gap = step and math.max(step // 4, 1)
  return not step and 0.8
    or step >= slots + 1 and math.max((step - gap) // slots, 1) * slots / step
    or 1
end

-- Unless `flush`, the ends of the range fall in the middle of the outermost dots.
function Cells.span(_, range, start, finish, flush)
  local inset = (flush or range.levels) and 0 or start < finish and 0.2 or -0.1
  range.start, range.finish = start + inset, finish - inset
end

-- Grey guides and clouds are backdrops.
function Cells:pen(look, role, count)
  local pen = { color = style.rgb(look.color, "screen") }
  local number = self.colored and look.number // 8 or look.number
  if role == "line" or role == "rule" then
    pen.dash = (look.dashed or role == "rule") and 1 or number
  elseif role == "points" then
    pen.marker, pen.faint = number, count == math.huge and look.color == "grey"
  end
  pen.opacity = (BEHIND[role] or role == "rule" and look.color == "grey" or count == math.huge)
      and 0.5
    or 1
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

---@class Bar its sides are at `near` and `far`, and it runs from `base` to `tip`
---@field horizontal? boolean
---@field low? number with `high`, an interval
---@field truth? number
---@field whole? boolean it ends on a whole cell, since another lies behind it
---@field solid_to? number how far a solid bar in front of it reaches

-- A distance along the bar that grows rightwards or upwards, as block characters do.
local function along(bar, place)
  return clamp(bar.horizontal and place or -place, -2000, 2000)
end

local function put(self, bar, side, at, character, pen)
  self:write(bar.horizontal and at or side, bar.horizontal and side or -at - 1, character, pen)
end

local function cells_of(bar)
  local first, base, tip = floor(bar.near + 0.49), along(bar, bar.base), along(bar, bar.tip)
  return first, math.max(floor(bar.far + 0.49) - 1, first), math.min(base, tip), math.max(base, tip)
end

---@param bar Bar
function Cells:bar_body(bar, look)
  local pen, body = { color = style.rgb(look.color, "screen") }, texture(self, look)
  local first, last, from, to = cells_of(bar)
  local eighths = body == "█" and self.glyphs == "braille" and not bar.whole
  for at = floor(from), floor(to) do
    local covered = math.min(to, at + 1) - math.max(from, at)
    local character = covered >= 0.5 and body
    if eighths and from <= at + 0.15 and to < at + 1 then
      character = (bar.horizontal and WIDTHS or HEIGHTS)[floor(covered * 8 + 0.5)]
    end
    for side = first, character and last or first - 1 do
      put(self, bar, side, at, character, pen)
    end
  end
end

---The interval and the truth. Over solid colour they are cut out of it.
---@param bar Bar
function Cells:bar_marks(bar, look)
  local first, last, from, to = cells_of(bar)
  local solid_to = bar.solid_to or texture(self, look) == "█" and to or from
  local cut_out = { color = style.rgb(look.color, "screen"), reverse = true }
  local function mark(at, character, side)
    local inside = at + 0.5 >= from and at + 0.5 <= solid_to
    put(self, bar, side or (first + last) // 2, at, character, inside and cut_out or nil)
  end
  if bar.low and bar.high and along(bar, bar.high) - along(bar, bar.low) >= 1 then
    local low, high = floor(along(bar, bar.low)), floor(along(bar, bar.high) - 0.01)
    for at = low, high do
      local on_shade = at + 0.5 > solid_to and at + 0.5 <= to -- a line would hide the bar's tip
      if at == low or at == high or not on_shade then
        mark(
          at,
          not bar.horizontal and "│" or at == low and "├" or at == high and "┤" or "─"
        )
      end
    end
  end
  for side = first, bar.truth and last or first - 1 do
    mark(floor(math.max(along(bar, bar.truth) - 0.01, from)), "◆", side)
  end
end

---@param bar Bar
function Cells:bar(bar, look)
  self:bar_body(bar, look)
  self:bar_marks(bar, look)
end

---A reference line across bars, whose cells would hide its dots.
function Cells:rule_over_bars(ends, look)
  local pen, upright = { color = style.rgb(look.color, "screen") }, ends[1] == ends[3]
  local from, to = ends[upright and 2 or 1], ends[upright and 4 or 3]
  for at = floor(math.min(from, to)), floor(math.max(from, to)) do
    self:write(
      upright and ends[1] or at,
      upright and at or ends[2],
      upright and "│" or "╌",
      pen
    )
  end
end

---Fills a rectangle of a heat map. In a `sparse` one, what is next to nothing is only a dot.
function Cells:tile(tile, share, value, sparse)
  local left, top = floor(tile.x + 0.5), floor(tile.y + 0.5)
  local width = floor(tile.x + tile.width + 0.5) - left
  local bottom = floor(tile.y + tile.height + 0.5) - 1
  if sparse and value and share < 0.02 then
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
