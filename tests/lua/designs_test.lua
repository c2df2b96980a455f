local json = require "sobolab.base.json"
local t = require "support.test"

local given = inputs {
  { "load", dist.normal(10, 2) },
  { "width", dist.uniform(1, 2) },
  { "wood", dist.choice { "ash", "oak" } },
}

local function listed(rows)
  local lists = {}
  for position, column in ipairs(rows.columns) do
    lists[position] = column:list()
  end
  return lists
end

t.test("a longer design keeps the rows of a shorter one", function()
  for _, design in ipairs { "sobol", "random", "saltelli", "morris" } do
    local long = sample(given, 96, { design = design, seed = 5 })
    local short = sample(given, 40, { design = design, seed = 5 })
    t.equal(listed(long:head(40)), listed(short), design)
    t.equal(
      listed(sample(given, 96, { design = design, seed = 5, skip = 13 })),
      listed(long:tail(83))
    )
    t.equal(
      listed(short:append(sample(given, 96, { design = design, seed = 5, extend = short }))),
      listed(long)
    )
    t.raises(
      "do not start this design",
      sample,
      given,
      96,
      { design = design, seed = 6, extend = short }
    )
  end
end)

t.test("an extended Latin hypercube is one again", function()
  local rows = sample(given, 10, { design = "lhs" })
  for _, total in ipairs { 30, 60 } do
    rows = rows:append(sample(given, total, { design = "lhs", extend = rows }))
    for _, name in ipairs { "load", "width" } do
      t.near((given.dists[name]:cdf(rows[name]) * total):floor():sorted(), range(0, total - 1), 0)
    end
    t.equal(rows.wood:eq("ash"):sum(), total / 2)
  end
  rows = rows:append(sample(given, 77, { design = "lhs", extend = rows }))
  t.near(rows.width:mean(), 1.5, 0.05)
end)

t.test("blocks are whole, and laid out as SALib's", function()
  local rows = sample(given, 30, { design = "saltelli" })
  t.equal(#rows, 24)
  local a, b = rows[9], rows[16]
  t.equal({ rows[11].load, rows[11].width, rows[11].wood }, { a.load, b.width, a.wood })
  t.equal({ rows[14].load, rows[14].width, rows[14].wood }, { b.load, a.width, b.wood })
  t.equal(#sample(given, 31, { design = "saltelli", second = false }), 30)
  t.equal(#sample(given:grouped { size = { 1, 2 } }, 31, { design = "morris" }), 30)
end)

t.test("a Morris design spreads over its levels, and has no infinite value", function()
  local rows = sample(given, 4 * 16, { design = "morris" })
  local starts = rows:take(range(1, 64, 4))
  for level = 0, 3 do
    t.equal(((starts.width - 1) * 3):round():eq(level):sum(), 4)
  end
  t.near({ rows.load:min(), rows.load:max() }, given.dists.load:quantile { 1 / 8, 7 / 8 }, 1e-12)
end)

t.test("sample refuses what it cannot do", function()
  local tied = inputs {
    { "a", dist.normal(0, 1) },
    { "b", dist.normal(0, 1) },
    correlation = { { 1, 0.5 }, { 0.5, 1 } },
  }
  t.raises("needs independent inputs", sample, tied, 100, { design = "saltelli" })
  t.raises("7 is too few", sample, given, 7, { design = "saltelli" })
  t.raises("only a Morris design has levels", sample, given, 8, { levels = 4 })
  t.raises("an even number", sample, given, 8, { design = "morris", levels = 5 })
  t.raises("runs are drawn at once", sample, given, 1 << 31)
  t.raises("give the seed", sample, given, 8, { extend = sample(given, 4) })
  t.raises("made by inputs", sample, "inputs.txt", 8)
end)

local function command(...)
  local path =
    t.write("inputs.txt", "# a beam\nload 10 2 NA norm\nwidth 1 2 size\ndepth 2 3 size\n")
  return t.sobolab { "sample", "--inputs", path, ... }
end

t.test("the command writes CSV, SALib's text and JSON", function()
  local plain = command("-n", "4")
  t.equal(
    { plain.status, plain.stderr, plain.stdout:match("^[^\n]*") },
    { 0, "", "load,width,depth" }
  )
  t.equal(command("-n", "9").stdout:sub(1, #plain.stdout), plain.stdout)
  t.equal(command("-n", "4", "--seed", "2").stdout == plain.stdout, false)

  local saved = command("-n", "100", "--design", "saltelli", "-o", t.path("x.txt"))
  t.contains(saved.stderr, "96 runs, in whole blocks of 6")
  t.contains(t.read(t.path("x.txt")), "# load width depth\n")
  local rows = data.read(t.path("x.txt"), { inputs = t.path("inputs.txt") })
  t.equal(
    sobol(rows:with { y = rows.load * rows.width }:declare { y = "y" }).names,
    { "load", "size" }
  )

  local decoded = json.decode(command("-n", "4", "--format", "json").stdout, "the design")
  t.equal(decoded.inputs[2].values, data.read(t.write("x.csv", plain.stdout)).width:list())
end)

t.test("the command extends a table that has outputs, in place", function()
  local path = t.path("runs.csv")
  command("-n", "8", "-o", path)
  data.read(path):with { stress = range(1, 8) / 3 }:save(path)
  local before = t.read(path)
  t.equal(command("-n", "16", "--extend", path, "-o", path, "--seed", "2").status, 1)
  t.equal(t.read(path), before)
  t.equal(command("-n", "16", "--extend", path, "-o", path).status, 0)
  t.equal(t.read(path):sub(1, #before), before)
  local whole = data.read(t.write("whole.csv", command("-n", "16").stdout))
  t.equal(
    { data.read(path).depth:list(), data.read(path).stress:count() },
    { whole.depth:list(), 8 }
  )
end)

t.test("a wrong call of the command exits with 2", function()
  for message, words in pairs {
    ["a number of runs"] = {},
    ["did you mean saltelli"] = { "-n", "9", "--design", "satelli" },
    ["too few"] = { "-n", "2", "--design", "morris" },
    ["only a Saltelli design"] = { "-n", "9", "--first-order" },
  } do
    local outcome = command(table.unpack(words))
    t.equal(outcome.status, 2, message)
    t.contains(outcome.stderr, message)
  end
end)

t.test("a random input beside a rare switch is no sweep", function()
  local d = fn.formula("x1 + x2"):sample(100, { design = "lhs", seed = 1 })
  local switch = d.x2:gt(0.96)
  local runs = data.new { { "a", d.x1 }, { "k", switch }, { "y", d.x1 + switch } }
  t.near(analyze(runs, { x = "a,k", seed = 1 }).first.a, (1 / 12) / (1 / 12 + 0.04 * 0.96), 0.05)
end)
