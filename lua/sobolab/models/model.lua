-- Models: test functions, formulas, Lua functions, surrogates and programs all look alike.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.model"
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local extensions = require "sobolab.base.extensions"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local seed = require "sobolab.base.seed"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"

local model = {}

---@class Model maps rows of inputs to outputs; call it with one value an input
---@field kind string such as "mars" or "formula"
---@field title string a few words for headings
---@field inputs Inputs
---@field output string the output's name
---@field params? table<string, number|number[]> the current parameters of a function from `fn`
---@field noise? number the sd of the normal noise that `sample` adds to its outputs
local Model = {}
local meta = { __name = "model" }

model.methods = Model
model.check = check.instance(meta, "a model, such as fn.g() or fit.mars(d)")

local kinds = {}

---Gives the models of one kind methods of their own. `describe(model)`, if it is among them,
---returns the lines that such a model prints under its title.
---@param kind string
---@param methods table<string, function>
function model.define_kind(kind, methods)
  kinds[kind] = methods
end

---A compiled model has a `handle`. Any other has `evaluate(columns)`, from a list of arrays to one.
---@param fields table with `kind` and `inputs`, and any more that users may read
---@return Model
function model.new(fields)
  fields.title, fields.output = fields.title or fields.kind, fields.output or "y"
  return setmetatable(fields, meta)
end

---@param value any
---@return boolean
function model.is(value)
  return getmetatable(value) == meta
end

---Whether the exact engine can take the model.
---@param candidate Model
---@return boolean
function model.is_products(candidate)
  return bind.is_products(candidate)
end

---The outputs, without noise, for one array an input. Categories may be bare codes, as jobs give.
---@param self Model
---@param columns Array[]
---@return Array
function model.evaluate(self, columns)
  if self.handle then
    return job.run(bind.predict(self, columns), { label = "predicting" })
  end
  return self.evaluate(columns)
end

---Raises "TITLE PROBLEM at x1 = ..., x2 = ...", with enough digits to repeat the call.
---@param self Model
---@param values (number|string)[] one for each input; categories may be bare codes
---@param problem string such as "returned nan"
---@param cause? string
function model.fail(self, values, problem, cause)
  local settings = {}
  for position, name in ipairs(self.inputs.names) do
    local value, levels = values[position], self.inputs.dists[position].levels
    value = levels and math.type(value) and levels[value + 1] or value
    if math.type(value) then
      local short = text.number(value, 15)
      value = tonumber(short) == value and short or text.number(value, 17)
    end
    settings[position] = ("%s = %s"):format(name, value)
  end
  local message = ("%s %s at %s"):format(self.title, problem, table.concat(settings, ", "))
  failure.raise("%s", text.safe(cause and message .. ": " .. cause or message))
end

---@param columns Array[]
---@param row integer
---@return (number|string)[]
function model.row(columns, row)
  local values = {}
  for position, column in ipairs(columns) do
    values[position] = column[row]
  end
  return values
end

---As `evaluate`, but an output that is NaN or infinite is reported with the inputs that caused it,
---unless one of those is missing.
---@param self Model
---@param columns Array[]
---@return Array
function model.evaluate_finite(self, columns)
  local outputs = model.evaluate(self, columns)
  if arrays.complete_rows { outputs } then
    local broken = (outputs - outputs):missing()
    for _, column in ipairs(columns) do
      broken = broken & ~column:missing()
    end
    local row = broken:which()[1]
    if row then
      model.fail(self, model.row(columns, row), "returned " .. text.number(outputs[row]))
    end
  end
  return outputs
end

