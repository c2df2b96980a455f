-- Tables of runs: named columns, with roles.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local csv = require "sobolab.data.csv"
local extensions = require "sobolab.base.extensions"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"

local tables = { spec = columns.spec }

---@class Table named columns of one length; d.NAME is a column, d.y the output, #d counts rows
---@field names string[]
---@field columns Array[]
---@field inputs? Inputs the declared inputs, whose names are columns
---@field roles Roles `x` and `y`, the names of the inputs and of the outputs
local Table = {}
local meta = { __name = "table of runs" }

local ROLES = { "x", "y", "skip", "derived", "former" }

tables.methods = Table
tables.check = check.instance(meta, "a table of runs, from data.read or f:sample")

---@param value any
---@return boolean
function tables.is(value)
  return getmetatable(value) == meta
end

---@class Declared what is known of the columns' roles; the rest is found when it is first needed
---@field x? string[]
---@field y? string[]
---@field skip? string[]
---@field derived? string[] made by `with`, and so not inputs unless named
---@field former? string[] outputs that another `y` has replaced

---@class Origin the file that a table was read from
---@field name string
---@field headerless boolean
---@field missing_declared? boolean the user said which words mean a missing value
---@field unnamed table<string, true> the columns that the reader named
---@field notes string[]

---@param names string[]
---@param arrays Array[]
---@param extras? Declared|{inputs?: Inputs, origin?: Origin}
---@return Table
function tables.new(names, arrays, extras)
  extras = extras or {}
  local fields = { names = names, columns = arrays, positions = columns.index(names) }
  fields.inputs, fields.origin, fields.declared = extras.inputs or false, extras.origin or false, {}
  fields.row_numbers = extras.row_numbers or false
  for _, role in ipairs(ROLES) do
    fields.declared[role] = extras[role] or nil
  end
  fields.declared.x = extras.x or extras.inputs and extras.inputs.names or nil
  return setmetatable(fields, meta)
end

---Other columns under the same declarations, as far as they still apply, and then `changes`.
---@param self Table
---@param names string[]
---@param arrays Array[]
---@param changes? table as the extras of tables.new
---@return Table
function tables.like(self, names, arrays, changes)
  local present, extras = columns.index(names), { origin = self.origin }
  local function is_present(name)
    return present[name] or not self.positions[name] and present[name:lower()]
  end
  for role, members in pairs(self.declared) do
    members = lists.filter(members, is_present)
    extras[role] = members[1] and members
  end
  local kept = self.inputs and lists.filter(self.inputs.names, is_present)
  extras.inputs = kept
    and kept[1]
    and (#kept == #self.inputs and self.inputs or self.inputs:select(kept))
  extras.row_numbers = arrays[1] and #arrays[1] == #self and self.row_numbers
  maps.update(extras, changes or {})
  return tables.new(names, arrays, extras)
end

---The same table, whose rows keep their present numbers when some are taken. An analysis of those
---then names its rows by these numbers.
---@param self Table
---@return Table
function tables.numbered(self)
  local numbers = require("sobolab.bind.array").steps(#self, 1, 1)
  return tables.like(self, self.names, self.columns, { row_numbers = numbers })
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
  for position, entry in ipairs(lists.extend(entries, by_name)) do
    if type(entry) ~= "table" or type(entry[1]) ~= "string" then
      check.reject(entry, ("%s[%d]"):format(label, position), "{name, values}")
    elseif seen[entry[1]] then
      failure.raise("%s: two are called %s", label, entry[1])
    end
    seen[entry[1]] = true
  end
  return entries
end

---The column of that name, in any letter case.
---@param name string
---@return Array
---@usage fn.ishigami():sample(5):column("x2")
function Table:column(name)
  tables.check(self, "column: self")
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
  for position, column in ipairs(tables.check(self, "take: self").columns) do
    arrays[position] = column:take(rows)
    job.checkpoint()
  end
  local numbers = self.row_numbers and self.row_numbers:take(rows)
  return tables.like(self, self.names, arrays, { row_numbers = numbers })
end

---Writes the table as CSV, with every digit; with tabs if the name ends in .tsv. "-" is standard
---output. An old file is replaced only once the new one is whole.
---@param path string
---@return Table self
---@usage fn.ishigami():sample(5):save("runs.csv")
function Table:save(path)
  tables.check(self, "save: self")
  local separator = csv.separator(files.path(path, "save: the path"))
  files.write(path, function(write)
    write(csv.header(self.names, separator))
    csv.rows(self.columns, write, separator)
  end)
  return self
end

local row_metatables = setmetatable({}, { __mode = "k" })

local function row_at(self, position)
  local row, names, positions = {}, self.names, self.positions
  for column, name in ipairs(names) do
    row[name] = self.columns[column][position]
  end
  row_metatables[self] = row_metatables[self]
    or {
      __index = function(fields, key)
        local name = type(key) == "string" and names[positions[key:lower()]]
        return name and rawget(fields, name) or nil
      end,
    }
  return setmetatable(row, row_metatables[self])
end

function meta.__index(self, key)
  if type(key) ~= "string" then
    local position = math.type(key) and math.tointeger(key)
    return position and position >= 1 and position <= #self and row_at(self, position) or nil
  elseif key == "roles" then
    self.roles = extensions.find("Table", "settled_roles")(self)
    return self.roles
  end
  local found = Table[key]
    or extensions.find("Table", key)
    or self.columns[self.positions[key] or self.positions[key:lower()]]
  local outputs = not found and key == "y" and (self.declared.y or self.roles.y)
  return found or outputs and outputs[1] and self:column(outputs[1]) or nil
end

function meta.__newindex(self, key, value)
  if key ~= "roles" and (array.is(value) or self.positions[key]) then
    failure.raise("a table cannot be changed; make another with d:with{%s = ...}", tostring(key))
  end
  rawset(self, key, value)
end

function meta.__len(self)
  return self.columns[1] and #self.columns[1] or 0
end

function meta.__tostring(self)
  return require("sobolab.data.table.printing").text(self)
end

return tables
