-- The predictions of one or more analyses, as a table.
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local model = require "sobolab.models.model"
local prediction = require "sobolab.models.prediction"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local predictions = {}

local NAN = 0 / 0

---A model that was saved without an analysis has no intervals.
---@param f Model
---@param rows Table
---@param level? number
---@return Prediction
local function predict(f, rows, level)
  if f.uncertainty then
    return prediction.at(f, rows, level)
  end
  local value = f:predict(rows)
  local none = value + NAN
  return { value = value, low = none, high = none, sd = none, outside = none, beyond = {} }
end

---@param rows Table
---@param by? {values: table<string, string|number>}
---@return Array is_member
local function members(rows, by)
  local is_member = arrays.steps(#rows, 1, 0)
  for name, value in pairs(by and by.values or {}) do
    local column = rows:column(name)
    local levels = column:levels()
    local may_hold = levels and lists.find(levels, value) or not levels and math.type(value)
    is_member = is_member * (may_hold and column:eq(value) or 0)
  end
  return is_member
end

---@class PredictedColumns
---@field is_output table<string, true>
---@field names string[]
---@field by_name table<string, Array>
---@field outside Array
---@field beyond string[]

---The name of an added column, which gives way to an output's.
---@param into PredictedColumns
---@param name string
---@return string
local function free_name(into, name)
  return into.is_output[name] and free_name(into, name .. "_") or name
end

---@param into PredictedColumns
---@param entry Indices|Model
---@param rows Table
---@param level? number
local function add(into, entry, rows, level)
  local f = model.is(entry) and entry or entry.surrogate
  if not f then
    failure.raise("predict: this result has no surrogate; an analysis without a method has one")
  end
  local is_member = members(rows, entry.by)
  if is_member:sum() == 0 and entry.by then
    return
  end
  local found = predict(f --[[@as Model]], entry.by and rows:filter(is_member) or rows, level)
  local places = is_member:cumsum():max(1)
  for position, name in ipairs(measure.field_names(f.output)) do
    local field = position == 1 and name or free_name(into, name)
    local own = found[({ "value", "low", "high" })[position]]:take(places)
    lists.extend(into.names, into.by_name[field] and {} or { field })
    into.by_name[field] = is_member:where(own, into.by_name[field] or NAN)
  end
  local outside = is_member:where(found.outside:take(places), into.outside)
  into.outside = into.outside:missing():where(outside, into.outside:max(outside))
  for _, input in ipairs(found.beyond) do
    lists.extend(into.beyond, lists.find(into.beyond, input) and {} or { input })
  end
end

---The rows, then NAME, NAME_lo and NAME_hi for each output, and `outside`. A column of the
---rows that has one of those names gains "_given".
---@param entries (Indices|Model)[]
---@param rows any
---@param level? number
---@return Table
---@return string[] notes
function predictions.table(entries, rows, level)
  if not tables.is(rows) then
    local given = (entries[1].surrogate or entries[1]).inputs
    rows = tables.new(given.names, model.columns(given, rows, "predict"))
  end
  local into = { names = {}, by_name = {}, beyond = {}, outside = arrays.steps(#rows, 0, 0) + NAN }
  into.is_output = lists.set(lists.map(entries, function(entry)
    return entry.output
  end))
  for _, entry in ipairs(entries) do
    add(into, entry, rows, level)
  end
  if not into.names[1] then
    failure.raise("predict: no row is in one of the groups that were analysed")
  end
  local outside = free_name(into, "outside")
  into.by_name[outside] = into.outside
  local names, columns = lists.copy(rows.names), lists.copy(rows.columns, #rows.names)
  for _, name in ipairs(lists.concat(into.names, { outside })) do
    local taken, other = lists.find(names, name), name
    while lists.find(names, other) or into.by_name[other] do
      other = other .. "_given"
    end
    if taken then
      names[taken] = other
    end
    table.insert(names, name)
    table.insert(columns, into.by_name[name])
  end
  local notes, unanswered = {}, #rows - into.by_name[into.names[1]]:count()
  if into.beyond[1] then
    local note = "Outside the fitted rows, in %s: %s of %s. The predictions there are guesses."
    local count = text.count(into.outside:eq(1):sum())
    table.insert(notes, note:format(text.join(into.beyond, 8), count, text.count(#rows, "row")))
  end
  if unanswered > 0 then
    local note = "No prediction for %s, with a missing input or in no group that was analysed."
    table.insert(notes, note:format(text.count(unanswered, "row")))
  end
  return tables.new(names, columns), notes
end

---@param entries Indices[]
---@param rows any
---@param options any
---@return Table
function predictions.in_lua(entries, rows, options)
  local level = check.options(options, { level = check.probability }, "predict").level
  return (predictions.table(entries, rows, level))
end

return predictions
