-- sobolab analyze TABLE
local analyze = require "sobolab.analysis.analyze"
local answers = require "sobolab.result.answers"
local arguments = require "sobolab.base.arguments"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local outcome = require "sobolab.ui.explorer.outcome"
local reader = require "sobolab.data.table.reader"
local session = require "sobolab.ui.explorer.session"
local settings = require "sobolab.base.settings"
local shell_words = require "sobolab.base.shell_words"
local spelling = require "sobolab.data.table.option"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"
local to_json = require "sobolab.result.json"
local unanswered = require "sobolab.ui.unanswered"

local command = {
  summary = "which inputs drive the output of a table of runs",
  operands = "TABLE",
  details = [[
Estimates each input's share of the variance of an output, with intervals.
TABLE has one run a row: text, perhaps compressed, .xlsx or .npy; - is standard
input. The output is the column that the others explain, unless -y names it.
COLS are names between commas, a:d for a range, or @3 for a position.]],
}

local yes_or_no = check.choice { "yes", "no" }

local function group(value, label)
  return value:find("^[^=]+=.") and value or check.reject(value, label, "NAME=COLS")
end

---@param value string
---@param label string
---@return string
local function setting(value, label)
  return value:find("^.+=.") and value or check.reject(value, label, "NAME=VALUE or NAME=LOW:HIGH")
end

local function page(value, label)
  return value:lower():find("%.html?$") and value
    or check.reject(value, label, "a name that ends in .html")
end

local function picture(value, label)
  local is_image = value:lower():find("%.svg$")
    or value:lower():find("%.png$")
    or value:lower():find("%.pdf$")
  return is_image and value or check.reject(value, label, "a name that ends in .svg, .png or .pdf")
end

command.options = {
  { "-y", "the outputs", value = "COLS", many = true },
  { "-x", "the inputs; by default, the other columns", value = "COLS", many = true },
  { "--skip", "columns to leave out", value = "COLS", many = true },
  { "--by", "one analysis for each value of this column", value = "COL", many = true },
  { "--run", "rows with the same value here are one run", value = "COL" },
  { "--time", "this counts the steps of each run; or none", value = "COL" },
  { "--seed-column", "this holds the runs' random seeds; or none", value = "COL" },
  { "--weights", "this holds the rows' weights; or none", value = "COL" },
  { "--failed", "this output or status marks a failed run; or none", value = "CODE", many = true },
  { "--group", "treat these inputs as one", value = "NAME=COLS", many = true, check = group },
  { "--outputs", "a second table, with the outputs", value = "TABLE" },
  { "--inputs", "their distributions: SALib's format, or Lua", value = "FILE" },
  {
    "--model",
    table.concat(analyze.models, ", "),
    value = "M",
    check = analyze.options.model,
  },
  { "--degree", "the surrogate's degree", value = "N", number = analyze.options.degree },
  {
    "--method",
    "saltelli, jansen, morris, ... on such a design",
    value = "M",
    check = analyze.options.method,
    words = function()
      return analyze.methods
    end,
  },
  { "--level", "of the intervals; 0.95 by default", value = "P", number = analyze.options.level },
  {
    "--dependent",
    "yes, no or auto: are the inputs tied?",
    value = "WORD",
    check = check.choice { "yes", "no", "auto" },
  },
  {
    "--noise",
    "none or auto: is the output free of noise?",
    value = "WORD",
    check = analyze.options.noise,
  },
  { "--above", "how likely is an output above this?", value = "T", number = analyze.options.above },
  { "--below", "or below this; with both, between", value = "T", number = analyze.options.below },
  {
    "--what-if",
    "fix an input, or narrow it to LOW:HIGH",
    value = "NAME=V",
    many = true,
    check = setting,
  },
  { "--measures", "any of delta, pawn, prcc", value = "NAMES", check = analyze.options.measures },
  { "--save", "save the fit, for sobolab predict", value = "FILE" },
  { "--live", "open the explorer first" },
  { "--plot", "save a figure: .svg, .png or .pdf", value = "FILE", check = picture },
  { "--report", "save a page with the results", value = "FILE.html", check = page },
  { "--categories", "read these numbers as categories", value = "COLS", many = true },
  { "--missing", "this also means a missing value", value = "WORD", many = true },
  {
    "--separator",
    "a comma, ; or |, or tab or space",
    value = "S",
    check = reader.options.separator,
  },
  { "--decimal", "point or comma", value = "MARK", check = reader.options.decimal },
  { "--header", "yes or no: does a line name the columns?", value = "WORD", check = yes_or_no },
  { "--sheet", "of a workbook: its name, or @2", value = "NAME" },
  { "--outputs-sheet", "the same, for --outputs", value = "NAME" },
  {
    "--encoding",
    "of text that is not UTF-8, such as latin1",
    value = "E",
    check = reader.options.encoding,
  },
  { "--verbatim", "plain CSV from a program: mend nothing" },
}

