-- Placing an app's panels on the screen, and drawing each from its latest content.
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local job = require "sobolab.base.job"

local panels = {}

---@alias Content Figure|string|table|nil a figure; text; {notice = a message}; or whatever the
---panel's `draw` takes

---@class Panel
---@field title? string|fun(state: any, width?: integer): Spans without one, it has no border
---@field about? string|fun(state: any): string what it shows in plain words, for `?`
---@field keys? Binding[] they work while it has the focus
---@field [string] any what one app adds
---@field content? fun(state: any, width: integer, height: integer): Content, Spans? also gives a
---note for the border. It runs as a task while the panel shows, so it may take long; the last
---content stays up meanwhile
---@field version? fun(state: any, width: integer, height: integer): any `content` runs again when
---this changes; by default, after every App:changed
---@field draw? fun(inside: Pane, state: any, content: Content, outer: Pane) draws in place of
---the default
---@field click? fun(app: App, x: integer, y: integer): boolean? from the corner of `inside`; true
---if it used the click, which otherwise enlarges the panel

local LEAST_WIDTH, LEAST_HEIGHT = 38, 10

---The default arrangement: rows of panels, as many as have room.
---@param count integer
---@param width integer
---@param height integer
---@return Box[] boxes for the panels of one page
function panels.grid(count, width, height)
  local most_rows = math.max(height // LEAST_HEIGHT, 1)
  local most_columns = math.max(math.min(width // LEAST_WIDTH, math.max(width // 52, 2)), 1)
  count = math.min(count, most_rows * most_columns)
  local rows = math.ceil(count / math.min(most_columns, math.ceil(math.sqrt(count))))
  rows = math.min(rows, most_rows)
  local boxes = {}
  for row = 0, rows - 1 do
    local columns = (row + 1) * count // rows - row * count // rows
    local top, bottom = row * height // rows, (row + 1) * height // rows
    for column = 0, columns - 1 do
      local left, right = column * width // columns, (column + 1) * width // columns
      boxes[#boxes + 1] = { x = left, y = top, width = right - left, height = bottom - top }
    end
  end
  return boxes
end

---Starts a panel's `content` if it is out of date and not already running.
---@param slot table what the app keeps for the panel: `panel`, `task`, `content`, `note`, `problem`
---@param state any
---@param version any the app's own
function panels.refresh(slot, state, version)
  local panel, width, height = slot.panel, slot.box.width - 2, slot.box.height - 2
  version = panel.version and panel.version(state, width, height) or version
  if slot.task or slot.version == version or not panel.content then
    return
  end
  slot.version = version
  slot.task = job.task(function()
    return { panel.content(state, width, height) }
  end)
end

---Takes the outcome of a panel's finished task.
---@param slot table
function panels.collect(slot)
  local outcome = slot.task.result or {}
  slot.content, slot.note = outcome[1], outcome[2]
  slot.problem, slot.task = slot.task.failure and slot.task.failure.message, nil
end

local function draw_content(slot, outer, inside, state)
  local content = slot.content
  if slot.problem then
    inside:notice(slot.problem, "bad")
  elseif slot.panel.draw then
    slot.panel.draw(inside, state, content, outer)
  elseif figure.is(content) then
    local small = inside.height < 14 and not content.panels
    inside:part(1, 0, inside.width - 2, inside.height):figure(content, small)
    if small then
      outer:legend(content)
    end
  elseif type(content) == "table" and content.notice then
    inside:notice(content.notice)
  elseif content then
    inside:part(1, 0, inside.width - 2, inside.height):paragraphs(0, tostring(content))
  end
end

---@param panel Panel
---@param state any
---@param width? integer the room for it
---@return Spans
function panels.title(panel, state, width)
  return type(panel.title) == "function" and panel.title(state, width) or panel.title
end

---@param shown Panel[]
---@param state any
---@return Topic[] topics for those that have an explanation
function panels.topics(shown, state)
  local topics = {}
  for _, panel in ipairs(shown) do
    local about = type(panel.about) == "function" and panel.about(state) or panel.about
    if about then
      table.insert(topics, { title = panels.title(panel, state), about = about })
    end
  end
  return topics
end

---Draws a panel with its border. An error in it is shown in its place.
---@param slot table
---@param outer Pane
---@param state any
---@param number? integer
---@param pen? string of the border
function panels.draw(slot, outer, state, number, pen)
  local title = panels.title(slot.panel, state, outer.width - 6)
  local spans = type(title) == "table" and title or { title }
  spans = number and { { number .. " ", "accent" }, table.unpack(spans) } or spans
  local inside = title and outer:frame(spans, slot.note, pen) or outer
  slot.outer, slot.inside = outer, inside
  local drawn, caught = failure.try(draw_content, slot, outer, inside, state)
  if not drawn then
    inside:notice(caught.message, "bad")
  end
end

return panels
