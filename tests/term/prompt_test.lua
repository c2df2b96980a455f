-- The prompt in a real terminal.
local t = require "support.test"
local terminal = require "support.terminal"

local function at_prompt(screen)
  return screen:find("sobolab>$")
end

local function start(options)
  local term = terminal.start(options)
  term:expect(at_prompt)
  return term
end

-- Enters a line, and waits for the answer and the next prompt.
local function ask(term, line, answer)
  term:enter(line)
  term:expect(answer .. "\nsobolab>")
  return term:expect(at_prompt)
end

t.test("the banner greets, input continues, and Ctrl-D leaves", function()
  local term <close> = start()
  term:expect("help() lists everything")
  term:enter("function twice(x)")
  term:expect("     ...")
  term:enter("return 2 * x.y end")
  ask(term, "twice{y = 21}", "\n42")
  ask(
    term,
    "twice(1)",
    "error: attempt to index a number value (local 'x')\n  at line 2: return 2 * x.y end"
  )
  t.contains(term:screen { colours = true }, "\27[31merror:")
  term:keys("C-d")
  t.equal(term:finish(), 0)
  assert(term:restored())
end)

t.test("Ctrl-C drops a line, a continuation or a search, and keeps every variable", function()
  local term <close> = start()
  ask(term, "kept = 'still here' return 1", "\n1")
  for typed, shown in pairs {
    ["kept = 1"] = "> kept = 1",
    ["do kept = 2\r"] = "     ...",
    ["\18kep"] = "search",
  } do
    term:keys("C-l")
    term:expect_gone("still")
    term:type(typed)
    term:expect(shown)
    term:keys("C-c")
    term:expect(at_prompt)
    ask(term, "kept", "\nstill here")
  end
end)

t.test("Ctrl-C stops loops and jobs, and keeps every variable", function()
  local term <close> = start { height = 40 }
  for step, work in ipairs {
    "while true do pcall(function() while true do end end) end",
    "coroutine.wrap(function() while true do end end)()",
    "while true do inputs{{'a', dist.gamma(0.3)}}:sample(3e6) end",
    "io.read()",
  } do
    term:enter(("n = %d print('at ' .. n) %s"):format(step, work))
    term:expect("\nat " .. step)
    term:keys("C-c")
    term:expect(function(screen)
      return screen:find("\ninterrupted\nsobolab>$")
    end)
    ask(term, "n * 111", "\n" .. step * 111)
  end
end)

t.test("an interrupted fit leaves the model so far in _", function()
  local term <close> = start()
  term:enter("m = fit.forest(fn.g():sample(2000), {trees = 10000})")
  term:expect(function(screen)
    return screen:find("fitting .* [1-9]%d?%% ")
  end)
  term:keys("C-c")
  term:expect("interrupted; the result so far is in _")
  ask(term, "m, _.kind, _.trees < 10000, #_:predict(fn.g():sample(3))", "nil     forest  true    3")
end)

t.test("the prompt and the full screen take turns at the terminal", function()
  local term <close> = start()
  term:enter("watch{fn = fn.ishigami(), to = 100};")
  term:expect("Convergence")
  term:resize(100, 30)
  term:keys("q")
  term:expect(at_prompt)
  ask(term, "math.flo\t(1234.5)", "\n1234")
  term:keys("C-d")
  assert(term:restored())
end)

t.test("Tab completes names, options and paths, and lists a choice", function()
  local term <close> = start()
  t.shell("touch " .. t.quote(term.folder .. "/my runs.csv"))
  ask(term, "dist.logn\t(0, 1):quan\t(0.5)", "\n1.0")
  ask(term, "#inputs{{'a', dist.normal(0, 1)}}:sam\t(7, {des\t'so\t'})", "{design = 'sobol'})\n7")
  ask(term, "'./my r\t'", "\n./my runs.csv")
  term:type("dist.g\t")
  term:expect("gamma   gumbel")
end)

t.test("history is kept between runs, whole inputs at a time, and can be searched", function()
  local home = t.path("home")
  do
    local term <close> = start { folder = home }
    ask(term, "'needle' ..\r1", "needle1")
    ask(term, "6 * 7", "42")
    term:signal("KILL")
  end
  local term <close> = start { folder = home }
  term:keys("Up")
  ask(term, "", "\n42")
  ask(term, "\18need", "needle1")
  t.equal(t.shell("stat -c %a " .. t.quote(home .. "/.sobolab_history")).stdout, "600\n")
end)

t.test("a paste runs input by input, and stops at an error", function()
  local term <close> = start()
  ask(
    term,
    "\27[200~local a = 20\ra + 1\rif a then\r\ta = a\r\t\t+ 2\rend\ra\rerror('no')\ra = 0\27[201~",
    "21\n22\nerror: no"
  )
  ask(term, "a * 10", "\n220")
end)

t.test("a long value is cut to the screen", function()
  local term <close> = start()
  local screen =
    ask(term, "('line\\n'):rep(99) .. 'last'", "... 79 more lines; show(_) prints them")
  t.contains(screen, "rep(99)")
  ask(term, "show(_)", "line\nlast")
end)

t.test("editing goes on after Ctrl-Z and a resize", function()
  local term <close> = start()
  term:type("1234 + ")
  term:expect("1234 +")
  term:keys("C-z")
  term:expect("[suspended]")
  term:enter("")
  term:expect(function(screen)
    return screen:find("suspended.*sobolab> 1234 %+$")
  end)
  term:resize(50, 20)
  ask(term, "math.flo\t(1.5)", "\n1235")
  ask(term, "os.getenv('COLUMNS') or 'unset'", "\nunset")
end)

t.test("SIGTERM and SIGHUP end the prompt, idle or busy, and restore the terminal", function()
  for name, status in pairs { TERM = 143, HUP = 129 } do
    local term <close> = start()
    if name == "HUP" then
      term:enter("print(6 * 7) while true do end")
      term:expect("42")
    end
    term:signal(name)
    t.equal(term:finish(), status)
    assert(term:restored())
  end
end)

t.test("it works on a dumb terminal, without colour, and without a home to write to", function()
  for _, env in ipairs {
    { TERM = "dumb", HOME = "/proc" },
    { NO_COLOR = "1", HOME = false, LC_ALL = "C" },
  } do
    local term <close> = start { env = env }
    ask(term, "error('oh')", "error: oh")
    assert(not term:screen({ colours = true }):find("\27"))
    term:enter("exit")
    t.equal(term:finish(), 0)
  end
end)
