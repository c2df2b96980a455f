-- The explorer: a table's columns, rows and analysis on a screen, with keys that change them.
local app = require "sobolab.ui.screen.app"
local header = require "sobolab.ui.explorer.header"
local keys = require "sobolab.ui.explorer.keys"
local layout = require "sobolab.ui.explorer.layout"
local verdict = require "sobolab.ui.explorer.verdict"
local work = require "sobolab.ui.explorer.work"

local explorer = {}

local FIRST_FOCUS = 2 -- the indices, or the question in their place

---A question has panels of its own, for as long as it stands.
---@param screen App
local function follow_question(screen)
  local is_asking, view = screen.state.attempt.question ~= nil, screen.state:view("screen")
  if view.is_asking ~= is_asking or not screen.slots[1] then
    screen:set_panels(layout.panels(is_asking))
    view.is_asking, screen.focus = is_asking, FIRST_FOCUS
  end
end

---Shows a session until it is left.
---@param state Exploration
---@param until_answered? boolean leave as soon as no question stands
function explorer.show(state, until_answered)
  local screen = app.new {
    state = state,
    header = header,
    panels = {},
    keys = keys,
    place = layout.place,
    banner = verdict.banner,
    before_layout = follow_question,
  }
  state.until_answered = until_answered
  work.start(screen)
  screen:run()
end

return explorer
