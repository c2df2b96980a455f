-- A study on the full screen: each result against the axes, as the cases finish.
local app = require "sobolab.ui.screen.app"
local box = require "sobolab.figure.plots.box"
local failure = require "sobolab.base.failure"
local histogram = require "sobolab.figure.plots.histogram"
local job = require "sobolab.base.job"
local line = require "sobolab.figure.plots.line"
local text = require "sobolab.base.text"

local live = { available = app.available }

local PERIOD = 0.25 -- seconds between looks at the results, or more if a look is slow
local MOST_PANELS, MOST_GROUPS, MOST_BOXES = 24, 8, 3

local function header(state)
  local running = state.study
  local finished, count = running.finished, #running.numbers
  local status = finished == count and { "finished", "good" } or { "running", "accent" }
  if finished < count and finished > state.reused then
    local pace = (job.now() - state.started) / (finished - state.reused)
    status[1] = text.duration(pace * (count - finished)) .. " left"
  end
  local failed = state.failed > 0 and text.count(state.failed) .. " failed  " or ""
  return { { "study  ", "accent" }, text.bar(finished / count, 1, 20) }, {
    running:share(finished) .. "  ",
    { failed, "bad" },
    status,
  }
end

-- The axes that vary, longest first.
local function varying_axes(grid)
  local axes = {}
  for position, name in ipairs(grid.names) do
    local count = #grid.axes[position]
    axes[#axes + 1] = count > 1 and { name = name, count = count, position = position } or nil
  end
  table.sort(axes, function(a, b)
    return a.count > b.count or a.count == b.count and a.position < b.position
  end)
  return axes
end

local function figure_of(state, name)
  local results, across = state.results, state.axes[state.across]
  local other = state.axes[state.across == 1 and 2 or 1]
  if not across then
    return histogram(results:column(name))
  end
  local options = { x = across.name, y = name, log = state.log and "y" or nil }
  options.by = other and other.count <= MOST_GROUPS and other.name or nil
  local discrete = across.count <= MOST_BOXES or results:column(across.name):levels()
  return (discrete and box or line)(results, options)
end

local function result_panel(name)
  return {
    title = text.safe(name),
    content = function(state)
      return figure_of(state, name)
    end,
  }
end

local WAITING = {
  title = "Results",
  content = function(state)
    return { notice = state.first_failure or "No case has given a number yet" }
  end,
}

local KEYS = {
  {
    "x",
    footer = "axis",
    help = "plot against the next axis",
    action = function(screen)
      screen.state.across = screen.state.across % math.max(#screen.state.axes, 1) + 1
    end,
  },
  {
    "l",
    footer = "log",
    help = "a logarithmic scale for the results",
    action = function(screen)
      screen.state.log = not screen.state.log
    end,
  },
}

local function look(screen, state)
  state.results = state.study:table()
  state.failed, state.first_failure = state.study:failures()
  local names, panels = state.results.declared.y or {}, {}
  if #names ~= state.shown then
    for position = 1, math.min(#names, MOST_PANELS) do
      panels[position] = result_panel(names[position])
    end
    state.shown = #names
    screen:set_panels(panels[1] and panels or { WAITING })
  end
  screen:changed()
end

local function follow(screen, state)
  local seen
  repeat
    local started = job.now()
    if seen ~= state.study.finished then
      seen = state.study.finished
      look(screen, state)
    end
    local resume_at = job.now() + math.max(PERIOD, 10 * (job.now() - started))
    while job.now() < resume_at do
      job.wait(resume_at - job.now())
    end
  until seen == #state.study.numbers
end

---Runs the study until the user leaves the screen; cases that are under way then are dropped.
---@param running Study
function live.run(running)
  local state = { study = running, axes = varying_axes(running.grid), across = 1, failed = 0 }
  state.started, state.reused = job.now(), running.finished
  local screen = app.new { state = state, header = header, panels = { WAITING }, keys = KEYS }
  screen:start(function()
    running:finish()
  end)
  screen:start(function()
    follow(screen, state)
  end, "following")
  running.silent = true
  local finished, caught = failure.try(screen.run, screen)
  running:catch_up()
  if not finished then
    caught.partial = failure.is_interrupt(caught) and running:table() or nil
    error(caught)
  end
end

return live
