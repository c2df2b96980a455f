-- The driver of `analyze`: each output of a table, in each group of its rows.
local analyse_outputs = require "sobolab.analysis.outputs"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local parts = require "sobolab.analysis.interpret.parts"
local pick_freeze = require "sobolab.measures.pick_freeze"
local question = require "sobolab.analysis.interpret.question"
local read = require "sobolab.analysis.interpret.reading"
local questions = require "sobolab.analysis.answers.questions"
local reader = require "sobolab.data.table.reader"
local recognise = require "sobolab.data.recognise"
local results = require "sobolab.result.set"
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local text = require "sobolab.base.text"

local analyze = {}

---@class AnalyzeOptions: StageOptions, ReadingOptions
---@field groups? table<string, Columns>
---@field method? string

local FOR_SURROGATES = { "model", "degree", "groups", "dependent", "noise", "weights" }

analyze.models = lists.concat({ "auto" }, surrogate.names)
analyze.methods = lists.concat(pick_freeze.methods, { "morris" })

---Checkers for the options of an analysis, besides those that give roles.
analyze.options = {
  by = columns.spec,
  run = columns.spec,
  time = columns.spec,
  seed_column = columns.spec,
  weights = columns.spec,
  failed = reader.options.missing,
  groups = check.table,
  model = check.choice(analyze.models),
  degree = check.integer(1),
  method = check.choice(analyze.methods),
  level = check.probability,
  dependent = check.that(function(value)
    return type(value) == "boolean" or value == "auto"
  end, 'true, false or "auto"'),
  noise = check.choice { "auto", "none" },
  seed = check.seed,
}
maps.update(analyze.options, questions.options)
lists.extend(FOR_SURROGATES, questions.NAMES)

---Trajectories were made for screening, unless an option asks for shares of variance.
---@param runs Table
---@param roles Roles
---@param options AnalyzeOptions
---@return boolean
local function is_screening(runs, roles, options)
  for _, key in ipairs(lists.concat(FOR_SURROGATES, { "method", "by", "report" })) do
    if options[key] ~= nil then
      return false
    end
  end
  local design = recognise(runs:select(roles.x).columns)
  return design ~= nil and design.kind == "morris" and design.strays <= #runs / 10
end

---@param options AnalyzeOptions
local function refuse_mixture(options)
  for _, key in ipairs(FOR_SURROGATES) do
    if options.method and options[key] ~= nil then
      failure.usage("a method estimates from the design of the runs, and so takes no %s", key)
    end
  end
end

---@param runs Table
---@param groups table<string, Columns>
---@return table<string, string[]>
local function resolve_groups(runs, groups)
  local resolved = {}
  for name, members in pairs(groups) do
    resolved[name] = columns.resolve(runs, members, "the group " .. tostring(name))
  end
  return resolved
end

---A counter that explains the output is a drift if its name says that it counts. Otherwise it may
---be an input that was swept.
---@param reading Reading
---@param found Indices|Unanalysed
---@return Question?
local function ask_about_counter(reading, found)
  local counter = found.drift and found.data.counter
  if not counter or counter.is_named then
    return nil
  end
  local runs, roles = reading.runs, reading.roles
  local x = columns.without(runs.names, columns.without(runs.names, roles.x, { counter.name }))
  local y = question.abbreviate(runs, roles.y)
  local doubt =
    "%s counts up like a run number, yet explains %.0f%% of %s, so it is an input or the \z
    runs drifted"
  return {
    doubt = doubt:format(counter.name, 100 * found.drift.share, found.output),
    answers = {
      {
        meaning = counter.name .. " is an input",
        options = { x = question.abbreviate(runs, x), y = not reading.is_widened and y or nil },
      },
      { meaning = "it only numbers the runs", options = { skip = counter.name } },
    },
  }
end

---An output or group that the rows do not allow becomes a note, as long as another can be analysed.
---@param reading Reading
---@param options AnalyzeOptions checked
---@param on_analysis? fun(found: Indices) is given each as soon as it is made
---@return Results? results
---@return Question? question
function analyze.reading(reading, options, on_analysis)
  refuse_mixture(options)
  local all, roles = results.new(reading), reading.roles
  options = maps.copy(options)
  if is_screening(reading.runs, roles, options) then
    options.method = "morris"
    table.insert(all.notes, "The rows are a Morris design; --model auto gives shares of variance.")
  end
  options.seed = seed.draw(options.seed)
  options.groups = options.groups and resolve_groups(reading.runs, options.groups)
  local split = parts.split(reading)
  local count = #split * #roles.y
  options.questions = questions.of(options, count)
  options.for_predictions = lists.any(questions.NAMES, function(name)
    return options[name] ~= nil
  end)
  local stage <close> = count > 1 and job.stage(text.count(count) .. " analyses") or nil
  local done = 0
  ---@param found? Indices
  local function advance(found)
    done = done + 1
    if found and on_analysis then
      on_analysis(found)
    end
    if stage then
      stage.fraction = done / count
    end
  end
  for _, part in ipairs(split) do
    for _, found in ipairs(analyse_outputs(part, options, advance)) do
      local asked = ask_about_counter(reading, found)
      if asked then
        return nil, asked
      end
      found.notes = found.notes and lists.concat(part.by and part.notes, found.notes)
      results.add(all, found, part.by)
    end
  end
  if not all[1] then
    failure.raise("%s", all.entries[1].failure)
  end
  lists.extend(all.notes, not roles.by and split[1].notes or {})
  return results.finish(all)
end

---@param runs Table
---@param options AnalyzeOptions checked
---@return Results? results
---@return Question? question
function analyze.table(runs, options)
  refuse_mixture(options)
  local reading, asked = read(runs, options)
  if not reading then
    return nil, asked
  end
  return analyze.reading(reading, options)
end

---In Lua, an analysis that stands alone is given as itself, with what its set knew of the table.
---@param all Results
---@return Indices|Results
function analyze.for_lua(all)
  if #all.entries > 1 or all.roles.by then
    return all
  end
  all[1].notes = lists.concat(all[1].notes, all.table_notes)
  all[1].dropped, all[1].skipped = all.dropped, all.skipped
  return all[1]
end

return analyze
