-- Signals and the progress line, as a script meets them on a terminal.
local t = require "support.test"
local terminal = require "support.terminal"

t.test("Ctrl-C ends a script with status 130", function()
  local term <close> = terminal.start { "-e", "print('looping'); while true do end" }
  term:expect("looping")
  term:keys("C-c")
  t.equal(term:finish(), 130)
  term:expect("sobolab: interrupted")
  assert(term:restored())
end)

t.test("a script reads the terminal across Ctrl-Z and a resize", function()
  local code =
    "print('ready'); print(io.read():upper(), require('sobolab.base.text').terminal_width(1))"
  local term <close> = terminal.start { "-e", code, width = 60, height = 10 }
  term:expect("ready")
  term:keys("C-z")
  term:expect("[suspended]")
  term:resize(50, 12)
  term:enter("")
  term:enter("-a;")
  term:expect("-A;     50      12", { history = true, colours = true })
end)

local WORK = [[
  local job = require "sobolab.base.job"
  local stage <close> = job.stage("counting")
  local function work_until_enter()
    repeat
      stage.fraction = 0.25
    until job.wait(0.05, {0})[0]
    io.read()
  end
]]

t.test("long work shows its progress, which makes way for what is printed", function()
  local code = WORK
    .. "work_until_enter() print('one') work_until_enter() io.stderr:write('two\\n')"
  local term <close> = terminal.start { "-e", "os.execute('stty -echo')", "-e", code }
  term:expect("25%")
  assert(term:screen():find("^counting .* 25%% .* left$"))
  term:enter("")
  term:expect("one\ncounting")
  term:enter("")
  t.equal(term:finish(), 0)
  term:expect_gone("counting")
  t.equal(term:screen(), "one\ntwo")
end)

t.test("progress never covers an unfinished line, and is not drawn on a dumb terminal", function()
  local busy = "local start = job.now() repeat job.wait(0.05) until job.now() > start + 0.7 "
  for code, env in pairs {
    ["io.write('so ') io.flush() " .. busy] = {},
    [busy .. "io.write('so ')"] = { TERM = "dumb" },
  } do
    local term <close> = terminal.start { "-e", WORK .. code .. " print('far')", env = env }
    t.equal(term:expect("far"), "so far")
  end
end)
