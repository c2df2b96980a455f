local t = require "support.test"
local terminal = require "support.terminal"

local SMALL = "fn = fn.ishigami(), from = 50, to = 400, steps = 4, replicates = 2, seed = 1"

local function script(code, options)
  options = options or {}
  options[1], options[2] = "-e", code
  return terminal.start(options)
end

local function watching(more, options)
  return script(("watch{%s, %s}"):format(SMALL, more or "speed = math.huge"), options)
end

local function has_braille(screen)
  return screen:find("\xe2[\xa0-\xa3]")
end

local function matching(pattern)
  return function(screen)
    return screen:find(pattern)
  end
end

local function answer(term, key, title, line)
  term:type(key)
  term:expect(title)
  term:keys("C-u")
  term:enter(line)
end

local function choose(term, key, title, word)
  term:type(key)
  term:expect(title)
  term:enter(word)
end

local function click(term, x, y, button)
  term:type(("\27[<%d;%d;%dM"):format(button or 0, x + 1, y + 1))
  term:type(button and "" or ("\27[<0;%d;%dm"):format(x + 1, y + 1))
end

t.test("demo shows the dashboard, and q leaves its result at the prompt", function()
  local term <close> = terminal.start { "demo", "ishigami", "--paused", "--degree", "3" }
  t.contains(term:expect("Q²"), "MARS degree 3")
  term:keys("q")
  term:expect("sobolab>")
  local scrollback = term:screen { history = true }
  t.contains(scrollback, 'watch{fn = fn.ishigami(), models = {{"mars", degree = 3}}, seed = 1}')
  t.contains(scrollback, "Left at n = 50")
  term:enter("result.n + 1000")
  term:expect("1050")
  term:enter("again = watch{fn = fn.g(), paused = true}")
  term:expect("Convergence") -- first, since the summary above has a Q² too
  term:expect("Q²")
  term:keys("C-z")
  term:expect("[suspended]")
  t.equal(term:state("alternate_on"), "0")
  term:keys("Enter")
  term:expect("Convergence")
  term:keys("q")
  term:expect("fn = fn.g(), models")
  term:enter("#again.names + 1000")
  term:expect("1015")
  term:keys("C-d")
  t.equal({ term:finish(), term:restored() }, { 0, true })
end)

t.test("every panel shows its numbers, and the keys of the view work", function()
  local term <close> = watching()
  term:expect("finished")
  local screen = term:expect("fitted")
  for _, words in ipairs { "1 Convergence", "index error", "rate -", "◆ true", "Effect of x1" } do
    t.contains(screen, words)
  end
  t.between(tonumber(term:expect(matching "Q² 0%.[89]"):match("Q² (%S+)")), 0.8, 1)
  local first, total = screen:match("▸x1 [^\n]-(%.%d%d) %.%d%d%-.-(%.%d%d) %.%d%d%-")
  t.near({ tonumber(first), tonumber(total) }, { 0.314, 0.558 }, 0.1)
  term:keys("o")
  term:expect("▸x2") -- which leads by first index
  term:keys("o", "j")
  term:expect("Effect of x2")
  term:keys("Down", "v")
  term:expect("Residuals by x3")
  term:keys("k", "Up", "v")
  term:expect(matching "Residuals, counted.*Effect of x1.*█.* residual")
  term:keys("1")
  term:expect(matching "50 +100 +200")
  term:keys("l")
  term:expect(matching "100 +150 +200")
  term:keys("1", "Tab")
  term:expect(matching "First indices by n.*x1 × x3 0%.%d+.*Morris.*μ%*")
  term:expect(matching "●x1")
  term:keys("t")
  term:expect("Total indices by n")
  term:keys("2")
  term:expect(matching "%.%d+%-%.%d+ true %.314")
  term:keys("Escape")
  term:expect("Pair interactions")
  term:keys("?")
  term:expect(matching "space shows more.*Morris.*μ%* is the mean size")
  term:keys("Space")
  t.equal(term:expect(matching "choose a function.*ctrl%-l"):find("swap the two"), nil)
  term:keys("z")
  term:expect_gone("esc closes")
end)

