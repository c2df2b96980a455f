-- Analysing a table: each of its outputs, in each group of its rows.
local analysis = require "sobolab.analysis.stages"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failed_runs = require "sobolab.analysis.interpret.failed_runs"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local pick_freeze = require "sobolab.measures.pick_freeze"
local public = require "sobolab.public"
local recognise = require "sobolab.data.recognise"
local results = require "sobolab.result.set"
local roles = require "sobolab.analysis.interpret.roles"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

local gather = {}

local MOST_CATEGORIES, MOST_GROUPS = 1000, 200
local ALWAYS_RACED, OUTPUTS_A_RACE = 4, 10

---Checkers for the options of an analysis, besides those that give roles.
gather.options = {
  by = columns.spec,
  groups = check.table,
  model = analysis.check_model,
  degree = check.integer(1),
  method = check.choice(lists.concat(pick_freeze.methods, { "morris" })),
  level = check.probability,
  dependent = check.that(function(value)
    return type(value) == "boolean" or value == "auto"
  end, 'true, false or "auto"'),
  seed = check.seed,
}

---The roles for an analysis, with the inputs in the table's order. A column that splits the rows
---is neither input nor output.
---@param runs Table
---@param by? Columns
---@return Roles
function gather.roles(runs, by)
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
function gather.settle(runs, found, notes)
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

local function parts_of(runs, by)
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
local function training_for(part, output, groups)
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

-- The dashboard's last analysis, if it had reached all the rows when the user left.
local function watch(data, settings)
  if not require("sobolab.ui.screen.app").available() then
    return nil
  end
  local choice =
    { settings.model or settings.degree and "mars" or "auto", degree = settings.degree }
  local wanted = { models = { choice }, level = settings.level, seed = settings.seed }
  local plan = require("sobolab.ui.dashboard.settings").of_table(data, wanted)
  plan.analysis = { dependent = settings.dependent }
  local shown = require("sobolab.ui.dashboard").run(plan)
  return shown and shown.rows == data.rows and shown or nil
end

local function is_much_worse(result, earlier)
  local missed = 1 - earlier.q2
  return 1 - result.q2 > math.min(4 * missed + 3e-4, 2 * missed + 0.01)
end

-- Among many outputs, the last race's winners are reused for as long as they do about as well.
local function by_surrogate(part, output, options)
  local data, outputs = training_for(part, output, options.groups), #part.runs.declared.y
  local settings = {
    model = options.model,
    degree = options.degree,
    level = options.level,
    seed = options.seed,
    dependent = options.dependent,
    like = outputs > ALWAYS_RACED and part.raced or nil,
  }
  local result = options.live and watch(data, settings) or analysis.run(data, settings)
  local raced = settings.like
  options.live = nil
  if
    raced
    and is_much_worse(result, raced)
    and part.races < ALWAYS_RACED + outputs / OUTPUTS_A_RACE
  then
    settings.like = nil
    result = analysis.run(data, settings)
  end
  if not settings.like then
    part.raced, part.races = result, (part.races or 0) + 1
  end
  failed_runs.add_notes(part.runs, data, result.notes)
  return result
end

local function by_design(part, output, options)
  local settings = { y = output, level = options.level }
  settings.method = options.method ~= "morris" and options.method or nil
  local result = public[settings.method and "sobol" or "morris"](part.runs, settings)
  result.output, result.rows =
    output, #(arrays.complete_rows { part.runs:column(output) } or part.runs)
  return result
end

local FOR_SURROGATES = { "model", "degree", "groups", "dependent", "live" }

-- Trajectories were made for screening, unless an option asks for shares of variance.
local function is_screening(runs, found, options)
  for _, key in ipairs(lists.concat(FOR_SURROGATES, { "method", "by", "report" })) do
    if options[key] ~= nil then
      return false
    end
  end
  local design = recognise(runs:select(found.x).columns)
  return design and design.kind == "morris" and design.strays <= #runs / 10
end

local function refuse_mixture(options)
  for _, key in ipairs(options.method and FOR_SURROGATES or {}) do
    if options[key] ~= nil then
      failure.usage("a method estimates from the design of the runs, and so takes no %s", key)
    end
  end
end

local function resolve_groups(runs, groups)
  local resolved = {}
  for name, members in pairs(groups) do
    resolved[name] = columns.resolve(runs, members, "the group " .. tostring(name))
  end
  return resolved
end

---One output or group that cannot be analysed becomes a note, as long as another can.
---@param runs Table
---@param found Roles from gather.roles
---@param options table checked
---@return Results
function gather.run(runs, found, options)
  refuse_mixture(options)
  local all = results.new(runs, found)
  runs = gather.settle(runs, found, all.notes)
  if is_screening(runs, found, options) then
    options.method = "morris"
    table.insert(all.notes, "The rows are a Morris design; --model auto gives shares of variance.")
  end
  options.seed, options.groups =
    seed.draw(options.seed), options.groups and resolve_groups(runs, options.groups)
  local parts, work = parts_of(runs, found.by), options.method and by_design or by_surrogate
  local count, first_failure = #parts * #found.y, nil
  local stage <close> = count > 1 and job.stage(text.count(count) .. " analyses") or nil
  if count == 1 then
    results.add(all, work(parts[1], found.y[1], options), parts[1].by)
  end
  for done = 0, count > 1 and count - 1 or -1 do
    local part, output = parts[done // #found.y + 1], found.y[done % #found.y + 1]
    stage.fraction = done / count
    local finished, outcome = pcall(work, part, output, options)
    if not finished and type(outcome) ~= "string" then
      error(outcome, 0)
    end
    first_failure = first_failure or not finished and outcome
    results.add(all, finished and outcome or { output = output, failure = outcome }, part.by)
  end
  return all[1] and results.finish(all) or error(first_failure, 0)
end

return gather
