-- Models: test functions, formulas, Lua functions, surrogates and programs all look alike.
local array = require "sobolab.array"
local bind = require "sobolab.bind.model"
local check = require "sobolab.check"
local failure = require "sobolab.failure"
local job = require "sobolab.job"
local tables = require "sobolab.table"
local text = require "sobolab.text"
local training = require "sobolab.training"

local model = {}

---@class Model maps rows of inputs to outputs; call it with one value an input
---@field kind string such as "mars" or "formula"
---@field title string a few words for headings
---@field inputs Inputs
---@field output string the output's name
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

---One array for each input, from a table of runs or a Lua table of columns by name or position.
---@param given Inputs
---@param rows any
---@param label string
---@return Array[]
function model.columns(given, rows, label)
  check.table(rows, label .. ": the rows")
  local columns = {}
  for position, name in ipairs(given.names) do
    local column = tables.is(rows) and rows:column(name)
      or rows[name]
      or rows[position]
      or failure.raise("%s: there are no values for %s", label, name)
    column = array.check(
      type(column) ~= "table" and not array.is(column) and { column } or column,
      label .. ": " .. name
    )
    if position > 1 and #column ~= #columns[1] then
      failure.raise("%s: %s and %s differ in length", label, given.names[1], name)
    end
    columns[position] = training.conform(column, given.dists[position], name)
  end
  return columns
end

---The model's output for each row, without noise. Columns are matched to inputs by name.
---@param rows Table|table<string|integer, Array|number[]>
---@return Array
---@usage fn.ishigami():predict{x1 = {0, 1}, x2 = {1, 1}, x3 = {2, 2}}
function Model:predict(rows)
  return model.evaluate(
    self,
    model.columns(model.check(self, "predict: self").inputs, rows, "predict")
  )
end

---Draws rows from the inputs' distributions and runs the model on them. The table keeps those
---distributions, and so do surrogates fitted to it.
---@param n integer
---@param options? {design?: "random"|"lhs"|"sobol", seed?: integer, skip?: integer}
---@return Table
---@usage fn.ishigami():sample(100, {seed = 1})
function Model:sample(n, options)
  local rows = model.check(self, "sample: self").inputs:sample(n, options)
  local names = table.move(rows.names, 1, #rows.names, 1, {})
  local columns = table.move(rows.columns, 1, #names, 1, {})
  names[#names + 1], columns[#names + 1] = self.output, model.evaluate(self, rows.columns)
  return tables.new(names, columns, { inputs = self.inputs, y = { self.output } })
end

function meta.__index(self, key)
  local own = kinds[rawget(self, "kind")]
  return own and own[key] or Model[key]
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
  return (array.is((...)) or type((...)) == "table") and outputs or outputs[1]
end

function meta.__tostring(self)
  local heading = ("%s, %s"):format(text.safe(self.title), text.count(#self.inputs, "input"))
  return table.concat({ heading, table.unpack(self.describe and self:describe() or {}) }, "\n")
end

return model
