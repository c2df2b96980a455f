-- How each kind of series is drawn. A mark has `draw(series, frame, look)`. It may have `slotted`,
-- if its series stand side by side; `base`, a value that its y axis must reach; and `padded`, if it
-- covers half a step on either side of each x (and "xy": of each y too).
local canvas = require "sobolab.bind.canvas"
local clamp = require "sobolab.base.clamp"

local marks = {}

---@class Series
---@field mark string a key of this module
---@field name? string for the legend
---@field implied? boolean the name is only a column's, and needs no legend on its own
---@field x? Array
---@field y? Array
---@field low? Array the ends of a band or of error bars
---@field high? Array
---@field color? string
---@field faint? boolean points that are a backdrop
---@field dashed? boolean

---@class Frame one panel's axes on a surface
---@field surface Surface
---@field x Axis of the series' x, which is the vertical one if `flipped`
---@field y Axis
---@field flipped? boolean

local function corners(frame, ...)
  local numbers = { ... }
  for position = 1, frame.flipped and #numbers or 0, 2 do
    numbers[position], numbers[position + 1] = numbers[position + 1], numbers[position]
  end
  return numbers
end

local function oriented(frame, x, y)
  if frame.flipped then
    return y, x
  end
  return x, y
end

marks.line = {}

function marks.line.under(series, frame, look)
  if series.low and not frame.flipped then
    frame.surface.canvas:band(series.x, series.low, series.high, frame.surface:pen(look, "band"))
  end
end

