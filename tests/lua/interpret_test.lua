-- What a run is, what a design can show, and what is missing or failed.
local lists = require "sobolab.base.lists"
local judge = require "support.messy_judge"
local messy = require "support.messy_tables"
local read = require "sobolab.analysis.interpret.reading"
local t = require "support.test"
local terminal = require "support.terminal"

local NAN = 0 / 0
local LINEAR = { 9 / 14, 4 / 14, 1 / 14 } -- the shares of 3a + 2b + c

local function points(n, count, design)
  local declared = lists.map(lists.up_to(count), function(position)
    return { "u" .. position, dist.uniform(0, 1) }
  end)
  return table.unpack(inputs(declared):sample(n, { design = design or "sobol" }).columns)
end

local function noise(n)
  return dist.normal(0, 1):quantile(points(n, 1, "random"))
end

-- Names and columns in turn.
local function table_of(...)
  local given, named = { ... }, {}
  for position = 1, #given, 2 do
    table.insert(named, { given[position], given[position + 1] })
  end
  return data.new(named)
end

local function linear(n)
  local a, b, c = points(n, 3)
  return a, b, c, 3 * a + 2 * b + c
end

local function said(found)
  return table.concat(lists.concat(found.verdict, found.notes), " ")
end

local function statuses(found)
  return table.concat(lists.copy(found.status), " ")
end

local function shell(runs, ...)
  runs:save(t.path("runs.csv"))
  return t.sobolab { "analyze", t.path("runs.csv"), ... }
end

