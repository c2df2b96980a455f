-- Running one input: its value, its error, and its place in the transcript.
local chunks = require "sobolab.base.chunks"
local events = require "sobolab.bind.events"
local failure = require "sobolab.base.failure"
local help = require "sobolab.ui.help"
local output = require "sobolab.base.output"
local pretty = require "sobolab.base.pretty"
local source = require "sobolab.ui.prompt.source"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"
local transcript = require "sobolab.ui.prompt.transcript"

local evaluate = {}

local inputs = {} ---@type {code: string, line?: integer}[] by the number in their chunk's name

local function cut_to_screen(shown)
  local _, height = text.terminal_width(1)
  local _, breaks = shown:gsub("\n", "")
  if not height or breaks < math.max(height, 24) then
    return shown
  end
  local kept, finish = math.max(height - 3, 5), 0
  for _ = 1, kept do
    finish = shown:find("\n", finish + 1, true)
  end
  local note = ("... %s; show(_) prints them"):format(text.count(breaks + 1 - kept, "more line"))
  return shown:sub(1, finish) .. text.styled(note, "dim", 1)
end

local function is_quiet(code)
  return code:find(";%s*$") or code:find("^%s*show%s*%b()%s*$") or code:find("^%s*show%s*%b{}%s*$")
end

local function display(values, code)
  if values.n == 0 or is_quiet(code) then
    return
  end
  local brief = values.n == 1 and type(values[1]) == "function" and help.brief(values[1])
  print(brief or cut_to_screen(pretty.values(table.unpack(values, 1, values.n))))
end

-- A typed input has no file, so its line is quoted instead, unless it is the one just typed.
local function placed(message)
  local number, line, cause = message:match("^input (%d+):(%d+): (.*)$")
  local input = inputs[tonumber(number)]
  if not input then
    local start = not message:find("^[^\n:]+:%d+: ") and inputs[#inputs].line
    return start and ("stdin:%d: %s"):format(start, message) or message
  elseif input.line then
    return ("stdin:%d: %s"):format(input.line + line - 1, cause)
  elseif input == inputs[#inputs] and not input.code:find("\n") then
    return cause
  end
  local quoted = input.code:gsub("[^\n]*\n", "", line - 1):match("^%s*([^\n]*)")
  return ("%s\n  at line %d: %s"):format(cause, line, quoted)
end

local function report(caught)
  output.fresh_line()
  local message = placed(caught.message):gsub("[^\n]+", text.safe)
  if caught.partial ~= nil then
    message = message .. "; the result so far is in _"
    rawset(_G, "_", caught.partial)
  end
  -- The carriage return covers the terminal's own ^C.
  local lead = caught.kind == "interrupt" and "\r" or text.styled("error:", "red", 2) .. " "
  io.stderr:write(lead, message, "\n")
end

local function copy_globals()
  local copy = {}
  for name, value in next, _G do
    copy[name] = value
  end
  return copy
end

local function may_have_changed_things(code, globals)
  for name, value in next, _G do
    if not rawequal(globals[name], value) and value == value then
      return true
    end
  end
  return code:find("%f[%w_]do%f[^%w_]") or code:find("%f[%w_]repeat%f[^%w_]")
end

local function is_about_the_prompt(code)
  return code:find("^%s*help%s*[(\"']") or code:find("^%s*save_script%s*[(\"']")
end

local function as_script(code, values, is_expression)
  if not is_expression then
    return values.n > 0 and "_ = show((function()\n" .. code .. "\nend)())" or code
  elseif values.n == 0 then
    return code
  end
  local closing = code:find("%-%-") and "\n)" or ")"
  return (is_quiet(code) and "_ = (" or "_ = show(") .. code:gsub(";%s*$", "") .. closing
end

local function execute(code, kind)
  local name = "=input " .. #inputs
  local chunk, problem = chunks.load(kind == "expression" and "return " .. code or code, name)
  local values = table.pack((chunk or failure.raise("%s", problem))())
  if values.n > 0 then
    rawset(_G, "_", values[1])
  end
  if not is_about_the_prompt(code) then
    transcript.add(as_script(code, values, kind == "expression"))
  end
  return values
end

local function run(code)
  local kind = source.classify(code)
  code = kind == "statements" and source.keep_locals(code) or code
  local globals, draws = copy_globals(), system.random_state(math.random)
  local finished, outcome = failure.try(execute, code, kind)
  if finished then
    return failure.try(display, outcome, code)
  elseif outcome.kind == "interrupt" then
    transcript.add_interrupted(code)
  elseif kind == "statements" and may_have_changed_things(code, globals) then
    transcript.add_failed(code)
    return false, outcome
  end
  system.random_state(math.random, draws) -- the script leaves it out, so it must draw nothing
  return false, outcome
end

local function ask(question)
  print(help.answer(question))
end

---Runs one complete input, and prints its values or its error.
---@param code string
---@param line? integer where it starts in piped input
---@return boolean succeeded
function evaluate.input(code, line)
  local question = code:match("^%s*%?(.*)$")
    or code:match("^%s*([%w_.:]+)%?%s*$")
    or code:find("^%s*help%s*$") and ""
  inputs[#inputs + 1] = { code = code, line = line }
  local finished, caught
  if question then
    finished, caught = failure.try(ask, question)
  else
    finished, caught = run(code)
  end
  local leaving = events.pending() and (line or events.pending() ~= events.SIGINT)
  if not finished and not leaving then
    report(caught)
  end
  return finished
end

return evaluate