-- From the words of the shell to the options of data.read and analyze.
local function translate(options)
  local truth = { yes = true, no = false }
  options.header, options.dependent = truth[options.header], truth[options.dependent]
  local settings_given = options.what_if
  options.what_if = settings_given and {}
  for _, entry in ipairs(settings_given or {}) do
    local name, value = entry:match("^(.+)=(.*)$")
    if options.what_if[name] then
      failure.usage("--what-if names %s twice", name)
    end
    options.what_if[name] = value
  end
  options.groups = options.group and {}
  for _, entry in ipairs(options.group or {}) do
    local name, members = entry:match("^([^=]+)=(.*)$")
    options.groups[name] = lists.concat(options.groups[name], { members })
  end
end

local function command_line(options, path)
  local words = { "analyze", path }
  for _, option in ipairs(lists.concat(command.options, arguments.common)) do
    local given = options[option[1]:match("%a.*"):gsub("-", "_")]
    for _, value in ipairs(option.many and given or { given }) do
      words[#words + 1] = option[1]
      words[#words + 1] = option.value
        and (type(value) == "table" and table.concat(value, ",") or tostring(value))
    end
  end
  return words
end

local function print_results(all)
  if settings.format == "json" then
    print(to_json(all))
  elseif settings.format == "table" then
    print(all)
  else
    all:table():save("-")
    local notes = lists.copy(all.table_notes)
    for _, entry in ipairs(all.entries) do
      for _, note in ipairs(entry.notes or { entry.failure }) do
        notes[#notes + 1] = (#all.entries > 1 and entry.title .. ": " or "") .. note
      end
      lists.extend(notes, { answers.in_brief(entry) })
    end
    for _, note in ipairs(notes) do
      io.stderr:write("Note: ", text.safe(note), "\n")
    end
  end
end

---Reads the table that a command line names.
---@param options table
---@param operands string[]
---@param name string the command's
---@return Exploration
local function open(options, operands, name)
  if #operands ~= 1 then
    failure.usage(
      operands[1] and "%s takes one table; a second one, of outputs, goes after --outputs"
        or "%s needs a table: sobolab %s runs.csv",
      name,
      name
    )
  elseif operands[1] == "-" and options.outputs == "-" then
    failure.usage("only one table can come from standard input")
  elseif options.report and options.method == "morris" then
    failure.usage("--report shows shares of variance, which --method morris does not give")
  end
  translate(options)
  return session.open(operands[1], options)
end

---@param options table
---@param operands string[]
---@return Results?
---@return Question?
function command.results(options, operands)
  local attempt = open(options, operands, "analyze").attempt
  attempt:finish()
  return attempt.results, attempt.question
end

---@param all Results
---@param options table
---@param title? string of the report
---@param repeated? string the command that repeats it
function command.write_files(all, options, title, repeated)
  if options.save then
    require("sobolab.result.saving").write_all(all, options.save)
  end
  if options.plot then
    all:plot():save(options.plot)
  end
  if options.report then
    require("sobolab.result.report").html(all, options.report, title, repeated)
  end
end

---@param options table
---@param operands string[]
---@param name string the command's
---@return Exploration
---@return string[] words that repeat its analysis
function command.start(options, operands, name)
  local words = command_line(options, operands[1])
  spelling.in_shell = true
  return open(options, operands, name), words
end

---@return boolean
local function has_screen()
  return require("sobolab.ui.screen.app").available()
end

---Questions go to the explorer, if somebody is there to answer.
---@param state Exploration
---@param words string[]
local function finish(state, words)
  while not state.attempt.results do
    if state.attempt.failure then
      failure.raise("%s", state.attempt.failure)
    elseif state.attempt.question then
      unanswered(state.attempt.question, words)
    end
    state.attempt:finish()
    local is_attended = system.terminal_size(0) and system.terminal_size(2)
    if state.attempt.question and is_attended and has_screen() then
      require("sobolab.ui.explorer").show(state, true)
    end
  end
end

---Finishes the analysis, prints it, and writes the files that the options name.
---@param state Exploration
---@param options table
---@param words string[]
---@return Results
function command.conclude(state, options, words)
  finish(state, words)
  local is_changed = state.history[1] or next(state.asked)
  local all = is_changed and outcome.results(state) or assert(state.attempt.results)
  print_results(all)
  local drawn = not options.seed and all[1].seed
  lists.extend(words, drawn and { "--seed", tostring(drawn) } or {})
  local repeated = is_changed and outcome.script(state)
    or shell_words.join(lists.concat({ "sobolab" }, words))
  command.write_files(all, options, state.name, repeated)
  return all
end

---@param options table
---@param operands string[]
function command.run(options, operands)
  local state, words = command.start(options, operands, "analyze")
  if options.live and has_screen() then
    require("sobolab.ui.explorer").show(state)
  end
  command.conclude(state, options, words)
end

return command
