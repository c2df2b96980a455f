-- `sobolab run --above`, and the analysis of the rows that it chose.
local json = require "sobolab.base.json"
local t = require "support.test"
local workplace = require "support.workplace"

-- P(a + 2 b^2 > 2.9) is the integral of 2 b^2 - 1.9 over the b for which that is positive.
local FROM = math.sqrt(0.95)
local TRUTH = 2 / 3 * (1 - FROM ^ 3) - 1.9 * (1 - FROM)
local AIM = { "--above=2.9", "--tolerance=0.2" }

local function output_of(ran)
  t.equal(ran.status, 0, ran.stderr)
  return json.decode(ran.stdout).outputs[1]
end

local work = workplace("echo $run >>../../started; answer")
local first = work:shell(t.command(work:words(100, "--format=json", table.unpack(AIM))))

t.statistical(
  "runs gather at the threshold, until the probability is as sure as was asked",
  function()
    t.near(output_of(first).event.probability / TRUTH, 1, 0.05)
    t.contains(first.stderr, "That is enough")
    local runs = work:table()
    t.between(#runs, 35, 60)
    t.equal(runs.sampling:eq("design"):which():list(), range(1, 16):list())
    t.near(runs.y, runs.a + 2 * runs.b ^ 2, 1e-15)
    t.near(runs.y:slice(#runs - 4), { 2.9, 2.9, 2.9, 2.9, 2.9 }, 0.01)
  end
)

t.test("a later analysis does not take chosen rows for a sample", function()
  local function analysed(...)
    return output_of(work:shell(t.command { "analyze", "runs.csv", "--format=json", ... }))
  end
  local declared, plain = analysed("--inputs=inputs.txt"), analysed()
  t.near({ declared.mean, declared.inputs[1].first }, { 7 / 6, 15 / 79 }, 0.005)
  t.equal({ declared.dependent, #declared.inputs }, { false, 2 })
  t.near(plain.mean, 7 / 6, 0.05)
  t.contains(table.concat(plain.notes), "no sample of the inputs")
  work:write("far.txt", "a 0 9\nb 0 1\n")
  t.contains(work:shell(t.command { "analyze", "runs.csv", "--inputs=far.txt" }).stderr, "mend the")
end)

t.test(
  "the same command adds nothing, and one that was cut short ends with the same table",
  function()
    local table_written, started = work:read("runs.csv"), work:numbers("started")
    t.contains(work:run(100, table.unpack(AIM)).stderr, "That is enough")
    t.equal({ work:read("runs.csv"), work:numbers("started") }, { table_written, started })
    local other =
      workplace("test $run != 33 || ! mkdir ../../once || { kill $PPID; sleep 9; }; answer")
    assert(other:run(100, "--jobs=1", table.unpack(AIM)).status ~= 0)
    t.equal(other:run(100, "--jobs=3", table.unpack(AIM)).status, 0)
    t.equal(other:read("runs.csv"), table_written)
  end
)

t.test("options that choosing cannot honour are refused before any run", function()
  for _, word in ipairs { "--shard=1/2", "--design=lhs", "--below=1" } do
    local fresh = workplace()
    t.equal(fresh:run(50, "--above=2", word).status, 2)
    t.equal(fresh:shell("ls").stdout, "inputs.txt\nsim\n")
  end
end)
