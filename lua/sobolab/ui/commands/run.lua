-- sobolab run: a user's program, once for each row of a design.
local admission = require "sobolab.run.simulator.admission"
local aiming = require "sobolab.run.simulator.aiming"
local campaigns = require "sobolab.run.simulator.campaign"
local check = require "sobolab.base.check"
local chosen_rows = require "sobolab.analysis.interpret.chosen_rows"
local designs = require "sobolab.data.designs"
local event = require "sobolab.analysis.answers.event"
local events = require "sobolab.bind.events"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local keeper = require "sobolab.bind.keeper"
local lists = require "sobolab.base.lists"
local overwrite = require "sobolab.base.overwrite"
local programs = require "sobolab.run.simulator.program"
local public = require("sobolab.base.environment").public
local replicates = require "sobolab.run.simulator.replicates"
local seed = require "sobolab.base.seed"
local settings = require "sobolab.base.settings"
local shell_words = require "sobolab.base.shell_words"
local slurm = require "sobolab.run.simulator.slurm"
local system = require "sobolab.bind.system"
local table_file = require "sobolab.run.simulator.table_file"
local text = require "sobolab.base.text"

local command = {
  summary = "run your own program on a design, and analyse it",
  operands = "--inputs FILE -n N --command CMD -o FILE",
  details = [[
Runs CMD once for each row of a design, writes the table of runs, and analyses it.
{NAME} in CMD or in a template becomes that input's value; no shell is involved.
The outputs are the numbers on the last line printed, or lines of NAME = VALUE;
-y finds named ones anywhere in the text, and --read takes them from a file.
Each run has a folder under FILE.runs, and is recorded there as it ends: the same
command goes on after any interruption, and a larger N adds to the runs.]],
}

local MOST_RUNS, FAILURES_LISTED = 10000000, 3

local function row_set(value, label)
  local rows = {}
  for word in (value .. ","):gmatch("([^,]*),") do
    rows[check.integer(1)(tonumber(word) or word, label)] = true
  end
  return rows
end

command.options = {
  { "--inputs", "a SALib parameter file, or Lua that returns inputs{...}", value = "FILE" },
  { "-n", "the number of runs in all", value = "N", number = check.integer(1, MOST_RUNS) },
  { "--command", "the program and its arguments", value = "CMD" },
  { "-o", "the table to write, as CSV or .tsv", value = "FILE" },
  { "--template", "fill this in, in each run's folder", value = "FILE", many = true },
  {
    "--read",
    "take the outputs from this file of the run's",
    value = "FILE",
    check = programs.options.read,
  },
  { "-y", "the outputs' names, between commas", value = "NAMES", many = true },
  {
    "--design",
    "sobol (the default), lhs, random, saltelli or morris",
    value = "D",
    check = designs.options.design,
  },
  { "--first-order", "leave out a Saltelli design's second-order runs" },
  { "--levels", "of a Morris design's grid (4)", value = "N", number = designs.options.levels },
  {
    "--replicates",
    "runs of each row, each with its own {seed}",
    value = "R",
    number = check.integer(2, MOST_RUNS),
  },
  {
    "--jobs",
    "runs at a time; by default, one a core",
    short = "-j",
    value = "N",
    number = check.integer(1, 1024),
  },
  { "--timeout", "fail a run after so many seconds", value = "S", number = check.positive },
  {
    "--tolerance",
    "stop once every interval is this narrow",
    value = "W",
    number = check.probability,
  },
  {
    "--above",
    "choose runs for the probability of y > T",
    value = "T",
    number = check.number(),
  },
  { "--below", "or of y < T; --tolerance is then relative", value = "T", number = check.number() },
  { "--retry", "run the failed runs again" },
  {
    "--if-changed",
    "keep or restart, if the program has changed",
    value = "WORD",
    check = programs.options.if_changed,
  },
  { "--only", "do just these runs, and write no table", value = "ROWS", check = row_set },
  { "--clean", "remove the files that good runs leave" },
  { "--no-analysis", "end with the command for the analysis instead" },
  { "--live", "watch the dashboard as the runs finish" },
  { "--slurm", "submit the runs as a job array" },
  {
    "--sbatch",
    "options for sbatch, as '--time=30 --mem=2G'",
    value = "WORDS",
    check = shell_words.split,
  },
  { "--tasks", "the most tasks in the array (1000)", value = "N", number = check.integer(1) },
  { "--detach", "submit, and do not wait" },
  {
    "--task",
    "do this task's runs, as the array's script asks",
    value = "I",
    number = check.integer(1),
  },
}

local FOR_EACH_TASK = {
  "--inputs",
  "-n",
  "--command",
  "-o",
  "--template",
  "--read",
  "-y",
  "--design",
  "--first-order",
  "--levels",
  "--replicates",
  "--timeout",
  "--clean",
}

