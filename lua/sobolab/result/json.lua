-- Results as JSON. docs/files.md describes the format.
local fields_of = require "sobolab.result.fields"
local json = require "sobolab.base.json"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"

local FORMAT = 1
local OUTPUT = { "name", "model", "q2", "unexplained", "dependent", "notes", "inputs", "pairs" }

---@param entry Indices|Unanalysed
---@param names string[] the inputs
---@return table[]
local function inputs_of(entry, names)
  local fields = fields_of(entry.failure and {} or { entry }, true)
  lists.extend(fields, { entry.status and "status" })
  lists.extend(fields, { entry.direction and "direction" })
  local keys = lists.concat({ "name" }, fields)
  return lists.map(names, function(name, position)
    local input = { name = name }
    for _, field in ipairs(fields) do
      input[field] = entry[field] and entry[field][position] or nil
    end
    return json.object(keys, input)
  end)
end

---@param pair {names: string[], second: number}
---@return table
local function pair_of(pair)
  return json.object({ "names", "second" }, { names = pair.names, second = pair.second })
end

local MOMENTS = lists.concat(measure.field_names "mean", measure.field_names "sd", { "quantiles" })
local EVENT = lists.concat({ "above", "below" }, measure.field_names "probability", { "notes" })

---@param from table
---@param keys string[]
---@param more? table
---@return table object with those of its fields, or of `more`
local function pick(from, keys, more)
  local fields = more or {}
  for _, key in ipairs(keys) do
    if fields[key] == nil then
      fields[key] = from[key]
    end
  end
  return json.object(keys, fields)
end

---@param event Indices
---@return table
local function event_of(event)
  local keys = lists.concat({ "name" }, measure.field_names "first", measure.field_names "total")
  local inputs = lists.map(inputs_of(event, event.names), function(input)
    return pick(input, keys)
  end)
  return pick(event, lists.concat(EVENT, { "inputs" }), { inputs = inputs })
end

---@param found WhatIf
---@return table
local function what_if_of(found)
  local keys = lists.concat({ "changes" }, MOMENTS, { found.event and "event" })
  return pick(found, keys, { event = found.event and pick(found.event, EVENT) })
end

---@param all Results
---@param entry Indices|Unanalysed
---@return table
local function output_of(all, entry)
  local keys = lists.copy(OUTPUT)
  if entry.verdict then
    table.insert(keys, "verdict")
  end
  if entry.dependent then
    table.insert(keys, "tied")
  end
  if entry.by then
    table.insert(keys, "by")
  end
  if entry.by or #all.entries > 1 then
    table.insert(keys, "rows")
  end
  if all.steps then
    lists.extend(keys, { "step", "variance" })
  end
  if entry.quantiles then
    lists.extend(keys, lists.concat(MOMENTS, { "effects" }))
  end
  if entry.stochastic then
    lists.extend(
      keys,
      lists.concat(measure.field_names "noise", { "mean_response", "noise_drivers" })
    )
  end
  lists.extend(keys, lists.concat({ entry.event and "event" }, { entry.what_if and "what_if" }))
  local notes = entry.notes or { "Not analysed: " .. entry.failure .. "." }
  return pick(entry, keys, {
    mean_response = entry.mean_response
      and { inputs = inputs_of(entry.mean_response, entry.names) },
    noise_drivers = entry.noise_drivers
      and { inputs = inputs_of(entry.noise_drivers, entry.names) },
    event = entry.event and event_of(entry.event),
    what_if = entry.what_if and what_if_of(entry.what_if),
    name = entry.output,
    model = entry.model,
    q2 = entry.q2,
    unexplained = entry.unexplained,
    dependent = entry.dependent,
    tied = entry.tied,
    verdict = entry.verdict,
    notes = lists.concat(notes, all.table_notes),
    inputs = inputs_of(entry, entry.names or all[1].names),
    pairs = entry.pairs and lists.map(entry.pairs, pair_of),
    by = entry.by and entry.by.values,
    rows = entry.rows,
    step = all.steps and all.steps[entry.output],
    variance = entry.variance,
  })
end

---@param all Results
---@return string
return function(all)
  local keys = { "format", "rows", "dropped", "skipped", "outputs" }
  local document =
    { format = FORMAT, rows = all.rows, dropped = all.dropped, skipped = all.skipped }
  document.outputs = lists.map(all.entries, function(entry)
    return output_of(all, entry)
  end)
  document.summaries = lists.map(all.summaries, function(summary)
    return { inputs = inputs_of(summary, summary.names), by = summary.by and summary.by.values }
  end)
  document.summary = document.summaries[1]
  if document.summary then
    table.insert(keys, all.summary and "summary" or "summaries")
  end
  return json.encode(json.object(keys, document), 2)
end
