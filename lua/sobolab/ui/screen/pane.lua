-- A rectangle of the screen to draw in. Columns and rows count from 0, and text is made safe.
local layout = require "sobolab.figure.layout"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local pane = {}

---@alias Spans string|({[1]: string, [2]: string|table|nil}|string)[] text, or pieces of it, each
---with a pen or the name of one in style.pens

---@class Pane
---@field x integer
---@field y integer
---@field width integer
---@field height integer
---@field surface Surface
local Pane = {}
Pane.__index = Pane

---@param surface Surface
---@param box Box
---@return Pane
function pane.new(surface, box)
  local fields = { surface = surface, x = box.x, y = box.y, width = box.width, height = box.height }
  return setmetatable(fields, Pane)
end

local function pieces(spans, pen)
  local list = {}
  for position, span in ipairs(type(spans) == "table" and spans or { spans }) do
    local words, ink = span, pen
    if type(span) == "table" then
      words, ink = span[1], span[2] or pen
    end
    list[position] = { text.safe(words), style.pens[ink] or ink }
  end
  return list
end

---@param spans Spans
---@return integer cells
function pane.measure(spans)
  local width = 0
  for _, piece in ipairs(pieces(spans)) do
    width = width + text.width(piece[1])
  end
  return width
end

---@param spans Spans
---@return string safe without pens
function pane.plain(spans)
  local words = {}
  for position, piece in ipairs(pieces(spans)) do
    words[position] = piece[1]
  end
  return table.concat(words)
end

---A part of the pane.
---@param x integer
---@param y integer
---@param width integer
---@param height integer
---@return Pane
function Pane:part(x, y, width, height)
  return pane.new(self.surface, { x = self.x + x, y = self.y + y, width = width, height = height })
end

---Writes on one row, cutting at the right edge.
---@param x integer
---@param y integer
---@param spans Spans
---@param pen? string|table for spans that have none
---@return integer x after the text
function Pane:write(x, y, spans, pen)
  self.surface.canvas:clip(self)
  for _, piece in ipairs(pieces(spans, pen)) do
    local shown = text.cut(piece[1], math.max(self.width - x, 0))
    x = self.surface:write(self.x + x, self.y + y, shown, piece[2]) - self.x
  end
  return x
end

---Writes a row in the middle of the pane's width.
---@param y integer
---@param spans Spans
---@param pen? string|table
function Pane:centre(y, spans, pen)
  self:write(math.max((self.width - pane.measure(spans)) // 2, 0), y, spans, pen)
end

---Writes text from row `y` down, wrapping each of its lines.
---@param y integer
---@param words string
---@param pen? string|table
---@return integer y below the text
function Pane:paragraphs(y, words, pen)
  for paragraph in (words .. "\n"):gmatch("(.-)\n") do
    local safe = text.safe(paragraph)
    for _, line in
      ipairs(text.width(safe) <= self.width and { safe } or text.wrap(safe, self.width))
    do
      self:write(0, y, line, pen)
      y = y + 1
    end
  end
  return y
end

---Writes a short message in the middle of the pane.
---@param words string
---@param pen? string|table
function Pane:notice(words, pen)
  local lines = text.wrap(text.safe(words), self.width - 2)
  for row, line in ipairs(lines) do
    self:centre(math.max((self.height - #lines) // 2, 0) + row - 1, line, pen or "muted")
  end
end

---Fills the pane with a figure. If `bare`, its title and legend are left out.
---@param figure Figure
---@param bare? boolean
---@return Frame? frame where its axes are, if it is one panel and had room
function Pane:figure(figure, bare)
  return layout.draw(figure, self.surface, self, bare)
end

local function spaced(self, x, y, spans, pen)
  return self:write(self:write(self:write(x, y, " "), y, spans, pen), y, " ")
end

---Blanks the pane and draws a border, with a title at the top left and a note at the top right.
---@param title? Spans
---@param note? Spans left out if there is no room
---@param pen? string of the border
---@return Pane inside
function Pane:frame(title, note, pen)
  local middle = self.width - 2
  pen = pen or "muted"
  self:write(0, 0, "╭" .. ("─"):rep(middle) .. "╮", pen)
  for y = 1, self.height - 2 do
    self:write(0, y, "│" .. (" "):rep(middle) .. "│", pen)
  end
  self:write(0, self.height - 1, "╰" .. ("─"):rep(middle) .. "╯", pen)
  self.title_end = 1 + (title and spaced(self:part(1, 0, middle, 1), 0, 0, title, "strong") or 0)
  self:note(note)
  return self:part(1, 1, middle, self.height - 2)
end

---Draws a border in the middle of the pane, over what is there.
---@param width integer
---@param height integer
---@param title Spans
---@param note? Spans
---@return Pane inside
function Pane:window(width, height, title, note)
  width, height = math.min(width, self.width), math.min(height, self.height - 1)
  local outer = self:part((self.width - width) // 2, (self.height - height) // 2, width, height)
  return outer:frame(title, note):part(1, 0, width - 4, height - 2)
end

---Writes at the right of the top border, if there is room.
---@param spans? Spans
function Pane:note(spans)
  local x = spans and self.width - pane.measure(spans) - 3
  if x and x >= self.title_end then
    spaced(self, x, 0, spans)
  end
end

---Writes at the right of the bottom border.
---@param spans Spans
function Pane:footnote(spans)
  local border = self:part(1, self.height - 1, self.width - 2, 1)
  spaced(border, math.max(border.width - pane.measure(spans) - 2, 0), 0, spans)
end

---Writes as much of a figure's legend as fits on the bottom border.
---@param figure Figure
function Pane:legend(figure)
  local row = figure.series and layout.legend(figure, self.surface, self.width - 4)[1]
  if row then
    local x = self.width - 2 - row.width
    self:write(x - 1, self.height - 1, (" "):rep(row.width + 2))
    layout.draw_legend(row, self.surface, self.x + x, self.y + self.height - 1)
  end
end

---Whether a cell of the screen is in the pane.
---@param x integer
---@param y integer
---@return boolean
function Pane:holds(x, y)
  return x >= self.x and x < self.x + self.width and y >= self.y and y < self.y + self.height
end

return pane
