-- Putting a question to the user: on a terminal as a list to pick from, and elsewhere as an exit
-- with a command for each answer.
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local question = require "sobolab.analysis.interpret.question"
local shell_words = require "sobolab.base.shell_words"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local picker = {}

local MOST_LISTED = 12

---An answer as words of the command line.
---@param options table<string, string>
---@return string[]
function picker.words(options)
  local words = {}
  for _, key in ipairs(question.keys(options)) do
    lists.extend(words, { (#key > 1 and "--" or "-") .. key:gsub("_", "-"), options[key] })
  end
  return words
end

---@param asked Question
---@param words string[]
local function refuse(asked, words)
  local lines = {}
  for _, answer in ipairs(asked.several and { asked.answers[2] } or asked.answers) do
    if answer.meaning and not asked.outputs then
      table.insert(lines, ("If %s:"):format(answer.meaning))
    end
    table.insert(
      lines,
      "  sobolab " .. shell_words.join(lists.concat(words, picker.words(answer.options)))
    )
  end
  local advice = asked.several and "; name one with -y, or analyse them all:"
    or asked.outputs and "; name it with -y:"
    or "."
  failure.usage("%s%s\n%s", asked.doubt, advice, table.concat(lines, "\n"))
end

---@param asked Question
local function show(asked)
  local entries = asked.outputs
    or lists.map(asked.answers, function(answer)
      return answer.meaning
    end)
  local sentence = asked.outputs and asked.doubt or asked.doubt:gsub("^the ", "The ")
  io.stderr:write(text.safe(sentence), ".\n")
  for position, entry in ipairs(entries) do
    if position < MOST_LISTED or position == #entries then
      io.stderr:write(("%4d  %s\n"):format(position, text.safe(entry)))
    elseif position == MOST_LISTED then
      io.stderr:write("      ...\n")
    end
  end
end

---A number from the list; or, for outputs, several numbers or any columns as -y takes them.
---@param runs Table
---@param asked Question
---@param typed string
---@return table<string, string>? options nil for no answer
local function understand(runs, asked, typed)
  if not typed:find("%S") then
    return asked.several and asked.answers[2].options or nil
  elseif not asked.outputs then
    local answer = asked.answers[tonumber(typed)]
    return answer and answer.options or failure.usage("give a number from 1 to %d", #asked.answers)
  end
  local chosen = {}
  for word in typed:gmatch("[^%s,]+") do
    table.insert(chosen, asked.outputs[tonumber(word)] or false)
  end
  local spec = lists.find(chosen, false) and typed or chosen
  return { y = question.abbreviate(runs, columns.resolve(runs, spec, "that")) }
end

---@return string? line nil at the end of input
local function read_line()
  while not job.wait(nil, { 0 })[0] do
    job.raise_interrupt()
  end
  return io.read("l")
end

---@param runs Table
---@param asked Question
---@param words string[] the command line so far
---@return table<string, string> options the answer
function picker.ask(runs, asked, words)
  local prompt = asked.several
      and "Which shall I analyse? Give numbers or names, or press Enter for all: "
    or asked.outputs and "Which is it? Give a number, or any column's name: "
    or "Which is it? Give a number: "
  if not (system.terminal_size(0) and system.terminal_size(1) and system.terminal_size(2)) then
    refuse(asked, words)
  end
  show(asked)
  while true do
    io.stderr:write(prompt)
    local typed = read_line() or refuse(asked, words)
    local understood, options = pcall(understand, runs, asked, typed)
    if not understood then
      io.stderr:write(text.safe((tostring(options):gsub("^that: ", ""))), "\n")
    elseif options then
      return options
    end
  end
end

return picker
