-- The surface for files: a page of Cairo's, measured in points.
local canvas = require "sobolab.bind.canvas"
local maps = require "sobolab.base.maps"
local markup = require "sobolab.base.markup"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local paper = {}

local Paper = { em = 5.7, line = 13, margin = 0.04, padding = 4, least_tile = 2, fine = true }
Paper.__index, Paper.narrow = Paper, 4.8

local INK, RULE, GRID = 0x222222, 0x555555, 0xe8e8e8
local FONTS = {
  heading = { size = 11.5, bold = true, color = INK },
  title = { size = 10, bold = true, color = INK },
  label = { size = 9.5, color = INK },
  plain = { size = 9, color = INK },
  tick = { size = 8.5, color = 0x444444 },
  on_dark = { size = 8, color = 0xffffff },
  on_light = { size = 8, color = INK },
}
local ROLES = {
  line = { size = 1.5 },
  rule = { size = 1.1, dash = 1 },
  band = { opacity = 0.18 },
  box = { opacity = 0.3 },
  outline = { size = 0.6 },
  whisker = { size = 0.7 },
  median = { size = 1.4 },
  outliers = { size = 0.9, opacity = 0.55 },
}

---@param format "svg"|"pdf"|"png"
---@param width number
---@param height number
---@param dpi number
---@return Surface
function paper.new(format, width, height, dpi)
  local page = canvas.page(format, width, height, dpi / 72)
  return setmetatable({ canvas = page, svg_text = format == "svg" and {} }, Paper)
end

---The bytes of the file. Cairo would turn an SVG's text into outlines; as elements it can be
---searched and edited, and a viewer finds fonts for any script.
---@return string
function Paper:finish()
  local bytes = self.canvas:finish()
  if not self.svg_text then
    return bytes
  end
  return bytes:sub(1, bytes:find("</svg>", 1, true) - 1)
    .. '<g font-family="DejaVu Sans, Verdana, sans-serif" xml:space="preserve">\n'
    .. table.concat(self.svg_text)
    .. "</g>\n</svg>\n"
end

function Paper:width(safe, role)
  return self.canvas:measure(safe, FONTS[role or "plain"])
end

function Paper:cut(raw, width, role)
  local safe = text.cut(text.safe(raw), 200)
  local shown = safe
  for cells = text.width(safe) - 1, 1, -1 do
    if self:width(shown, role) <= width then
      break
    end
    shown = text.cut(safe, cells)
  end
  return shown
end

local SVG_TEXT = '<text %s font-size="%g" fill="#%06x" text-anchor="%s"%s>%s</text>\n'
local ANCHORS = { [0] = "start", [0.5] = "middle", [1] = "end" }

-- `y` is the middle of the line. `align` is the share of the text that comes before the point.
function Paper:text(x, y, safe, role, align, upright)
  local font = FONTS[role or "plain"]
  local drop, shift = 0.35 * font.size, (align or 0) * self:width(safe, role)
  if not self.svg_text then
    x, y = upright and x + drop or x - shift, upright and y + shift or y + drop
    self.canvas:write(x, y, safe, font, upright)
    return
  end
  local place = upright and ('transform="translate(%.2f %.2f) rotate(-90)"'):format(x + drop, y)
    or ('x="%.2f" y="%.2f"'):format(x, y + drop)
  self.svg_text[#self.svg_text + 1] = SVG_TEXT:format(
    place,
    font.size,
    font.color,
    ANCHORS[align or 0],
    font.bold and ' font-weight="bold"' or "",
    markup.escape(safe)
  )
end

function Paper.snap(_, length)
  return length
end

function Paper.most_columns() end

function Paper.fit(_, room)
  return room
end

function Paper.bar_share()
  return 0.76
end

function Paper:margins(across_label, up_label)
  return 5 + (up_label and self.line + 3 or 0), 4 + self.line * (across_label and 2.1 or 1)
end

function Paper.span(_, range, start, finish)
  range.start, range.finish = start, finish
end

function Paper.pen(_, look, role, count)
  local pen = { color = style.rgb(look.color, "paper") }
  maps.update(pen, ROLES[role] or {})
  if role == "line" then
    pen.dash = look.dashed and 1 or look.number // 8
  elseif role == "points" then
    count = count or 1
    pen.marker, pen.size = look.number, count <= 100 and 2.3 or count <= 1000 and 1.5 or 1.1
    pen.opacity = count <= 100 and 1 or 0.55
  elseif look.shaded then
    pen.opacity = 0.4
  end
  return pen
