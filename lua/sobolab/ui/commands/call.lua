-- sobolab call: one request and one reply in JSON, for the Python and R packages.
local arguments = require "sobolab.base.arguments"
local failure = require "sobolab.base.failure"
local json = require "sobolab.base.json"
local replies = require "sobolab.ui.call.replies"
local request = require "sobolab.ui.call.request"
local spelling = require "sobolab.data.table.option"

local COMMANDS = {
  analyze = "sobolab.ui.commands.analyze",
  predict = "sobolab.ui.commands.predict",
  sample = "sobolab.ui.commands.sample",
}

---@param reply table
local function send(reply)
  reply.format = 1
  print(json.encode(reply))
  io.stdout:flush()
end

---@param asked Request
---@param command table
---@return table reply
---@return function? finish what may wait until the reply is sent
local function answer(asked, command)
  local options = request.options(asked, command.options)
  arguments.apply_common(options)
  return replies[asked.command](command, options, asked)
end

---@param operands string[]
---@return integer? status
local function run(_, operands)
  if operands[1] then
    failure.usage("call takes no operand; it reads its request from standard input")
  end
  local asked = request.check(json.decode(io.read("a"), "the request"))
  local command = require(COMMANDS[asked.command])
  spelling.as_argument = true
  local answered, reply, finish = failure.try(answer, asked, command)
  if not answered then
    send { error = request.reworded(reply.message, asked, command.options) }
    return reply.status
  end
  send(reply)
  if finish then
    finish()
  end
  return reply.error and 2 or 0
end

---@type Command
return {
  summary = "answer one request in JSON, as the Python and R packages ask",
  operands = "< REQUEST",
  details = [[
Reads a request for analyze, predict or sample from standard input, and prints
the reply on one line. Both are JSON; the manual's page on clients describes them.]],
  options = {},
  run = run,
}
