-- What the explorer analyses. A plan never changes: a key makes a new one, and undo goes back.
local columns = require "sobolab.data.table.columns"
local declaring = require "sobolab.data.table.declaring"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local text = require "sobolab.base.text"

local plans = {}

---@class Plan
---@field whole Table every row as it was read, numbered
---@field options AnalyzeOptions but for the roles
---@field roles {x?: string[], y?: string[], skip?: string[]} those that were set in the explorer
---@field dropped integer[] row numbers, in the order of their dropping
---@field filter? string
local Plan = {}
Plan.__index = Plan

local ROLES = { "x", "y", "skip" }

---@param whole Table
---@param options AnalyzeOptions
---@return Plan
function plans.new(whole, options)
  return setmetatable({ whole = whole, options = options, roles = {}, dropped = {} }, Plan)
end

---@param changes table
---@return Plan
function Plan:with(changes)
  return setmetatable(maps.update(maps.copy(self), changes), Plan)
end

---The rows that pass the filter, dropped or not.
---@return Table
function Plan:listed()
  return self.filter and self.whole:filter(self.filter) or self.whole
end

---The rows to analyse, with their roles.
---@return Table
function Plan:table()
  local runs = self.dropped[1] and self.whole:drop_rows(self.dropped) or self.whole
  runs = self.filter and runs:filter(self.filter) or runs
  if #runs == 0 then
    failure.raise("no row would be left")
  end
  return declaring.apply(runs, self.roles)
end

---The same, with the roles that were found made firm, so that other rows do not change them.
---@param reading? Reading
---@return Plan
function Plan:settled(reading)
  if not reading then
    return self
  end
  local is_output, present = lists.set(reading.roles.y), reading.runs.positions
  local y = lists.filter(self.whole.names, function(name)
    return is_output[name] or not present[name] -- it became a column for each step
  end)
  return self:with { roles = { x = reading.roles.x, y = y, skip = self.roles.skip } }
end

---@param name string
---@param role "x"|"y"|"skip"
---@return Plan
function Plan:with_role(name, role)
  local roles, declared = {}, declaring.apply(self.whole, self.roles).declared
  for _, key in ipairs(ROLES) do
    local members = lists.set(columns.without(declared[key] or {}, { name }))
    members[name] = key == role and (key ~= "x" or declared.x ~= nil)
    local names = lists.filter(self.whole.names, function(other)
      return members[other]
    end)
    if key ~= "skip" and declared[key] and not names[1] then
      local kind = key == "y" and "output" or "input"
      failure.raise("%s is the only %s: make another column one first", name, kind)
    end
    roles[key] = names[1] and names or nil
  end
  if role == "x" and not roles.x then
    failure.raise("the inputs are not settled yet: choose the outputs first")
  end
  return self:with { roles = roles }
end

---@param answer table<string, string> to a question, as options of `analyze`
---@return Plan
function Plan:with_answer(answer)
  local options, roles = maps.copy(self.options), maps.copy(self.roles)
  for key, value in pairs(answer) do
    if lists.find(ROLES, key) then
      local names = columns.resolve(self.whole, value, key)
      roles[key] = lists.concat(key == "skip" and roles.skip or nil, names)
    else
      options[key] = key == "failed" and lists.concat(options.failed, { value }) or value
    end
  end
  return self:with { options = options, roles = roles }
end

---Drops a row, or takes it back.
---@param row integer
---@return Plan
function Plan:toggling(row)
  local others = lists.filter(self.dropped, function(other)
    return other ~= row
  end)
  return self:with { dropped = #others < #self.dropped and others or lists.concat(others, { row }) }
end

---@return string[] sentences on the rows that it leaves out
function Plan:exclusions()
  local said, rows = {}, lists.sorted_by(self.dropped, math.abs)
  if rows[1] then
    local sentence = rows[2] and "Rows %s were dropped" or "Row %s was dropped"
    said[1] = sentence:format(text.join(lists.map(rows, tostring))) .. " in the explorer."
  end
  if self.filter then
    local sentence = "Only the rows where %s are analysed: %s of %s."
    table.insert(
      said,
      sentence:format(self.filter, text.count(#self:listed()), text.count(#self.whole))
    )
  end
  return said
end

return plans
