-- Choosing among several outputs: by asking on a terminal, or else by giving the command to run.
local columns = require "sobolab.table.columns"
local failure = require "sobolab.failure"
local job = require "sobolab.job"
local roles = require "sobolab.table.roles"
local shell_words = require "sobolab.shell_words"
local system = require "sobolab.bind.system"
local text = require "sobolab.text"

local picker = {}

local MOST_LISTED = 12

local function refuse(runs, names, words)
  failure.usage(
    "%s all look like outputs; name one with -y, or analyse them all:\n  sobolab %s -y %s",
    text.join(names, 6),
    shell_words.join(words),
    shell_words.join { roles.abbreviate(runs, names) }
  )
end

local function list(names)
  io.stderr:write("The other columns explain each of these, so they look like outputs:\n")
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
  return chosen[1] and columns.resolve(runs, chosen, "that") or names
end

local function read_line()
  while not job.wait(nil, { 0 })[0] do
    job.raise_interrupt()
  end
  return io.read("l")
end

---@param runs Table
---@param names string[] the columns that look like outputs
---@param words string[] the command line
---@return string[] chosen
function picker.choose(runs, names, words)
  local can_ask = system.terminal_size(0) and system.terminal_size(1) and system.terminal_size(2)
  if can_ask then
    list(names)
  end
  while can_ask do
    io.stderr:write("Which shall I analyse? Give numbers or names, or press Enter for all: ")
    local answer = read_line()
    local understood, chosen = pcall(interpret, runs, names, answer or "")
    if answer and understood then
      return chosen
    end
    can_ask = answer and io.stderr:write(text.safe((tostring(chosen):gsub("^that: ", ""))), "\n")
  end
  refuse(runs, names, words)
end

return picker