for _, kind in ipairs(lists.concat({ "plain" }, messy.kinds)) do
  t.test("seeded tables are read rightly, or with a question: " .. kind, function()
    local wrong, doubts, count = {}, 0, t.sanitized and 1 or 12
    for seed = 1, count do
      local case = messy.new(seed, { kind ~= "plain" and kind or nil }, 600)
      local reading = read(case.runs:declare { y = case.output }, {})
      lists.extend(wrong, { reading and judge.wrong_roles(case, reading.roles.x, reading.roles.y) })
      doubts = doubts + (reading and 0 or 1)
    end
    t.between(#wrong, 0, 1, table.concat(wrong, "; "))
    t.between(doubts, 0, kind == "plain" and 1 or count * 2 / 3 + 1, "questions")
  end)
end

t.test("no mixture of faults gets a wrong answer in silence", function()
  for seed = 1, t.sanitized and 2 or 24 do
    local outcome, why = judge.outcome(messy.new(seed, nil, 200), t.path("mixed.csv"))
    t.equal(outcome == "right" or outcome == "asked", true, ("seed %d, %s"):format(seed, why))
  end
end)

t.test("each answer to a question is a command that works", function()
  local a, b, c = points(150, 3, "random")
  local y = a + (9 * b * c):sin()
  local asked = shell(table_of("a", a, "b", b, "c", c, "rough", a + noise(150) / 3, "y", y))
  t.equal({ asked.status, asked.stdout }, { 2, "" })
  t.contains(asked.stderr, "whether rough is an input or another output")
  local inputs_of = {}
  for command in asked.stderr:gmatch("\n  sobolab ([^\n]*)") do
    local run = t.shell(t.command { "--format", "csv" } .. " " .. command .. " --degree 1")
    table.insert(inputs_of, #data.read(t.write("answer.csv", run.stdout)))
  end
  t.equal(inputs_of, { 3, 4 })
  t.raises('if rough is an input, give {x = "a:rough", y = "y"}', analyze, t.path("runs.csv"))
  local term <close> = terminal.start { "analyze", t.path("runs.csv"), "--degree", "1" }
  term:expect("rough is an input")
  term:keys("Enter")
  term:expect("Inputs:   a, b and c", { history = true })
end)

t.statistical(
  "a counter that explains the output is a drift, or else may be a swept input",
  function()
    local a, b, _, y = linear(120)
    local count = range(1, 120)
    local drifting = analyze(table_of("run", count, "a", a, "b", b, "y", y + count / 20))
    t.contains(said(drifting), "y drifts with run")
    t.equal(said(drifting):find("as noise"), nil)
    local swept = table_of("blades", count, "a", a, "b", b, "y", 3 * a + count / 20)
    t.raises("blades counts up like a run number", analyze, swept)
    t.near(analyze(swept, { x = "blades,a,b" }).first, { 0.8, 0.2, 0 }, 0.02)
    t.contains(said(analyze(swept, { skip = "blades" })), "drifts with the order of the rows")
    for _, key in ipairs { "a", "y" } do
      local sorted = table_of("a", a, "b", b, "y", y + noise(120)):sort(key):with { run = count }
      t.equal(analyze(sorted, { y = "y" }).drift, nil, "sorted by " .. key)
    end
  end
)

t.test("the conventions of Optuna, NetLogo and the EMA Workbench settle the roles", function()
  local a, b, c, y = linear(40)
  local function roles(...)
    local found = table_of(...).roles
    return table.concat(found.x, " ") .. " -> " .. table.concat(found.y, " ")
  end
  t.equal(
    roles("value", y, "duration", c, "params_a", a, "params_b", a + b / 9),
    "params_a params_b -> value"
  )
  t.equal(roles("a", a, "b", a ^ 2, "[step]", 0 * a + 9, "wolves", noise(40)), "a b -> wolves")
  local ids = range(0, 39)
  t.equal(roles("a", a, "b", a ^ 2, "scenario", ids, "policy", 0 * ids, "p", c), "a b -> p")
end)

local function long_runs(count, steps, value)
  local a, b, c = points(count, 3)
  local row = range(0, count * steps - 1)
  local run, time = row // steps + 1, row % steps + 1
  a, b, c = a:take(run), b:take(run), c:take(run)
  return table_of(
    "sim",
    run,
    "a",
    a,
    "b",
    b,
    "c",
    c,
    "year",
    time,
    "level",
    value(a, b, c, time, run)
  )
end

t.statistical("a long table is a series, in any order of its rows", function()
  local runs = long_runs(64, 6, function(a, b, _, time)
    return 3 * a + time * b
  end)
  for _, ordered in ipairs { runs, runs:sort("year"), runs:take(noise(#runs):order()) } do
    local course = analyze(ordered)
    t.equal(
      { course.rows, #course, course[3].output, course.steps["level@6"] },
      { 64, 6, "level@3", 6 }
    )
    t.near(course[3].first, { 0.5, 0.5, 0 }, 0.02)
    t.near(course[6].first, { 0.2, 0.8, 0 }, 0.02)
  end
  t.raises("the values of year, which may be the steps of one run", analyze, runs:drop("sim"))
  t.equal(#analyze(runs:drop("sim"):sort("year"), { time = "year" }), 6)
  t.equal(analyze(runs, { time = "none" }).names, { "a", "b", "c", "year" })
  local ragged = analyze(runs:filter(runs.year:le(2 + runs.sim % 5)):with {
    level = 3 * runs.a:filter(runs.year:le(2 + runs.sim % 5))
      + runs.year:filter(runs.year:le(2 + runs.sim % 5)) / 1e3,
  })
  t.equal({ ragged.rows, ragged.output }, { 64, "level" })
  t.contains(said(ragged), "each run's last value")
end)

t.statistical("rows of one run count once, whether or not a column names it", function()
  local own = noise(45)
  local runs = long_runs(45, 14, function(_, _, _, time, run)
    return own:take(run) + time / 100
  end)
  for _, found in ipairs {
    analyze(runs, { time = "none" }),
    analyze(runs:drop("sim"), { time = "none" }),
    analyze(
      runs:with { batch = runs.sim }:drop("sim,year"),
      { run = "batch", time = "none", y = "level" }
    ),
  } do
    t.equal(statuses(found):find("matters"), nil, tostring(found))
    t.between(found.q2, -1, 0.5)
  end
end)

t.statistical(
  "unrelated chains do not explain each other, and a true relation still shows",
  function()
    local function walk()
      return noise(600):cumsum()
    end
    for _ = 1, 3 do
      local found = analyze(table_of("a", walk(), "b", walk(), "c", walk(), "y", walk()))
      t.equal(statuses(found), "unknown unknown unknown")
      t.contains(said(found), "in sequence")
    end
    local a, b = walk(), walk()
    t.equal(analyze(table_of("a", a, "b", b, "y", 3 * a)).status.a, "matters")
    local row = range(0, 14 ^ 2 - 1)
    local grid = analyze(table_of("a", row % 14, "b", row // 14, "y", row % 14 + (row // 14) ^ 1.5))
    t.equal(said(grid):find("in sequence"), nil)
  end
)

t.statistical("seeds are noise, and shared ones are a sample", function()
  local a, b = points(30, 2)
  local row = range(0, 179)
  local point, seed = row // 6 + 1, row % 6 + 1
  a, b = a:take(point), b:take(point)
  local runs = table_of("a", a, "b", b, "seed", seed, "y", a + noise(6):take(seed) * b)
  local found = analyze(runs)
  t.equal(found.names, { "a", "b" })
  t.contains(said(found), "the same 6 seeds")
  t.equal(analyze(runs, { seed_column = "none", x = "a,b,seed" }).names, { "a", "b", "seed" })
  local renamed = table_of("a", a, "b", b, "stream", seed, "y", runs.y)
  t.contains(shell(renamed, "--seed-column", "stream").stdout, "Left out: stream (a seed)")
end)

t.statistical("weights give the inputs' distribution, dependent or not", function()
  local row, nodes, weights = range(0, 63), array { -2, -1, 1, 2 }, array { 1, 4, 4, 1 }
  local at = { row % 4 + 1, row // 4 % 4 + 1, row // 16 + 1 }
  local a, b, c = nodes:take(at[1]), nodes:take(at[2]), nodes:take(at[3])
  local w = weights:take(at[1]) / 160 -- Var a = 1.6, and Var b = 2.5
  local runs = table_of("a", a, "b", b, "c", c, "w", w, "y", a + b)
  t.near(analyze(runs, { weights = "w" }).first, { 1.6 / 4.1, 2.5 / 4.1, 0 }, 0.005)
  t.raises("w is positive and sums to 1", analyze, runs)
  local together = runs:with { w = 1 + 3 * a:eq(b) } -- the correlation is 3/7
  local found = analyze(together, { weights = "w" })
  t.between(5 / 7, found.first_lo.a, found.first_hi.a)
  t.equal({ found.first.a > 0.6, found.tied[1].names, found.rows }, { true, { "a", "b" }, 64 })
  t.raises("cannot be negative", analyze, runs:with { w = w - 0.01 }, { weights = "w" })
end)

t.test("one-at-a-time sweeps give swings, and no verdict on the rest", function()
  local row = range(0, 20)
  local function swept(input)
    return (row // 7):eq(input):where(row % 7 - 3, 0)
  end
  local a, b, c = swept(0), swept(1), swept(2)
  local found = analyze(table_of("p", a, "q", b, "r", c, "s", 2 * a + b ^ 2 + 5 * a * c))
  t.equal(
    { lists.copy(found.swing), found.total, statuses(found) },
    { { 12, 9, 0 }, nil, "unknown unknown unknown" }
  )
  t.contains(said(found), "cannot show interactions")
end)

local function two_levels(rows, ...)
  local row, made = range(0, rows - 1), {}
  for position, mask in ipairs { ... } do
    made[position] = 1
    for bit = 0, 4 do
      made[position] = made[position] * ((mask >> bit & 1) * (row // 2 ^ bit % 2) * -2 + 1)
    end
  end
  return table.unpack(made)
end

t.test("a fractional factorial names its aliases, and one without them is answered", function()
  local a, b, c, d, e = two_levels(16, 1, 2, 4, 8, 3)
  local aliased = analyze(table_of("A", a, "B", b, "C", c, "D", d, "E", e, "y", 3 * a * b + c))
  t.contains(said(aliased), "E = A*B")
  t.equal(statuses(aliased), "unknown unknown matters negligible unknown")
  t.between(aliased.total_hi.B, 0.9, 1)
  e = a * b * c
  local runs = table_of("A", a, "B", b, "C", c, "D", d, "E", e, "y", 2 * a + e)
  local clear = analyze(
    runs:append(table_of("A", { 0 }, "B", { 0 }, "C", { 0 }, "D", { 0 }, "E", { 0 }, "y", { 0 }))
  )
  t.near(clear.total_lo, { 0.8, 0, 0, 0, 0.2 }, 1e-9)
  t.equal(statuses(clear), "matters negligible negligible negligible matters")
  t.equal(analyze(runs:with { y = runs.y + b * d }).status.B, "unknown")
  local spoilt = analyze(runs:with { y = range(1, 16):eq(5):where(NAN, runs.y) })
  t.equal(statuses(spoilt), "unknown unknown unknown unknown unknown")
end)

t.test("the orders of Dakota and sensobol are Saltelli designs", function()
  local both = { points(1024, 8) }
  local function stacked(sets)
    local x = lists.map(lists.up_to(4), function(input)
      local parts = lists.map(sets, function(from_b)
        return both[input + (from_b:find(input, 1, true) and 4 or 0)]
      end)
      return parts[1]:concat(table.unpack(parts, 2)) - 0.5
    end)
    return table_of("a", x[1], "b", x[2], "c", x[3], "d", x[4], "y", x[1] + 6 * x[2] * x[3])
  end
  local dakota = sobol(stacked { "", "1234", "234", "134", "124", "123" })
  t.near(dakota.total, { 0.25, 0.75, 0.75, 0 }, 0.02)
  local pairs_too =
    sobol(stacked { "", "1234", "1", "2", "3", "4", "12", "13", "14", "23", "24", "34" })
  t.equal(pairs_too.names, { "a", "b", "c", "d" })
  t.near(
    { pairs_too.first.a, pairs_too:second("b", "c"), pairs_too:second("a", "d") },
    { 0.25, 0.75, 0 },
    0.03
  )
end)

t.statistical(
  "finite differences are no Saltelli design, and their base points count once",
  function()
    local row, x = range(0, 79), { points(20, 3) }
    for input, column in ipairs(x) do
      x[input] = (column - 0.5):take(row // 4 + 1) * (1 + (row % 4):eq(input) / 100)
    end
    local runs = table_of("a", x[1], "b", x[2], "c", x[3], "y", noise(20):take(row // 4 + 1))
    t.raises("are not a Saltelli design", sobol, runs:declare { y = "y" })
    local found = analyze(runs)
    t.contains(said(found), "from 20 base points")
    t.equal(statuses(found):find("matters"), nil)
  end
)

t.statistical("Sobol' order does not excuse a strong correlation", function()
  local z = lists.map({ points(128, 8) }, function(u)
    return dist.normal(0, 1):quantile(u)
  end)
  z[2] = 0.9 * z[1] + math.sqrt(0.19) * z[2]
  local named = lists.map(z, function(column, position)
    return { "x" .. position, column }
  end)
  local found = analyze(data.new(named):with { y = z[1] + z[2] }, { y = "y" })
  t.equal(found.tied[1].names, { "x1", "x2" })
  t.near(found.first.x1, 0.95, 0.03)
end)

t.statistical("a blank that another input decides, or that is a level, keeps its row", function()
  local a, b, c = points(200, 3)
  local on = a:gt(0.5)
  local runs =
    table_of("mode", on:where("full", "lean"), "b", b, "extra", on:where(c, NAN), "y", 4 * on + b)
  local found = analyze(runs)
  t.equal({ found.rows, statuses(found) }, { 200, "matters matters negligible" })
  local by_mode = analyze(runs, { by = "mode" })
  t.equal(
    { by_mode.lean.names, by_mode.full.names, by_mode.dropped },
    { { "b" }, { "b", "extra" }, 0 }
  )
  local level = (3 * a):floor()
  for _, levels in ipairs { { NAN, 4, 8 }, { math.huge, 4, 8 }, { NAN, "EU", "AS" } } do
    runs = table_of("cap", array(levels):take(level + 1), "b", b, "y", 3 * level:eq(0) + b)
    t.near(analyze(runs).first, { 0.96, 0.04 }, 0.01)
  end
  t.contains(shell(runs, "--missing", "NA").stdout, "dropped")
end)

t.statistical("nothing is negligible that the lost rows could hide", function()
  local a, b, c = points(256, 3)
  local y = 2 * a + b
  local lost = analyze(table_of("a", a, "b", b, "c", c, "y", c:gt(0.8):where(NAN, y)))
  t.equal(statuses(lost), "matters matters unknown")
  t.contains(said(lost), "Whether a run fails is driven by c.")
  t.near(lost.first, { 0.8, 0.2, 0 }, 0.003)
  local at_random = points(256, 1, "random"):gt(0.9)
  t.equal(
    analyze(table_of("a", a, "b", b, "c", c, "y", at_random:where(NAN, y))).status.c,
    "negligible"
  )
  t.equal(
    analyze(table_of("a", a, "b", b, "c", at_random:where(NAN, c), "y", y)).status.c,
    "unknown"
  )
  local infinite = c:gt(0.5):where(math.huge, c)
  t.raises("the input c is infinite", analyze, table_of("a", a, "c", infinite, "y", infinite + a))
end)

t.statistical("a code for a failed run is no output, and a floor or a zero is", function()
  local a, b, c, y = linear(256)
  local failed = points(256, 1, "random"):gt(0.9)
  local function with_outputs(values, other)
    return table_of("a", a, "b", b, "c", c, "y", values, "z", other or a * b):declare { y = "y" }
  end
  for _, code in ipairs { -999, -9999, 99999, 1e30, -3.4028235e38 } do
    local found = analyze(with_outputs(failed:where(code, y)))
    t.equal(found.dropped, failed:sum() // 1)
    t.near(found.first, LINEAR, 0.01)
  end
  local printed = shell(with_outputs(failed:where(-999, y)), "-y", "y").stdout
  t.contains(printed:match("^.-\n\n"), "-999 in y marks a failed run")
  t.near(
    analyze(with_outputs(failed:where(-1, y - 3), failed:where(-1, a * b))).first,
    LINEAR,
    0.01
  )
  local alone = with_outputs(failed:where(-1, y))
  t.raises("may be a code for a failed run", analyze, alone)
  t.near(analyze(alone, { failed = -1 }).first, LINEAR, 0.01)
  t.equal(analyze(alone, { failed = "none", degree = 1 }).dropped, 0)
  for _, kept in ipairs { (y - 3):max(-1), (40 * y):min(99), failed:where(0, y + 50) } do
    t.equal(analyze(with_outputs(kept, kept * 1), { degree = 1 }).dropped, 0)
  end
  local pruned =
    with_outputs(failed:where(y / 2, y)):with { state = failed:where("PRUNED", "COMPLETE") }
  t.raises("state is PRUNED", analyze, pruned)
  t.near(analyze(pruned, { failed = "PRUNED" }).first, LINEAR, 0.01)
end)

t.statistical("every wild row is named, and a rare event is none", function()
  local a, b, c, y = linear(200)
  local row = range(1, 200)
  local slipped = row:eq(7) | row:eq(90) | row:eq(151)
  local found = analyze(table_of("a", a, "b", b, "c", c, "y", slipped:where(10 * (y + 5), y + 5)))
  t.equal({ said(found):match("Rows (%d+) %b(), (%d+) %b() and (%d+) ") }, { "7", "90", "151" })
  t.equal(statuses(found), "unknown unknown unknown")
  local rare = analyze(table_of("a", a, "b", b, "c", c, "y", y:ge(y:max())))
  t.equal(said(rare):find("remove"), nil)
end)

t.test("an input that never varies is not called safe to fix", function()
  local a, b, c, y = linear(40)
  local found = analyze(table_of("a", a, "fixed", 0 * a + 64, "b", b, "c", c, "y", y))
  t.equal(statuses(found), "matters unknown matters matters")
  t.contains(said(found), "fixed never varies")
end)

t.test("columns past a design that sets every run are not taken for inputs in silence", function()
  local row = range(0, 35)
  local p, q, r = row % 3, row // 3 % 3, row // 9
  local u, v, w = noise(36), noise(36), noise(36)
  local runs = table_of("p", p, "q", q, "r", r, "apogee", u, "perigee", v, "delay", w)
  local _, asked = read(runs:declare { y = "delay" }, {})
  local offered = lists.map(asked.answers, function(answer)
    return answer.options.x
  end)
  t.equal(offered, { "p,q,r", "p:apogee", "p:perigee" })
  t.equal(asked.answers[2].meaning, "apogee is an input, and perigee is another output")
end)

t.test("observed inputs that are all related are not dropped as outputs in silence", function()
  local age, sex, shared = points(400, 1, "random"), noise(400):gt(0), noise(400)
  local named, y = { "age", age, "sex", sex }, 2 * noise(400)
  for _, name in ipairs { "weight", "pulse", "sugar", "lipids" } do
    local own = (0.35 * shared + 0.35 * noise(400)):exp()
    y = y + own
    lists.extend(named, { name, own + 0.7 * age + 0.4 * sex })
  end
  local runs = table_of(table.unpack(lists.concat(named, { "illness", y })))
  local reading, asked = read(runs:declare { y = "illness" }, {})
  t.equal(reading, nil)
  t.equal(asked.answers[#asked.answers].options.x, "age:lipids")
end)

t.test("an output that depends on the column of --by is no input", function()
  local row = range(0, 71)
  local program, small, large = row // 36, row % 3, row // 3 % 3
  local misses = (1 + 4 * program) * (3 - small) ^ 2
  local cycles = misses + large
  local runs =
    table_of("program", program, "small", small, "large", large, "misses", misses, "cycles", cycles)
  t.equal(read(runs:declare { y = "cycles" }, { by = "program" }).roles.x, { "small", "large" })
end)

t.test("in two files, -y means the outputs' column, and invented names make no series", function()
  local a, b, c, y = linear(64)
  local ids = range(0, 63):map(function(id)
    return id < 63 and ("%d"):format(id) or "base"
  end)
  local function file(name, runs)
    runs:save(t.path(name))
    return t.write(name, (t.read(t.path(name)):gsub("'", "")))
  end
  local x = file("x.csv", table_of("real_name", ids, "p", a, "q", b, "r", c))
  local outputs = file("y.csv", table_of("real_name", ids, "q", y):take(range(64, 1, -1)))
  t.near(analyze(data.read(x, { outputs = outputs, y = "q" })).first, LINEAR, 0.02)
  local unnamed =
    t.write("y.txt", t.read(file("y.csv", table_of("u", a, "v", b, "w", y))):match("\n(.*)"))
  local all = analyze(data.read(x, { outputs = unnamed }))
  t.equal({ #all, all.steps, all.summary }, { 3, nil, nil })
end)

t.statistical("an input that only drives failure is not said to matter", function()
  local d = fn.formula("x1 + x2 + x3"):sample(300, { design = "random", seed = 1 })
  local y = where((d.x1 + d.x3):gt(1), 0 / 0, 3 * d.x1 + d.x2)
  local found = analyze(data.new { { "a", d.x1 }, { "b", d.x2 }, { "c", d.x3 }, { "y", y } }, {
    x = "a,b,c",
    seed = 1,
  })
  t.between(found.shapley_lo.c, 0.01, 1)
  t.equal({ found.status.a, found.status.c }, { "matters", "unknown" })
end)
