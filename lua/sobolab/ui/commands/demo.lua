-- sobolab demo: the dashboard on a test function or a formula, and then the prompt.
local check = require "sobolab.base.check"
local common = require "sobolab.base.settings"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local public = require("sobolab.base.environment").public

local function function_names()
  return require("sobolab.ui.dashboard.changes").test_functions()
end

local function model_names()
  return require("sobolab.ui.dashboard.settings").model_names
end

local function function_named(word)
  if not word:find("^[%a_][%w_-]*$") or word:find("%d") then
    return require("sobolab.ui.dashboard.code").read_formula(word)
  end
  local name = word:lower():gsub("-", "_")
  local known, f = pcall(function()
    return public.fn[name]()
  end)
  return known and f or check.choice(function_names())(name, "the function")
end

---@param assignment string
---@return table knob as `watch` takes it
local function knob_from(assignment)
  local name, written = assignment:match("^%s*(.-)%s*=(.*)$")
  local values = require("sobolab.ui.experiment.choices").numbers(written or "")
  if not values[1] or lists.find(values, false) then
    check.reject(assignment, "--knob", "NAME=1,2,5 or NAME=FROM:TO:STEP")
  end
  return { name, values }
end

local function settings_for(options, operands)
  local settings = require "sobolab.ui.dashboard.settings"
  local default = require("sobolab.models.surrogate").DEFAULT
  local name = check.choice(model_names())(options.model or default, "--model")
  local choice =
    settings.with(settings.usual_model(name).options, { name, degree = options.degree })
  return settings.of_function {
    fn = function_named(operands[1] and table.concat(operands, " ") or "g"),
    models = { choice },
    knobs = lists.map(options.knob or {}, knob_from),
    paused = options.paused,
    seed = common.seed,
  }
end

local function run(options, operands)
  local valid, chosen = failure.try(settings_for, options, operands)
  if not valid then
    failure.usage("%s", chosen.message)
  end
  local finished, outcome = failure.try(require("sobolab.ui.dashboard").run, chosen)
  local at_terminal = require("sobolab.ui.screen.app").available()
  if not finished then
    error(outcome)
  elseif outcome then
    print(outcome)
  end
  if at_terminal and require("sobolab.bind.system").terminal_size(0) then
    rawset(_G, "result", outcome)
    rawset(_G, "_", outcome)
    print(
      (outcome and "These are in `result`. " or "") .. "help() lists everything, and Ctrl-D leaves."
    )
    return require("sobolab.ui.prompt").run(true)
  end
end

---@type Command
return {
  summary = "watch indices converge, live",
  operands = "[FUNCTION or FORMULA]",
  details = "Watch a surrogate and its indices converge as the sample grows; ? lists the keys.\n"
    .. "FUNCTION is a name in fn, such as g or ishigami. A FORMULA may be followed by its\n"
    .. "parameters: 'x1 + b*x2*x3, b = 4'. [ and ] turn a parameter, and P picks the next.",
  options = {
    { "--model", "the surrogate: mars, forest, gp, chaos, ...", value = "M", words = model_names },
    { "--degree", "its degree (2 for mars)", value = "N", number = check.integer(1) },
    { "--knob", "the values that a parameter turns through", value = "NAME=1,2,5", many = true },
    { "--paused", "wait for the space bar" },
  },
  words = function_names,
  run = run,
}
