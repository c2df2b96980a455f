-- A panel of points, with a cursor that names the row under it.
local array = require "sobolab.data.array"
local canvas = require "sobolab.bind.canvas"
local listing = require "sobolab.ui.explorer.listing"
local of_fit = require "sobolab.result.fit_figures"
local rows = require "sobolab.ui.explorer.rows"
local text = require "sobolab.base.text"

local scatter = {}

---@alias Plotted {figure: Figure, cloud: Cloud, thinned?: string}

local DIRECTIONS = { { -1, 0 }, { 1, 0 }, { 0, -1 }, { 0, 1 } }
local TALLNESS = 2 -- of a cell, in widths
local SIDEWAYS = 2 -- how much more a step aside counts than one ahead

---@param cloud Cloud
---@param most integer
---@return Series points
---@return string? thinned how many are drawn, if not all
function scatter.points(cloud, most)
  local drawn = of_fit.rows_drawn(cloud.x, cloud.y, most)
  local series = { mark = "points", x = cloud.x, y = cloud.y, color = "grey", faint = true }
  if not drawn then
    return series
  end
  series.x, series.y = cloud.x:take(drawn), cloud.y:take(drawn)
  return series, ("%s of %s"):format(text.count(#drawn), text.count(#cloud.x))
end

---"up against across", in the room that there is.
---@param state Exploration
---@param up string
---@param across string
---@param width? integer
---@return string
function scatter.title(state, up, across, width)
  local room = (width or 76) - #" against "
  up = state:short(up, math.max(room // 2, room - text.width(text.safe(across))))
  return up .. " against " .. state:short(across, room - text.width(up))
end

---@param column Array
---@param axis Axis linear
---@return Array places on the screen
local function placed(column, axis)
  local shares = (array.codes(column) - axis.low) / (axis.high - axis.low)
  return axis.start + shares * (axis.finish - axis.start)
end

---@param state Exploration
---@param cloud Cloud
---@return integer? place of the cursor's row
local function cursor_place(state, cloud)
  local row = rows.cursor(state)
  return row and cloud.numbers:eq(row):which()[1]
end

---Puts the cursor on the nearest point; with a direction, the nearest at least a cell that way.
---@param state Exploration
---@param view {cloud?: Cloud, frame?: Frame}
---@param x number
---@param y number
---@param direction? integer[]
local function move_cursor(state, view, x, y, direction)
  local cloud, frame = assert(view.cloud), assert(view.frame)
  local across, down = placed(cloud.x, frame.x) - x, (placed(cloud.y, frame.y) - y) * TALLNESS
  local costs = across ^ 2 + down ^ 2
  if direction then
    local ahead = across * direction[1] + down * direction[2]
    local least = ahead:max() >= 1 and 1 or 1e-9
    costs = ahead:ge(least):where(ahead + SIDEWAYS * (costs - ahead ^ 2):abs():sqrt(), 0 / 0)
  end
  if costs:count() > 0 then
    state.row = math.tointeger(cloud.numbers[costs:eq(costs:min()):which()[1]])
  end
end

---@param state Exploration
---@param cloud Cloud
---@param frame Frame
---@param inside Pane
---@return string? label
local function draw_cursor(state, cloud, frame, inside)
  local place = cursor_place(state, cloud)
  if not place then
    return nil
  end
  local x = canvas.place(frame.x, canvas.code(cloud.x, place))
  local y = canvas.place(frame.y, canvas.code(cloud.y, place))
  if x and y then
    inside:write(math.floor(x) - inside.x, math.floor(y) - inside.y, "◆", "warning")
  end
  local values = { rows.cell(cloud.x[place]), rows.cell(cloud.y[place]) }
  return ("◆ row %d: %s, %s"):format(cloud.numbers[place], values[1], values[2])
end

---@param name string
---@return Binding
local function cursor_keys(name)
  local binding = { "left", "right", "up", "down", "h", "l", "k", "j", shown = "←→↑↓" }
  binding.help, binding.footer = "move to the next point", "row"
  ---@param app App
  ---@param which integer
  function binding.action(app, which)
    local view = app.state:view(name)
    local cloud, frame = view.cloud, view.frame
    if frame then
      local place = cursor_place(app.state, cloud)
      local x = place and canvas.place(frame.x, canvas.code(cloud.x, place))
      local y = place and canvas.place(frame.y, canvas.code(cloud.y, place))
      local direction = x and y and DIRECTIONS[(which - 1) % 4 + 1] or nil
      move_cursor(app.state, view, x or frame.x.start, y or frame.y.start, direction)
    end
  end
  return binding
end

---@param name string
---@param panel Panel whose content is Plotted, another figure, or a notice
---@return Panel panel with the rest
function scatter.panel(name, panel)
  panel.keys, panel.shows_rows = { cursor_keys(name), table.unpack(panel.keys or {}) }, true
  ---@param inside Pane
  ---@param state Exploration
  ---@param content? table
  ---@param outer Pane
  function panel.draw(inside, state, content, outer)
    local view = state:view(name)
    view.frame, view.cloud, view.corner = nil, content and content.cloud, inside
    if not (content and content.figure) then
      inside:notice(content and content.notice or listing.absence(state, ""))
      return
    end
    local frame = inside:part(0, 0, inside.width - 1, inside.height):figure(content.figure, true)
    view.frame = content.cloud and frame
    local label = view.frame and draw_cursor(state, content.cloud, view.frame, inside)
    if label then
      outer:footnote { { label, "warning" } }
    else
      outer:legend(content.figure)
    end
    if content.thinned then -- where a long title cannot crowd it out
      inside:write(inside.width - #content.thinned - 7, 0, content.thinned .. " drawn", "muted")
    end
  end
  ---@param app App
  ---@param x integer
  ---@param y integer
  ---@return boolean
  function panel.click(app, x, y)
    local view = app.state:view(name)
    if view.frame then
      move_cursor(app.state, view, view.corner.x + x + 0.5, view.corner.y + y + 0.5)
    end
    return view.frame ~= nil
  end
  return panel
end

return scatter
