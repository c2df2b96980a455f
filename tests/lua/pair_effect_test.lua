local t = require "support.test"

t.test("a pair's effect is the closed form", function()
  local found = fn.ishigami():pair_effect("x1", "x3")
  t.equal({ found.names, #found }, { { "x1", "x3", "y" }, 256 })
  t.near(found.y, found.x1:sin() * (1 + 0.1 * found.x3 ^ 4) + 3.5, 0.05)
end)

t.test("dependent inputs move with the pair, and cells that they never reach are empty", function()
  local free = inputs({ { "a", dist.uniform(0, 1) }, { "b", dist.uniform(0, 1) } }):sample(300)
  local c = free.a + 0.1 * (fn.g():sample(300).x1 - 0.5)
  local runs = data.new { a = free.a, b = free.b, c = c, y = free.b + 4 * c }
  local f = analyze(runs, { x = "a,b,c", y = "y", model = "chaos", seed = 1 }).surrogate
  local crossed = f:pair_effect("a", "b", { size = 8 })
  t.near(crossed.y, crossed.b + 4 * crossed.a, 0.1)
  local tied = f:pair_effect("a", "c", { size = 8 })
  t.equal(tied:filter("abs(a - c) > 0.25").y:count(), 0)
  tied = tied:filter("abs(a - c) < 0.05")
  t.near(tied.y, 0.5 + 4 * tied.c, 0.15)
end)

t.test("categories keep their names", function()
  local given = inputs { { "kind", dist.choice { "p", "q" } }, { "x", dist.uniform(0, 1) } }
  local f = fn.formula('(kind == "q") * x', { inputs = given })
  local found = f:pair_effect("kind", "x", { size = 4 })
  t.near(found.y, found.kind:eq("q") * found.x, 1e-12)
  t.raises("two different", f.pair_effect, f, "x", 2)
end)

t.test("plot.pairs has a panel for each pair, with every row", function()
  local runs = fn.ishigami():sample(30)
  local panels = plot.pairs(runs).panels
  t.equal({ #panels, panels[3].xlabel, panels[3].ylabel }, { 6, "x2", "x3" })
  t.near(panels[3].series[1].y, runs.x3, 0)
  t.raises("from 2 to 8 columns, not 16", plot.pairs, fn.g():sample(5))
end)

t.test("ask gives what analyze would have, and leaves the analysis as it was", function()
  local runs, base = fn.ishigami():sample(100, { seed = 1 }), { model = "chaos", seed = 2 }
  local plain = analyze(runs, base)
  local asked = plain:ask { above = 8, what_if = { x1 = { 0, 2 } } }
  base.above, base.what_if = 8, { x1 = { 0, 2 } }
  t.equal(tostring(asked), tostring(analyze(runs, base)))
  t.contains(tostring(asked), "The probability that y > 8")
  t.equal(plain.event, nil)
end)
