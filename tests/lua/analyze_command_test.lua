-- sobolab analyze, on the tables and in the situations that users bring.
local json = require "sobolab.base.json"
local t = require "support.test"
local terminal = require "support.terminal"

local QUICK = { "--model", "mars", "--degree", "2", "--threads", "1" }

-- y = 2a + b, so that the shares are 0.8, 0.2 and 0.
local function runs(n)
  local law = dist.uniform(0, 1)
  local d = inputs({ { "a", law }, { "b", law }, { "c", law } }):sample(
    n or 256,
    { design = "sobol", seed = 1 }
  )
  return data.new { { "a", d.a }, { "b", d.b }, { "c", d.c }, { "y", 2 * d.a + d.b } }
end
local SHARES = { 0.8, 0.2, 0 }

local function saved(d, name)
  d:save(t.path(name or "runs.csv"))
  return t.path(name or "runs.csv")
end

local function words(...)
  local list = { "analyze", ... }
  return table.move(QUICK, 1, #QUICK, #list + 1, list)
end

local function run(...)
  return t.sobolab(words(...))
end

local function document(...)
  local outcome = run("--format", "json", ...)
  t.equal(outcome.status, 0, outcome.stderr)
  return json.decode(outcome.stdout), outcome.stdout
end

local function column(output, key)
  local values = {}
  for position, input in ipairs(output.inputs) do
    values[position] = input[key]
  end
  return values
end

local function notes(output)
  return table.concat(output.notes, "\n")
end

local function refused(status, needle, outcome)
  t.contains(outcome.stderr, needle)
  t.equal(
    { outcome.status, outcome.stdout, select(2, outcome.stderr:gsub("\n", "")) },
    { status, "", 1 }
  )
end

t.test("the JSON has its documented shape", function()
  local d = runs()
  local found, source = document(saved(d:with({ Run = range(1, #d) }):select("run,y,a,b,c")))
  t.equal({ found.format, found.rows, found.dropped, found.skipped }, { 1, 256, 0, { "Run" } })
  t.near(column(found.outputs[1], "first"), SHARES, 0.02)
  t.contains(notes(found.outputs[1]), "Run (a run counter)")
  local keys = {}
  for key in source:gmatch('"([%w_]+)":') do
    keys[#keys + 1], keys[key] =
      key ~= "names" and key ~= "second" and not keys[key] and key or nil, true
  end
  t.equal(
    table.concat(keys, " "),
    "format rows dropped skipped outputs name model q2 unexplained dependent notes inputs "
      .. "first first_lo first_hi total total_lo total_hi shapley status direction pairs verdict "
      .. "mean mean_lo mean_hi sd sd_lo sd_hi quantiles probability value value_hi value_lo "
      .. "effects input x"
  )
end)

t.test("each source's file gives the numbers of a clean one", function()
  local clean = t.read(saved(runs(64)))
  local wanted, header, body = document(t.path("runs.csv")), clean:match("^(.-\n)(.*)$")
  local function numbered(format, row)
    return (
      body:gsub("[^\n]+", function(line)
        row = row + 1
        return format:format(row) .. line
      end)
    )
  end
  for source, content in pairs {
    pandas = "," .. header .. numbered("%d,", -1),
    ["R write.csv"] = '"",' .. header:gsub("%a", '"%0"') .. numbered('"%d",', 0),
    ["R write.table"] = (header .. numbered('"%d",', 0)):gsub(",", " "),
    Excel = "\u{feff}sep=;\r\n" .. clean:gsub(",", ";"):gsub("%.", ","):gsub("\n", "\r\n"),
    numpy = body
      :gsub("[^,\n]+", function(cell)
        return ("%.18e"):format(cell)
      end)
      :gsub(",", " "),
    Dakota = ("%eval_id,interface," .. header .. numbered("%d,NO_ID,", 0)):gsub(",", "   "),
    Fortran = header:gsub(",", "  ") .. body
      :gsub("[^,\n]+", function(cell)
        return ("%26.17E"):format(cell)
      end)
      :gsub("[,E]", { [","] = "", E = "D" }),
  } do
    local found = document(t.write("variant.txt", content))
    t.equal(column(found.outputs[1], "total_hi"), column(wanted.outputs[1], "total_hi"), source)
  end
  t.equal(json.decode(t.sobolab(words("-", "--format", "json"), clean).stdout), wanted)
end)

t.test("the table starts with the roles, and CSV has a row for each input", function()
  local path = saved(runs())
  t.contains(
    run(path, "--skip", "C").stdout,
    "Output:   y\nInputs:   a and b\nLeft out: c (as asked)\n"
  )
  local listed = data.read(t.write("out.csv", run(path, "-x", "@2:c,a", "--format", "csv").stdout))
  t.equal(listed.input:list(), { "a", "b", "c" })
  t.near(listed.total, SHARES, 0.02)
end)

t.test("a wrong call or a bad file gives one line, and its exit status", function()
  local path = saved(runs(32))
  refused(1, "absent.csv: No such file", run(t.path("absent.csv")))
  refused(
    1,
    'line 3, column b: "x" is not a number',
    run(t.write("word.csv", "a,b\n1,2\n3,x\n4,5\n"))
  )
  refused(1, "too few rows", run(saved(runs(4), "few.csv")))
  refused(1, "the output y is constant", run(saved(runs():with { y = 7 }, "flat.csv")))
  refused(1, "constant", run(saved(runs():with { y = 1 + runs().a * 2e-16 }, "flat.csv")))
  refused(1, "has no input for y", run(saved(runs():select("y"), "one.csv")))
  refused(2, "there is no column called z", run(path, "-y", "z"))
  refused(2, "--level must be", run(path, "--level", "95"))
  refused(2, "needs a table", run())
  refused(2, "ends in .svg", run(path, "--plot", path))
  refused(2, "takes no model", run(path, "--method", "jansen"))
  local many = data.new {
    k = range(0, 2999):map(function(row)
      return "k" .. row % 1200
    end),
    y = runs(3000).y,
  }
  refused(1, "k has 1,200 categories, and the limit is 1,000", run(saved(many, "many.csv")))
end)

t.test("a second output is never ranked: the command to run is given", function()
  local d = runs()
  local path = saved(d:with { y2 = d.b * d.c, ["dy/da"] = 2 + 0 * d.a })
  local outcome = run(path)
  t.equal({ outcome.status, outcome.stdout }, { 2, "" })
  local command = outcome.stderr:match("\n  sobolab (.*)\n$")
  t.contains(command, "-y y,y2")
  local found = json.decode(t.shell(t.command { "--format", "json" } .. " " .. command).stdout)
  t.equal(
    { found.outputs[2].name, column(found.outputs[2], "name") },
    { "y2", { "a", "b", "c" } }
  )
  t.equal(document(path, "-y", "y").skipped, { "dy/da", "y2" })
end)

t.test("on a terminal, the explorer asks which output, and closes once it knows", function()
  local d = runs()
  local term <close> = terminal.start(words(saved(d:with { y2 = d.b * d.c })))
  term:expect("analyse y2 alone")
  term:keys("End", "Enter")
  term:expect("Left out: y (another output)", { history = true })
  t.equal({ term:finish(), term:restored() }, { 0, true })
end)

t.test("--live shows the explorer, and then prints the result", function()
  local term <close> = terminal.start(words(saved(runs()), "--live"))
  term:expect("Rows that fit worst")
  term:type("q")
  term:expect("Rows:     256", { history = true })
end)

t.test("failed runs are dropped and counted, with a note if they cluster", function()
  local d = runs()
  local found = document(saved(d:with { y = d.c:gt(0.875):where(0 / 0, d.y) }))
  t.equal({ found.rows, found.dropped }, { 224, 32 })
  t.contains(notes(found.outputs[1]), "cluster where c is from 0.8")
  found = document(saved(d:with {
    y = function(row)
      return math.random(8) > 1 and row.y or nil
    end,
  }))
  t.equal(notes(found.outputs[1]):find("cluster"), nil)
end)

t.test("a constant input, a large mean, repeats and a wild output", function()
  local d = runs()
  local found = document(saved(d:with({ k = 3, y = d.y + 1e9 }):select("a,b,c,k,y"))).outputs[1]
  t.near(column(found, "total"), { 0.8, 0.2, 0, 0 }, 0.02)
  t.contains(notes(found), "Constant")
  local noisy = d:with { y = d.y + inputs({ { "e", dist.normal(0, 0.645) } }):sample(#d).e }
  t.between(document(saved(noisy:append(noisy, noisy))).outputs[1].q2, 0.3, 0.6)
  found = document(saved(d:with { y = range(1, #d):eq(17):where(1e3, d.y) })).outputs[1]
  t.contains(notes(found):lower(), "row 17")
end)

t.statistical("noisy rows keep 0 <= S <= T <= 1, and say how many more would help", function()
  local d = runs(80)
  local path = saved(d:with {
    y = function(row)
      return row.y + math.random()
    end,
  })
  for _, input in ipairs(document(path).outputs[1].inputs) do
    t.between(input.first, 0, input.total)
    t.between(input.total, 0, 1)
  end
  t.contains(run(path).stdout:gsub("%s+", " "), "rows would")
end)

t.test("Dakota's inactive variables and repeated labels do no harm", function()
  local lines = { "%eval_id interface  x  x  fixed  response_fn_1 " }
  for position, row in runs():rows() do
    lines[position + 1] = ("%-8d NO_ID %16.10g %16.10g 5 %16.10g "):format(
      position,
      row.a,
      row.b,
      row.y
    )
  end
  local found = document(t.write("dakota.dat", table.concat(lines, "\n")))
  t.equal(
    { found.skipped, column(found.outputs[1], "name") },
    { { "eval_id", "interface" }, { "x", "x_2", "fixed" } }
  )
  t.near(column(found.outputs[1], "total"), SHARES, 0.02)
end)

t.test("text, boolean and integer inputs are used as they are", function()
  local d = runs()
  local kind, flag, count = d.a:gt(0.5):where("steel", "oak"), d.b:gt(0.5), (d.c * 4):floor()
  local typed = data.new {
    { "kind", kind },
    { "flag", flag:where("True", "False") },
    { "count", count },
    { "z", 4 * kind:eq("oak") + 2 * flag + 2 * count },
  }
  t.near(column(document(saved(typed)).outputs[1], "first"), { 0.4, 0.1, 0.5 }, 0.02)
end)

t.test("--by gives one analysis for each category, and --group one index for a set", function()
  local d = runs(512)
  local kind = d.c:gt(0.5):where("steel", "oak")
  local path = saved(d:drop("c"):with { kind = kind, y = kind:eq("oak"):where(d.y, d.a + 2 * d.b) })
  local found = document(path, "--by", "Kind")
  t.equal(
    { found.rows, found.outputs[1].by, found.outputs[2].rows },
    { 512, { kind = "oak" }, 256 }
  )
  t.near(column(found.outputs[1], "first"), { 0.8, 0.2 }, 0.03)
  t.near(column(found.outputs[2], "first"), { 0.2, 0.8 }, 0.03)
  t.contains(run(path, "--by", "kind").stdout, "y where kind = steel")
  refused(2, "may have from 1 to 200", run(path, "--by", "a"))
  found = document(saved(d), "--group", "rest=b:c").outputs[1]
  t.equal(column(found, "name"), { "a", "rest" })
  t.near(column(found, "total"), { 0.8, 0.2 }, 0.02)
end)

t.test("a series in a second file gets indices per step, a weighted summary and a plot", function()
  local d, steps = runs(), {}
  for step = 0, 5 do
    steps[step + 1] = { "t" .. step, step * d.a + math.min(step, 1) * 3 * d.b }
  end
  local files = { saved(d:drop("y")), "--outputs", saved(data.new(steps), "steps.csv") }
  local found = document(files[1], files[2], files[3], "--plot", t.path("steps.svg"))
  t.contains(notes(found.outputs[1]), "t0 is constant")
  t.near(column(found.outputs[5], "first"), { 0.64, 0.36, 0 }, 0.02)
  t.near(column(found.summary, "first"), { 0.55, 0.45, 0 }, 0.02)
  t.contains(t.read(t.path("steps.svg")), "total index")
  t.contains(run(table.unpack(files)).stdout, "5 steps, weighted by variance")
  t.contains(run(saved(d:drop("y"):with(steps))).stderr, "-y t0:t5")
end)

t.statistical("an output unlike those before it is still fitted well", function()
  local d, outputs = runs(128), {}
  for position = 1, 4 do
    outputs["y" .. position] = position * d.a + d.b
  end
  outputs.y5 = (6 * d.c):sin()
  local all = analyze(d:with(outputs), { y = "y1:y5" })
  t.near(all.y3.first, { 0.9, 0.1, 0 }, 0.02)
  t.near(all.y5.first, { 0, 0, 1 }, 0.02)
  t.between(all.y5.q2, 0.99, 1)
end)

t.test("declared distributions are used, and refused if the rows contradict them", function()
  local path = saved(runs())
  local found = document(
    path,
    "--inputs",
    t.write("in.txt", "c 0 1 g\nA 0 1\nb 0 1 g\n"),
    "--report",
    t.path("r.html")
  )
  t.equal(column(found.outputs[1], "name"), { "A", "g" })
  t.contains(t.read(t.path("r.html")), "What drives y")
  refused(1, "a is declared as", run(path, "--inputs", t.write("in.txt", "a 0 5\nb 0 1\nc 0 1\n")))
end)

t.test("--method takes a design from the rows, and never assumes one", function()
  local f = fn.formula("2 * x1 + x2")
  local function designed(design, n)
    local rows = sample(f, n, { design = design, seed = 1 })
    return saved(rows)
  end
  local function with_method(path, method)
    return t.sobolab {
      "analyze",
      path,
      "--method",
      method,
      "--format",
      "json",
      "--plot",
      t.path("m.svg"),
    }
  end
  local found = json.decode(with_method(designed("saltelli", 2048), "jansen").stdout).outputs[1]
  t.near(column(found, "total"), { 0.8, 0.2 }, 0.03)
  found = json.decode(with_method(designed("morris", 60), "morris").stdout).outputs[1]
  t.contains(t.read(t.path("m.svg")), "mu*")
  t.near(found.inputs[1].mu_star / found.inputs[2].mu_star, 2, 0.2)
  local paths = designed("morris", 60)
  local function first_input(...)
    local printed = t.sobolab { "analyze", paths, "--format=json", ... }.stdout
    return json.decode(printed).outputs[1].inputs[1]
  end
  t.equal(first_input(), found.inputs[1])
  t.near(first_input("--model=mars").first, 0.8, 0.1)
  refused(1, "are not a Saltelli design", with_method(saved(runs()), "jansen"))
end)

t.test("in Lua, one output gives its analysis and several a list", function()
  local d, quick = runs(), { model = "mars", degree = 2 }
  t.near(analyze(saved(d), quick).first, SHARES, 0.02)
  quick.y = d.a:gt(0.5)
  t.equal(analyze(d, quick).names, { "a", "b", "c" })
  quick.y = nil
  t.raises('take all with {y = "y,z"}', analyze, data.read(saved(d:with { z = d.c ^ 2 })), quick)
  quick.y = "y,z"
  local both = analyze(t.path("runs.csv"), quick)
  t.near(both.Z.first, { 0, 0, 1 }, 0.02)
  t.equal({ #both, #both:table(), both.summary }, { 2, 6, nil })
end)
