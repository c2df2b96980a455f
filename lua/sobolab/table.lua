-- Tables of runs: named columns, with roles.
local array = require "sobolab.array"
local check = require "sobolab.check"
local failure = require "sobolab.failure"
local text = require "sobolab.text"

local tables = {}

---@class Table named columns of one length; d.NAME is a column, d.y the output, #d counts rows
---@field names string[]
---@field columns Array[]
---@field inputs? Inputs the declared inputs, whose names are columns
---@field roles {x?: string[], y?: string[]} the names of the inputs and of the outputs
local Table = {}
local meta = { __name = "table of runs" }

tables.methods = Table
tables.check = check.instance(meta, "a table of runs, from data.read or f:sample")

---@param value any
---@return boolean
function tables.is(value)
  return getmetatable(value) == meta
end

---@param names string[]
---@param columns Array[]
---@param extras? {inputs?: Inputs, x?: string[], y?: string[]}
---@return Table
function tables.new(names, columns, extras)
  extras = extras or {}
  local positions = {}
  for position, name in ipairs(names) do
    positions[name] = position
  end
  local roles = { x = extras.x or extras.inputs and extras.inputs.names, y = extras.y }
  local fields = { names = names, columns = columns, positions = positions, roles = roles }
  fields.inputs = extras.inputs or false
  return setmetatable(fields, meta)
end

---The column of that name.
---@param name string
---@return Array
---@usage fn.ishigami():sample(5):column("x2")
function Table:column(name)
  return self.columns[self.positions[check.string(name, "column: the name")]]
    or failure.raise("there is no column called %s%s", name, check.hint(name, self.names))
end

---The rows at the given positions.
---@param rows Array|integer[]
---@return Table
---@usage fn.ishigami():sample(5):take{1, 3}
function Table:take(rows)
  rows = array.check(rows, "take: rows")
  local columns = {}
  for position, column in ipairs(self.columns) do
    columns[position] = column:take(rows)
  end
  return tables.new(
    self.names,
    columns,
    { inputs = self.inputs, x = self.roles.x, y = self.roles.y }
  )
end

function meta.__index(self, key)
  local outputs = self.roles.y
  return Table[key]
    or self.columns[self.positions[key]]
    or key == "y" and outputs and self:column(outputs[1])
    or nil
end

function meta.__len(self)
  return self.columns[1] and #self.columns[1] or 0
end

function meta.__tostring(self)
  return ("%s of %s"):format(text.count(#self, "row"), text.safe(text.join(self.names, 12)))
end

return tables
