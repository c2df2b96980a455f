-- The cases of a study. A cell is one value from each axis; a case is one replicate of a cell.
-- Cases are numbered from 1, with the replicate changing fastest and then the last axis.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local digest = require "sobolab.bind.digest"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local pretty = require "sobolab.base.pretty"
local seed = require "sobolab.base.seed"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local grid = {}

local MOST_CASES = 2000000
local RESERVED = { replicate = true, seed = true, failure = true }

---@class Level one value on an axis
---@field value any
---@field label number|string for the table
---@field word string "name=label", from which seeds come
---@field key string the same, with the fingerprint of an object

---@class Grid
---@field names string[] of the axes
---@field axes Level[][]
---@field cells integer
---@field replicates integer
---@field count integer of cases
local Grid = {}
Grid.__index = Grid

local function is_scalar(value)
  return type(value) == "number" or type(value) == "string" or type(value) == "boolean"
end

local function label_of(value, position)
  if is_scalar(value) then
    return type(value) == "boolean" and tostring(value) or value
  elseif type(value) == "function" then
    return "function " .. position
  end
  local title = type(value) == "table" and rawget(value, "title")
  return type(title) == "string" and title or pretty.format(value, math.huge):match("[^\n]*")
end

local function spell(label)
  return type(label) == "string" and '"' .. text.safe(label:gsub('[\\"]', "\\%0")) .. '"'
    or math.tointeger(label) and ("%d"):format(label)
    or ("%.17g"):format(label)
end

-- A list of {label, value}. Values given by name are labelled by it.
local function labelled(values, caller)
  values = array.is(values) and values:list() or values
  if type(values) ~= "table" or getmetatable(values) and #values == 0 then
    values = { values }
  elseif #values == 0 then
    return tables.entries(values, caller)
  end
  local entries, uses = {}, {}
  for position = 1, #values do
    local value = values[position]
    local label = value == value and value ~= nil and label_of(value, position)
      or check.reject(value, ("%s[%d]"):format(caller, position), "a value")
    uses[label] = (uses[label] or 0) + 1
    if uses[label] > 1 and is_scalar(value) then
      failure.raise("%s has %s twice; to repeat cases, use replicates", caller, check.show(value))
    end
    entries[position] =
      { uses[label] > 1 and ("%s (%d)"):format(label, uses[label]) or label, value }
  end
  return entries
end

local function axis(name, values, identify)
  local caller, levels = "study: over." .. name, {}
  if RESERVED[name] then
    failure.raise("study: an axis cannot be called %s", name)
  elseif array.is(values) and #values > MOST_CASES then
    failure.raise("study: there may be %s at most", text.count(MOST_CASES, "case"))
  end
  for position, entry in ipairs(labelled(values, caller)) do
    local label, value = entry[1], entry[2]
    local word = text.safe(name) .. "=" .. spell(label)
    local key = rawequal(value, label) and word or word .. "#" .. identify(value, "over." .. name)
    levels[position] = { value = value, label = label, word = word, key = key }
  end
  return levels[1] and levels or failure.raise("%s has no values", caller)
end

---@param over table the axes, by name or as a list of {name, values}
---@param replicates integer
---@param identify fun(value: any, name: string): string
---@return Grid
function grid.new(over, replicates, identify)
  local self = setmetatable({ names = {}, axes = {}, cells = 1, replicates = replicates }, Grid)
  for position, entry in ipairs(tables.entries(over, "study: over")) do
    self.names[position], self.axes[position] = entry[1], axis(entry[1], entry[2], identify)
    self.cells = math.min(self.cells * #self.axes[position], MOST_CASES + 1)
  end
  self.count = self.cells * math.min(replicates, MOST_CASES + 1)
  if self.count > MOST_CASES then
    failure.raise("study: there may be %s at most", text.count(MOST_CASES, "case"))
  end
  self.keys, self.cell_of = {}, {}
  for cell = 1, self.cells do
    local key = self:join(cell, "key")
    self.keys[cell], self.cell_of[key] = key, cell
    job.checkpoint()
  end
  return self
end

---@param cell integer
---@return Level[] one from each axis
function Grid:levels(cell)
  local levels, rest = {}, cell - 1
  for position = #self.axes, 1, -1 do
    local levels_here = self.axes[position]
    levels[position], rest = levels_here[rest % #levels_here + 1], rest // #levels_here
  end
  return levels
end

---The words or the keys of a cell, which do not depend on the order of the axes.
---@param cell integer
---@param part "word"|"key"
---@return string
function Grid:join(cell, part)
  local parts = self:levels(cell)
  for position, level in ipairs(parts) do
    parts[position] = level[part]
  end
  table.sort(parts)
  return table.concat(parts, " ")
end

---@param number integer of a case
---@return integer cell
---@return integer replicate
function Grid:locate(number)
  return (number - 1) // self.replicates + 1, (number - 1) % self.replicates + 1
end

---The number of the case with this cell's key and replicate, if the grid has it.
---@param key any
---@param replicate any
---@return integer?
function Grid:find(key, replicate)
  local cell = self.cell_of[key]
  local inside = cell
    and math.type(replicate) == "integer"
    and replicate >= 1
    and replicate <= self.replicates
  return inside and (cell - 1) * self.replicates + replicate or nil
end

---What the study's function is given. Its seed depends on the case alone, not on the grid.
---@param number integer
---@param study_seed integer
---@return table
function Grid:case(number, study_seed)
  local cell, replicate = self:locate(number)
  local cell_seed = digest.add(study_seed, self:join(cell, "word"))
  local case = { replicate = replicate, seed = seed.derive(cell_seed, replicate) }
  for position, level in ipairs(self:levels(cell)) do
    case[self.names[position]] = level.value
  end
  return case
end

return grid
