-- Tables from tables: other rows, other columns.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local tables = require "sobolab.data.table.core"
local units = require "sobolab.bind.units"

local Table = tables.methods

local NAN = 0 / 0

---Iterates over the rows: each one's position, and its values by name. d[i] is one such row.
---@return fun(): integer?, table<string, number|string>
---@usage for i, row in fn.ishigami():sample(2):rows() do print(i, row.x1, row.y) end
function Table:rows()
  return ipairs(tables.check(self, "rows: self"))
end

local function as_cell(value)
  return value == true and 1 or value == false and 0 or value or NAN
end

-- A column from an array, a list, one value for all rows, or a function of a row.
local function column_from(self, given, label)
  if type(given) == "function" then
    local values = {}
    for position, row in ipairs(self) do
      values[position] = as_cell(given(row))
      job.checkpoint()
    end
    given = values
  elseif type(given) == "number" or type(given) == "string" then
    return array.check({ given }, label):take(arrays.steps(#self, 1, 0))
  end
  local column = array.check(given, label)
  if #column ~= #self then
    failure.raise("%s has %d values, but the table has %d rows", label, #column, #self)
  end
  return column
end

---The rows that pass a test: text such as `head < 100 and material == "steel"`, an array of true
---and false values, or a function of a row. Text takes arithmetic, `and`, `or`, `not` and
---`missing(x)`; a name with spaces or signs goes in backquotes. A row that lacks a value which the
---test needs does not pass.
---@param test string|Array|fun(row: table): any
---@return Table
---@usage fn.ishigami():sample(20):filter "x1 > 0 and abs(x2) < 1"
---@usage local d = fn.ishigami():sample(20); print(d:filter(d.x1:gt(0) & d.x2:lt(1)))
---@usage fn.ishigami():sample(20):filter(function(row) return row.y > 3 end)
function Table:filter(test)
  tables.check(self, "filter: self")
  if type(test) == "string" then
    test = require "sobolab.data.table.condition"(self, test)
  elseif type(test) ~= "function" and type(test) ~= "table" and not array.is(test) then
    check.reject(test, "filter: the test", "text, a function or an array, such as d.x:gt(0)")
  end
  local passes = type(test) == "function" and function(row)
    return not not test(row)
  end
  return self:take(column_from(self, passes or test, "filter: the test"):which())
end

---All but the rows at the given positions.
---@param rows Array|integer[]
---@return Table
---@usage fn.ishigami():sample(5):drop_rows{2, 4}
function Table:drop_rows(rows)
  local all = arrays.steps(#tables.check(self, "drop_rows: self"), 1, 1)
  local dropped = all:take(array.numbers(rows, "drop_rows: rows"))
  return self:filter(units.sums(all:concat(dropped), all:concat(dropped)):eq(all))
end

---The table with more columns, or with new values for some. Each is an array, a list, one value for
---all rows, or a function of a row. A new column is not an input unless `x` names it; the options
---are those of Table:declare.
---@param new table<string, Array|any[]|number|string|function> or a list of {name, values}
---@param options? {y?: Columns, x?: Columns, skip?: Columns, inputs?: Inputs|string}
---@return Table
---@usage local d = fn.ishigami():sample(5); print(d:with({high = d.y:gt(4)}, {y = "high"}))
function Table:with(new, options)
  local names, values = lists.copy(tables.check(self, "with: self").names), lists.copy(self.columns)
  local derived = lists.concat(self.declared.derived)
  if getmetatable(new) and not tables.is(new) then
    check.reject(new, "with: the columns", "a table of columns by name")
  end
  for _, entry in ipairs(tables.entries(new, "with: the columns")) do
    local position = self.positions[entry[1]] or self.positions[entry[1]:lower()]
    if not position then
      position, derived[#derived + 1] = #names + 1, entry[1]
      names[position] = entry[1]
    end
    values[position] = column_from(self, entry[2], "with: " .. entry[1])
  end
  return tables.like(self, names, values, { derived = derived }):declare(options)
end

local function only(self, names)
  local kept = {}
  for position, name in ipairs(names) do
    kept[position] = self:column(name)
  end
  return tables.like(self, names, kept)
end

---The given columns, in that order.
---@param which Columns
---@return Table
---@usage fn.ishigami():sample(5):select("x1:x2,y")
function Table:select(which)
  return only(self, columns.resolve(tables.check(self, "select: self"), which, "select"))
end

---All but the given columns.
---@param which Columns
---@return Table
---@usage fn.ishigami():sample(5):drop("x3")
function Table:drop(which)
  local dropped = columns.resolve(tables.check(self, "drop: self"), which, "drop")
  return only(self, columns.without(self.names, dropped))
end

-- Reversing twice keeps ties in their order. Missing values then go back to the end.
local function descending_order(column)
  local reversed = arrays.steps(#column, #column, -1)
  local rows = reversed:take(column:take(reversed):order()):take(reversed)
  return rows:take(column:take(rows):missing():order())
end

---The positions that sort the rows.
---@param self Table
---@param names string[]
---@param descending? boolean
---@return Array
function tables.order(self, names, descending)
  local rows = arrays.steps(#self, 1, 1)
  for position = #names, 1, -1 do
    local key = self:column(names[position]):take(rows)
    rows = rows:take(descending and descending_order(key) or key:order())
    job.checkpoint()
  end
  return rows
end

---The rows in the order of a column; ties go by the next one given, and else keep their order.
---Missing values come last. `descending` is false by default.
---@param by Columns
---@param options? {descending?: boolean}
---@return Table
---@usage fn.ishigami():sample(5):sort("y", {descending = true})
function Table:sort(by, options)
  local names = columns.resolve(tables.check(self, "sort: self"), by, "sort")
  options = check.options(options, { descending = check.boolean }, "sort")
  return self:take(tables.order(self, names, options.descending))
end

local function end_count(self, count, label)
  tables.check(self, label .. ": self")
  return math.min(count == nil and 10 or check.integer(0)(count, label .. ": the count"), #self)
end

---The first rows.
---@param count? integer 10 by default
---@return Table
---@usage fn.ishigami():sample(100):head(3)
function Table:head(count)
  local rows = arrays.steps(end_count(self, count, "head"), 1, 1)
  return self:take(rows)
end

---The last rows.
---@param count? integer 10 by default
---@return Table
---@usage fn.ishigami():sample(100):tail(3)
function Table:tail(count)
  count = end_count(self, count, "tail")
  return self:take(arrays.steps(count, #self - count + 1, 1))
end

---These rows, followed by those of other tables with the same columns, in any order.
---@param ... Table
---@return Table
---@usage fn.ishigami():sample(2):append(fn.ishigami():sample(3))
function Table:append(...)
  local others, joined = table.pack(...), {}
  for position = 1, others.n do
    local other = tables.check(others[position], "append: each argument")
    if #other.names ~= #tables.check(self, "append: self").names then
      failure.raise("append: one table has %d columns, and another %d", #self.names, #other.names)
    end
  end
  for position, name in ipairs(tables.check(self, "append: self").names) do
    local parts = {}
    for place, other in ipairs(others) do
      parts[place] = other:column(name)
    end
    joined[position] = self.columns[position]:concat(table.unpack(parts))
  end
  return tables.like(self, self.names, joined)
end
