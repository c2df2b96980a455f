-- The dashboard's knobs, in a real terminal.
local t = require "support.test"
local terminal = require "support.terminal"

t.test("keys turn demo's parameters, and the run returns to the same n", function()
  local term <close> =
    terminal.start { "demo", "a*x1 + b*x2, a = 1, b = 1", "--knob", "b=1:3", "--paused" }
  term:expect("[] b=1")
  term:keys("Right", "Right")
  term:expect("n = 58 of")
  term:keys("]", "]", "]")
  term:expect("b  1  2  [3]")
  term:expect(function(screen) -- 9 / (1 + 9)
    return screen:find("n = 58 of") and screen:find("▸x2 [^\n]* %.90")
  end)
  term:keys("P", "]")
  term:expect("a  0  0.25  0.5  1  [2]  4  8")
  term:expect(".69") -- 9 / (4 + 9)
  term:keys("q")
  term:expect("{a = 2, b = 3}", { history = true })
end)
