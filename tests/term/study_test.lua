-- Studies from the prompt.
local t = require "support.test"
local terminal = require "support.terminal"

t.test("two workers use a test function, a fitted model and a local function", function()
  local term <close> = terminal.start { width = 200 }
  term:expect("sobolab>")
  for _, line in ipairs {
    "local f = fn.ishigami()",
    "local m = fit.mars(f:sample(3000), {degree = 2})",
    "local function gap(d) return m:predict(d)[1] - d.y[1] end",
    "function run(case) local d = f:sample(case.n, {seed = 1})",
    "return {gap = gap(d), terms = fit.mars(d).terms} end",
    "r = study{over = {n = {100, 2000}}, replicates = 3, workers = 2, file = 'r.jsonl', run = run}",
    "#r .. ' rows', r.gap[6] == gap(f:sample(2000, {seed = 1})), r.terms[6] > 3",
  } do
    term:enter(line)
  end
  term:expect("6 rows  true    true")
end)

t.test("progress shows, and Ctrl-C leaves the finished cases in _ and in the record", function()
  local term <close> = terminal.start { width = 200 }
  term:expect("sobolab>")
  term:enter(
    "function run(c) if c.n > 2 then os.execute('test -e go || sleep 100') end return c.n end"
  )
  term:enter("plan = {over = {n = {1, 2, 3, 4}}, workers = 2, file = 'r.jsonl', run = run}")
  term:enter("study(plan)")
  term:expect("study: 2 of 4 cases")
  term:keys("C-c")
  term:expect("interrupted; the result so far is in _")
  term:enter("#_ .. ' so far'")
  term:expect("2 so far")
  term:enter("os.execute('touch go'); return table.concat(study(plan).value:list(), ' ')")
  term:expect("1.0 2.0 3.0 4.0")
  t.equal(select(2, t.read(term.folder .. "/r.jsonl"):gsub('"rows"', "")), 4)
end)

local LIVE = [[
  r = study{over = {n = {1, 2, 3}, kind = {"a", "b"}}, replicates = 2, live = true, workers = 2,
    run = function(case)
      io.write("noise") io.flush()
      if case.n == 1 and case.kind == "b" then os.exit(1) end
      while case.replicate == 2 and not io.open("go") do os.execute("sleep 0.05") end
      return {height = case.n ^ 2, width = case.n}
    end}
  print(#r .. " rows")]]

t.test("the live screen plots the results as they come", function()
  local term <close> = terminal.start { "-e", LIVE }
  term:expect("6 of 12 cases  1 failed")
  term:expect("2 width")
  t.shell("touch " .. t.quote(term.folder .. "/go"))
  assert(not term:expect("12 of 12 cases  2 failed  finished"):find("noise"))
  term:keys("x")
  term:expect("kind")
  term:keys("q")
  term:expect("12 rows")
  assert(term:restored())
end)

t.test("leaving the live screen early gives the finished cases", function()
  local term <close> = terminal.start { "-e", LIVE }
  term:expect("6 of 12 cases")
  term:keys("q")
  t.contains(term:expect("6 rows"), "study: stopped after 6 of 12 cases")
  t.equal(term:finish(), 0)
end)
