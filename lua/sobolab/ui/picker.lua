-- Choosing the output: by asking on a terminal, or else by giving the command to run.
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local roles = require "sobolab.analysis.interpret.roles"
local shell_words = require "sobolab.base.shell_words"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local picker = {}

local MOST_LISTED, MOST_COMMANDS = 12, 4

local function refuse(runs, names, words)
  failure.usage(
    "%s all look like outputs; name one with -y, or analyse them all:\n  sobolab %s -y %s",
    text.join(names, 6),
    shell_words.join(words),
    shell_words.join { roles.abbreviate(runs, names) }
  )
end

local function list(heading, names)
  io.stderr:write(heading, "\n")
  for position, name in ipairs(names) do
    if position < MOST_LISTED or position == #names then
      io.stderr:write(("%4d  %s\n"):format(position, text.safe(name)))
    elseif position == MOST_LISTED then
      io.stderr:write("      ...\n")
    end
  end
end

-- Numbers from the list, or else columns as -y takes them.
local function interpret(runs, names, answer)
  local chosen = {}
  for word in answer:gmatch("[^%s,]+") do
    chosen[#chosen + 1] = names[tonumber(word)] or false
    if not chosen[#chosen] then
      return columns.resolve(runs, answer, "that")
    end
  end
  return chosen[1] and columns.resolve(runs, chosen, "that") or nil
end

local function read_line()
  while not job.wait(nil, { 0 })[0] do
    job.raise_interrupt()
  end
  return io.read("l")
end

-- Gives nil off a terminal, or at the end of input. An empty answer means `default`, if any.
local function ask(runs, names, heading, question, default)
  if not (system.terminal_size(0) and system.terminal_size(1) and system.terminal_size(2)) then
    return nil
  end
  list(heading, names)
  while true do
    io.stderr:write(question)
    local answer = read_line()
    if not answer then
      return nil
    end
    local understood, chosen = pcall(interpret, runs, names, answer)
    if not understood then
      io.stderr:write(text.safe((tostring(chosen):gsub("^that: ", ""))), "\n")
    elseif chosen or default then
      return chosen or default
    end
  end
end

---Which of several outputs to analyse.
---@param runs Table
---@param names string[] the columns that look like outputs
---@param words string[] the command line
---@return string[] chosen
function picker.choose(runs, names, words)
  local heading = "The other columns explain each of these, so they look like outputs:"
  local question = "Which shall I analyse? Give numbers or names, or press Enter for all: "
  return ask(runs, names, heading, question, names) or refuse(runs, names, words)
end

local function refuse_to_guess(rivals, words)
  local commands = {}
  for place = 1, math.min(#rivals, MOST_COMMANDS) do
    commands[place] = "\n  sobolab "
      .. shell_words.join(lists.concat(words, { "-y", rivals[place] }))
  end
  failure.usage(
    "the numbers do not tell which of %s is the output; name it with -y:%s",
    text.join(rivals, 6),
    table.concat(commands)
  )
end

---Which column is the output, when the numbers leave that open.
---@param runs Table
---@param rivals string[] the columns that may be
---@param words string[] the command line
---@return string[] chosen
function picker.identify(runs, rivals, words)
  local heading = "The numbers do not tell which column is the output. The likeliest are:"
  return ask(runs, rivals, heading, "Which is it? Give a number, or any column's name: ")
    or refuse_to_guess(rivals, words)
end

return picker
