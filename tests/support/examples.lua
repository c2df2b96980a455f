-- Running the examples of the help and of the manual.
local source = require "sobolab.ui.prompt.source"
local t = require "support.test"
local terminal = require "support.terminal"

local examples = {}

local FULL_SCREEN = {
  "%f[%w_]watch%s*[({]",
  "%f[%w_]dashboard%s*[({]",
  "live%s*=%s*true",
  "%-%-live",
  "sobolab demo",
  "sobolab learn",
  "scripts/run demo",
  "scripts/run learn",
}

local count = 0

---A new empty folder.
function examples.folder()
  count = count + 1
  local path = t.path("example" .. count)
  t.shell("mkdir " .. t.quote(path))
  return path
end

---Joins one-line examples into a script. Some are bare expressions, as typed at the prompt.
---@param statements string[]
function examples.script(statements)
  local lines = {}
  for _, code in ipairs(source.split(table.concat(statements, "\n"))) do
    lines[#lines + 1] = source.classify(code) == "expression" and "show(" .. code .. "\n)" or code
  end
  return table.concat(lines, "\n")
end

local function needs_terminal(code)
  for _, pattern in ipairs(FULL_SCREEN) do
    if code:find(pattern) then
      return true
    end
  end
end

-- Each full-screen view that opens is left with q, and a prompt that follows it with Ctrl-D.
local function run_on_terminal(words, folder)
  local term <close> = terminal.start { folder = folder, table.unpack(words) }
  term:expect(function(screen)
    if term:state("alternate_on") == "1" then
      term:keys("q")
    elseif screen:find("sobolab> q*$") then
      term:keys("C-u", "C-d")
    end
    return term:status()
  end)
  return { status = term:finish(), stderr = term:screen() }
end

---Runs the executable, which must succeed; on a terminal if `code` opens the full screen.
---@param words string[]
---@param folder string
---@param code string the example that it will run
function examples.run(words, folder, code)
  local run = needs_terminal(code) and run_on_terminal(words, folder)
    or t.shell(("cd %s && %s"):format(t.quote(folder), t.command(words)))
  t.equal(run.status, 0, run.stderr)
end

return examples