t.test("it pauses, steps, scrubs back, changes speed and restarts", function()
  local term <close> = watching("paused = true")
  local at_first = term:expect(matching "n = 50 of 400  paused.*◆ true.*Q²"):match("Q² %S+")
  term:keys("Right", ".")
  term:expect("n = 200 of 400  paused")
  term:expect_gone(at_first)
  term:keys("Left", ",")
  term:expect("n = 50 of")
  term:expect(at_first)
  term:keys("End")
  term:expect("n = 400 of 400  finished")
  term:keys("Home", "-")
  term:expect(matching "n = 50 of.*steps a second: 2")
  term:keys("+", "+", "+", "+")
  term:expect("full speed")
  term:keys("Space")
  term:expect("finished")
  term:keys("Left", "r")
  term:expect("n = 50 of 400  paused")
end)

t.test("everything that is run can be changed, and the last line repeats it", function()
  local term <close> = watching(nil, { width = 160, height = 30 })
  choose(term, "f", "Function", "bore")
  term:expect("8 inputs")
  answer(term, "=", "Formula", "x1 + (")
  term:expect("enter accept") -- it stays open, to be mended
  term:keys("BSpace")
  term:enter("b*x2*x3, b = 4")
  term:expect("x1 + b*x2*x3, 3 inputs")
  answer(term, "p", "b = 4", "c = 1")
  term:expect('no option "c"')
  term:keys("Home", "DC", "b", "Enter")
  term:keys("d", "d", "D")
  term:expect("MARS degree 3")
  answer(term, "M", "Options of fit.mars", "degree = 2, max_terms = 9")
  term:keys("g")
  term:expect("lhs design")
  answer(term, "n", "Noise", "1/10")
  answer(term, "S", "Any whole number", "77")
  answer(term, "N", "Sample sizes", "to = 300, replicates = 3")
  term:expect("noise 0.1, lhs design, 3 replicates, seed 77")
  choose(term, "c", "Compare with", "chaos")
  choose(term, "e", "Estimator", "jansen")
  term:expect(matching "MARS degree 2 vs chaos vs jansen.*finished.*⠒ jansen")
  term:keys("x")
  choose(term, "m", "Surrogate", "lowrank")
  term:expect(matching "MARS degree 2 vs lowrank vs jansen.*finished")
  term:keys("x", "x")
  term:keys("q")
  t.equal(term:finish(), 0)
  local ending = "(Finished[^\n]*)\n *(watch[^\n]*)"
  local summary, line = term:expect(matching(ending), { history = true }):match(ending)
  t.contains(line, 'fn.formula("x1 + b*x2*x3", {noise = 0.1, params = {b = 1}})')
  t.contains(line, '{{"mars", degree = 2, max_terms = 9}, "lowrank"}')
  t.contains(t.sobolab({ "-e", line }).stderr:gsub("Q2", "Q²"), summary)
end)

t.test("each row of a comparison names its method, and wild numbers keep apart", function()
  local term <close> = script(
    'watch{fn = fn.g(), estimator = "saltelli", from = 70, to = 70, replicates = 2, seed = 3}'
  )
  term:expect(matching "finished.*▸x%d+ +MARS 2 [^\n]*\n[^\n]* saltelli ")
  term:keys("2")
  local screen = term:expect(matching "true %.355")
  assert(screen:find(" %-?%d%.%d+ %-?%d?%.%d+[-,]"), screen) -- an estimate beyond 1
  assert(not screen:find("%.%d+%.%d") and not screen:find("%d%-%.?%d+%.?%d*[-,]"), screen)
  for line in screen:gmatch("saltelli [^\n]*true[^\n]*") do
    assert(line:find("true %.%d%d%d │$"), screen)
  end
  term:keys("s", "Enter")
  term:expect("saved figure-1.svg")
  local image = t.read(term.folder .. "/figure-1.svg")
  for _, words in ipairs { "MARS degree 2, first", "saltelli, total", "range of 2 replicates" } do
    t.contains(image, words)
  end
end)

