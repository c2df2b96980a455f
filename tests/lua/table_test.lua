local t = require "support.test"

local NAN = 0 / 0

local function runs()
  return data.new({
    { "n", { 10, 100, 10, 100, 1000 } },
    { "Kind", { "b", "a", "a", "b", "a" } },
    { "error", { 4, 0.5, 6, NAN, 0.05 } },
  }, { y = "error" })
end

t.test("columns go by name in any case, position, range or list", function()
  local d = data.new {
    { "a", { 1 } },
    { "f(a,b)", { 2 } },
    { "t:1", { 3 } },
    { "D", { 4 } },
    { "A", { 5 } },
  }
  t.equal(d:select("d,f(a,b), @1").names, { "D", "f(a,b)", "a" })
  t.equal(d:select("t:1:A").names, { "t:1", "D", "A" })
  t.equal(d:drop({ 2, "@3:@4" }).names, { "a", "A" })
  t.equal({ d.a[1], d.A[1], d.d[1] }, { 1, 5, 4 })
  t.raises("did you mean Kind?", runs().select, runs(), "knid")
  t.raises("write @2", d.select, d, "2")
  t.raises("no column @9 among 5", d.select, d, "a:@9")
  t.equal(data.new({ x10 = { 1 }, x2 = { 1 } }).names, { "x2", "x10" })
  t.raises("b has 1 values, but a has 2", data.new, { a = { 1, 2 }, b = { 1 } })
end)

