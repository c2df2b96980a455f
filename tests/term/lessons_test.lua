-- Every step of every lesson, turned by its keys in a terminal of 80 by 24.
local claims = require "support.lessons"
local lesson = require "sobolab.ui.lesson"
local lists = require "sobolab.base.lists"
local t = require "support.test"
local terminal = require "support.terminal"

local function position_of(knob, wanted)
  for position, value in ipairs(knob.values) do
    if value == wanted then
      return position
    end
  end
  error(("%s has no value %s"):format(knob.name, wanted))
end

-- The numbers in a line, but not those in names such as x1.
local function numbers_in(line)
  local numbers = {}
  for word in line:gmatch("%-?%f[%w][%w.]+") do
    numbers[#numbers + 1] = tonumber((word:gsub("%.$", "")))
  end
  return numbers
end

local function words_of(screen)
  return (screen:gsub("`", ""):gsub("%s+", " "))
end

-- A frame may be read when half drawn, so this waits for all its parts at once.
local function expect_all(term, parts)
  term:expect(function(screen)
    for _, part in ipairs(parts) do
      if not words_of(screen):find(words_of(part), 1, true) then
        return false
      end
    end
    return true
  end)
end

-- Presses the keys that set the knobs, and waits for the screen to show what the script gives.
local function turner(term, step)
  local starts = {}
  for number, knob in ipairs(step.knobs) do
    starts[number] = knob.value
  end
  return function(values)
    local keys = {}
    for number, knob in ipairs(step.knobs) do
      local wanted = values[knob.name] or starts[number]
      local turns = position_of(knob, wanted) - position_of(knob, knob.value)
      for _ = 1, math.abs(turns) do
        keys[#keys + 1] = turns > 0 and "Up" or "Down"
      end
      keys[#keys + 1], knob.value = "Tab", wanted
    end
    term:keys(table.unpack(keys))
    local shown = lesson.run(step)
    assert(shown.figure and shown.lines[1], "a step needs a figure and some numbers")
    expect_all(term, { "┤", "│ " .. table.concat(shown.lines, " │ │ ") .. " │" })
    return numbers_in(table.concat(shown.lines, " "))
  end
end

for number, each in ipairs(lesson.course()) do
  t.test(("the lesson %s shows what it claims"):format(each.name), function()
    local term <close> = terminal.start { "learn", each.name }
    t.equal(#claims[each.name], #each)
    for position, step in ipairs(each) do
      if step.predict then
        expect_all(term, { step.predict.question })
        term:keys(string.char(96 + lists.find(step.predict.choices, step.predict.answer)))
        term:expect("As you predicted: " .. step.predict.answer)
      end
      expect_all(term, {
        ("%d.%d  %s"):format(number, position, step.title),
        table.concat(step.text, " "),
        "╭ ↑↓ " .. step.knobs[1].name,
      })
      if position == 1 or not t.sanitized then
        claims[each.name][position](turner(term, step))
      end
      term:keys("Right")
    end
    term:expect("Sobolab lessons")
    term:keys("q")
    t.equal(term:finish(), 0)
    assert(term:restored())
  end)
end

t.test("the menu, jumps and going back", function()
  local term <close> = terminal.start { "learn" }
  term:expect("Derivatives against variance")
  term:keys("Down", "Enter")
  term:expect("2.1  What an interaction is")
  term:keys("4")
  term:expect("2.4  The two side by side")
  term:keys("1", "Left")
  term:expect("1.6  Predict")
  term:keys("g")
  term:enter("slopes on")
  term:expect("7.5  Predict")
  term:keys("m", "4", "NPage", "q")
  term:expect("sobolab learn mars:2")
end)

t.test("a step asks for a prediction before it shows anything, and only once", function()
  local term <close> = terminal.start { "learn", "total:2" }
  local screen = term:expect("over 0.5")
  assert(not (screen:find("slices cannot see") or screen:find("┤")), screen)
  term:keys("e", "Down", "Enter")
  term:expect("You said: about 0.3. The answer: exactly 0")
  term:keys("Left", "Right")
  term:expect("first-order index of x3: 0.00")
  term:keys("5", "Space")
  term:expect("The answer: it falls towards 0")
end)

t.test("a student's own file is typed once, and holds in every step", function()
  local path = t.path("my runs.csv")
  local x = fn.formula("x1 + x2"):sample(30, { seed = 1 })
  data.new({ { "stress", 3 * x.x1 + x.x2 }, { "load", x.x1 }, { "width", x.x2 } }):save(path)
  local term <close> = terminal.start { "learn", "table", folder = path:match("^(.*)/") }
  term:expect("= file")
  term:enter("=nowhere.csv")
  term:expect("cannot")
  term:enter("=my runs.csv")
  term:keys("Tab")
  term:enter("=stress")
  term:expect("is an input or another output")
  term:keys("Tab")
  term:enter("=load,width")
  term:expect("30 runs, 2 inputs")
  term:keys("4")
  term:expect("across load")
end)

t.test("a wide screen has the code beside the figure, and takes clicks", function()
  local term <close> =
    terminal.start { "learn", "2:4", width = 200, height = 60, env = { TERM = "xterm-256color" } }
  expect_all(term, { "add up to 0.40, the totals to 1.60", "│ b = 3 ", "▸ 4  The two side" })
  term:type("\27[<0;88;2M")
  expect_all(term, { "add up to 1.00, the totals to 1.00", "│ b = 0 " })
  term:resize(40, 12)
  term:expect("f shows the figure")
  term:keys("f")
  term:expect("┤")
end)

t.test("the code on show is saved, and goes to the prompt and back", function()
  local term <close> = terminal.start { "learn", "total:1" }
  term:expect("slopes: -1, 1 and 3")
  term:enter("=2.25")
  term:expect("slopes: -1.25, 1 and 3.25")
  term:keys("s", "s")
  term:expect("Saved total-1-2.lua and total-1-2.svg")
  t.contains(t.read(term.folder .. "/total-1.svg"), "x3 = -1")
  t.contains(t.sobolab({ term.folder .. "/total-1.lua" }).stdout, "slopes: -1.25, 1 and 3.25")
  term:keys("c")
  term:expect("│ b = 2.25 ")
  term:keys("c", "p")
  term:expect("sobolab>")
  term:enter("fn, plot = nil; print(f(0, 100, 1))")
  term:expect("325")
  term:keys("C-d")
  term:expect("1 of 5")
  term:keys("Up")
  term:expect("slopes: -1.5, 1 and 3.5")
end)

local OWN = [=[
return {
  title = "Mine",
  { title = "Endless", knobs = { { "forever", { true, false } } }, code = [[
    while forever do math.sqrt(2) end
    print("it ended")]] },
  { title = "Broken", knobs = { { "n", range(1, 3) } }, code = [[
    print(n * 111)
    assert(n ~= 1, "too few")]] },
}]=]

t.test("a teacher's lesson survives endless and failing code, and is read again", function()
  local path = t.write("mine.lua", OWN)
  local term <close> = terminal.start { "learn", path }
  term:expect("computing")
  term:keys("Up")
  term:expect("it ended")
  term:keys("Right")
  term:expect("mine.lua:8: too few")
  term:keys("a")
  term:expect("333")
  t.write("mine.lua", "return {")
  term:keys("r")
  term:expect("mine.lua:1:")
  t.write("mine.lua", (OWN:gsub("n ~= 1", "true")))
  term:keys("r")
  term:expect("111")
  term:keys("Left", "C-c")
  t.equal(term:finish(), 130)
  assert(term:restored())
end)
