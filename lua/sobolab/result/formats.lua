-- Results for programs: JSON, and a table that becomes CSV.
local array = require "sobolab.data.array"
local json = require "sobolab.base.json"
local lists = require "sobolab.base.lists"
local results = require "sobolab.result.set"
local tables = require "sobolab.data.table"

local formats = {}

local FORMAT = 1
local SHARES = { "first", "first_lo", "first_hi", "total", "total_lo", "total_hi", "shapley" }
local IF_DEPENDENT = { "shapley_lo", "shapley_hi" }
local SCREENING =
  { "mu_star", "mu_star_lo", "mu_star_hi", "mu", "mu_lo", "mu_hi", "sigma", "sigma_lo", "sigma_hi" }
local OUTPUT = { "name", "model", "q2", "unexplained", "dependent", "notes", "inputs", "pairs" }

local function inputs_of(entry, names)
  local keys, listed =
    lists.concat(
      { "name" },
      SHARES,
      entry.dependent and IF_DEPENDENT or nil,
      entry.mu_star and SCREENING
    ),
    {}
  for position, name in ipairs(entry.names or names) do
    listed[position] = json.object(keys, { name = name })
    for place = 2, #keys do
      listed[position][keys[place]] = entry[keys[place]] and entry[keys[place]][position]
    end
  end
  return listed
end

local function pairs_of(entry)
  local listed = {}
  for position, pair in ipairs(entry.pairs or {}) do
    listed[position] = json.object(
      { "names", "second" },
      { names = pair.names, second = pair.second }
    )
  end
  return entry.pairs and listed
end

local function output_of(all, entry)
  local keys = lists.concat(
    OUTPUT,
    entry.dependent and { "tied" } or nil,
    entry.by and { "by" },
    (entry.by or #all.entries > 1) and { "rows" } or nil,
    all.steps and { "step", "variance" }
  )
  return json.object(keys, {
    name = entry.output,
    model = entry.model,
    q2 = entry.q2,
    unexplained = entry.unexplained,
    dependent = entry.dependent,
    tied = entry.dependent and entry.tied or nil,
    notes = lists.concat(
      entry.notes or { "Not analysed: " .. entry.failure .. "." },
      results.table_notes(all)
    ),
    inputs = inputs_of(entry, all[1].names),
    pairs = pairs_of(entry),
    by = entry.by and entry.by.values,
    rows = entry.rows,
    step = all.steps and all.steps[entry.output],
    variance = entry.variance,
  })
end

---@param all Results
---@return string
function formats.json(all)
  local document =
    { format = FORMAT, rows = all.rows, dropped = all.dropped, skipped = all.skipped, outputs = {} }
  local keys = { "format", "rows", "dropped", "skipped", "outputs" }
  for position, entry in ipairs(all.entries) do
    document.outputs[position] = output_of(all, entry)
  end
  local summaries = {}
  for position, summary in ipairs(all.summaries) do
    summaries[position] = { inputs = inputs_of(summary), by = summary.by and summary.by.values }
  end
  if summaries[1] then
    keys[#keys + 1] = all.summary and "summary" or "summaries"
    document.summary, document.summaries = summaries[1], summaries
  end
  return json.encode(json.object(keys, document), 2)
end

-- The number of the tied set that an input is in, or 0.
local function tied_set(entry, name)
  for number, set in ipairs(entry.tied or {}) do
    for _, member in ipairs(set.names) do
      if member == name then
        return number
      end
    end
  end
  return entry.tied and 0 or 0 / 0
end

---@param all Results
---@return Table
function formats.table(all)
  local by, measures = all.roles.by or {}, all[1].mu_star and SCREENING or SHARES
  local dependent = false
  for _, entry in ipairs(all) do
    dependent = dependent or entry.dependent
  end
  measures = lists.concat(measures, dependent and IF_DEPENDENT or nil)
  local last = { all[1].q2 and "q2", dependent and "tied_set" or nil }
  local names, values = lists.concat({ "output" }, by, { "input" }, measures, last), {}
  for _, entry in ipairs(lists.concat(all, all.summaries)) do
    for position, name in ipairs(entry.names) do
      local row = { entry.output or "(all steps)" }
      for _, key in ipairs(by) do
        row[#row + 1] = entry.by.values[key]
      end
      row[#row + 1] = name
      for _, key in ipairs(measures) do
        row[#row + 1] = entry[key] and entry[key][position] or 0 / 0
      end
      row[#row + 1] = all[1].q2 and (entry.q2 or 0 / 0)
      row[#row + 1] = dependent and tied_set(entry, name) or nil
      for place, value in ipairs(row) do
        values[place] = values[place] or {}
        table.insert(values[place], value)
      end
    end
  end
  for place, name in ipairs(names) do
    values[place] = array.check(values[place], name)
  end
  return tables.new(names, values)
end

return formats
