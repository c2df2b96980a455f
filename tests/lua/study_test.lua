-- Studies: their tables, failures, records and shards.
local t = require "support.test"

local function columns(result)
  local lists = {}
  for position, name in ipairs(result.names) do
    lists[name] = result.columns[position]:list()
  end
  return lists
end

local function draw(case)
  return { x = math.random(), y = case.n * 2 }
end

-- A function that leaves a mark for each call, and a function that counts and clears the marks.
local function counted(run)
  local path = t.write("calls", "")
  return function(case)
    local marks <close> = assert(io.open(path, "a"))
    marks:write("."):flush()
    return run(case)
  end, function()
    local count = #t.read(path)
    t.write("calls", "")
    return count
  end
end

local function script(code, ...)
  return t.sobolab { t.write("study.lua", code), ... }
end

t.test("the table has the axes, the replicate and the results, in order", function()
  local result = study {
    over = { { "size", array { 2, 1 } }, { "kind", { "b", "a" } } },
    replicates = 2,
    run = function(case)
      return { size = case.size, word = case.kind:rep(case.size), even = case.replicate == 2 }
    end,
  }
  t.equal(result.names, { "size", "kind", "replicate", "even", "word" })
  t.equal(columns(result).word, { "bb", "bb", "aa", "aa", "b", "b", "a", "a" })
  t.equal(columns(result).even, { 0, 1, 0, 1, 0, 1, 0, 1 })
end)

t.test("results may be a number, lists, several rows, or not finite", function()
  local function results(run)
    local lists = columns(study { run = run })
    lists.replicate = nil
    return lists
  end
  t.equal(
    results(function()
      return 0.1 + 0.2
    end),
    { value = { 0.1 + 0.2 } }
  )
  t.equal(
    results(function()
      return { s = sobol(fn.formula("a + 0*b")).first, k = array { 4 } }
    end),
    { s_a = { 1 }, s_b = { 0 }, k_1 = { 4 } }
  )
  t.equal(
    results(function()
      return { { a = 1 / 0 }, { a = 0 / 0, b = "x" }, { a = -1 / 0, b = 2 } }
    end),
    { a = { 1 / 0, 0 / 0, -1 / 0 }, b = { 0 / 0, "x", "2" } }
  )
end)

t.test("a case may return a table, but not another value under an axis's name", function()
  local function run(case)
    case.n = case.n * case.factor
    return data.new { n = { case.n, case.n }, k = { 1, 2 } }
  end
  t.equal(columns(study { over = { n = { 3, 4 }, factor = 1 }, run = run }).k, { 1, 2, 1, 2 })
  t.raises("n has the name of an axis", study, { over = { n = 3, factor = 2 }, run = run })
end)

