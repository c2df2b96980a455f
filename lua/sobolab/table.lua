-- Tables of runs: named columns, with roles.
local array = require "sobolab.array"
local check = require "sobolab.check"
local columns = require "sobolab.table.columns"
local csv = require "sobolab.csv"
local failure = require "sobolab.failure"
local files = require "sobolab.files"
local text = require "sobolab.text"

local tables = { spec = columns.spec }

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
---@param arrays Array[]
---@param extras? {inputs?: Inputs, x?: string[], y?: string[]}
---@return Table
function tables.new(names, arrays, extras)
  extras = extras or {}
  local roles = { x = extras.x or extras.inputs and extras.inputs.names, y = extras.y }
  local fields =
    { names = names, columns = arrays, positions = columns.index(names), roles = roles }
  fields.inputs = extras.inputs or false
  return setmetatable(fields, meta)
end

-- Puts x2 before x10.
local function natural(name)
  return (name:gsub("%d+", function(digits)
    return ("%03d%s"):format(#digits, digits)
  end))
end

---Named values as a list of {name, value}: either given so, or by name and then sorted.
---@param given any
---@param label string
---@return {[1]: string, [2]: any}[]
function tables.entries(given, label)
  local entries, by_name, seen = {}, {}, {}
  for key, value in pairs(check.table(given, label)) do
    if math.type(key) ~= "integer" or key < 1 or key > #given then
      by_name[#by_name + 1] = { check.string(key, label .. ": a name"), value }
    end
  end
  table.sort(by_name, function(a, b)
    return natural(a[1]) < natural(b[1])
  end)
  table.move(given, 1, #given, 1, entries)
  for position, entry in ipairs(table.move(by_name, 1, #by_name, #entries + 1, entries)) do
    if type(entry) ~= "table" or type(entry[1]) ~= "string" then
      check.reject(entry, ("%s[%d]"):format(label, position), "{name, values}")
    elseif seen[entry[1]] then
      failure.raise("%s: two are called %s", label, entry[1])
    end
    seen[entry[1]] = true
  end
  return entries
end

---The same columns with other roles.
---@param options {y?: Columns, x?: Columns, skip?: Columns, inputs?: Inputs}
---@return Table
---@usage fn.ishigami():sample(5):declare{y = "x3", x = "x1,x2"}
function Table:declare(options)
  local y = options.y and columns.resolve(self, options.y, "y")
  local x = options.x and columns.resolve(self, options.x, "x")
  local others = columns.filter(self.names, function(name)
    return not columns.set(y)[name]
  end)
  x = x or not options.inputs and others or nil
  return tables.new(self.names, self.columns, { x = x, y = y, inputs = options.inputs })
end

---The column of that name, in any letter case.
---@param name string
---@return Array
---@usage fn.ishigami():sample(5):column("x2")
function Table:column(name)
  check.string(name, "column: the name")
  return self.columns[self.positions[name] or self.positions[name:lower()]]
    or failure.raise("there is no column called %s%s", name, check.hint(name, self.names))
end

---The rows at the given positions.
---@param rows Array|integer[]
---@return Table
---@usage fn.ishigami():sample(5):take{1, 3}
function Table:take(rows)
  rows = array.check(rows, "take: rows")
  local arrays = {}
  for position, column in ipairs(self.columns) do
    arrays[position] = column:take(rows)
  end
  return tables.new(
    self.names,
    arrays,
    { inputs = self.inputs, x = self.roles.x, y = self.roles.y }
  )
end

---Writes the table as CSV, with every digit; with tabs if the name ends in .tsv. "-" is standard
---output. An old file is replaced only once the new one is whole.
---@param path string
---@return Table self
---@usage fn.ishigami():sample(5):save("runs.csv")
function Table:save(path)
  tables.check(self, "save: self")
  local separator = files.path(path, "save: the path"):lower():find("%.tsv$") and "\t" or ","
  files.write(path, function(write)
    write(csv.header(self.names, separator))
    csv.rows(self.columns, write, separator)
  end)
  return self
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
