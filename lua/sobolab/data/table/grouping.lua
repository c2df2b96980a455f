-- Summaries of a table, whole or in groups of rows.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local tables = require "sobolab.data.table.core"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local Table = tables.methods

local NAN = 0 / 0

---@class Grouping a table's rows in groups; g[i] is the table of one group, and #g counts them
---@field keys Table one row for each group, in order, with the values that its rows share
local Grouping = {}
local meta = { __name = "grouping" }
local check_grouping = check.instance(meta, "made by d:group_by")

---The rows in groups that share their values in the given columns.
---@param by Columns
---@return Grouping
---@usage data.new{n = {1, 1, 2}, error = {4, 6, 3}}:group_by("n")
function Table:group_by(by)
  local keys = tables.check(self, "group_by: self"):select(columns.resolve(self, by, "group_by"))
  local order = tables.order(keys, keys.names)
  local sorted = keys:take(order)
  local starts = units.first_rows((units.number(sorted.columns)))
  return setmetatable(
    { keys = sorted:take(starts), whole = self, order = order, starts = starts },
    meta
  )
end

local function part_of_line(place)
  return function(group, x, y)
    return (select(place, group:line(x, y)))
  end
end

local STATISTICS =
  { slope = part_of_line(1), intercept = part_of_line(2), correlation = part_of_line(3) }
for name in ("mean sd variance min max median quantile sum count"):gmatch("%S+") do
  STATISTICS[name] = function(group, column, probability)
    if name == "count" and not column then
      return #group
    end
    local values = group:column(column)
    return values[name](values, name == "quantile" and probability or nil)
  end
end

local check_statistic = check.choice {
  "count",
  "mean",
  "sd",
  "variance",
  "min",
  "max",
  "median",
  "quantile",
  "sum",
  "slope",
  "intercept",
  "correlation",
}

local function statistic(given, label)
  if type(given) == "function" then
    return given
  elseif type(given) ~= "table" and given ~= "count" then
    check.reject(given, label, 'a function or a list such as {"mean", "y"}')
  end
  given = given == "count" and { given } or given
  local compute = STATISTICS[check_statistic(given[1], label)]
  return function(group)
    return compute(group, given[2], given[3])
  end
end

local function count_and_means(self, keys)
  local summaries = { not self.positions.count and { "count", "count" } or nil }
  for _, name in ipairs(columns.without(self.names, keys.names)) do
    summaries[#summaries + 1] = not self:column(name):levels() and { name, { "mean", name } } or nil
  end
  return summaries
end

local function summarise(groups, whole, keys, summaries)
  local entries =
    tables.entries(summaries == nil and count_and_means(whole, keys) or summaries, "summarise")
  local names, values, computers = lists.copy(keys.names), {}, {}
  for position, entry in ipairs(entries) do
    computers[position], values[position] = statistic(entry[2], "summarise: " .. entry[1]), {}
    names[#names + 1] = keys.positions[entry[1]] and entry[1] .. "_2" or entry[1]
  end
  for place, group in ipairs(groups) do
    for position, compute in ipairs(computers) do
      values[position][place] = compute(group) or NAN
    end
    job.checkpoint()
  end
  for position, entry in ipairs(entries) do
    values[position] = array.check(values[position], "summarise: " .. entry[1])
  end
  return tables.new(names, lists.concat(keys.columns, values))
end

---A table with one row for each group. A summary is a function of the group's table, or "count", or
---{"mean", COLUMN} and likewise sd, variance, min, max, median, sum and count, or {"quantile",
---COLUMN, 0.9}, or {"slope", X, Y} and likewise intercept and correlation. By default they are the
---count and each column's mean.
---@param summaries? table<string, string|table|function> or a list of {name, summary}
---@return Table
---@usage data.new{n = {1, 1, 2}, e = {4, 6, 3}}:group_by("n"):summarise{mean = {"mean", "e"}}
function Grouping:summarise(summaries)
  return summarise(check_grouping(self, "summarise: self"), self.whole, self.keys, summaries)
end
Grouping.summarize = Grouping.summarise

---One row of summaries of the whole table, given as for Grouping:summarise.
---@param summaries? table<string, string|table|function> or a list of {name, summary}
---@return Table
---@usage fn.ishigami():sample(100):summarise{high = {"quantile", "y", 0.9}, runs = "count"}
function Table:summarise(summaries)
  return summarise({ tables.check(self, "summarise: self") }, self, tables.new({}, {}), summaries)
end
Table.summarize = Table.summarise

---The least-squares line of one column on another. `log` ("x", "y" or "xy") takes logarithms first,
---so that the slope is a rate.
---@param x string
---@param y string
---@param options? {log?: "x"|"y"|"xy"}
---@return number slope
---@return number intercept
---@return number correlation
---@usage data.new{n = {10, 100, 1000}, error = {1, 0.3, 0.1}}:line("n", "error", {log = "xy"})
function Table:line(x, y, options)
  local log = check.options(options, { log = check.choice { "x", "y", "xy" } }, "line").log or ""
  x, y = tables.check(self, "line: self"):column(x), self:column(y)
  return (log:find("x") and x:log() or x):line(log:find("y") and y:log() or y)
end

---A table with one row for each column: its missing values, mean, sd, min, median and max.
---@return Table
---@usage fn.ishigami():sample(100):describe()
function Table:describe()
  local names = { "column", "missing", "mean", "sd", "min", "median", "max" }
  local values = { array.check(tables.check(self, "describe: self").names, "names") }
  for place = 2, #names do
    local list = {}
    for position, column in ipairs(self.columns) do
      list[position] = place == 2 and #column - column:count()
        or not column:levels() and column[names[place]](column)
        or NAN
      job.checkpoint()
    end
    values[place] = array.check(list, "describe")
  end
  return tables.new(names, values)
end

function meta.__index(self, key)
  local first = math.type(key) and self.starts[key]
  local after = first and (self.starts[key + 1] or #self.order + 1)
  return first and self.whole:take(self.order:slice(first, after - 1)) or Grouping[key]
end

function meta.__len(self)
  return #self.starts
end

function meta.__tostring(self)
  local by = text.safe(text.join(self.keys.names, 6))
  return ("%s in %s by %s"):format(text.count(#self.whole, "row"), text.count(#self, "group"), by)
end