local function check_call(options, operands)
  if operands[1] then
    failure.usage("run takes no operand, such as %s; put the whole command in quotes", operands[1])
  end
  for _, flag in ipairs { "--inputs", "-n", "--command", "-o" } do
    if not options[flag:match("%a+")] then
      failure.usage("run needs %s: sobolab run %s", flag, command.operands)
    end
  end
  for _, key in ipairs { "sbatch", "tasks", "detach" } do
    if options[key] and not options.slurm then
      failure.usage("--%s goes with --slurm", key)
    end
  end
  for _, key in ipairs { "tolerance", "live" } do
    for _, other in ipairs({ "shard", "only", "detach" }) do
      local may_resume = other == "detach" and (options.above or options.below)
      if options[key] and options[other] and not may_resume then
        failure.usage("--%s follows the whole design, so it cannot go with --%s", key, other)
      end
    end
  end
  if options.task and options.slurm then
    failure.usage("--task is for the array's own script; did you mean --tasks?")
  elseif options.tolerance and options.design == "morris" then
    failure.usage("--tolerance is for shares of variance, which a Morris design does not give")
  elseif
    options.o == "-"
    or options.o:lower():find("%.json$")
    or keeper.real_path(options.o .. "/")
  then
    failure.usage("-o must name a file for the table, such as runs.csv")
  end
end

---@param options table
---@param given Inputs
---@return Aim?
local function aim_of(options, given)
  if not event.is_asked(options) then
    return nil
  end
  local flag = options.above and "--above" or "--below"
  for _, other in ipairs { "shard", "only", "live", "replicates" } do
    if options[other] then
      failure.usage(
        "%s chooses each batch from those before, so it cannot go with --%s",
        flag,
        other
      )
    end
  end
  if options.design and options.design ~= "sobol" and options.design ~= "random" then
    failure.usage("%s starts from a sobol or a random design, not %s", flag, options.design)
  elseif given.correlation then
    failure.usage("%s needs independent inputs; run the design, then analyze %s", flag, flag)
  elseif lists.find(given.names, chosen_rows.COLUMN) then
    failure.usage("%s adds a column called %s, so no input may be", flag, chosen_rows.COLUMN)
  end
  return { above = options.above, below = options.below, jobs = options.jobs }
end