end

local function rectangle(self, left, top, right, bottom, pen)
  self.canvas:shape("fill", { left, top, right, top, right, bottom, left, bottom }, pen)
end

function Paper:axes(box, area, across, up, across_label, up_label)
  local left, right, bottom = area.x, area.x + area.width, area.y + area.height
  local function stroke(color, ...)
    self.canvas:shape("stroke", { ... }, { color = color, size = 0.6 })
  end
  for _, tick in ipairs(up.ticks) do
    local y = canvas.place(up, tick.value)
    stroke(GRID, left, y, up.levels and left or right, y)
    stroke(RULE, left - 3, y, left, y)
    self:text(left - 5, y, tick.label, "tick", 1)
  end
  for _, tick in ipairs(across.ticks) do
    local x, half = canvas.place(across, tick.value), self:width(tick.label, "tick") / 2
    stroke(GRID, x, bottom, x, across.levels and bottom or area.y)
    stroke(RULE, x, bottom, x, bottom + 3)
    if across.upright then
      self:text(x, bottom + 5, tick.label, "tick", 1, true)
    else
      self:text(math.min(x, box.x + box.width - half), bottom + 10, tick.label, "tick", 0.5)
    end
  end
  stroke(RULE, left - 0.3, area.y, left - 0.3, bottom + 0.6, right, bottom + 0.6)
  if across_label then
    local label = self:cut(across_label, area.width, "label")
    local below = 1.9 * self.line + (across.upright and across.upright - self.line / 2 or 0)
    self:text((left + right) / 2, bottom + below, label, "label", 0.5)
  end
  if up_label then
    local label = self:cut(up_label, area.height, "label")
    self:text(box.x + self.line / 2, area.y + area.height / 2, label, "label", 0.5, true)
  end
end

local TRUTH = { color = INK, marker = 3, size = 2.2 }

function Paper:bar(bar, look)
  local function shape(kind, pen, ...)
    local points = { ... }
    for position = 1, bar.horizontal and #points or 0, 2 do
      points[position], points[position + 1] = points[position + 1], points[position]
    end
    self.canvas:shape(kind, points, pen)
  end
  local gap = math.min(0.3, (bar.far - bar.near) / 10)
  local near, far, middle = bar.near + gap, bar.far - gap, (bar.near + bar.far) / 2
  shape("fill", self:pen(look), near, bar.base, far, bar.base, far, bar.tip, near, bar.tip)
  if bar.low and bar.high then
    local pen, cap = { color = INK, size = 0.7 }, math.min((far - near) / 4, 3)
    shape("stroke", pen, middle, bar.low, middle, bar.high)
    shape("stroke", pen, middle - cap, bar.low, middle + cap, bar.low)
    shape("stroke", pen, middle - cap, bar.high, middle + cap, bar.high)
  end
  if bar.truth then
    shape("mark", TRUTH, middle, bar.truth)
  end
end

-- Tiles overlap a little, or seams would show between them.
function Paper:tile(tile, share, value, sparse)
  local blank = sparse and share < 0.02
  local right, bottom = tile.x + tile.width, tile.y + tile.height
  local pen = { color = style.heat(share, sparse) }
  rectangle(self, tile.x, tile.y, right + 0.4, bottom + 0.4, pen)
  local label = value and not blank and tile.height >= 11 and text.number(value, 2)
  if label and self:width(label, "on_dark") + 3 < tile.width then
    local role = (share < 0.6) ~= (sparse == true) and "on_dark" or "on_light"
    self:text(tile.x + tile.width / 2, tile.y + tile.height / 2, label, role, 0.5)
  end
end

function Paper.swatch_width(_, mark)
  return (mark == "line" or mark == "rule") and 20 or 12
end

function Paper:swatch(x, y, mark, look)
  if mark == "line" or mark == "rule" then
    self.canvas:shape("stroke", { x, y, x + 16, y }, self:pen(look, mark))
  elseif mark == "points" or mark == "truth" then
    self.canvas:shape("mark", { x + 4, y }, mark == "truth" and TRUTH or self:pen(look, mark))
  else
    rectangle(self, x, y - 4, x + 8, y + 4, self:pen(look))
  end
end

return paper
