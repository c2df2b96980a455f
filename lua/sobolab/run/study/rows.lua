-- From what a case returns to rows that JSON can hold, and from those to a tidy table.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local rows = {}

local DEEPEST = 4
local NAN = 0 / 0
local NOT_FINITE = { inf = math.huge, ["-inf"] = -math.huge, nan = NAN } -- each is stored in a list

local function is_plain(value)
  return type(value) == "table" and not getmetatable(value)
end

local function cell(value)
  if type(value) == "boolean" then
    return value and 1 or 0
  elseif type(value) == "string" then
    return utf8.len(value) and value or text.safe(value)
  elseif value - value ~= 0 then
    return { value ~= value and "nan" or value > 0 and "inf" or "-inf" }
  end
  return value
end

-- A list, array or table inside a result spreads over columns: first_x1, first_x2.
local function flatten(row, name, value, depth)
  local kind = type(value)
  if kind == "number" or kind == "string" or kind == "boolean" then
    row[name or "value"] = cell(value)
    return row
  end
  local names = (debug.getmetatable(value) or {}).names
  if depth > DEEPEST or not (is_plain(value) or array.is(value) or names and #value > 0) then
    check.reject(value, "the result" .. (name and " " .. name or ""), "numbers or text")
  end
  for key, member in pairs(array.is(value) and value:list() or value) do
    key = names and names[key] or key
    local prefix = name or type(key) ~= "string" and "value"
    flatten(row, text.safe(prefix and prefix .. "_" .. tostring(key) or key), member, depth + 1)
  end
  return row
end

local function row_of(result, case)
  local row = flatten({}, nil, result, 1)
  for name, value in pairs(case) do
    if row[name] ~= nil and name ~= "seed" then
      if row[name] ~= value and row[name] ~= (type(value) == "boolean" and cell(value)) then
        failure.raise("the result %s has the name of an axis, but another value", name)
      end
      row[name] = nil
    end
  end
  return row
end

local function records(runs)
  local list = {}
  for row = 1, #runs do
    list[row] = {}
    for position, name in ipairs(runs.names) do
      list[row][name] = runs.columns[position][row]
    end
  end
  return list
end

---@param result any what the study's function returned: one row, or a list or a Table of them
---@param case table as the function was given it
---@return table[]
function rows.of(result, case)
  if result == nil then
    failure.raise("the function returned nothing")
  end
  local is_list, list = is_plain(result) and type(result[1]) == "table", {}
  for position, part in
    ipairs(tables.is(result) and records(result) or is_list and result or { result })
  do
    list[position] = row_of(part, case)
  end
  return list
end

local function column(values, count)
  local has_text = false
  for row = 1, count do
    local value = values[row]
    values[row] = type(value) == "table" and NOT_FINITE[value[1]]
      or type(value) ~= "table" and value
      or NAN
    has_text = has_text or type(value) == "string"
  end
  for row = 1, has_text and count or 0 do
    local value = values[row]
    values[row] = type(value) == "number" and value == value and text.number(value, 15) or value
  end
  return array.check(values, "study: a column")
end

local function gather(grid, numbers, outcomes)
  local count, settings, results = 0, {}, {}
  for position = 1, #grid.names + 1 do
    settings[position] = {}
  end
  local levels, levels_cell
  for _, number in ipairs(numbers) do
    local outcome, cell_number, replicate = outcomes[number], grid:locate(number)
    levels = cell_number == levels_cell and levels or grid:levels(cell_number)
    levels_cell = cell_number
    outcome = type(outcome) == "string" and { { failure = outcome } } or outcome
    for _, row in ipairs(outcome or {}) do
      count = count + 1
      for position, level in ipairs(levels) do
        settings[position][count] = level.label
      end
      settings[#settings][count] = replicate
      for name, value in pairs(row) do
        results[name] = results[name] or {}
        results[name][count] = value
      end
    end
  end
  return count, settings, results
end

---The axes, the replicate, the results in the order of their names, and any failures.
---@param grid Grid
---@param numbers integer[] of the cases, in order
---@param outcomes table<integer, table[]|string> each finished case's rows, or why it failed
---@return Table
function rows.table(grid, numbers, outcomes)
  local count, settings, results = gather(grid, numbers, outcomes)
  local names, arrays, outputs = lists.copy(grid.names), {}, {}
  names[#names + 1] = "replicate"
  for position, values in ipairs(settings) do
    arrays[position] = column(values, count)
  end
  local failures = results.failure
  results.failure = nil
  for _, entry in ipairs(tables.entries(results, "study: the results")) do
    names[#names + 1], arrays[#names + 1] = entry[1], column(entry[2], count)
    outputs[#outputs + 1] = not arrays[#arrays]:levels() and entry[1] or nil
  end
  if failures then
    names[#names + 1], arrays[#names + 1] = "failure", column(failures, count)
  end
  return tables.new(names, arrays, { x = grid.names, y = outputs[1] and outputs })
end

return rows
