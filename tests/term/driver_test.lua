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
  local code = "print('ready'); print(io.read():upper(), require('sobolab.text').terminal_width(1))"
  local term <close> = terminal.start { "-e", code, width = 60, height = 10 }
  term:expect("ready")
  term:keys("C-z")
  term:expect("[suspended]")
  term:resize(50, 12)
  term:enter("")
  term:enter("-a;")
  term:expect("-A;     50      12", { history = true, colours = true })
end)
