-- The prompt: reads inputs from the terminal or from a pipe, and runs them.
local complete = require "sobolab.ui.prompt.complete"
local editor = require "sobolab.bind.editor"
local evaluate = require "sobolab.ui.prompt.evaluate"
local events = require "sobolab.bind.events"
local job = require "sobolab.base.job"
local output = require "sobolab.base.output"
local source = require "sobolab.ui.prompt.source"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local prompt = {}

local FIRST_STEPS = {
  { "f = fn.ishigami()", "a test function of three inputs" },
  { "sobol(f)", "the share of its variance that each one drives" },
  { "analyze(f:sample(500))", "the same from 500 runs alone, with intervals" },
  { "watch{fn = f}", "watch the estimates settle as the runs grow" },
  { 'analyze(data.read "runs.csv")', "your own table of runs" },
}

local function banner()
  local rows = {}
  for position, step in ipairs(FIRST_STEPS) do
    rows[position] = { "  " .. text.styled(step[1], "cyan", 2), step[2] }
  end
  return table.concat({
    text.styled("Sobolab " .. system.version, "bold", 2)
      .. ": which inputs drive this output, and how sure can I be?",
    "This is a Lua prompt. Try these, one after another:\n",
    table.concat(text.align(rows, { true, true }), "\n"),
    "\nhelp() lists everything, ?sobol explains a name, Tab completes, Ctrl-D leaves.\n\n",
  }, "\n")
end

local function history_path()
  local home = os.getenv("HOME")
  local path = os.getenv("SOBOLAB_HISTORY") or home and home .. "/.sobolab_history"
  return path ~= "" and path or nil
end

local function is_farewell(code)
  local word = code:match("^%s*(%a+)%s*$") or code:match("^%s*(%a+)%(%)%s*$")
  return (word == "exit" or word == "quit") and _G[word] == nil
end

local function is_unfinished(inputs)
  return inputs[1] and source.classify(inputs[#inputs]) == "incomplete"
end

-- Reads lines until they are complete. Gives nil at the end of input, and "" for a dropped one.
local function read_typed()
  local typed
  repeat
    -- Readline must be told which bytes take no room.
    local label = text.styled(typed and "     ..." or "sobolab>", "green", 1)
    local line = editor.read(label:gsub("\27.-m", "\1%0\2") .. " ", function(before_cursor)
      return complete.find((typed and typed .. "\n" or "") .. before_cursor)
    end)
    if not line then
      return (typed or events.pending()) and "" or nil
    end
    typed = (typed and typed .. "\n" or "") .. line
  until not is_unfinished(source.split(typed))
  return typed
end

local function run_terminal(recalled)
  local history = history_path()
  editor.load_history(history)
  if recalled then
    editor.remember(recalled)
  end
  while true do
    events.clear()
    job.raise_interrupt()
    output.fresh_line()
    local typed = read_typed()
    if not typed then
      return job.raise_interrupt()
    elseif typed:find("%S") then
      editor.remember(typed:match("^.*%S"), history)
    end
    for _, code in ipairs(source.split(typed)) do
      if is_farewell(code) then
        return
      elseif not evaluate.input(code) then
        break
      end
    end
  end
end

local function run_pipe()
  local status, count, code, start = 0, 0, nil, 1
  repeat
    local line = io.stdin:read("l")
    job.raise_interrupt()
    count = count + 1
    line = line and count == 1 and line:gsub("^\u{feff}", ""):gsub("^#!.*", "") or line
    code = code and line and code .. "\n" .. line or code or line
    if code and is_farewell(code) then
      break
    elseif code and not (line and source.classify(code) == "incomplete") then
      status = evaluate.input(code, start) and status or 1
      job.raise_interrupt()
      code, start = nil, count + 1
    end
  until not line
  return status
end

---Runs the prompt until the input ends.
---@param quiet? boolean without the banner
---@param recalled? string what the up arrow gives first
---@return integer status 1 if piped input had an error
function prompt.run(quiet, recalled)
  if not system.terminal_size(0) then
    return run_pipe()
  end
  io.stderr:write(quiet and "" or banner())
  run_terminal(recalled)
  return 0
end

return prompt
