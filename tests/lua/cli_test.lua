-- The executable away from a terminal: scripts, exit statuses, signals and hostile surroundings.
local system = require "sobolab.bind.system"
local t = require "support.test"

local function run(code)
  return t.sobolab { "-e", code }
end

t.test("a script gets its arguments, less the common options", function()
  local script = t.write("args.lua", "#!/usr/bin/env sobolab\nprint(math.random(1e9), #arg, ...)")
  local early = t.sobolab { "--seed", "5", script, "a", "--seeds", "-x" }
  t.contains(early.stdout, "\t3\ta\t--seeds\t-x\n")
  t.equal(t.sobolab { script, "a", "--seed", "5", "--seeds", "--threads=1", "-x" }, early)
  t.contains(t.sobolab({ script, "--", "--seed", "5" }).stdout, "\t2\t--seed\t5\n")
  assert(t.sobolab({ script, "a", "--seeds", "-x" }).stdout ~= early.stdout)
  t.equal(t.sobolab({ "-" }, "print(1 + 1)").stdout, "2\n")
  t.equal(t.sobolab({ "-i", "-e", "x = 4" }, "x * x").stdout, "16\n")
end)

t.test("failures exit with 1 and wrong calls with 2, in one line", function()
  local script = t.write("bad.lua", "local x = 1\nlocal law = dist.normal(x)\n")
  for _, case in ipairs {
    { 1, "bad.lua:2: dist.normal: sd must be", script },
    { 1, "cannot open missing.lua", "missing.lua" },
    { 1, "-e:1: unexpected symbol", "-e", "x = = 1" },
    { 2, "did you mean --seed?", "--sed", "1" },
    { 2, "--threads must be a whole number", "--threads", "0" },
    { 2, "--shard must be I/N", script, "--shard", "3/2" },
    { 2, "--seed needs a value", script, "--seed" },
    { 2, "no command or script called nonsense", "nonsense" },
    { 1, "too few rows", t.write("runs.csv", "a,b\n1,2\n") },
    { 1, "cannot read absent.csv", "absent.csv" },
    { 1, "tool:2: unexpected symbol", t.write("tool", "#!/usr/bin/env sobolab\nx = = 1\n") },
  } do
    local outcome = t.sobolab { table.unpack(case, 3) }
    t.contains(outcome.stderr, case[2])
    t.equal(
      { outcome.status, outcome.stdout, select(2, outcome.stderr:gsub("\n", "")) },
      { case[1], "", 1 },
      case[2]
    )
  end
  t.equal(run("os.exit(7)").status, 7)
end)

t.test("output that cannot be written is a failure", function()
  for _, code in ipairs { "print(1)", "io.write(1)", "io.write(1) io.flush()" } do
    local outcome = t.shell(t.command { "-e", code } .. " >/dev/full")
    t.equal(outcome.status, 1, code)
    t.contains(outcome.stderr, "cannot write the output")
  end
end)

t.test("a closed pipe ends an endless script", function()
  local command = t.command { "-e", "while true do print(1) end" } .. " | head -1"
  t.equal(t.shell(command), { stdout = "1\n", stderr = "", status = 0 })
  t.contains(t.shell("trap '' PIPE; " .. command).stderr, "Broken pipe")
end)

-- The script signals itself, a moment after it enters `work`.
local function signalled(name, work)
  local code = [[
    local pid = io.open("/proc/self/stat"):read("n")
    local guard <close> = setmetatable({}, {__close = print, __name = "unwound"})
    local sender = io.popen("sleep 0.05; kill -%s " .. pid)
    %s]]
  return run(code:format(name, work))
end

t.test("a signal unwinds any Lua code, and sets the status", function()
  for _, work in ipairs {
    "while true do end",
    "while true do pcall(function() while true do end end) end",
    "coroutine.wrap(function() while true do pcall(error) end end)()",
    "while true do coroutine.resume(coroutine.create(function() while true do end end)) end",
    "table.sort({1, 2}, function() while true do end end)",
    "local x = inputs{{'a', dist.gamma(0.3)}} while true do pcall(x.sample, x, 3e6) end",
  } do
    local outcome = signalled("INT", work)
    t.equal({ outcome.status, outcome.stderr }, { 130, "sobolab: interrupted\n" }, work)
    t.contains(outcome.stdout, "unwound")
  end
  for name, status in pairs { TERM = 143, HUP = 129 } do
    local outcome = signalled(name, "while true do end")
    t.equal(outcome.status, status)
    t.contains(outcome.stdout, "unwound")
  end
end)

if not t.sanitized then -- the sanitizers reserve terabytes, and must be the first library loaded
  t.test("a small memory limit is refused at once, and a larger one is lived within", function()
    local refused = t.shell("ulimit -v 200000; " .. t.command { "-e", "print(1)" })
    t.equal(refused.status, 1)
    t.contains(refused.stderr, "at least 400 MB")
    local greedy = [[
      d = inputs{{'a', dist.uniform(0, 1)}, {'b', dist.uniform(0, 1)}}:sample(300)
      d = data.new({{'a', d.a}, {'b', d.b}, {'y', d.a}}, {y = 'y'})
      hoard = {} for i = 1, 1000 do hoard[i] = ('x'):rep(1e7) end
      hoard[1], hoard[2], hoard[3] = nil; collectgarbage();
      fit.ridges(d).rows]]
    local outcome =
      t.shell("ulimit -v 450000; timeout -s KILL 60 " .. t.command { "--threads", 8 }, greedy)
    t.contains(outcome.stderr, "not enough memory")
    t.equal(outcome.stdout, "300\n", outcome.stderr)
  end)

  t.test("the stock interpreter can require the module, which leaves its globals alone", function()
    local code = [[
      local before = print
      local sobolab = require "sobolab"
      local rows = sobolab.inputs{{"a", sobolab.dist.gamma(2)}}:sample(20000)
      print(#rows, dist, print == before)]]
    local command = ("LUA_CPATH=%s lua5.4 -"):format(t.quote(system.root .. "/?.so"))
    t.equal(t.shell(command, code), { stdout = "20000\tnil\ttrue\n", stderr = "", status = 0 })
  end)
end
