-- Starting an experiment from its plan and a script's arguments.
local arguments = require "sobolab.base.arguments"
local check = require "sobolab.base.check"
local choices = require "sobolab.ui.experiment.choices"
local experiment = require "sobolab.ui.experiment"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local settings = require "sobolab.base.settings"

local plan_checkers = {
  name = check.that(function(name)
    return type(name) == "string" and name:find("^[^/%c]+$")
  end, "a name for files, without a folder"),
  title = check.string,
  quick = check.table,
  full = check.table,
}

local option_checkers =
  { full = check.boolean, set = check.table, o = files.path, quiet = check.boolean }

local function from_words(plan, words)
  local options, operands = arguments.parse(words, choices.options)
  if operands[1] then
    failure.usage("%s takes only options, not %s", plan.name, operands[1])
  elseif options.help then
    print(choices.help(plan))
    failure.stop()
  end
  options.set = choices.parse(options.set or {}, { plan })
  return options
end

---@param plan table
---@param ... string|{full?:
---@return Experiment
---@return table
return function(plan, ...)
  plan = check.options(check.table(plan, "experiment: the plan"), plan_checkers, "experiment")
  plan_checkers.name(plan.name, "experiment: name")
  plan.title, plan.quick, plan.full = plan.title or plan.name, plan.quick or {}, plan.full or {}
  choices.check(plan.quick, plan.quick, "experiment: quick")
  local options = type((...)) == "table" and check.options((...), option_checkers, "experiment")
    or from_words(plan, check.list(check.string)({ ... }, "experiment: the arguments"))
  options.format = options.format or settings.format
  local self = experiment.new(plan, choices.in_force(plan, options), options)
  return self, self.settings
end
