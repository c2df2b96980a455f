-- The dashboard: a session, its panels and its keys on a screen, and what is left when it closes.
local app = require "sobolab.ui.screen.app"
local code = require "sobolab.ui.dashboard.code"
local explanations = require "sobolab.ui.dashboard.explanations"
local failure = require "sobolab.base.failure"
local folder = require "sobolab.base.folder"
local keys = require "sobolab.ui.dashboard.keys"
local session = require "sobolab.ui.dashboard.session"
local text = require "sobolab.base.text"

local dashboard = {}

local function result_of(state)
  local found = state:outcome().indices
  if found then
    found.n, found.history = state:n(), state:history()
    found.truth, found.fn = state.run.truth, state.settings.fn
    found.code = code.call(state.settings)
    if found.fn then
      local label = state.run.contenders[state.focus].label
      found.title = ("%s, by %s at n = %s"):format(state.run.title, label, text.count(found.n))
    end
  end
  return found
end

-- A script's own panel sees plain values, and not the session.
local function own_panel(panel)
  return {
    title = panel.title,
    version = function(state)
      return state:version(state:selected(), tostring(state.run.truth))
    end,
    content = function(state)
      local now = { n = state:n(), indices = state:outcome().indices, history = state:history() }
      now.truth, now.fn, now.input = state.run.truth, state.settings.fn, state:selected_input()
      local fit = state:fit()
      now.surrogate = fit and fit.surrogate
      return fit and now.indices and panel.figure(now)
    end,
  }
end

local function all_panels(chosen, more)
  local list = {}
  for name, panel in pairs(folder.open("sobolab.ui.dashboard.panels")) do
    panel.about = explanations[name]
    list[#list + 1] = panel
  end
  table.sort(list, function(a, b)
    return a.rank < b.rank
  end)
  for position, panel in ipairs(chosen.panels or {}) do
    table.insert(list, 2 + position, own_panel(panel)) -- on the first page
  end
  for position, panel in ipairs(more or {}) do
    table.insert(list, 2 + position, panel)
  end
  return list
end

---The screen of a session, ready to run.
---@param state Session
---@param more? Panel[] for the first page
---@return App
function dashboard.screen(state, more)
  local screen = app.new {
    state = state,
    header = require "sobolab.ui.dashboard.header",
    panels = all_panels(state.settings, more),
    keys = keys.bindings,
    on_error = function(running, caught)
      state.failure, state.target = caught, math.max(state:step(), 1)
      running:start(nil)
      running:start(nil, "truth")
      running:alert("The run stopped", caught.message)
    end,
  }
  keys.start(screen)
  return screen
end

local function show(state)
  dashboard.screen(state):run()
end

local function summary(state, found)
  local words =
    { ("%s at n = %s"):format(state:finished() and "Finished" or "Left", text.count(found.n)) }
  local errors = state.run:errors(state.run.contenders[state.focus], state:outcome())
  local q2 = state:outcome().q2
  words[#words + 1] = q2 and ("held-out %s %.3f"):format(text.unicode and "Q²" or "Q2", q2)
  words[#words + 1] = errors and state.run.second_error .. " " .. text.number(errors:mean(), 2)
  local leader = found:ranking()[1]
  words[#words + 1] = ("%s leads with first index %.2f"):format(
    found.names[leader],
    found.first[leader]
  )
  return ("%s. To repeat it:\n  %s\n"):format(
    text.safe(table.concat(words, ", ")),
    text.safe(found.code)
  )
end

---Shows the dashboard until it is left; off a terminal, only computes. An error or an interrupt
---carries the result so far.
---@param chosen WatchSettings
---@return Indices? those on show at the end
function dashboard.run(chosen)
  local state = session.new(chosen)
  local finished, caught = failure.try(app.available() and show or state.run_through, state)
  caught = not finished and caught or state.failure
  local found = result_of(state)
  if found then
    io.stderr:write(summary(state, found))
  end
  if caught then
    caught.partial = found
    error(caught)
  end
  return found
end

return dashboard
