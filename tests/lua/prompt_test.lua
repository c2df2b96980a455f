-- The prompt on piped input, how it reads what is typed, and how values print.
local pretty = require "sobolab.base.pretty"
local source = require "sobolab.ui.prompt.source"
local t = require "support.test"

local function piped(...)
  return t.sobolab({}, table.concat({ ... }, "\n"))
end

t.test("expressions print, statements do not, and _ holds the last value", function()
  local run = piped("x = 6", "x * 7", "_ + 1", "print('hi')", "_", "x;", "_, nil, 'a'", "0/0")
  t.equal(run, { stdout = "42\n43\nhi\n43\n6\tnil\ta\nnan\n", stderr = "", status = 0 })
end)

t.test("incomplete input continues", function()
  local run =
    piped("function f(x)", "  return x +", "1", "end", "f(", "2)", "1 +", "1", "{1,", "2}")
  t.equal(run.stdout, "3\n2\n{1, 2}\n")
  t.equal(piped("s = [[a", "b]]", "t = 'c", "#s").stdout, "3\n")
  t.contains(piped("1", "for i = 1, 2 do").stderr, "stdin:2: 'end' expected")
end)

t.test("an error names the user's line, keeps the variables and sets the status", function()
  local run = piped(
    "x = 1",
    "function f()",
    "  local d = dist.normal(0)",
    "end",
    "f()",
    "sobl(x)",
    "x y",
    "x"
  )
  t.equal(run.stdout, "1\n")
  t.equal(run.status, 1)
  t.contains(run.stderr, "error: stdin:3: dist.normal: sd must be a number, not nil\n")
  t.contains(
    run.stderr,
    "stdin:6: attempt to call a nil value (global 'sobl'); did you mean sobol?"
  )
  t.contains(run.stderr, "stdin:7: syntax error")
  t.contains(piped("fn.g():sampel(1)").stderr, "(method 'sampel'); did you mean sample?")
  assert(not run.stderr:find("traceback") and not run.stderr:find("%.lua"))
end)

t.test("odd errors and values leave the prompt standing", function()
  local run = piped(
    "error({code = 3})",
    "error()",
    "setmetatable({}, {__tostring = function() error('unprintable') end})",
    "error(setmetatable({}, {__tostring = function() error('worse') end}))",
    "function f() return 1 + f() end f()",
    "coroutine.yield()",
    "setmetatable({}, {__index = function() error('no') end, __metatable = 1})",
    "error('\\27[2J')",
    "'alive'"
  )
  t.equal(run.stdout, "{}\nalive\n")
  for _, cause in ipairs { "{code = 3}", "unprintable", "stack overflow", "\\x1b[2J" } do
    t.contains(run.stderr, cause)
  end
end)

t.test("variables may take the names of Lua's own functions", function()
  local names = "load, error, type, table, next, string, select, print, pairs, require, math, io"
  local run =
    piped(names .. " = 1, 2, 3", "#fn.g():sample(5), {load, error}", "dist.normal()", "type")
  t.equal(run.stdout, "5\t{1, 2}\n3\n")
  t.contains(run.stderr, "stdin:3: dist.normal: mean must be a number")
end)

t.test("top-level locals outlive their line, and inner ones stay local", function()
  local run = piped(
    "local n <const>, m = 0, 5; local k",
    "local function bump() local m = 1; n = n + m end -- local m",
    "bump() bump()",
    "s = ' local z = 1'",
    "n, m, k, s"
  )
  t.equal(run.stdout, "2\t5\tnil\t local z = 1\n")
end)

t.test("pasted text splits into the inputs that it would have been", function()
  t.equal(
    source.split("a = 1\r\n  + 2\n\nif a then\n\nend\na\nb = ('x')\n  :rep(2)\n?b\nf("),
    { "a = 1\n  + 2", "if a then\n\nend", "a", "b = ('x')\n  :rep(2)", "?b", "f(" }
  )
end)

t.test("the saved script replays the input, with its draws and without its mistakes", function()
  local script = t.path("saved.lua")
  local run = t.sobolab(
    { "--seed", "7" },
    table.concat({
      "local law = dist.uniform(0, 1)",
      "math.random() + nil",
      "list = {} for i = 1, 5 do list[i] = math.random(1000); assert(i < 3) end",
      "list -- a comment",
      "#_ + math.random()",
      "(print)('x')",
      "return 1, 2",
      "law:mean();",
      "show(_)",
      ("save_script(%q)"):format(script),
      "_ * 4",
      ("save_script(%q)"):format(script),
    }, "\n")
  )
  t.contains(run.stdout, "x\n1\t2\n0.5\n2.0\n")
  t.equal(t.sobolab { script }, { stdout = run.stdout, stderr = "", status = 0 })
end)

t.test("save_script leaves other files alone", function()
  local path = t.write("mine.lua", "precious")
  t.raises("already exists", save_script, path)
  t.equal(t.read(path), "precious")
  t.raises("cannot write", save_script, t.path("no/such/folder.lua"))
end)

t.test("plain tables print as Lua, in order, within the width", function()
  t.equal(
    pretty.format({ 1, 2.5, "a\n", z = {}, b = true, ["x y"] = 1 }, 80),
    [[{1, 2.5, "a\n", b = true, ["x y"] = 1, z = {}}]]
  )
  local cycle = { name = "loop" }
  cycle.self = cycle
  t.equal(pretty.format(cycle, 80), '{name = "loop", self = {...}}')
  t.equal(
    pretty.format({ { n = 5, kind = "a" }, { n = 50, kind = "bb" } }, 80),
    '   kind   n\n1  "a"    5\n2  "bb"  50'
  )
  local long = {}
  for position = 1, 5000 do
    long[position] = position
  end
  local shown = pretty.format({ values = long }, 40)
  t.contains(shown, "... 4,001 more")
  for line in shown:gmatch("[^\n]+") do
    t.between(#line, 1, 40)
  end
end)