---One array for each input, from a table of runs or a Lua table of columns by name or position.
---A single value stands for a whole column.
---@param given Inputs
---@param rows any
---@param label string
---@return Array[]
function model.columns(given, rows, label)
  check.table(rows, label .. ": the rows")
  local columns, longest = {}, 1
  for position, name in ipairs(given.names) do
    local column = tables.is(rows) and rows:column(name)
      or rows[name]
      or rows[position]
      or failure.raise("%s: there are no values for %s", label, name)
    column = array.check(
      type(column) ~= "table" and not array.is(column) and { column } or column,
      label .. ": " .. name
    )
    columns[position] = training.conform(column, given.dists[position], name)
    longest = #columns[longest] == 1 and position or longest
  end
  for position, column in ipairs(columns) do
    if #column == 1 and #columns[longest] ~= 1 then
      columns[position] = column:take(arrays.steps(#columns[longest], 1, 0))
    elseif #column ~= #columns[longest] then
      failure.raise(
        "%s: %s and %s differ in length",
        label,
        given.names[longest],
        given.names[position]
      )
    end
  end
  return columns
end

---The model's output for each row, without noise. Columns are matched to inputs by name.
---With `sd = true`, the surrogate of an analysis also gives the sd of each prediction's error.
---@param rows Table|table<string|integer, Array|number[]>
---@param options? {sd?: boolean}
---@return Array
---@return Array? sd
---@usage fn.ishigami():predict{x1 = {0, 1}, x2 = {1, 1}, x3 = {2, 2}}
function Model:predict(rows, options)
  if options ~= nil then
    return extensions.find("Surrogate", "predict_with")(
      model.check(self, "predict: self"),
      rows,
      options
    )
  end
  local columns = model.columns(model.check(self, "predict: self").inputs, rows, "predict")
  return (self.rows and model.evaluate or model.evaluate_finite)(self, columns)
end

-- The noise has a stream of its own, so the rows of a seed are the same with it and without.
local function draw_noise(sd, count, options)
  local source = inputs.numbered(1, distribution.continuous("normal", {}, 0, sd))
  return source:sample(count, { seed = seed.derive(options.seed, 1), skip = options.skip }).x1
end

---Draws rows from the inputs' distributions and runs the model on them, adding its `noise` if it
---has any. The table keeps those distributions, and so do surrogates fitted to it. `design` is
---"random" by default. With the same `seed`, `skip` goes on where an earlier sample stopped.
---@param n integer
---@param options? {design?: "random"|"lhs"|"sobol", seed?: integer, skip?: integer}
---@return Table
---@usage fn.ishigami():sample(100, {seed = 1})
function Model:sample(n, options)
  model.check(self, "sample: self")
  options = check.options(options, inputs.sample_options, "sample")
  options.seed = seed.draw(options.seed)
  local rows = self.inputs:sample(n, options)
  local outputs = model.evaluate_finite(self, rows.columns)
  if (self.noise or 0) > 0 then
    outputs = outputs + draw_noise(self.noise, #outputs, options)
  end
  local names = lists.copy(rows.names)
  local columns = lists.copy(rows.columns, #names)
  names[#names + 1], columns[#names + 1] = self.output, outputs
  return tables.new(names, columns, { inputs = self.inputs, y = { self.output } })
end

---The same function with some of its parameters, its `noise` or its `inputs` changed.
---@param changes table<string, any>
---@return Model
---@usage fn.ishigami():with{b = 0.05, noise = 1}
function Model:with(changes)
  if not model.check(self, "with: self").remake then
    failure.raise("with: %s has no parameters; only functions from fn do", self.title)
  end
  return self.remake(check.table(changes, "with: the changes"))
end

function meta.__index(self, key)
  local own = kinds[rawget(self, "kind")]
  return own and own[key] or Model[key] or extensions.find("Model", key)
end

function meta.__call(self, ...)
  if select("#", ...) ~= #self.inputs then
    failure.raise(
      "%s takes %s, not %d",
      self.title,
      text.count(#self.inputs, "input"),
      select("#", ...)
    )
  end
  local outputs = self:predict({ ... })
  for _, value in ipairs { ... } do
    if array.is(value) or type(value) == "table" then
      return outputs
    end
  end
  return outputs[1]
end

function meta.__tostring(self)
  local heading = ("%s, %s"):format(text.safe(self.title), text.count(#self.inputs, "input"))
  return table.concat({ heading, table.unpack(self.describe and self:describe() or {}) }, "\n")
end

return model