t.test("s saves the figure and its numbers, and asks before it replaces a file", function()
  local term <close> = watching()
  term:expect("finished")
  term:keys("s", "Enter")
  term:expect("saved figure-1.svg and figure-1.csv")
  t.contains(t.read(term.folder .. "/figure-1.svg"), ">Effect of x1</text>")
  t.contains(t.read(term.folder .. "/figure-1.csv"), "Convergence,index error,")
  answer(term, "s", "figure-2.svg", "figure-1.png")
  term:expect("figure-1.csv exists")
  term:keys("Enter")
  term:expect("saved figure-1.png")
  answer(term, "s", "Save", "missing/a.pdf")
  term:expect("No such file")
end)

t.test("300 inputs scroll, and the mouse selects, scrolls and enlarges", function()
  local code = "watch{fn = fn.g{p = 300}, models = {'mars'}, from = 99, to = 99, replicates = 1}"
  local term <close> = script(code, { env = { TERM = "xterm-256color" } })
  term:expect("1-9 of 300")
  term:keys("o", "o")
  term:expect("order of position")
  click(term, 50, 4)
  term:expect("Effect of x3")
  click(term, 50, 4, 65)
  term:expect("Effect of x4")
  term:keys("PageDown", "PageDown")
  term:expect(matching "16%-24 of 300.*▸x24")
  click(term, 10, 5)
  term:expect_gone("Indices")
  click(term, term:screen():match("[^\n]*$"):gsub("↑↓", ".."):find("q quit"), 23)
  t.equal({ term:finish(), term:restored() }, { 0, true })
end)

t.test("it follows the terminal's size, and draws in blocks or ASCII", function()
  local term <close> = watching()
  term:expect("finished")
  term:resize(200, 60)
  term:expect(matching "Convergence.*Residuals.*Pair interactions.*Morris")
  term:resize(30, 8)
  term:expect("Too small: 30x8")
  term:resize(80, 24)
  assert(has_braille(term:expect("fitted")))
  assert(term:screen({ colours = true }):find("38;5;", 1, true))
  term:keys("b")
  term:expect(function(screen)
    return screen:find("▀") and not has_braille(screen)
  end)
  term:keys("b")
  local plain = term:expect(matching "^[\n -~]*$")
  t.shell(("printf '\\033[Hgarbage' >%s"):format(term:state("pane_tty")))
  term:expect("garbage")
  term:keys("C-l")
  term:expect(function(screen)
    return screen == plain
  end)
end)

t.test("without colour or Unicode it is plain, and names stay text", function()
  local code = [[
    local given = inputs{{"幅の寸法", dist.uniform(0, 1)}, {"\27[31mred", dist.uniform(0, 1)}}
    local f = fn.define{inputs = given, block = true, eval = function(a, b) return 2 * a + b end}
    watch{fn = f, to = 60, steps = 2, truth = false}]]
  local term <close> = script(code, { env = { NO_COLOR = "1" } })
  local screen = term:expect(matching "finished.*fitted")
  t.contains(screen, "Effect of 幅の寸法")
  t.contains(screen, "\\x1b[31m")
  for line in screen:gmatch("\n(│[^\n]*)") do
    t.equal(require("sobolab.base.text").width(line), 80, line)
  end
  assert(not term:screen({ colours = true }):find("%[[34]8;5"))
  local ascii <close> = script(code, { env = { LC_ALL = "C", TERM = "vt100" } })
  assert(ascii:expect(matching "finished.*fitted"):find("^[\n -~]*$"))
end)

