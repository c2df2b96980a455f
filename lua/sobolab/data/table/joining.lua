-- Inputs in one file and outputs in another.
local bookkeeping = require "sobolab.data.table.bookkeeping"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local joining = {}

local function title(runs, otherwise)
  return runs.origin and runs.origin.name or otherwise
end

local function are_equal(a, b)
  return #a == #b and (a:levels() == nil) == (b:levels() == nil) and a:ne(b):sum() == 0
end

-- The outputs in the order of the inputs' keys. A run with no output has missing values.
local function aligned(runs, results, key)
  local row_of, rows = {}, {}
  for row, value in ipairs(results:column(key)) do
    if value ~= value or row_of[value] then
      failure.raise(
        "%s, row %d: %s is missing or repeated, so the runs cannot be matched",
        title(results, "the outputs"),
        row,
        key
      )
    end
    row_of[value] = row
  end
  local matched = 0
  for row, value in ipairs(runs:column(key)) do
    rows[row], matched = row_of[value] or #results + 1, matched + (row_of[value] and 1 or 0)
  end
  if matched < #results then
    failure.raise(
      "%s has runs whose %s is not in %s",
      title(results, "the outputs"),
      key,
      title(runs, "the inputs")
    )
  end
  local padded = {}
  for position, column in ipairs(results.columns) do
    padded[position] = column:concat({ 0 / 0 }):take(rows)
  end
  return tables.like(results, results.names, padded)
end

---A file with one run a column is wider than it is long, and as wide as the other file has runs.
---@param runs Table
---@param results Table
local function refuse_transposed(runs, results)
  for _, pair in ipairs { { runs, results }, { results, runs } } do
    local wide, other = pair[1], pair[2]
    local width = #wide.names
    if #wide ~= #other and width > #wide and (width == #other or width == #other.names) then
      failure.raise(
        "the runs of %s seem to be in columns: it has %s of %s; transpose it, to one run a row",
        title(wide, "a table"),
        text.count(#wide, "row"),
        text.count(width, "value")
      )
    end
  end
end

-- Positions count in the joined table, as they do for every other option.
local function among_results(results, wanted, new_names)
  for _, key in ipairs(type(wanted) == "table" and wanted or { 0 }) do
    if type(key) ~= "string" or key:find("@%d") then
      return nil
    end
  end
  local known, found = pcall(columns.resolve, results, wanted, "y")
  return known and lists.map(found, function(name)
    return new_names[name] or name
  end) or nil
end

---One table from two. Runs are matched by a counter or label that both have, or else row by row.
---@param runs Table
---@param results Table
---@param wanted? Columns the outputs that the user asked for, which are first sought in `results`
---@return Table
---@return string[]? wanted as the joined table calls them, if they were found there
function joining.join(runs, results, wanted)
  local shared = lists.filter(results.names, function(name)
    return (runs.positions[name] or runs.positions[name:lower()])
      and (bookkeeping.reason(results, name) or are_equal(runs:column(name), results:column(name)))
  end)
  local key = lists.filter(shared, function(name)
    local reason = bookkeeping.reason(runs, name)
    return reason and reason ~= "empty" and not are_equal(runs:column(name), results:column(name))
  end)[1]
  refuse_transposed(runs, results)
  results = key and aligned(runs, results, key) or results
  if #runs ~= #results then
    failure.raise(
      "%s has %s, but %s has %s; give each run one row, with NA for a failed one",
      title(runs, "the table"),
      text.count(#runs, "row"),
      title(results, "the table of outputs"),
      text.count(#results)
    )
  end
  local names, values, y = lists.copy(runs.names), lists.copy(runs.columns), {}
  local unnamed, new_names = maps.copy(runs.origin and runs.origin.unnamed or {}), {}
  for _, name in ipairs(columns.without(results.names, shared)) do
    local is_output = not (results:column(name):levels() or bookkeeping.reason(results, name))
    values[#values + 1] = results:column(name)
    local own = name
    while runs.positions[name] do
      name = name .. "_out"
    end
    new_names[own], unnamed[name] = name, results.origin and results.origin.unnamed[own] or nil
    names[#names + 1], y[#y + 1] = name, is_output and name or nil
  end
  if not y[1] then
    failure.raise("%s has no column of outputs", title(results, "the table of outputs"))
  end
  local skip = columns.without(table.move(names, #runs.names + 1, #names, 1, {}), y)
  local origin = runs.origin
    and results.origin
    and {
      name = runs.origin.name,
      headerless = runs.origin.headerless,
      unnamed = unnamed,
      missing_declared = runs.origin.missing_declared,
      notes = lists.concat(
        runs.origin.notes,
        columns.without(results.origin.notes, runs.origin.notes)
      ),
    }
  local joined =
    tables.like(runs, names, values, { y = y, skip = skip, origin = origin or runs.origin })
  return joined, wanted and among_results(results, wanted, new_names)
end

return joining