-- Nothing is written until all of this has passed.
local function prepare(given, options)
  local design, outputs = designs.of_command(given, options), {}
  for name in table.concat(options.y or {}, ","):gmatch("[^,%s][^,]*") do
    outputs[#outputs + 1] = name
  end
  local count = options.replicates and replicates.attach(design, options.replicates, options.n)
  local program = programs.new(given, {
    command = programs.options.command(options.command, "--command"),
    outputs = programs.options.outputs(outputs, "-y"),
    template = options.template,
    read = options.read,
    timeout = options.timeout,
    seed_column = options.replicates and replicates.COLUMN,
  })
  return program, design, count or select(2, design:span(options.n))
end

local function task_words(options)
  local words = { "run", "--seed=" .. settings.seed }
  for _, flag in ipairs(FOR_EACH_TASK) do
    local given = options[flag:match("%a.*"):gsub("%-", "_")]
    for _, value in ipairs(type(given) == "table" and given or { given }) do
      words[#words + 1] = value == true and flag or flag .. "=" .. value
    end
  end
  if options.if_changed == "keep" then -- no task may restart
    table.insert(words, "--if-changed=keep")
  end
  return words
end

local function report_runs(campaign, path)
  local failed, ledger = campaign.batch:failed(campaign.runs), campaign.ledger
  local earlier = campaign.reused > 0 and (" (%s from before)"):format(text.count(campaign.reused))
  local place = ledger.names and path and ", in " .. path
  campaign.say(campaign:summary() .. (earlier or "") .. (place or "") .. ".")
  for position = 1, math.min(#failed, FAILURES_LISTED) do
    campaign.say("  " .. campaign:describe_failure(failed[position]))
  end
  if failed[1] then
    local advice = "What they printed is in folders such as %s; --retry runs them again."
    campaign.say(advice:format(ledger:folder_of(failed[1])))
    local copy = campaign.batch.program.placed.copies[1]
    if copy and not ledger.names then
      local hint = "Each run had a copy of %s; if it needs the files beside it, write {here}/%s."
      campaign.say(hint:format(copy.name, copy.from:sub(#campaign.batch.program.here + 2)))
    end
  end
end

local function report_tolerance(campaign)
  local width = ("the widest interval is %.3f"):format(campaign.width)
  if campaign.width <= campaign.tolerance then
    return campaign.say(("That is enough: %s."):format(width))
  elseif campaign.unanalysed[1] then
    width = "there are no intervals for " .. text.join(campaign.unanalysed, 6)
  end
  campaign.say(("The tolerance is not met: %s. A larger -n goes on."):format(width))
end

---@param campaign Campaign
---@param aim Aim
local function report_aim(campaign, aim)
  if aim.output and #campaign.ledger.names > 1 then
    campaign.say(("The runs were chosen for the first output, %s."):format(aim.output))
  end
  local width = aim.found and aiming.relative_width(aim.found) or math.huge
  local state = width < math.huge and ("the interval is %.2g times the probability"):format(width)
    or aim.found and "the fit does not cross the threshold"
    or aim.problem
    or "there are too few runs to choose any"
  if aim.is_met then
    campaign.say(("That is enough: %s."):format(state))
  elseif campaign.tolerance and width <= campaign.tolerance then
    campaign.say(
      "The interval is narrow enough, but no batch has confirmed it. A larger -n goes on."
    )
  elseif campaign.tolerance then
    campaign.say(("The tolerance is not met: %s. A larger -n goes on."):format(state))
  end
end

local function analyse(campaign, runs, options)
  local x, y = campaign.batch.program.inputs.names, campaign:outputs(runs)
  y = campaign.aim and { y[1] } or y
  local abbreviate = require("sobolab.analysis.interpret.question").abbreviate
  local words = { "sobolab", "analyze", options.o, "--inputs", options.inputs }
  words = lists.concat(words, { "-x", abbreviate(runs, x), "-y", abbreviate(runs, y) })
  words = lists.concat(words, options.seed and { "--seed", tostring(options.seed) } or {})
  local seeds = options.replicates and replicates.COLUMN
  lists.extend(words, seeds and { "--seed-column", seeds } or {})
  for _, key in ipairs { "above", "below" } do
    lists.extend(words, options[key] and { "--" .. key, text.exact_number(options[key]) } or {})
  end
  if not options.no_analysis then
    local asked = { inputs = options.inputs, x = x, y = y, seed = campaign.seed }
    asked.above, asked.below, asked.seed_column = options.above, options.below, seeds
    local done, caught =
      failure.try(require("sobolab.ui.commands.analyze").run, asked, { options.o })
    job.raise_interrupt()
    if not done then
      campaign.say("There is no analysis: " .. caught.message)
    end
  end
  campaign.say(
    ("To analyse them%s: %s"):format(
      options.no_analysis and "" or " again",
      shell_words.join(words)
    )
  )
end

local function carry_out(campaign, options)
  if options.slurm then
    slurm.attach(campaign, {
      words = task_words(options),
      sbatch = options.sbatch,
      tasks = options.tasks,
      jobs = options.jobs,
      detach = options.detach,
    })
  end
  if options.live and require("sobolab.ui.screen.app").available() then
    require("sobolab.ui.dashboard.of_campaign").run(campaign)
  else
    campaign:run()
  end
end

local function conclude(campaign, options)
  local finished, caught = failure.try(carry_out, campaign, options)
  if options.only then
    report_runs(campaign)
    return finished and 0 or error(caught)
  end
  if not finished then
    events.clear() -- so that the table can be written after Ctrl-C
  end
  local saved, runs = failure.try(campaign.save, campaign, options.o)
  report_runs(campaign, saved and options.o)
  if not (finished and saved) then
    campaign.say("The same command goes on from here.")
    error(finished and runs or caught)
  elseif #runs < #campaign.all and campaign.aim then
    campaign.say("Once this batch has finished, the same command chooses the next.")
  elseif #runs < #campaign.all then
    local note = "The design has %s; once all have finished, the same command analyses them."
    campaign.say(note:format(text.count(#campaign.all, "run")))
  elseif not campaign:outputs(runs)[1] then
    failure.raise("no run gave an output; sobolab run --help says how outputs are read")
  else
    if campaign.aim then
      report_aim(campaign, campaign.aim)
    elseif campaign.tolerance then
      report_tolerance(campaign)
    end
    analyse(campaign, runs, options)
  end
end

local function open_ledger(folder, program, design, options)
  table_file.refuse_foreign(options.o, folder)
  return admission.open(folder, program, design, {
    if_changed = options.if_changed,
    retry = options.retry,
    on_node = options.task ~= nil,
    ask = failure.usage,
    spell = function(answer)
      return "--if-changed " .. answer
    end,
  })
end

local function report_restart(ledger, options)
  local note = "The earlier runs are set aside in " .. ledger.earlier
  if options.if_changed == "restart" and system.file_size(options.o) then
    note = ("%s, and their table as %s"):format(note, overwrite.set_aside(options.o))
  end
  io.stderr:write(text.safe(note), ".\n")
end

function command.run(options, operands)
  check_call(options, operands)
  local given, folder = public.data.inputs(options.inputs), options.o .. ".runs"
  local aim = aim_of(options, given)
  local valid, program, design, count = failure.try(prepare, given, options)
  job.raise_interrupt()
  if not valid then
    failure.usage("%s", (program.message:gsub("^sample: ", "")))
  elseif options.task then
    options.only = row_set(slurm.rows_of(folder, options.task), "--task")
  end
  local ledger <close> = open_ledger(folder, program, design, options)
  if ledger.earlier then
    report_restart(ledger, options)
  end
  if not options.only then
    table_file.protect(options.o, ledger, program.columns)
  end
  local campaign = campaigns.new(program, ledger, design, {
    n = count,
    jobs = options.jobs or options.slurm and 1 or nil,
    seed = seed.draw(options.seed),
    clean = options.clean,
    retry = options.retry,
    tolerance = options.tolerance,
    aim = aim,
    shard = options.shard,
    only = options.only,
  })
  if program.unused[1] and not options.only then
    campaign.say(("Note: the program is not given %s."):format(text.join(program.unused, 6)))
  end
  return conclude(campaign, options)
end

return command
