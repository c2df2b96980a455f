-- The driver of `analyze`: each output of a table, in each group of its rows.
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failed_runs = require "sobolab.analysis.interpret.failed_runs"
local failure = require "sobolab.base.failure"
local fractions = require "sobolab.analysis.designs.fractions"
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
local screen = require "sobolab.measures.screen"
local seed = require "sobolab.base.seed"
local sobol = require "sobolab.measures.sobol"
local stages = require "sobolab.analysis.stages"
local surrogate = require "sobolab.models.surrogate"
local sweeps = require "sobolab.analysis.designs.sweeps"
local text = require "sobolab.base.text"

local analyze = {}

---@class AnalyzeOptions: StageOptions, ReadingOptions
---@field groups? table<string, Columns>
---@field method? string
---@field live? fun(data: Training, options: StageOptions): Analysis? shows the first analysis as it
---grows, and gives it if it was finished

---@class History what the earlier outputs of a group of rows leave for the next
---@field selected? Analysis the last for which surrogates were selected afresh
---@field warm_start? WarmStart its surrogates
---@field selections integer how many there have been

local ALWAYS_SELECTED, OUTPUTS_A_SELECTION = 4, 10
local FOR_SURROGATES = { "model", "degree", "groups", "dependent", "noise", "weights", "live" }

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

---@param found Analysis
---@param earlier Analysis
---@return boolean
local function is_much_worse(found, earlier)
  local missed = 1 - earlier.q2
  return 1 - found.q2 > math.min(4 * missed + 3e-4, 2 * missed + 0.01)
end

---Among many outputs, the last selection's winners are reused for as long as they do about as well.
---@param data Training
---@param settings StageOptions
---@param history History
---@param outputs integer
---@return Analysis
local function with_reuse(data, settings, history, outputs)
  if history.selected and outputs > ALWAYS_SELECTED then
    settings.warm_start = history.warm_start
    local found = stages.run(data, settings)
    local may_select = history.selections < ALWAYS_SELECTED + outputs / OUTPUTS_A_SELECTION
    if not (may_select and is_much_worse(found, history.selected)) then
      return found
    end
    settings.warm_start = nil
  end
  local found, warm_start = stages.run(data, settings)
  history.selected, history.warm_start = found, warm_start
  history.selections = history.selections + 1
  return found
end

---@param part TablePart
---@param output string
---@param options AnalyzeOptions
---@param history History
---@param limit? Limit
---@return Indices
local function by_surrogate(part, output, options, history, limit)
  local data, live = parts.training(part, output, options), options.live
  local settings = {
    model = options.model,
    degree = options.degree,
    level = options.level,
    seed = options.seed,
    dependent = options.dependent,
    noise = options.noise,
    questions = options.questions,
  }
  options.live = nil
  lists.extend(data.limits, { limit })
  local found = live and live(data, settings)
    or with_reuse(data, settings, history, #part.runs.declared.y)
  found.rows = data.table_rows or found.rows
  return found
end

---The way to analyse a part's outputs. Designs from which no surrogate can learn get their own.
---@param part TablePart
---@param options AnalyzeOptions
---@return fun(output: string): Indices
local function plan_for(part, options)
  parts.prepare(part)
  local runs, history = part.runs, { selections = 0 }
  local names = runs.declared.x
  local x = runs:select(names).columns
  local swept = not arrays.complete_rows(x) and sweeps.find(names, x)
  local fraction = not (swept or part.reading.weights) and fractions.find(x)
  return function(output)
    local y = runs:column(output)
    if swept and not y:levels() then
      questions.refuse(options, "these rows change one input at a time")
      return sweeps.analyse(swept, runs, output)
    elseif fraction and not (y:levels() or arrays.complete_rows { y } or options.groups) then
      questions.refuse(options, "these rows are a fractional factorial")
      return fractions.analyse(fraction, runs, output, options.level or 0.95)
    end
    return by_surrogate(
      part,
      output,
      options,
      history,
      fraction and fractions.limit(fraction, names) or nil
    )
  end
end

---@param part TablePart
---@param output string
---@param options AnalyzeOptions
---@return Indices
local function by_design(part, output, options)
  failed_runs.refuse_infinite_inputs(part.runs, part.runs.declared.x, output)
  local settings = { y = output, level = options.level }
  local found
  if options.method == "morris" then
    found = screen(part.runs, settings)
  else
    settings.method = options.method
    found = sobol(part.runs, settings)
  end
  found.output = output
  found.rows = #(arrays.complete_rows { part.runs:column(output) } or part.runs)
  return found
end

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

---@param output string
---@param work fun(...): Indices
---@param ... any
---@return Indices|Unanalysed
local function attempt(output, work, ...)
  local finished, outcome = pcall(work, ...)
  if finished then
    return outcome
  elseif failure.is_ordinary(outcome) then
    return { output = output, failure = outcome }
  end
  error(outcome, 0)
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
  local stage <close> = count > 1 and job.stage(text.count(count) .. " analyses") or nil
  for _, part in ipairs(split) do
    local analyse = not options.method and plan_for(part, options)
    for _, output in ipairs(roles.y) do
      if stage then
        stage.fraction = #all.entries / count
      end
      local found = analyse and attempt(output, analyse, output)
        or attempt(output, by_design, part, output, options)
      asked = ask_about_counter(reading, found)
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

return analyze
