-- sobolab paper: runs the scripts of scripts/paper/.
local check = require "sobolab.base.check"
local choices = require "sobolab.ui.experiment.choices"
local experiment = require "sobolab.ui.experiment"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local settings = require "sobolab.base.settings"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local function load_script(path, environment)
  return assert(load(files.read(path, 1), "@" .. path:match("[^/]*$"), "t", environment))
end

-- Each script runs only as far as its call of `experiment`, which gives away its plan.
local function all_plans()
  local plans, folder = {}, system.root:gsub("[][*?\\]", "\\%0") .. "/scripts/paper"
  local environment = setmetatable({ experiment = coroutine.yield }, { __index = _G })
  for position, path in ipairs(system.glob(folder .. "/*.lua")) do
    plans[position] = coroutine.wrap(load_script(path, environment))()
    plans[position].path, plans[position].full = path, plans[position].full or {}
  end
  table.sort(plans, function(a, b)
    return (a.title:match("%d%.%d") or "~") .. a.name < (b.title:match("%d%.%d") or "~") .. b.name
  end)
  return plans
end

-- The plans that a word in lower case names: "4.2", "fig.4.1b", "table4.1", or part of a title.
local function plans_named(word, plans)
  local wanted = word:gsub("%.lua$", ""):gsub("^(%a+)[%s._]*(%d%.)", "%1-%2")
  wanted = wanted:gsub("^fig%-", ""):gsub("(%d)[abc]$", "%1"):gsub("^follow%-?ups?", "followup")
  local by_name, by_title, names = {}, {}, {}
  for position, plan in ipairs(plans) do
    if plan.name == wanted or plan.name == "figure-" .. wanted then
      return { plan }
    end
    names[position] = plan.name
    by_name[#by_name + 1] = plan.name:find(wanted, 1, true) and plan or nil
    by_title[#by_title + 1] = plan.title:lower():find(wanted, 1, true) and plan or nil
  end
  return by_name[1] and by_name
    or by_title[1] and by_title
    or failure.usage("the paper has no %s%s", word, check.hint(wanted, names))
end

local function choose(operands)
  local plans, chosen, taken = all_plans(), {}, {}
  local words = table.concat(operands, " "):lower()
  for _, kind in ipairs { "figure", "fig%.?", "table", "section" } do
    words = words:gsub("(" .. kind .. ") (%d)", "%1%2")
  end
  for word in (operands[1] and words or "all"):gmatch("[^%s,]+") do
    for _, plan in ipairs(word == "all" and plans or plans_named(word, plans)) do
      chosen[#chosen + 1], taken[plan] = not taken[plan] and plan or nil, true
    end
  end
  return chosen[1] and chosen or failure.usage("name a figure; sobolab paper --list shows them")
end

local function list(plans, full)
  local rows = {}
  for _, plan in ipairs(plans) do
    rows[#rows + 1] = text.styled(text.pad(plan.name, 23), "bold", 1) .. plan.title
    local words = choices.describe(choices.in_force(plan, { full = full }))
    for _, line in ipairs(text.wrap(words, (text.terminal_width(1) or 80) - 23)) do
      rows[#rows + 1] = (" "):rep(23) .. text.styled(line, "dim", 1)
    end
  end
  print(table.concat(rows, "\n"))
end

-- Any --full and --set go into the copy, ahead of the arguments that it will be given.
local function print_script(plans, options)
  if plans[2] then
    failure.usage("--script needs one figure, as in: sobolab paper 4.2 --script")
  end
  local words = { options.full and '"--full", ' or "" }
  choices.parse(options.set or {}, plans)
  for _, assignment in ipairs(options.set or {}) do
    words[#words + 1] = ('"--set", %q, '):format(assignment)
  end
  io.stdout:write((files.read(plans[1].path, 1):gsub("\n}, %f[.]", function(closing)
    return closing .. table.concat(words)
  end, 1)))
end

local function print_tally(finished)
  local rows = { { "experiment", "claims", "confirmed" } }
  for _, each in ipairs(finished) do
    local confirmed = experiment.claims({ each }):where { verdict = "confirmed" }
    rows[#rows + 1] = { each.name, tostring(#each.claims), tostring(#confirmed) }
  end
  print(table.concat(text.align(rows), "\n"))
end

local function run_scripts(plans, options)
  local requests, finished, for_people = {}, {}, settings.format == "table"
  for position, plan in ipairs(plans) do
    local set = choices.parse(options.set or {}, { plan, table.unpack(plans) })
    requests[position] = { full = options.full, set = set, o = options.o, quiet = not for_people }
  end
  for position, plan in ipairs(plans) do
    local _ <close> = job.stage(plan.name)
    math.randomseed(settings.seed) -- so that each gives what it would give alone
    local ended, outcome = failure.try(load_script(plan.path, _G), requests[position])
    if not ended and outcome.kind ~= "stop" then
      error(outcome)
    end
    finished[#finished + 1] = ended and outcome or nil
    if ended and for_people and plans[2] then
      print("\n")
    end
  end
  if finished[1] and not for_people then
    experiment.print_data(finished, settings.format)
  elseif finished[2] then
    print_tally(finished)
  end
end

local function script_names()
  local names = {}
  for position, plan in ipairs(all_plans()) do
    names[position] = plan.name
  end
  return names
end

local function run(options, operands)
  local plans = choose(operands)
  if options.list then
    list(plans, options.full)
  elseif options.script then
    print_script(plans, options)
  else
    run_scripts(plans, options)
  end
end

---@type Command
return {
  summary = "replay the paper's experiments, and test its claims",
  operands = "[FIGURE...]",
  details = 'Replay "Accuracy of data-based sensitivity indices" (Bassine, Cooley, Jutz and\n'
    .. "Mitchell), and print each of its claims beside what is measured. FIGURE is a\n"
    .. "number such as 4.2, or part of a name: table, frequency, followup. Without one,\n"
    .. "every experiment runs.",
  options = {
    { "--list", "show the experiments and their settings" },
    { "--script", "print the script, to edit and run" },
    table.unpack(choices.options),
  },
  words = script_names,
  run = run,
}
