-- Lessons on the full screen. A step's script runs behind it whenever a key has changed it.
local app = require "sobolab.ui.screen.app"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local keys = require "sobolab.ui.lesson.keys"
local lesson = require "sobolab.ui.lesson"
local new_place = require "sobolab.ui.lesson.place"
local view = require "sobolab.ui.lesson.view"

local player = {}

local PATIENCE = 0.15 -- seconds before the screen admits to computing
local BEAT = 0.7 -- seconds for which an animation holds each value

local function sleep(seconds)
  local finish = job.now() + seconds
  while job.now() < finish do
    job.wait(finish - job.now())
  end
end

-- The last figure of the same step stays up until the new one is ready.
local function compute(screen)
  local place, step = screen.state, screen.state:step()
  place.shown = place.computed.step == step and place.shown or nil
  place.computed, place.settled = { step = step, script = lesson.script(step) }, false
  screen:start(function()
    sleep(PATIENCE)
    place.busy = true
  end, "patience")
  screen:start(function()
    local finished, outcome = failure.try(lesson.run, step)
    job.raise_interrupt()
    place.shown = finished and outcome or { lines = {}, problem = outcome.message }
    place.busy, place.settled = false, true
    screen:start(nil, "patience")
  end)
end

local function animate(screen)
  while true do
    repeat
      sleep(screen.state.settled and BEAT or PATIENCE)
    until screen.state.settled
    if not screen.state:turn(1) then
      return
    end
    compute(screen)
    screen:changed()
  end
end

local function follow(screen)
  local place, step = screen.state, screen.state:step()
  local current = place.computed.step == step and place.computed.script == lesson.script(step)
  screen:set_keys(place.in_menu and keys.menu or place:asked() and keys.prediction or keys.step)
  if not (current or place.in_menu) then
    compute(screen)
  end
  screen:start(place.play and function()
    animate(screen)
  end or nil, "animation")
  place.play = nil
end

local function click(screen, x, y)
  for _, button in ipairs(screen.state.buttons) do
    if button.area:holds(x, y + 1) then
      button.action()
    end
  end
  return true
end

local function visit_prompt(step)
  local script = lesson.script(step)
  require("sobolab.ui.prompt.evaluate").input(script)
  print("\nThe step's variables are set. Up recalls its code; Ctrl-D goes back to it.")
  require("sobolab.ui.prompt").run(true, script)
end

---Shows lessons until the user leaves.
---@param course Lesson[]
---@param lesson_number? integer nil for the menu
---@param step_number? integer
---@return Place where they left
function player.run(course, lesson_number, step_number)
  local place = new_place(course, lesson_number, step_number)
  local panels = { { draw = view.draw, click = click } }
  local screen = app.new { state = place, header = view.header, panels = panels, on_key = follow }
  repeat
    place.computed, place.to_prompt = {}, false
    follow(screen)
    screen:run()
    if place.to_prompt then
      visit_prompt(place:step())
    end
  until not place.to_prompt
  return place
end

return player
