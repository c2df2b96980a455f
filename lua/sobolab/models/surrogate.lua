-- The registry of surrogates, and fitting any of them. Each is one file in surrogates/.
local check = require "sobolab.base.check"
local folder = require "sobolab.base.folder"
local job = require "sobolab.base.job"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local seed = require "sobolab.base.seed"
local training = require "sobolab.data.training"

local surrogate = {}

---@class SurrogateKind what a file in surrogates/ returns
---@field options table<string, Checker> besides `seed`
---@field start fun(data: Training, options: table): userdata makes the C job that fits
---@field fields fun(result: any, data: Training, options: table): table of the model, from the
---job's result: at least `handle` and `title`
---@field methods? table<string, any> of such models
---@field export? fun(m: Model): table with `import`, saves a model that is no sum of products
---@field import? fun(plain: table, given: Inputs): userdata
---@field candidates? Candidate[] how it enters model selection
---@field alone? fun(folds: Folds, degree?: integer): table its options when it is asked for by name
---@field control_variate? table its options as one, if it can be one
---@field label? string its name on the screen
---@field watched? table its options on the dashboard
---@field is_additive? fun(options: table): boolean

local files = folder.open("sobolab.models.surrogates")
local registered = {}

---The names of the surrogates.
surrogate.names = getmetatable(files).names

---The one that a degree alone asks for, and that the dashboard starts with.
surrogate.DEFAULT = "mars"

---Adds a surrogate that has no file in surrogates/.
---@param name string
---@param kind SurrogateKind
function surrogate.register(name, kind)
  registered[name] = kind
  table.insert(surrogate.names, name)
end

---@param name string
---@return SurrogateKind
function surrogate.kind(name)
  local kind = registered[name] or files[name]
  model.define_kind(name, kind.methods)
  return kind
end

local function start(name, data, options)
  options.seed = options.seed or 1
  return surrogate.kind(name).start(data, options)
end

---Makes the model from a fitting job's result, which may be that of an unfinished job.
---@param name string
---@param result any
---@param data Training
---@param options table
---@return Model
function surrogate.model(name, result, data, options)
  local fields = surrogate.kind(name).fields(result, data, options)
  fields.kind, fields.inputs, fields.output, fields.rows = name, data.inputs, data.name, data.rows
  return model.new(fields)
end

---What `fit.NAME` does.
---@param name string
---@param runs Table|Training
---@param options? table as the user gave them
---@return Model
function surrogate.fit(name, runs, options)
  local label = "fit." .. name
  local checkers = { seed = check.seed }
  maps.update(checkers, surrogate.kind(name).options)
  options = check.options(options, checkers, label)
  options.seed = seed.draw(options.seed)
  local data = training.check(runs, label)
  local function current(handle)
    return surrogate.model(name, handle:result(), data, options)
  end
  local result = job.run(start(name, data, options), { label = "fitting", partial = current })
  return surrogate.model(name, result, data, options)
end

---Several fits side by side. Their options are not checked, so they may hold internal ones.
---@param requests {name: string, data: Training, options: table}[]
---@return Model[]
function surrogate.fit_all(requests)
  local handles = {}
  for position, request in ipairs(requests) do
    handles[position] = start(request.name, request.data, request.options)
  end
  local models = job.run_all(handles, { label = "fitting" })
  for position, request in ipairs(requests) do
    models[position] =
      surrogate.model(request.name, models[position], request.data, request.options)
  end
  return models
end

return surrogate