t.test("axes may hold objects, labelled by name or by title", function()
  local result = study {
    over = { f = { fn.g { p = 2 }, fn.g { p = 3 } }, op = { up = math.ceil, down = math.floor } },
    run = function(case)
      return case.op(#case.f.inputs + 0.5)
    end,
  }
  t.equal(columns(result).op, { "down", "up", "down", "up" })
  t.equal(columns(result).value, { 2, 3, 3, 4 })
  t.equal(#result.f:levels(), 2)
end)

t.test("draws depend on the case and the seed, not on the workers or the grid", function()
  local function draws(options)
    options.over, options.run = options.over or { n = { 1, 2, 3 } }, draw
    options.replicates = options.replicates or 4
    return columns(study(options)).x
  end
  local wanted, distinct = draws { workers = 1 }, {}
  t.equal(draws { workers = 3 }, wanted)
  t.equal(draws { over = { n = array { 3, 1 } }, replicates = 1 }, { wanted[9], wanted[1] })
  for _, value in ipairs(table.move(draws { seed = 2 }, 1, 12, 13, wanted)) do
    assert(not distinct[value])
    distinct[value] = true
  end
  math.randomseed(2)
  t.equal(draws {}, table.move(wanted, 13, 24, 1, {}))
end)

t.test("cases that fail, exit or crash are recorded, and the rest go on", function()
  local code = [[
    local r = study{over = {n = {1, 2, 3, 4, 5, 6}}, file = arg[1], retry = arg[2] ~= nil,
      run = function(case)
        io.stdout:write(".")
        if case.n == 2 then error("no good") elseif case.n == 3 then os.exit(3) end
        if case.n == 4 then io.flush() os.execute("kill -USR1 $PPID") end
        return case.n == 5 and {f = print} or case.n
      end}
    r:save("-")]]
  local path = t.path("failing.jsonl")
  local first = script(code, path)
  t.equal(first.status, 0)
  t.contains(first.stderr, "study: 4 of 6 cases failed; the first was n=2 replicate=1: ")
  for _, part in ipairs {
    "......n,replicate,value,failure\n1,1,1,",
    "study.lua:4: no good",
    "died: exit status 3",
    "died: User defined",
    "must be numbers or text",
    "\n6,1,6,",
  } do
    t.contains(first.stdout, part)
  end
  t.equal(t.sobolab({ t.path("study.lua"), path }).stdout, first.stdout:sub(7))
  t.equal(t.sobolab({ t.path("study.lua"), path, "retry" }).stdout, first.stdout:sub(3))
  t.raises(
    "every case failed; the first was replicate=1: the function returned nothing",
    study,
    { run = function() end }
  )
end)

t.test("a wider grid reuses cases; another function, value or seed does not", function()
  local scale = 1
  local run, calls = counted(function(case)
    return scale * case.n + math.random()
  end)
  local function values(n, replicates, seed)
    local options = { over = { n = n }, replicates = replicates, run = run, seed = seed }
    options.file = t.path("reused.jsonl")
    return columns(study(options)).value
  end
  local first = values({ 1, 2 }, 2)
  t.equal({ calls(), values({ 1, 2 }, 2), calls() }, { 4, first, 0 })
  t.equal({ values({ 0, 1, 2 }, 3)[4], calls() }, { first[1], 5 })
  assert(values({ 1, 2 }, 2, 9)[1] ~= first[1] and calls() == 4)
  scale = 2
  t.near(values({ 1, 2 }, 2)[1], first[1] + 1, 1e-15)
  scale = 1
  t.equal({ calls(), values({ 1, 2 }, 2), calls() }, { 4, first, 0 })
end)

t.test("a changed object on an axis, or a changed file, is run again", function()
  local table_path, code_path = t.write("runs.csv", "x,y\n1,2\n2,3\n"), t.write("k.lua", "return 1")
  local run, calls = counted(function(case)
    return case.law:mean() + #data.read(table_path, { y = "y" }) + dofile(code_path)
  end)
  local function value(law)
    local options = { over = { law = { only = law } }, run = run, file = t.path("files.jsonl") }
    return { math.floor(study(options).value[1] + 0.5), calls() }
  end
  t.equal(value(dist.normal(0, 1)), { 3, 1 })
  t.equal(value(dist.normal(0, 1)), { 3, 0 })
  t.equal(value(dist.normal(10, 1)), { 13, 1 })
  t.write("runs.csv", "x,y\n1,2\n2,3\n3,4\n")
  t.equal(value(dist.normal(10, 1)), { 14, 1 })
  t.write("k.lua", "return 2")
  t.equal(value(dist.normal(10, 1)), { 15, 1 })
end)

t.test("cases run again when a file that they read in any way changes, comes or goes", function()
  local work = require "support.workplace"()
  work:write(
    "study.lua",
    [[
    print(study{file = "record.jsonl", run = function()
      io.stdout:write("ran ")
      os.execute("echo 1 >made.txt")
      io.open("made.txt"):close()
      os.remove("made.txt")
      local given, optional = data.inputs "inputs.txt", io.open "optional.txt"
      local found, more = pcall(require, "more")
      local f = fn.command{inputs = given, command = "./sim {a} {b}", read = "out.txt"}
      local extra = (optional and optional:read "n" or 0) + (found and more or 0)
      return f(given.dists[1]:mean(), 0) + extra
    end}.value[1])]]
  )
  work:simulator("answer >out.txt")
  for _, step in ipairs {
    { "true", 0.5 },
    { "echo 'a 0 4\nb 0 1' >inputs.txt", 2 },
    { "touch optional.txt", 2 },
    { "echo 10 >optional.txt", 12 },
    { "echo 'return 100' >more.lua", 112 },
    { "rm optional.txt", 102 },
    { "sed -i 's/^answer >/echo 3 >/' sim", 103 },
  } do
    work:shell(step[1])
    for _, said in ipairs { "ran %.1f\n", "%.1f\n" } do
      t.equal(work:shell(t.command { "study.lua" }).stdout, said:format(step[2]), step[1])
    end
  end
end)

t.test("an unchanged script reuses its cases, whatever its other globals hold", function()
  local code = [[
    started, f = os.getenv("STARTED"), fn.ishigami()
    function terms(n) return fit.mars(f:sample(n)).terms end
    r = study{over = {n = {40, 50}}, file = os.getenv("RECORD"), run = function(case)
      io.stdout:write(".")
      return terms(case.n)
    end}]]
  for kind, words in pairs { file = { t.write("globals.lua", code) }, line = { "-e", code } } do
    local command = ("RECORD=%s %s"):format(t.quote(t.path(kind .. ".jsonl")), t.command(words))
    t.equal(t.shell("STARTED=1 " .. command).stdout, "..", kind)
    t.equal(t.shell("STARTED=2 " .. command), { status = 0, stdout = "", stderr = "" }, kind)
  end
end)

t.test("a record from 0.1.0 opens and keeps its lines, and its cases get the same draws", function()
  local old = [[
{"record": "study", "format": 1}
{"batch": "b758cd2f0a49ba9e-ab3e5552", "case": "n=1", "replicate": 1, "rows": [{"value": ]] .. [[
1.9889416330406133}]}
]]
  local path = t.write("old.jsonl", old)
  local function run(case)
    return case.n + math.random()
  end
  local result = study { over = { n = { 1, 2 } }, seed = 1, file = path, run = run }
  t.equal(columns(result).value, { 1.9889416330406133, 2.3161068163878467 })
  t.equal(t.read(path):sub(1, #old), old)
end)

-- The case whose number is in STOP_AT sends STOP_WITH to the study's own process.
local STOPPABLE = [[
  local log = arg[2]
  study{over = {n = {1, 2, 3, 4, 5}}, replicates = 8, file = arg[1], run = function(case)
    local number = case.replicate * 5 + case.n - 5
    if number == tonumber(os.getenv("STOP_AT")) then
      local parent = io.open("/proc/self/stat"):read("a"):match("%) . (%d+)")
      os.execute("kill -$STOP_WITH " .. parent)
      while true do end
    end
    io.open(log, "a"):write(number, "\n"):close()
    return math.random()
  end}:save("-")]]

t.test("after kills and interrupts, a study ends with the table of an unbroken one", function()
  local path, log = t.path("killed.jsonl"), t.write("log", "")
  local whole = script(STOPPABLE, t.path("unbroken.jsonl"), t.path("other log"))
  local command = t.command { t.path("study.lua"), path, log }
  local stopped = t.shell("STOP_AT=7 STOP_WITH=KILL " .. command .. " | cat") -- and any worker
  t.equal(stopped.stdout, "")
  t.equal(t.shell("STOP_AT=7 STOP_WITH=INT " .. command).status, 130)
  t.equal(t.shell("STOP_AT=7 STOP_WITH=TERM " .. command).status, 143)
  local recorded = select(2, t.read(path):gsub('"rows"', ""))
  t.between(recorded, 5, 39)
  t.write("log", "")
  t.equal(t.shell(command), whole)
  t.equal(select(2, t.read(log):gsub("\n", "")), 40 - recorded)
  t.equal(select(2, t.read(path):gsub('"rows"', "")), 40)
end)

t.test("a full disk stops the study, which can then go on", function()
  local path = t.path("full.jsonl")
  local whole = script(STOPPABLE, t.path("roomy.jsonl"), "/dev/null")
  local command = t.command { t.path("study.lua"), path, "/dev/null" }
  local stopped = t.shell("trap '' XFSZ; ulimit -f 2; " .. command)
  t.equal(stopped.status, 1)
  t.contains(stopped.stderr, "cannot write to " .. path .. ": File too large")
  t.equal(t.shell(command), whole)
end)

t.test("shards in one record, or in several that are joined, merge into the same table", function()
  local log = t.write("shard log", "")
  local whole = script(STOPPABLE, t.path("one.jsonl"), log)
  for _, name in ipairs { "shared.jsonl", "part%d.jsonl" } do
    local commands = {}
    for part = 1, 3 do
      commands[part] =
        t.command { t.path("study.lua"), t.path(name:format(part)), log, "--shard", part .. "/3" }
    end
    t.write("shard log", "")
    local parts = t.shell(table.concat(commands, " & ") .. " & wait")
    t.equal(select(2, parts.stdout:gsub("\n", "")), 3 + 40)
    t.equal(select(2, t.read(log):gsub("\n", "")), 40)
  end
  t.shell(("cat %s*.jsonl >%s"):format(t.path("part"), t.path("joined.jsonl")))
  t.write("shard log", "")
  t.equal(t.sobolab { t.path("study.lua"), t.path("shared.jsonl"), log }, whole)
  t.equal(t.sobolab { t.path("study.lua"), t.path("joined.jsonl"), log }, whole)
  t.equal(t.read(log), "")
end)

t.test("wrong calls are refused", function()
  for message, options in pairs {
    ["run must be a function"] = { run = false },
    ["did you mean replicates?"] = { replicate = 3 },
    ["over.n has no values"] = { over = { n = {} } },
    ["over.n has 1 twice"] = { over = { n = { 1, 1 } } },
    ["over.n[2] must be a value, not nan"] = { over = { n = { 1, 0 / 0 } } },
    ["cannot be called seed"] = { over = { seed = { 1 } } },
    ["2,000,000 cases at most"] = { over = { n = { 1, 2 } }, replicates = math.maxinteger },
    ["shard must be I/N"] = { shard = "0/2" },
    ["is not a Sobolab record"] = { file = t.write("data.csv", "a,b\n") },
  } do
    options.run = options.run == nil and draw
    t.raises(message, study, options)
  end
end)
