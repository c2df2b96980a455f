-- experiment{...}, and sobolab paper as a command.
local json = require "sobolab.base.json"
local t = require "support.test"

local PLAN = {
  name = "trial",
  quick = { n = { 1, 2 }, level = 0.5, f = "g", models = { "a" } },
  full = { n = range(1, 9), level = 0.9 },
}

local function paper(...)
  return t.sobolab { "paper", ... }
end

local function small(...)
  return paper("4.2", "--set", "n=50,100", "--set", "replicates=3", ...)
end

t.test("--set overrides --full, which overrides the quick settings", function()
  local _, set = experiment(PLAN)
  t.equal(set, PLAN.quick)
  _, set = experiment(PLAN, "--set", "n=5, 10:30:10,1e3", "--full", "--set=models=x,y")
  t.equal(set, { n = { 5, 10, 20, 30, 1000 }, level = 0.9, f = "g", models = { "x", "y" } })
  _, set = experiment(PLAN, { set = { n = 7, f = "flood" } })
  t.equal({ set.n, set.f }, { { 7 }, "flood" })
end)

t.test("settings print as --set takes them", function()
  local choices = require "sobolab.ui.experiment.choices"
  for _, written in ipairs { "n=1,2,3", "n=50,500:5000:500", "n=0.1:2:0.1,7", "n=9:0:-3" } do
    t.equal(choices.describe(choices.parse({ written }, { PLAN })), written)
  end
end)

t.test("wrong plans and settings are refused", function()
  t.raises("did you mean level", experiment, PLAN, "--set", "levl=1")
  t.raises("needs a number", experiment, PLAN, "--set", "level=1,2")
  for _, written in ipairs { "", "a", "1,b", "5:1", "1:5:0", "1e999" } do
    t.raises("needs numbers", experiment, PLAN, "--set", "n=" .. written)
  end
  t.raises("KEY=VALUE", experiment, PLAN, "--set", "n")
  t.raises("only options", experiment, PLAN, "n=1")
  t.raises("must be a number", experiment, PLAN, { set = { level = "high" } })
  t.raises("without a folder", experiment, { name = "a/b" })
  t.raises("must be a number", experiment, { name = "a", quick = { n = {} } })
  t.raises("cannot make the folder", experiment, PLAN, "-o", t.write("plain", "") .. "/out")
end)

t.test("a verdict follows the test, unless nothing was measured", function()
  local e = experiment(PLAN)
  e:claim("Up", true, "%d", 1)
  e:claim("Down\27[2J", false, "%.1f", 2)
  e:claim("Sideways", false, "%f", 0 / 0)
  t.contains(tostring(e), "Measured  1\nVerdict   confirmed")
  t.contains(tostring(e), "Down\\x1b[2J\nMeasured  2.0\nVerdict   not confirmed")
  t.contains(tostring(e), "Measured  nan\nVerdict   not tested")
  t.raises("true or false", e.claim, e, "Up", 0.5, "")
end)

t.test("where picks rows by their values", function()
  local d = data.new { n = { 1, 1, 2 }, model = { "a", "b", "a" }, y = { 4, 5, 6 } }
  t.equal(d:where({ model = "a" }).y:list(), { 4, 6 })
  t.equal(d:where({ model = "a", n = 2 }).y:list(), { 6 })
  t.equal(#d:where { model = "c", n = 1 }, 0)
  t.raises("did you mean model", d.where, d, { modle = "a" })
  t.raises("must be a number", d.where, d, { n = "1" })
end)

t.test("figures are found by the names that people use", function()
  for word, name in pairs {
    ["4.1b"] = "figure-4.1",
    ["Fig. 4.2"] = "figure-4.2",
    ["Table 4.1"] = "table-4.1",
    R2 = "section-4.3-orders",
    frequency = "section-4.2-frequency",
  } do
    t.equal(paper(word, "--list").stdout:gsub("\n .*", ""):match("^%S+"), name)
  end
  t.equal(select(2, paper("--list").stdout:gsub("%f[^\n\0]%l", "")), 19)
  for _, words in ipairs { { "9.9" }, { "--script" }, { "5.2", "--shard", "1/2" } } do
    t.equal(paper(table.unpack(words)).status, 2)
  end
end)

t.test("a copy from --script gives the same report, and has its own help", function()
  local copy, report = t.write("copy.lua", small("--script").stdout), small("--seed", "5")
  t.contains(report.stdout, "n=50,100 replicates=3 --seed 5")
  t.contains(report.stdout, "Verdict")
  t.equal(t.sobolab { copy, "--seed", "5", "--threads", "1" }, report)
  local help = t.sobolab { copy, "--help" }
  t.contains(help.stdout, "n=50:5000:50 replicates=200")
  t.equal({ help.status, help.stderr }, { 0, "" })
end)

t.test("shards merge into the same table, and nothing runs twice", function()
  local out = t.path "deep/er"
  for _, part in ipairs { "1/2", "2/2" } do
    local run = small("5.2", "-o", out, "--shard", part)
    t.equal({ run.status, run.stdout }, { 0, "" })
    t.contains(run.stderr, "figure-5.2: part")
  end
  local record = t.read(out .. "/figure-4.2.jsonl")
  t.equal(small("-o", out).status, 0)
  t.equal(t.read(out .. "/figure-4.2.jsonl"), record)
  t.equal(t.read(out .. "/figure-4.2.csv"), small("--format", "csv").stdout)
end)

t.test("several experiments give one document, or a tally", function()
  local both = json.decode(small("5.2", "--set", "beta=1,2", "--format", "json").stdout).experiments
  t.equal({ both[1].name, both[2].settings }, { "figure-4.2", { beta = { 1, 2 } } })
  t.equal(both[2].claims[1].verdict, "confirmed")
  t.contains(paper("5.2", "R1", "--format", "csv").stdout, "experiment,claim,measured,verdict\n")
  t.contains(paper("5.2", "R1").stdout, "section-4.3-orders       4          4")
end)

t.test("a failed case leaves no verdict", function()
  local run = paper("4.2", "--set", "n=1,50", "--set", "replicates=1")
  t.equal({ run.status, run.stdout }, { 1, "" })
  t.contains(run.stderr, "has no verdict")
end)