t.test("a forest, categories and a small screen have every panel too", function()
  local code = [[
    local given = inputs{{"load", dist.normal(0, 1)}, {"alloy", dist.choice{"tin", "zinc"}}}
    local f = fn.define{inputs = given, eval = function(x, a) return a == "tin" and x or 2 - x end}
    watch{fn = f, models = {"forest", trees = 10}, to = 99, steps = 2, truth = false}]]
  local term <close> = script(code, { width = 44, height = 14 })
  term:expect("finished")
  term:keys("6")
  term:expect(matching "load × alloy 0%.%d")
  term:keys("2", "o", "o", "PageDown", "4")
  term:expect(matching "Effect of alloy.*tin +zinc")
end)

t.test("a table is analysed on growing subsets, with interval widths", function()
  local code = [[
    runs = fn.ishigami():sample(120, {seed = 1})
    local found = watch(runs, {models = {"mars", degree = 2}, steps = 2, speed = math.huge})
    print(found.rows .. " rows, " .. #found.history .. " steps")]]
  local term <close> = script(code)
  term:expect(matching "n = 120 of 120  finished.*%.%d%d%-%.%d%d.* width.*fitted")
  term:keys("f")
  term:expect("this is a table of runs")
  term:keys("2", "?")
  t.equal(term:expect("choose a surrogate"):find("choose a function"), nil)
  term:keys("z")
  term:expect_gone("closes")
  term:keys("q")
  t.contains(term:expect("120 rows, 2 steps"), "watch(runs, {")
end)

t.test("a script's own panels follow the run, and may fail alone", function()
  local panels = [[paused = true, panels = {
    {title = "Terms", figure = function(now) print("seen") return plot.bar{["n" .. now.n] = 1} end},
    {title = "Broken", figure = function() error("no good") end}}]]
  local term <close> = watching(panels)
  term:expect(matching "3 Terms.*n50")
  term:keys("Right")
  t.equal(term:expect("n100"):find("seen"), nil)
  term:expect("no good")
  term:keys("q")
  term:expect("seen")
  t.equal(term:finish(), 0)
end)

local FAILING = [[
  local calls = 0
  local f = fn.define{inputs = fn.ishigami().inputs, eval = function(a, b)
    calls = calls + 1
    if calls > 600 then %s end
    return a + b
  end}
  watch{fn = f, truth = false, replicates = 1, steps = 4, to = 400, speed = math.huge}]]

t.test("an error in the user's function stops the run, and not the screen", function()
  local term <close> = script(FAILING:format('error("the mesh broke")'))
  term:expect(matching "n = 100 of 400  stopped.*The run stopped.*mesh")
  term:keys("Left")
  term:expect(matching "n = 50 of 400  stopped")
  term:keys("q")
  t.equal({ term:finish(), term:restored() }, { 1, true })
  t.contains(term:screen { history = true }, "-e:4: the mesh broke")
end)

t.test("Ctrl-C, even in an endless function, and signals restore the terminal", function()
  local term <close> = script(FAILING:format("io.open('stuck', 'w') while true do end"))
  term:expect(function()
    local sign <close> = io.open(term.folder .. "/stuck")
    return sign ~= nil
  end)
  term:keys("C-c")
  t.equal({ term:finish(), term:restored() }, { 130, true })
  for name, status in pairs { TERM = 143, HUP = 129, USR1 = 138 } do
    local other <close> = watching("paused = true")
    other:expect("Q²")
    other:signal(name)
    t.equal({ other:finish(), other:restored() }, { status, true }, name)
  end
  local leaving <close> = script(FAILING:format("os.exit(7)"))
  t.equal({ leaving:finish(), leaving:restored() }, { 7, true })
end)

t.test("keys are answered during a long fit, and q abandons it", function()
  local term <close> = script("watch{models = {'forest', trees = 20000}, from = 5000}")
  term:expect(matching "fitting %d+%%")
  term:keys("?")
  term:expect(matching "n = 0 of.*Index error is.*Q² is the share")
  term:keys("z", "q")
  t.equal({ term:finish(), term:restored() }, { 0, true })
end)
