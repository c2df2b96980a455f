-- Results as tables, which become CSV.
local array = require "sobolab.data.array"
local fields_of = require "sobolab.result.fields"
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local tables = require "sobolab.data.table"

local csv = {}

local NAN = 0 / 0

---@class CsvColumn
---@field name string
---@field at fun(entry: Indices, position: integer): string|number

---A row for each entry and input.
---@param entries Indices[]
---@param columns CsvColumn[]
---@return Table
local function tabulate(entries, columns)
  local names, arrays = {}, {}
  for place, column in ipairs(columns) do
    local values = {}
    for _, entry in ipairs(entries) do
      for position = 1, #entry.names do
        table.insert(values, column.at(entry, position))
      end
    end
    names[place], arrays[place] = column.name, array.check(values, column.name)
  end
  return tables.new(names, arrays)
end

---The input's name, then its numbers.
---@param fields string[]
---@return CsvColumn[]
local function input_columns(fields)
  local columns = {}
  for place, field in ipairs(lists.concat({ "names" }, fields)) do
    columns[place] = {
      name = place == 1 and "input" or field,
      at = function(entry, position)
        return entry[field] and entry[field][position] or NAN
      end,
    }
  end
  return columns
end

---@param found Indices
---@return Table
function csv.of_result(found)
  return tabulate({ found }, input_columns(fields_of({ found }, false)))
end

---@type CsvColumn
local OUTPUT = {
  name = "output",
  at = function(entry)
    return entry.output or "(all steps)"
  end,
}

---@type CsvColumn
local Q2 = {
  name = "q2",
  at = function(entry)
    return entry.q2 or NAN
  end,
}

---The number of the dependent set that an input is in, or 0.
---@type CsvColumn
local TIED_SET = {
  name = "tied_set",
  at = function(entry, position)
    for number, set in ipairs(entry.tied or {}) do
      if lists.find(set.names, entry.names[position]) then
        return number
      end
    end
    return entry.tied and 0 or NAN
  end,
}

---One that has the name of another column gains "_given".
---@param columns CsvColumn[] gains them, after the output
---@param by string[] the columns that split the rows
local function add_groups(columns, by)
  for position, name in ipairs(by) do
    local heading = name
    while lists.any(columns, function(column)
      return column.name == heading
    end) do
      heading = heading .. "_given"
    end
    table.insert(columns, position + 1, {
      name = heading,
      at = function(entry)
        return entry.by.values[name]
      end,
    })
  end
end

---@param all Results
---@return Table
function csv.of_set(all)
  local columns = { OUTPUT }
  lists.extend(columns, input_columns(fields_of(all, result.leading(all[1]).share == true)))
  if all[1].q2 then
    table.insert(columns, Q2)
  end
  for _, entry in ipairs(all) do
    if entry.dependent then
      table.insert(columns, TIED_SET)
      break
    end
  end
  add_groups(columns, all.roles.by or {})
  return tabulate(lists.concat(all, all.summaries), columns)
end

return csv
