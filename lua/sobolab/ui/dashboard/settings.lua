-- What the dashboard runs. Settings never change: a key makes new ones, and so a new run.
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local knobs = require "sobolab.ui.knob"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local parameters = require "sobolab.ui.dashboard.parameters"
local pick_freeze = require "sobolab.measures.pick_freeze"
local public = require("sobolab.base.environment").public
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local tables = require "sobolab.data.table"
local training = require "sobolab.data.training"

local settings = {}

---@class ModelChoice
---@field name string a surrogate, or "auto"
---@field options table for its fit

---@class WatchSettings the options of `watch`, checked and with their defaults
---@field fn? Model
---@field data? Training
---@field feed? fun(n: integer): Training waits for the first n rows of a growing table
---@field models ModelChoice[]
---@field knobs? Knob[]
---@field original Model|Table what the user passed

settings.model_names = { "auto", table.unpack(surrogate.names) }
settings.DEFAULTS = { from = 50, to = 5000, steps = 60, replicates = 5, design = "random" }

---The registry's entry; an empty one for "auto".
---@param name string
---@return SurrogateKind|{options: {}}
function settings.kind_of(name)
  return name == "auto" and { options = {} } or surrogate.kind(name)
end

---A surrogate with the options that suit watching it on a function.
---@param name string
---@return ModelChoice
function settings.usual_model(name)
  return { name = name, options = maps.copy(settings.kind_of(name).watched or {}) }
end

---The checkers of a surrogate's options.
---@param name string
---@return table<string, Checker>
function settings.options_of(name)
  return settings.kind_of(name).options
end

---A checker for "forest" or {"mars", degree = 2}.
---@param value any
---@param label string
---@return ModelChoice
function settings.check_model(value, label)
  local given = maps.copy(type(value) == "table" and value or { value })
  local name = check.choice(settings.model_names)(table.remove(given, 1), label)
  return { name = name, options = check.options(given, settings.options_of(name), name) }
end

local function check_models(value, label)
  local single = type(value) ~= "table"
  for key in pairs(single and {} or value) do
    single = single or type(key) == "string"
  end
  local models = check.list(settings.check_model)(single and { value } or value, label)
  if #models == 0 or #models > 4 then
    failure.raise("%s must list from 1 to 4 surrogates", label)
  end
  return models
end

local function check_panel(value, label)
  local panel = check.options(value, { title = check.string, figure = check.callback }, label)
  check.string(panel.title, label .. ".title")
  check.callback(panel.figure, label .. ".figure")
  return panel
end

local SHARED = {
  models = check_models,
  from = check.integer(10, 1e7),
  to = check.integer(10, 1e7),
  steps = check.integer(1, 1000),
  seed = check.seed,
  speed = check.that(function(value)
    return type(value) == "number" and value > 0
  end, "a positive number, or math.huge"),
  paused = check.boolean,
  panels = check.list(check_panel),
}
local OF_FUNCTION = {
  fn = model.check,
  estimator = check.choice(pick_freeze.methods),
  design = inputs.design,
  replicates = check.integer(1, 200),
  truth = check.boolean,
  knobs = check.list(knobs.check),
}
local OF_TABLE =
  { y = check.string, x = columns.spec, skip = columns.spec, level = check.probability }
for key, checker in pairs(SHARED) do
  OF_FUNCTION[key], OF_TABLE[key] = checker, checker
end
settings.checkers = OF_FUNCTION

---A copy with some changes; `false` removes a setting.
---@param old table
---@param changes table
---@return table
function settings.with(old, changes)
  local new = {}
  for _, source in ipairs { old, changes } do
    for key, value in pairs(source) do
      new[key] = value
      if source == changes and value == false then
        new[key] = nil
      end
    end
  end
  return new
end

local function finish(self)
  self.seed = self.seed or seed.draw() % 1000000 -- short enough to retype
  if self.from > self.to then
    failure.raise("watch: from (%d) is above to (%d)", self.from, self.to)
  end
  return self
end

---@param options table as `watch` takes them, with `fn`
---@return WatchSettings
function settings.of_function(options)
  local given = check.options(options, OF_FUNCTION, "watch")
  local self = settings.with(settings.DEFAULTS, given)
  self.fn, self.no_truth = self.fn or public.fn.g(), given.truth == false
  self.from = given.from or math.min(self.from, self.to)
  self.models = self.models or { settings.usual_model(surrogate.DEFAULT) }
  self.original = self.fn
  parameters.check(self.fn, self.knobs or {})
  for position, knob in ipairs(self.knobs or {}) do
    self.fn = options.knobs[position].start and self.fn:with { [knob.name] = knob.value } or self.fn
  end
  return finish(self)
end

---@param runs Table|Training
---@param options? table
---@return WatchSettings
function settings.of_table(runs, options)
  local self = check.options(options, OF_TABLE, "watch")
  local roles = { x = self.x, y = self.y, skip = self.skip }
  local declared = next(roles) and tables.check(runs, "watch: the data"):declare(roles) or runs
  self.data, self.original = training.check(declared, "watch"), runs
  self.to = math.min(self.to or self.data.rows, self.data.rows)
  self.from = math.min(self.from or math.max(30, self.to // 200), self.to)
  self.steps, self.models = self.steps or 12, self.models or { { name = "auto", options = {} } }
  for _, choice in ipairs(self.models) do
    check.options(choice.options, { degree = check.integer(1) }, "watch: for a table, a model")
  end
  return finish(self)
end

---The sample sizes, in equal ratios, rounded to about two digits.
---@param self WatchSettings
---@return integer[]
function settings.sizes(self)
  local sizes = {}
  for step = 0, self.steps - 2 do
    local n = self.from * (self.to / self.from) ^ (step / (self.steps - 1))
    local unit = math.max(10 ^ math.floor(math.log(n * 2 / self.steps, 10)), 1)
    n = step == 0 and self.from or math.floor(math.floor(n / unit + 0.5) * unit)
    sizes[#sizes + 1] = n > (sizes[#sizes] or 0) and n < self.to and n or nil
  end
  sizes[#sizes + 1] = self.to
  return sizes
end

---A few words for a surrogate and its degree.
---@param choice ModelChoice
---@return string
function settings.label(choice)
  local name = settings.kind_of(choice.name).label or choice.name
  return choice.options.degree and ("%s degree %d"):format(name, choice.options.degree) or name
end

return settings
