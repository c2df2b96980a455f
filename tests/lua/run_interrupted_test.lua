-- What survives when `sobolab run` is stopped, and what must not.
local t = require "support.test"
local workplace = require "support.workplace"

local function alive(pids)
  local states = t.shell("ps -o stat= -p " .. table.concat(pids, ",")).stdout
  return states:find("%f[%S][^Z]") ~= nil
end

local function start(work, line)
  return work:shell(("setsid %s >log 2>&1 & echo $!"):format(line)).stdout:match("%d+")
end

local function recorded(work)
  local runs = {}
  local lines = work:shell("cat runs.csv.runs/record.jsonl").stdout
  for run in lines:gmatch('"run": (%d+), [^\n]*}\n') do
    runs[#runs + 1] = tonumber(run)
  end
  table.sort(runs)
  return runs
end

t.test("killed at random moments, it ends with the table of an unbroken run", function()
  local body = [[
    ! grep -q "\"run\": $run," ../record.jsonl || echo $run >>../../repeated
    answer]]
  local whole, work, count = workplace(), workplace(body), 120
  t.equal(whole:run(count).status, 0)
  for round = 1, t.sanitized and 4 or 12 do
    local before, pid = #recorded(work), start(work, work:line(count, "--jobs=3"))
    work:await(function()
      return round % 4 == 0 or #recorded(work) > before or not alive { pid }
    end, "a run")
    local how = ({ "-KILL ", "-INT -", "-KILL -", "-TERM " })[math.random(4)]
    t.shell(("sleep %.3f; /bin/kill %s"):format(0.02 * math.random(), how:gsub(" ", " -- ") .. pid))
    work:await(function()
      return not alive { pid }
    end, "the runner to end")
  end
  t.equal(work:run(count).status, 0)
  t.equal(work:read("runs.csv"), whole:read("runs.csv"))
  t.equal(recorded(work), range(1, count):list())
  t.equal(work:numbers("repeated"), {})
end)

t.test("with no room for the record, no run starts that would be lost", function()
  local whole, work = workplace(), workplace("echo $run >>../../started; answer")
  t.equal(whole:run(60).status, 0)
  local cramped = work:shell("ulimit -f 8; " .. work:line(60, "--jobs=2"))
  t.equal(cramped.status, 1)
  t.contains(cramped.stderr, "cannot write to runs.csv.runs/record.jsonl")
  t.between(#recorded(work), 5, 55)
  work:shell([[printf '{"names": ["y"], "run": 60, "x": [0.' >>runs.csv.runs/record.jsonl]])
  t.equal(work:run(60).status, 0)
  t.equal(work:numbers("started"), range(1, 60):list())
  t.equal(work:read("runs.csv"), whole:read("runs.csv"))
end)

local FAMILY = [[
  trap '' TERM
  sleep 600 & echo $! $$ >>../../family
  setsid sh -c 'sleep 600 & echo $! >>../../strays' ]]

t.test("a run that ends or times out leaves no descendant", function()
  local work = workplace(FAMILY .. "\ntest $run = 1 || wait; answer")
  t.contains(work:run(2, "--timeout=1.5").stderr, "2 of 2 runs, 1 failed")
  t.equal(#work:numbers("family strays"), 6)
  assert(not alive(work:numbers("family strays")))
end)

for _, case in ipairs {
  { "Ctrl-C", "/bin/kill -INT -- -%d", "family strays" },
  { "kill -9 of the runner", "kill -KILL %d", "family strays" },
  { "kill -9 of its group", "/bin/kill -KILL -- -%d", "family strays" },
  { "kill -9 of its keepers too", "p=%d; kill -KILL $(ps -o pid= --ppid $p) $p", "family" },
} do
  t.test("no program outlives " .. case[1], function()
    local work = workplace(FAMILY .. "\nwait")
    local pid = start(work, work:line(4, "--jobs=2"))
    work:await(function()
      return #work:numbers("strays") == 2
    end, "the programs")
    t.contains(work:run(4, "--seed=2").stderr, "differ in their seed")
    t.shell(case[2]:format(pid))
    work:await(function()
      return not alive(work:numbers(case[3]))
    end, "the programs to end")
    t.equal(recorded(work), {})
    if case[3] == "family" then
      t.shell("kill -KILL " .. table.concat(work:numbers("strays"), " "))
    end
  end)
end

t.test("a run that a scheduler stops just before its runner is not taken for a failure", function()
  local work = workplace("echo 1 >../../stopped; kill $$")
  local session = "%s & until test -e stopped; do sleep 0.01; done; sleep 0.1; kill $!; wait $!"
  t.equal(work:shell(session:format(work:line(1))).status, 143)
  t.equal(recorded(work), {})
end)
