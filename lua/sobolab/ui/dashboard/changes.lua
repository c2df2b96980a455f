-- The keys that change what is run.
local check = require "sobolab.base.check"
local code = require "sobolab.ui.dashboard.code"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local pick_freeze = require "sobolab.measures.pick_freeze"
local public = require("sobolab.base.environment").public
local settings = require "sobolab.ui.dashboard.settings"
local text = require "sobolab.base.text"

local changes = {}

---@alias Apply function restarts the run with changed settings

local ABOUT = {
  auto = "whichever predicts held-out rows best",
  mars = "products of hinges, chosen one by one",
  forest = "a random forest",
  gp = "a Gaussian process",
  chaos = "sparse polynomial chaos",
  lowrank = "a few products of splines",
  network = "a small neural network",
  oblique = "a process along learnt directions",
  ridges = "a sum of ridge functions",
  none = "one surrogate alone",
}

---The names of the functions in `fn` that need no arguments.
---@return string[]
function changes.test_functions()
  local names = {}
  for _, name in ipairs(getmetatable(public.fn).names) do
    names[#names + 1] = pcall(public.fn[name]) and name or nil
  end
  return names
end

---@param app App
---@param apply Apply
function changes.choose_function(app, apply)
  local current, original, choices = app.state.settings.fn, app.state.settings.original, {}
  local function offer(name, f)
    local about = ("%s, %s"):format(f.title, text.count(#f.inputs, "input"))
    choices[#choices + 1] = { name = name, about = about, fn = f }
  end
  for _, name in ipairs(changes.test_functions()) do
    offer(name, public.fn[name]())
  end
  offer("as started", original)
  app:pick {
    title = "Function",
    choices = choices,
    current = current.kind,
    accept = function(choice)
      apply(app, { fn = choice.fn })
    end,
  }
end

---@param app App
---@param apply Apply
function changes.type_formula(app, apply)
  local f = app.state.settings.fn
  app:ask {
    title = "Formula",
    text = f.kind == "formula" and code.formula(f) or "",
    hint = "Such as  sin(6*x1) + b*x2*x3, b = 4\nEach other name is an input, uniform on [0, 1].",
    accept = function(line)
      apply(app, { fn = code.read_formula(line) })
    end,
  }
end

---@param app App
---@param apply Apply
function changes.edit_parameters(app, apply)
  local f = app.state.settings.fn
  if not next(f.params or {}) then
    failure.raise("%s has no parameters", f.title)
  end
  app:ask {
    title = "Parameters of " .. f.title,
    text = code.fields(f.params),
    hint = "Those left out keep their values; ctrl-u clears the line.",
    accept = function(line)
      apply(app, { fn = f:with(code.changes(f.params, code.read_fields(line))) })
    end,
  }
end

local function ask_number(app, title, value, hint, accept)
  app:ask {
    title = title,
    text = code.fields { value },
    hint = hint,
    accept = function(line)
      accept(code.read_fields(line)[1])
    end,
  }
end

---@param app App
---@param apply Apply
function changes.edit_noise(app, apply)
  local f, truth = app.state.settings.fn, app.state.run.truth
  local spread = truth and truth.variance and text.number(math.sqrt(truth.variance), 3)
  local hint = "The sd of normal noise on y."
    .. (spread and " The function's own is " .. spread .. "." or "")
  ask_number(app, "Noise", f.noise or 0, hint, function(noise)
    apply(app, { fn = f:with { noise = check.number(0)(noise, "the noise") } })
  end)
end

---@param app App
---@param apply Apply
function changes.edit_seed(app, apply)
  ask_number(app, "Seed", app.state.settings.seed, "Any whole number.", function(seed)
    apply(app, { seed = check.seed(seed, "the seed") })
  end)
end

---@param app App
---@param apply Apply
function changes.edit_sizes(app, apply)
  local chosen, shown, checkers = app.state.settings, {}, {}
  for _, key in ipairs { "from", "to", "steps", chosen.fn and "replicates" } do
    shown[key], checkers[key] = chosen[key], settings.checkers[key]
  end
  checkers.to = chosen.data and check.integer(10, chosen.data.rows) or checkers.to
  app:ask {
    title = "Sample sizes",
    text = code.fields(shown),
    accept = function(line)
      local wanted = settings.with(shown, check.options(code.read_fields(line), checkers, "sizes"))
      check.integer(10, wanted.to)(wanted.from, "from")
      apply(app, wanted)
    end,
  }
end

---@param app App
---@param apply Apply
function changes.next_design(app, apply)
  local following = { random = "lhs", lhs = "sobol", sobol = "random" }
  apply(app, { design = following[app.state.settings.design] })
  app:say("design: " .. app.state.settings.design)
end

-- Puts a surrogate at a place in the list, or with none, ends the list there.
local function set_model(app, apply, place, choice)
  local old = app.state.settings.models
  local models = lists.copy(old, choice and #old or place - 1)
  models[place] = choice
  local focus = app.state:surrogate_in_focus()
  apply(app, { models = models })
  app.state.focus = math.min(focus, #models)
end

local function pick_model(app, apply, title, place, none)
  local choices, current =
    { none and { name = "none", about = ABOUT.none } }, app.state.settings.models[place]
  for _, name in ipairs(settings.model_names) do
    choices[#choices + 1] = { name = name, about = ABOUT[name] }
  end
  app:pick {
    title = title,
    choices = choices,
    current = current and current.name,
    accept = function(choice)
      local wanted = app.state.settings.fn and settings.usual_model(choice.name)
        or { name = choice.name, options = {} }
      set_model(app, apply, place, choice.name ~= "none" and wanted or nil)
    end,
  }
end

---@param app App
---@param apply Apply
function changes.choose_model(app, apply)
  pick_model(app, apply, "Surrogate", app.state:surrogate_in_focus())
end

---@param app App
---@param apply Apply
function changes.choose_rival(app, apply)
  pick_model(app, apply, "Compare with", 2, true)
end

---@param app App
---@param apply Apply
function changes.edit_model(app, apply)
  local place = app.state:surrogate_in_focus()
  local choice, names = app.state.settings.models[place], {}
  for name in pairs(settings.options_of(choice.name)) do
    names[#names + 1] = name
  end
  table.sort(names)
  app:ask {
    title = "Options of fit." .. choice.name,
    text = code.fields(choice.options),
    hint = names[1] and "It takes " .. text.join(names) .. "." or "It takes none.",
    accept = function(line)
      local options =
        check.options(code.read_fields(line), settings.options_of(choice.name), choice.name)
      set_model(app, apply, place, { name = choice.name, options = options })
    end,
  }
end

---@param app App
---@param apply Apply
---@param which integer 1 for the next degree, round from 4 to 1; 2 for the one before
function changes.next_degree(app, apply, which)
  local place = app.state:surrogate_in_focus()
  local choice = app.state.settings.models[place]
  if not settings.options_of(choice.name).degree then
    failure.raise("%s has no degree; m chooses another surrogate", choice.name)
  end
  local degree = ((choice.options.degree or 1) - 1 + (which == 1 and 1 or -1)) % 4 + 1
  local options = settings.with(choice.options, { degree = degree })
  set_model(app, apply, place, { name = choice.name, options = options })
end

---@param app App
---@param apply Apply
function changes.choose_estimator(app, apply)
  local choices = { { name = "none", about = "the surrogate's own indices alone" } }
  for position, name in ipairs(pick_freeze.methods) do
    choices[position + 1] = { name = name, about = "pick-freeze, on as many runs of the function" }
  end
  app:pick {
    title = "Estimator",
    choices = choices,
    current = app.state.settings.estimator,
    accept = function(choice)
      apply(app, { estimator = choice.name ~= "none" and choice.name })
    end,
  }
end

return changes
