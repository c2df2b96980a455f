-- From a table and its roles to the rows of each analysis.
local arrays = require "sobolab.bind.array"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local results = require "sobolab.result.set"
local roles = require "sobolab.analysis.interpret.roles"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

local reading = {}

---@class TablePart the rows of one group
---@field runs Table
---@field by? {values: table<string, string|number>, text: string}

local MOST_CATEGORIES, MOST_GROUPS = 1000, 200

---The roles for an analysis, with the inputs in the table's order. A column that splits the rows
---is neither input nor output.
---@param runs Table
---@param by? Columns
---@return Roles
function reading.roles(runs, by)
  by = by and columns.resolve(runs, by, "by") or {}
  local found = roles.find(runs)
  if #columns.without(found.y or {}, by) < #(found.y or {}) then
    found = roles.find(runs:declare { skip = by })
  end
  found.x = columns.without(runs.names, columns.without(runs.names, found.x), by)
  found.by = by[1] and by
  for _, name in ipairs(by) do
    found.reasons[name] = nil
  end
  return found
end

local function refuse_unusable(runs, found)
  local place = runs.origin and runs.origin.name or "the table"
  if not (found.y and found.x[1]) then
    local left = results.left_out(runs, found)
    local lack = found.y and "input for " .. text.join(found.y, 3)
      or "column of numbers for an output"
    failure.raise("%s has no %s%s", place, lack, left and "; left out: " .. left or "")
  end
  for _, name in ipairs(found.y) do
    if runs:column(name):count() == 0 then
      failure.raise("%s: the output %s has no values", place, name)
    end
  end
  for _, name in ipairs(found.x) do
    local column = runs:column(name)
    local count = column:levels() and select(2, units.number { column }) or 0
    if count > MOST_CATEGORIES then
      local limit = "%s: %s has %s categories, and the limit is %s; skip the column"
      failure.raise(limit, place, name, text.count(count), text.count(MOST_CATEGORIES))
    end
  end
end

---The table with its roles all declared, and outputs of two categories as 0 and 1.
---@param runs Table
---@param found Roles
---@param notes? string[] gains a sentence for each such output
---@return Table
function reading.settle(runs, found, notes)
  refuse_unusable(runs, found)
  for _, name in ipairs(found.y) do
    local levels = runs:column(name):levels()
    if levels and #levels == 2 then
      runs = runs:with { [name] = runs:column(name):eq(levels[2]) }
      table.insert(
        notes or {},
        ("%s counts as 1 where it is %s, and 0 where it is %s."):format(name, levels[2], levels[1])
      )
    end
  end
  return runs:declare {
    x = found.x,
    y = found.y,
    skip = columns.without(runs.names, found.x, found.y),
  }
end

---@param runs Table
---@param by? string[]
---@return TablePart[]
function reading.parts(runs, by)
  if not by then
    return { { runs = runs } }
  end
  local known = arrays.complete_rows(runs:select(by).columns)
  local groups, parts = (known and runs:take(known) or runs):group_by(by), {}
  if #groups == 0 or #groups > MOST_GROUPS then
    failure.usage(
      "by: %s has %s, and may have from 1 to %d",
      text.join(by),
      text.count(#groups, "value"),
      MOST_GROUPS
    )
  end
  for position, group in ipairs(groups) do
    local key, words, values = groups.keys[position], {}, {}
    for place, name in ipairs(by) do
      values[name] = key[name]
      words[place] = ("%s = %s"):format(
        name,
        math.type(key[name]) and text.number(key[name], 12) or key[name]
      )
    end
    parts[position] = { runs = group, by = { values = values, text = table.concat(words, ", ") } }
  end
  return parts
end

-- Outputs with no missing value share their inputs' distributions, which are found once.
function reading.training(part, output, groups)
  local y = part.runs:column(output)
  if part.complete and not y:levels() and not arrays.complete_rows { y } then
    return training.new(part.complete.inputs, part.complete.x, y, output)
  end
  local data = training.check(part.runs, "analyze", output)
  if groups then
    local plain = data
    data = training.new(plain.inputs:grouped(groups), plain.x, plain.y, output)
    data.dropped, data.kept = plain.dropped, plain.kept
  end
  part.complete = data.dropped == 0 and data or part.complete
  return data
end

return reading