function marks.line.draw(series, frame, look)
  local surface, x, y = frame.surface, oriented(frame, series.x, series.y)
  surface.canvas:line(x, y, surface:pen(look, "line"))
  if series.points then
    surface.canvas:points(x, y, surface:pen(look, "points", #x))
  end
end

marks.points = {}

function marks.points.draw(series, frame, look)
  local surface, x, y = frame.surface, oriented(frame, series.x, series.y)
  if series.low and not frame.flipped then
    surface.canvas:spans(x, series.low, series.high, surface:pen(look, "whisker"))
  end
  for row = 1, series.low and frame.flipped and #series.x or 0 do -- as many as the categories
    local at = canvas.place(frame.x, canvas.code(series.x, row))
    local low = canvas.place(frame.y, series.low[row])
    local high = canvas.place(frame.y, series.high[row])
    if at and low and high then
      surface.canvas:shape("stroke", { low, at, high, at }, surface:pen(look, "line"))
    end
  end
  surface.canvas:points(x, y, surface:pen(look, "points", series.faint and math.huge or #x))
end

-- Labels come last, and each is left out if it would cover an earlier one.
function marks.points.over(series, frame)
  local surface, taken = frame.surface, {}
  for row = 1, series.labels and math.min(#series.x, 200) or 0 do
    local x, y = canvas.place(frame.x, series.x[row]), canvas.place(frame.y, series.y[row])
    local label = surface:cut(series.labels[row], 14 * surface.em)
    local width, free = surface:width(label), x and y and label ~= ""
    if free then
      x, y = surface:snap(x), surface:snap(y)
      x = x + width + surface.em > frame.x.finish and x - width - 0.9 * surface.em or x + surface.em
    end
    for _, other in ipairs(free and taken or {}) do
      local apart = x > other.x + other.width or other.x > x + width
      free = free and (apart or math.abs(y - other.y) >= 0.8 * surface.line)
    end
    if free then
      taken[#taken + 1] = { x = x, y = y, width = width }
      surface:text(x, y, label)
    end
  end
end

marks.rule = {}

local function draw_rule(series, frame, look)
  local surface = frame.surface
  local at = canvas.place(series.x and frame.x or frame.y, (series.x or series.y)[1])
  if at then
    local ends = series.x and corners(frame, at, frame.y.start, at, frame.y.finish)
      or corners(frame, frame.x.start, at, frame.x.finish, at)
    if frame.y.based and surface.rule_over_bars then
      surface:rule_over_bars(ends, look)
    else
      surface.canvas:shape("stroke", ends, surface:pen(look, "rule"))
    end
  end
end

-- A rule goes behind lines and points, but in front of bars, which would hide it.
function marks.rule.under(series, frame, look)
  return not frame.y.based and draw_rule(series, frame, look)
end

function marks.rule.over(series, frame, look)
  return frame.y.based and draw_rule(series, frame, look)
end

-- Iterates over rows, with the two sides of each one's slot on the canvas.
local function slots(series, frame, look, filled)
  local places, step = {}, math.abs(frame.x.finish - frame.x.start) / (frame.x.levels and 1 or 2)
  step = frame.x.levels and step / #frame.x.levels or step
  for row = 1, #series.x do
    places[row] = canvas.place(frame.x, canvas.code(series.x, row)) or false
    if not frame.x.levels and places[row] and places[row - 1] then
      step = math.min(step, math.abs(places[row] - places[row - 1]))
    end
  end
  local row, width = 0, step * filled / look.slots
  return function()
    repeat
      row = row + 1
    until places[row] ~= false
    if places[row] then
      local near = places[row] + (look.slot - 1 - look.slots / 2) * width
      return row, near, near + width
    end
  end
end

local function value_at(frame, column, row)
  return column and canvas.place(frame.y, column[row])
end

marks.bars = { slotted = true, padded = "x", base = 0 }

function marks.bars.draw(series, frame, look)
  local surface = frame.surface
  local filled = series.touching and 1 or surface:bar_share(frame, look.slots)
  local base = canvas.place(frame.y, 0) or frame.y.start
  for row, near, far in slots(series, frame, look, filled) do
    local bar = { near = near, far = far, base = base, tip = value_at(frame, series.y, row) }
    bar.low, bar.high = value_at(frame, series.low, row), value_at(frame, series.high, row)
    bar.low = bar.low or bar.high and frame.y.log and frame.y.start
    bar.truth, bar.horizontal = value_at(frame, series.truth, row), frame.flipped
    if bar.tip then
      surface:bar(bar, look)
    end
  end
end

marks.boxes = { slotted = true, padded = "x" }

function marks.boxes.draw(series, frame, look)
  local surface = frame.surface
  local function shape(kind, role, ...)
    surface.canvas:shape(kind, corners(frame, ...), surface:pen(look, role))
  end
  for row, near, far in slots(series, frame, look, 0.72) do
    local function at(key)
      return value_at(frame, series[key], row) or frame.y.start
    end
    local middle, lower, upper = (near + far) / 2, at("lower"), at("upper")
    near, far = near + 0.06 * (far - near), far - 0.06 * (far - near)
    local outline = { near, lower, far, lower, far, upper, near, upper, near, lower }
    local roomy = surface.fine or far - near >= 3 * surface.em
    shape("fill", roomy and "box" or "outline", table.unpack(outline))
    if roomy then
      shape("stroke", "outline", table.unpack(outline))
    end
    shape("stroke", "whisker", middle, at("low"), middle, lower)
    shape("stroke", "whisker", middle, upper, middle, at("high"))
    shape("stroke", "median", near, at("y"), far, at("y"))
    local outliers, points = series.outliers[row], {}
    for position = 1, #outliers, 1 + #outliers // 200 do
      local place = value_at(frame, outliers, position)
      table.move({ middle, place }, 1, place and 2 or 0, #points + 1, points)
    end
    shape("mark", "outliers", table.unpack(points))
  end
end

marks.tiles = { padded = "xy" }

local function block_mean(z, top, bottom, left, right)
  local sum, count = 0, 0
  for row = top, bottom do
    for column = left, right do
      local value = z[row][column]
      if value - value == 0 then
        sum, count = sum + value, count + 1
      end
    end
  end
  return count > 0 and sum / count
end

-- Iterates over runs of evenly spaced positions, as many as can be seen, with their two edges.
local function runs(positions, along, grain)
  local count, first = #positions, canvas.code(positions, 1)
  local step = count > 1 and canvas.code(positions, 2) - first or 1
  local start = canvas.place(along, first - step / 2) or along.start
  local length = (canvas.place(along, first + (count - 0.5) * step) or along.finish) - start
  local parts, part = math.max(math.min(count, math.floor(math.abs(length) / grain + 1e-6)), 1), 0
  return function()
    part = part + 1
    if part <= parts then
      local a, b = start + length * (part - 1) / parts, start + length * part / parts
      return (part - 1) * count // parts + 1, part * count // parts, math.min(a, b), math.max(a, b)
    end
  end
end

-- `z` is a list of rows, one for each y; `heat` is the axis of its colours, from 0 to 1.
function marks.tiles.under(series, frame)
  local surface = frame.surface
  for top, bottom, y, y_end in runs(series.y, frame.y, surface.least_tile) do
    for left, right, x, x_end in runs(series.x, frame.x, surface.least_tile) do
      local value = block_mean(series.z, top, bottom, left, right)
      local share = value and canvas.place(frame.heat, value)
      if share then
        local tile = { x = x, y = y, width = x_end - x, height = y_end - y }
        surface:tile(tile, clamp(share, 0, 1), value, series.sparse)
      end
    end
  end
end

return marks
