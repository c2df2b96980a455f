-- Stochastic simulators: `sobolab run --replicates`, and the analysis of repeated runs.
local json = require "sobolab.base.json"
local t = require "support.test"
local workplace = require "support.workplace"

-- y = 2 x1 + x2 + sd e. The mean response has the variance 5/12, of which x1 has 0.8.
local function repeated(sd_of)
  local points = fn.formula("2*x1 + x2 + 0*x3"):sample(120, { seed = 1, design = "sobol" })
  local rows = points:take((range(1, 120 * 8) / 8):ceil())
  local e = fn.formula("0*x1", { noise = 1 }):sample(#rows, { seed = 2 }).y
  return analyze(rows:with { y = rows.y + sd_of(rows) * e }, { seed = 1 })
end

t.test("repeats tell the noise from the mean response, and find what drives it", function()
  local a = repeated(function(rows)
    return 2 * rows.x3
  end)
  t.between(16 / 21, a.noise_lo, a.noise_hi)
  t.between(0.8, a.mean_response.first_lo.x1, a.mean_response.first_hi.x1)
  t.near(a.mean_response.total, { 0.8, 0.2, 0 }, 0.12)
  t.near(a.noise_drivers.total, { 0, 0, 1 }, 0.1)
  t.equal(a.noise_drivers.direction.x3, "up")
  local printed = tostring(a):gsub("%s+", " ")
  t.contains(printed, "The size of the noise is driven by x3 (")
  assert(a.q2 < 0.3 and not printed:find("poor") and not printed:find("part of the story"), printed)
end)

t.test("even noise has no drivers", function()
  local a = repeated(function()
    return 1
  end)
  t.contains(tostring(a):gsub("%s+", " "), "No input is seen to change the size of the noise")
end)

t.test("each replicate has a seed of its own, which a longer design keeps", function()
  local work = workplace('awk "BEGIN { srand($run); print 3 * $a + $b * rand() }"')
  local words = { "--command=./sim {a} {b} {seed}", "--replicates=3" }
  t.equal(work:run(31, table.unpack(words)).status, 0)
  local short = work:table()
  local ran = work:shell(t.command(work:words(90, "--format=json", table.unpack(words))))
  t.contains(ran.stderr, "90 of 90 runs (30 from before)")
  local runs = work:table()
  t.equal(runs.names, { "a", "b", "seed", "y" })
  t.equal(runs.seed:slice(1, 30):list(), short.seed:list())
  t.equal({ #runs:group_by("seed"), #runs:group_by("a") }, { 90, 30 })
  local output = json.decode(ran.stdout).outputs[1]
  t.near(output.noise, (1 / 36) / (3 / 4 + 1 / 48 + 1 / 36), 0.02)
  t.near(output.mean_response.inputs[1].first, 36 / 37, 0.03)
  t.equal(#output.inputs, 2)
  t.contains(work:run(90, words[1]).stderr, "differ in their replicates")
  t.contains(workplace():run(6, "--replicates=2").stderr, "not given seed")
end)
