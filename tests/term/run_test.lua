-- `sobolab run` on a terminal.
local t = require "support.test"
local terminal = require "support.terminal"
local workplace = require "support.workplace"

local HELD = [[
  test $run != 5 || { echo 'mesh too coarse' >&2; exit 1; }
  while test $run = 20 && test ! -e ../../go; do sleep 0.05; done
  answer]]

local function start(work, ...)
  return terminal.start {
    folder = work.folder,
    width = 100,
    height = 30,
    table.unpack(work:words(24, "--jobs=2", ...)),
  }
end

t.test("the dashboard follows the unbroken runs, and leaving it does not stop them", function()
  local work = workplace(HELD)
  local term <close> = start(work, "--live")
  term:expect("23 of 24 runs, 1 failed")
  term:expect("run 5 exited with status 1")
  t.contains(term:expect("n = 19 of 24"), "Indices")
  term:keys("q")
  term:expect("The runs go on")
  work:write("go", "")
  t.equal(term:finish(), 0)
  term:expect("Shares of the variance of y", { history = true })
  assert(term:restored())
  t.equal(work:table().y:count(), 23)
end)

t.test("progress shows, and Ctrl-C leaves the finished runs in the table", function()
  local work = workplace(HELD)
  local term <close> = start(work)
  term:expect("23 of 24 runs, 1 failed")
  term:keys("C-c")
  t.equal(term:finish(), 130)
  term:expect("The same command goes on")
  t.equal(#work:table(), 23)
end)

t.test("on a terminal that curses does not know, --live does the runs without a screen", function()
  local work = workplace()
  local term <close> = terminal.start {
    folder = work.folder,
    env = { TERM = "no-such-terminal" },
    table.unpack(work:words(4, "--live", "--no-analysis")),
  }
  t.equal(term:finish(), 0)
  t.equal(work:table().y:count(), 4)
end)

t.test(
  "CSV on a terminal has its control characters spelt out, and in a file keeps them",
  function()
    local work = workplace()
    work:write("odd.lua", [[return inputs{{"a\27[31m", dist.choice{"b\27[2J", "c"}}}]])
    local words = { "sample", "--inputs=odd.lua", "-n=2", "--format=csv" }
    local term <close> = terminal.start { folder = work.folder, table.unpack(words) }
    t.equal(term:finish(), 0)
    t.contains(term:expect("x1b[31m"), "b\\x1b[2J")
    t.contains(work:shell(t.command(words)).stdout, "b\27[2J")
  end
)
