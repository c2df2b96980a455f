-- The dashboard's keys, in the order of its help and its footer.
local changes = require "sobolab.ui.dashboard.changes"
local clamp = require "sobolab.base.clamp"
local parameters = require "sobolab.ui.dashboard.parameters"
local save = require "sobolab.ui.dashboard.save"
local session = require "sobolab.ui.dashboard.session"
local settings = require "sobolab.ui.dashboard.settings"

local keys = {}

local SPEEDS = { 0.5, 1, 2, 4, 8, 16, math.huge }

-- Starting afresh abandons the step under way, so a pause uses no time.
local function play(app)
  local state = app.state
  app:start(not state.failure and function()
    state:play(function()
      app:changed()
    end)
  end or nil)
end

---Starts the session's run behind the screen.
---@param app App
function keys.start(app)
  local run = app.state.run
  app:restart_panels()
  play(app)
  app:start(function()
    run:prepare()
  end, "truth")
end

local function apply(app, changed)
  app.state:reset(settings.with(app.state.settings, changed))
  keys.start(app)
end

local function go_to(app, step)
  local state = app.state
  state.target, state.paused = clamp(step, 1, #state.sizes), true
  play(app)
end

local function toggle_pause(app)
  local state = app.state
  if state.paused or state:finished() then
    state.target, state.paused = state:finished() and 1 or state.target, false
  else
    go_to(app, state:step())
  end
end

local function change_speed(app, which)
  local state, faster = app.state, which == 1
  for position = faster and 1 or #SPEEDS, faster and #SPEEDS or 1, faster and 1 or -1 do
    if SPEEDS[position] ~= state.speed and SPEEDS[position] > state.speed == faster then
      state.speed = SPEEDS[position]
      break
    end
  end
  app:say(state.speed == math.huge and "full speed" or ("steps a second: %g"):format(state.speed))
end

local function changing(name)
  return function(app, which)
    changes[name](app, apply, which)
  end
end

local function cycling(field, values, message)
  return function(app)
    local following = values[1]
    for position = 2, #values do
      following = app.state[field] == values[position - 1] and values[position] or following
    end
    app.state[field] = following
    app:say(message and message:format(following))
  end
end

local function for_functions(app)
  return not app.state.settings.fn and "this is a table of runs, which cannot be changed" or nil
end

---@type Binding[]
keys.bindings = {
  {
    "space",
    help = "pause, or go on",
    action = toggle_pause,
    footer = function(app)
      return app.state:finished() and "replay" or app.state.paused and "play" or "pause"
    end,
  },
  {
    "f",
    help = "choose a function",
    footer = "function",
    refusal = for_functions,
    action = changing "choose_function",
  },
  { "m", help = "choose a surrogate", footer = "model", action = changing "choose_model" },
  {
    "up",
    "down",
    "k",
    "j",
    "wheel-up",
    "wheel-down",
    "pgup",
    "pgdn",
    shown = "↑↓ k j",
    help = "select an input",
    footer = "input",
    action = function(app, which)
      app.state:move_selection((which % 2 == 1 and -1 or 1) * (which > 6 and 10 or 1))
    end,
  },
  {
    "]",
    "[",
    short = "[]",
    shown = "[ ]",
    help = "turn a parameter",
    footer = function(app)
      local knob = parameters.knob(app.state)
      return knob and ("%s=%g"):format(knob.name, knob.value)
    end,
    action = function(app, which)
      parameters.turn(app, apply, which == 1 and 1 or -1)
    end,
  },
  { "P", help = "the next parameter", action = parameters.choose_next },
  { "s", help = "save figure and numbers", footer = "save", action = save },
  {
    "d",
    "D",
    help = "next degree, or previous",
    footer = "degree",
    action = changing "next_degree",
  },
  {
    "left",
    "right",
    ",",
    ".",
    shown = "←→ , .",
    help = "step back, or forward",
    footer = "step",
    action = function(app, which)
      local state = app.state
      go_to(
        app,
        which % 2 == 1 and state:step() - 1 or (state.paused and state.target or state:step()) + 1
      )
    end,
  },
  {
    "=",
    help = "type a formula",
    footer = "formula",
    refusal = for_functions,
    action = changing "type_formula",
  },
  {
    "p",
    help = "edit the parameters",
    footer = "parameters",
    refusal = for_functions,
    action = changing "edit_parameters",
  },
  { "c", help = "compare with a surrogate", footer = "compare", action = changing "choose_rival" },
  {
    "e",
    help = "compare with an estimator",
    footer = "estimator",
    refusal = for_functions,
    action = changing "choose_estimator",
  },
  { "+", "-", short = "+-", help = "faster, slower", footer = "speed", action = change_speed },
  {
    "x",
    help = "swap the two compared",
    refusal = function(app)
      return not app.state.run.contenders[2] and "nothing is compared; c adds a surrogate" or nil
    end,
    action = function(app)
      app.state.focus = app.state.focus % #app.state.run.contenders + 1
    end,
  },
  {
    "M",
    help = "edit the model's options",
    refusal = for_functions,
    action = changing "edit_model",
  },
  {
    "g",
    help = "next sampling design",
    refusal = for_functions,
    action = changing "next_design",
  },
  {
    "n",
    help = "set the noise",
    refusal = for_functions,
    action = changing "edit_noise",
  },
  { "S", help = "set the seed", action = changing "edit_seed" },
  { "N", help = "set sizes and replicates", action = changing "edit_sizes" },
  {
    "home",
    "end",
    help = "the first step, the last",
    action = function(app, which)
      go_to(app, which == 1 and 1 or math.maxinteger)
    end,
  },
  {
    "r",
    help = "restart",
    action = function(app)
      apply(app, {})
    end,
  },
  {
    "o",
    help = "order of the inputs",
    action = cycling("order", session.ORDERS, "inputs in order of %s"),
  },
  { "v", help = "view of the residuals", action = cycling("residuals", session.RESIDUAL_VIEWS) },
  {
    "t",
    help = "trace first or total",
    action = cycling("share", { "first", "total" }, "panel 5 shows %s indices"),
  },
  {
    "l",
    help = "log or linear axes",
    action = function(app)
      app.state.log = not app.state.log
    end,
  },
}

return keys
