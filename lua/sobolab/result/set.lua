-- The analyses of one table, together.
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local lists = require "sobolab.base.lists"
local series = require "sobolab.result.series"
local text = require "sobolab.base.text"

local results = {}

---@class Unanalysed an output that could not be analysed
---@field output string
---@field failure string why
---@field [string] any

---@class Results analyses of several outputs or groups of rows; r[i], or r.NAME by output or group
---@field rows integer those used
---@field dropped integer those left out for a missing value
---@field skipped string[] the columns that are neither inputs nor outputs
---@field steps? table<string, number> each output's step, if they form a series
---@field summary? Indices of a series: its steps' indices, weighted by variance
---@field summaries Indices[] one such for each group of rows
---@field notes string[]
---@field source? string the name of the table's file, without its folders
---@field [integer] Indices
---@field [string] any
local Results = {}
local meta = { __name = "set of analyses" }
local check_results = check.instance(meta, "made by analyze")

---"run (a run counter), y2 and y3 (another output)", or nil if no column is left out.
---@param runs {names: string[]}
---@param roles Roles
---@return string?
function results.left_out(runs, roles)
  local order, members = {}, {}
  for _, name in ipairs(runs.names) do
    local reason = roles.reasons[name]
    if reason then
      order[#order + 1] = not members[reason] and reason or nil
      members[reason] = members[reason] or {}
      table.insert(members[reason], name)
    end
  end
  for position, reason in ipairs(order) do
    order[position] = ("%s (%s)"):format(text.join(members[reason], 6), reason)
  end
  return order[1] and table.concat(order, "; ")
end

---@param reading {runs: Table, roles: Roles, notes: string[], steps?: table<string, number>}
---@return Results
function results.new(reading)
  local runs, roles = reading.runs, reading.roles
  local self = { roles = roles, entries = {}, summaries = {}, table_rows = #runs }
  self.notes, self.steps = reading.notes, reading.steps
  self.source = runs.origin and runs.origin.name:match("[^/]*$") or nil
  self.skipped = columns.without(runs.names, roles.x, roles.y, roles.by)
  self.left_out = results.left_out(runs, roles)
  return setmetatable(self, meta)
end

---@param self Results
---@param entry Indices|Unanalysed
---@param by? {values: table<string, string|number>, text: string} the group of rows
function results.add(self, entry, by)
  entry.by, entry.title = by, entry.output .. (by and " where " .. by.text or "")
  entry.source, self.entries[#self.entries + 1] = self.source, entry
  self[#self + 1] = not entry.failure and entry or nil
end

---The analyses in runs that share a group of rows.
---@param self Results
---@return Indices[][]
local function by_group(self)
  local groups = {}
  for position, entry in ipairs(self) do
    groups[#groups + 1] = (position == 1 or entry.by ~= self[position - 1].by) and {} or nil
    table.insert(groups[#groups], entry)
  end
  return groups
end

---@param self Results
---@return Results
function results.finish(self)
  self.rows, self.groups = 0, by_group(self)
  for _, group in ipairs(self.groups) do
    local most = 0
    for _, entry in ipairs(group) do
      most = math.max(most, entry.rows)
    end
    self.rows = self.rows + most
    self.summaries[#self.summaries + 1] = self.steps and series.summary(group) or nil
  end
  self.dropped = self.table_rows - self.rows
  self.summary = not self.roles.by and self.summaries[1] or nil
  -- For a reader who does not see the columns' roles.
  self.table_notes =
    lists.concat(self.notes, { self.left_out and ("Left out: %s."):format(self.left_out) })
  return self
end

---One row for each output and input, with its indices.
---@return Table
---@usage analyze(fn.ishigami():sample(60):with{z = range(1, 60)}, {y = "y,z", degree = 1}):table()
function Results:table()
  return require("sobolab.result.csv").of_set(check_results(self, "table: self"))
end

---Bars for each analysis or, for a series, the leading inputs' indices along it.
---@return Figure
---@usage analyze(fn.ishigami():sample(60):with{z = range(1, 60)}, {y = "y,z", degree = 1}):plot()
function Results:plot()
  return require("sobolab.result.figure").of_set(check_results(self, "plot: self"))
end

---Writes the analyses, by the ending of `path`: a report for .html, the table for .csv, the plot
---for .svg, .pdf or .png, and else the JSON that `sobolab analyze` prints.
---@param path string
---@usage local d = fn.ishigami():sample(60):with{z = range(1, 60)}
---@usage analyze(d, {y = "y,z", degree = 1}):save("indices.json")
function Results:save(path)
  if not require "sobolab.result.by_ending"(check_results(self, "save: self"), path) then
    files.write(path, require "sobolab.result.json"(self) .. "\n")
  end
end

local OPTIONAL = lists.set { "steps", "summary", "left_out", "source" }

function meta.__index(self, key)
  if type(key) ~= "string" or Results[key] or OPTIONAL[key] then
    return Results[key]
  end
  local known = {}
  for position, entry in ipairs(self) do
    local group = entry.by and #self.roles.y == 1 and entry.by.text:match("= (.*)$")
    known[position] = group or entry.by and entry.title or entry.output
    if known[position]:lower() == key:lower() then
      return entry
    end
  end
  failure.raise("there is no analysis of %s%s", key, check.hint(key, known))
end

function meta.__tostring(self)
  return require("sobolab.result.text").of_set(self)
end

return results