t.test("rows are filtered, sorted, cut and appended", function()
  local d = runs()
  t.equal(d:filter(d.n:gt(10) & d.kind:eq("a")).y:list(), { 0.5, 0.05 })
  t.equal(
    d:filter(function(row)
      return row.kind == "b"
    end).n
      :list(),
    { 10, 100 }
  )
  t.equal(d:sort("kind,n").error:list(), { 6, 0.5, 0.05, 4, NAN })
  t.equal(d:sort("error", { descending = true }).error:list(), { 6, 4, 0.5, 0.05, NAN })
  t.equal(d:sort("kind", { descending = true }).error:list(), { 4, NAN, 0.5, 6, 0.05 })
  t.equal(d:tail(1):append(d:head(2):select("error,kind,n")).kind:list(), { "a", "b", "a" })
  t.equal({ d[2].n, d[6], #d:filter(d.n:lt(0)) }, { 100, nil, 0 })
  t.raises("such as d.x:gt(0)", d.filter, d, d.n == 10)
  t.raises("cannot be changed", function()
    d.z = d.n
  end)
end)

t.test("a derived output replaces the old one, which does not become an input", function()
  local d = runs()
  local derived = d:with({
    log = d.error:log(),
    big = function(row)
      return row.n > 10
    end,
  }, { y = "log" })
  t.equal({ derived.roles.x, derived.roles.y }, { { "n", "Kind" }, { "log" } })
  t.equal(derived.big:list(), { 0, 1, 0, 1, 1 })
  local sampled = fn.ishigami():sample(10)
  t.equal(sampled:declare({ y = sampled.y:gt(3) }).roles.x, { "x1", "x2", "x3" })
  t.equal(sampled:drop("x2").inputs.names, { "x1", "x3" })
  t.raises("cannot be an output and also", d.declare, d, { y = "n", x = "n" })
end)

t.test("groups are summarised", function()
  local found = runs():group_by("n"):summarise {
    runs = "count",
    known = { "count", "error" },
    mean = { "mean", "error" },
    high = { "quantile", "error", 0.75 },
    first = function(group)
      return group.kind[1]
    end,
  }
  t.equal(found.names, { "n", "first", "high", "known", "mean", "runs" })
  t.equal(found[1], { n = 10, first = "b", high = 5.5, known = 2, mean = 5, runs = 2 })
  t.equal(found[2], { n = 100, first = "a", high = 0.5, known = 1, mean = 0.5, runs = 2 })
  t.near(found:line("n", "mean", { log = "xy" }), -1, 1e-12)
  t.near(runs():head(3):summarise({ s = { "slope", "n", "error" } }).s, { -0.05 }, 1e-12)
  t.equal(runs():group_by("kind"):summarise().count:list(), { 3, 2 })
  t.equal(runs():describe().missing:list(), { 0, 0, 1 })
  t.raises("did you mean median?", found.summarise, found, { m = { "medain", "n" } })
end)

t.test("a table prints aligned, safe and cut", function()
  t.equal(
    tostring(runs():head(4)),
    [[
     n  Kind  error
1   10  b       4.0
2  100  a       0.5
3   10  a       6.0
4  100  b        NA
4 rows, 3 columns; output error]]
  )
  t.contains(tostring(data.new { a = { "\27[2J" } }), "\\x1b[2J")
  local large = tostring(fn.g({ p = 60 }):sample(1000))
  t.between(select(2, large:gsub("\n", "")), 7, 62)
  t.contains(large, "not shown")
end)

t.test("a SALib parameter file gives distributions and groups", function()
  local given = data.inputs(t.write(
    "inputs.txt",
    [[
# name a b group distribution
u 1 3
l 1 100 NA logunif
n 10 2 pair norm
ln 0 0.5 pair lognorm
w 1 4 NA weibull
tri 6 0.5 NA triang
]]
  ))
  local means = {}
  for position, law in ipairs(given.dists) do
    means[position] = law:mean()
  end
  t.near(means, { 2, 99 / math.log(100), 10, math.exp(0.125), 4, 3 }, 1e-6)
  t.equal(given.groups.names, { "u", "l", "pair", "w", "tri" })
  t.equal(
    data.inputs(t.write("inputs.csv", "name,low,high\r\nmy a,0,1\r\nb,0,1")).names,
    { "my a", "b" }
  )
  t.equal(data.inputs(t.write("in.lua", "return inputs{{'a', dist.normal(0, 1)}}")).names, { "a" })
  t.raises("line 2: expected `name a b", data.inputs, t.write("bad.txt", "a 0 1\nb 0\n"))
  t.raises("line 1: norm stands where the group", data.inputs, t.write("bad.txt", "a 0 1 norm\n"))
  t.raises("did you mean norm?", data.inputs, t.write("bad.txt", "a 0 1 NA nrom\n"))
  t.raises("must be made by inputs", data.inputs, t.write("bad.lua", "return 1"))
end)

t.test("declared inputs match columns by name, or by position without a header", function()
  local path = t.write("inputs.txt", "b 0 1\nA 0 2\n")
  local d = data.read(t.write("runs.csv", "y,a,b\n1,2,3\n4,5,6\n"), { inputs = path })
  t.equal({ d.roles.x, d.roles.y, d.A:list() }, { { "b", "A" }, { "y" }, { 2, 5 } })
  d = data.read(t.write("runs.txt", "1 2 3\n4 5 7\n"), { inputs = path })
  t.equal({ d.names, d.y:list() }, { { "b", "A", "y" }, { 3, 7 } })
  d = data.read(t.path("runs.txt"), { inputs = path, y = "@1" })
  t.equal({ d.names, d.y:list() }, { { "y", "b", "A" }, { 1, 4 } })
  t.raises(
    "the input b is declared",
    data.read,
    t.write("runs.csv", "a,y\n1,2\n"),
    { inputs = path }
  )
end)

t.test("two files are matched by a shared counter, or else by row", function()
  local x = t.write("x.csv", "run,a\n1,0.5\n2,0.7\n3,0.9\n")
  local function outputs(content)
    return data.read(x, { outputs = t.write("y.csv", content) })
  end
  t.equal(outputs("run,z\n3,30\n1,10\n").z:list(), { 10, NAN, 30 })
  t.equal(outputs("5\n6\n7\n").roles.y, { "y" })
  t.equal(outputs("0.1,0.5,2\n3,2,1\n4,4,4\n1,5,2\n").roles.y, { "0.1", "0.5", "2" })
  t.raises("has 3 rows, but", outputs, "5\n6\n")
  t.raises("repeated", outputs, "run,z\n1,30\n1,10\n")
end)
