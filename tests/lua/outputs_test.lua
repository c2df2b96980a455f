-- Many outputs of one table: each is as right as it is alone.
local fit_stage = require "sobolab.analysis.fit"
local interpret = require "sobolab.analysis.interpret"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local side_by_side = require "sobolab.base.side_by_side"
local t = require "support.test"
local training = require "sobolab.data.training"

local function cube(count)
  return inputs(lists.map(lists.up_to(count), function(position)
    return { "x" .. position, dist.uniform(0, 1) }
  end))
end

local function with_steps(runs, count, value_at)
  for step = 1, count do
    runs = runs:with { ["t" .. step] = value_at(step / count, step) }
  end
  return runs, "t1:t" .. count
end

local function noise(rows, seed)
  return dist
    .normal(0, 1)
    :quantile(cube(1):sample(rows, { design = "random", seed = 100 + seed }).x1)
end

local function is_combined(found)
  return found.method:find("weighted sum") ~= nil
end

-- Of a x1 + b x2 + c (x1 - 1/2)(x3 - 1/2), with noise of that variance.
local function truth(a, b, c, noise_variance)
  local parts = { a * a / 12, b * b / 12, c * c / 144 }
  local whole = parts[1] + parts[2] + parts[3] + (noise_variance or 0)
  return { parts[1] / whole, parts[2] / whole, 0 },
    { (parts[1] + parts[3]) / whole, parts[2] / whole, parts[3] / whole },
    whole
end

local function wave(d, time)
  return math.cos(3 * time) * d.x1
    + math.sin(3 * time) * d.x2
    + 4 * time * (d.x1 - 0.5) * (d.x3 - 0.5)
end

t.statistical("a few outputs get just what they get alone, whatever stands before them", function()
  local d = cube(3):sample(40)
  local runs = d:with { a = noise(40, 1) }:with { b = d.x1 * d.x2 }:with { c = noise(40, 2) }
  runs = runs:with { e = (9 * d.x1):sin() + d.x3 }:with { f = (2 * d.x2 + d.x3):exp() }
  local alone, all = analyze(runs, { y = "f", seed = 3 }), analyze(runs, { y = "a:f", seed = 3 })
  t.equal({ all.f.q2, all.f.total_hi.x2 }, { alone.q2, alone.total_hi.x2 })
end)

t.test("a field's points have the exact indices, pairs and predictions of their sums", function()
  local d = cube(3):sample(80)
  local runs, y = with_steps(d, 40, function(time)
    return 5 + wave(d, time)
  end)
  local all, fresh, weighted, sum = analyze(runs, { y = y }), cube(3):sample(10), 0, 0
  t.between(#lists.filter(all, is_combined), 34, 37)
  for step, found in ipairs(all) do
    local time = step / 40
    local first, total, whole = truth(math.cos(3 * time), math.sin(3 * time), 4 * time)
    t.near(found.first, first, 1e-4)
    t.near(found.total, total, 1e-4)
    t.near(found:second("x1", "x3"), total[3], 1e-4)
    t.near(found.mean, 5 + (math.cos(3 * time) + math.sin(3 * time)) / 2, 1e-3)
    t.near(found.shapley.x3, total[3] / 2, 1e-4)
    t.near(found.surrogate:predict(fresh), 5 + wave(fresh, time), 1e-4)
    weighted, sum = weighted + whole * total[2], sum + whole
  end
  t.near(all.summary.total.x2, weighted / sum, 1e-4)
end)

t.statistical(
  "in a noisy field, intervals hold, and are as wide as those of a point alone",
  function()
    local d = cube(3):sample(150, { seed = 5 })
    local runs, y = with_steps(d, 30, function(time, step)
      return wave(d, time) + 0.1 * noise(150, step)
    end)
    local all, held = analyze(runs, { y = y, seed = 1 }), 0
    local combined = lists.filter(all, is_combined)
    t.between(#combined, 20, 28)
    for step, found in ipairs(all) do
      local first = truth(math.cos(step / 10), math.sin(step / 10), step / 7.5, 0.01)
      for input = 1, 2 do
        local holds = found.first_lo[input] <= first[input]
          and first[input] <= found.first_hi[input]
        held = held + (holds and 1 or 0)
      end
    end
    t.between(held, 50, 60)
    local together, apart = 0, 0
    for position = 3, #combined, 5 do
      local point = combined[position]
      local alone = analyze(runs, { y = point.output, seed = 1 })
      together = together + point.first_hi.x2 - point.first_lo.x2
      apart = apart + alone.first_hi.x2 - alone.first_lo.x2
    end
    t.between(together / apart, 0.6, 1.6)
  end
)

t.statistical("a point that the components miss gets its own fit, even under the noise", function()
  local d = cube(4):sample(300, { seed = 2 })
  local runs, y = with_steps(d, 16, function(_, step)
    local own = step == 5 and 0.22 * d.x4 or step == 9 and 4 * (d.x3 - 0.5) * (d.x4 - 0.5) or 0
    return d.x1 + own + 0.12 * noise(300, step)
  end)
  local all = analyze(runs, { y = y, seed = 1 })
  t.equal({ is_combined(all.t5), is_combined(all.t9) }, { false, false })
  t.near(all.t9.total.x4, 16 / 144 / (1 / 12 + 16 / 144 + 0.0144), 0.08)
  t.between(#lists.filter(all, is_combined), 10, 13)
end)

t.statistical("a field of dependent inputs has its points' own Shapley effects", function()
  local d = cube(3):sample(200, { design = "random", seed = 4 })
  local tied = data.new { { "a", d.x1 }, { "b", 0.7 * d.x1 + 0.3 * d.x2 }, { "c", d.x3 } }
  local runs, y = with_steps(tied, 12, function(time)
    return time * tied.a + (1 - time) * tied.c + 0.3 * tied.b
  end)
  local point = lists.filter(analyze(runs, { x = "a,b,c", y = y, seed = 1 }), is_combined)[4]
  local alone = analyze(runs, { x = "a,b,c", y = point.output, seed = 1 })
  t.equal(point.dependent, true)
  t.near(point.shapley, alone.shapley, 0.01)
  t.near(point.shapley_hi, alone.shapley_hi, 0.02)
end)

t.test("a long series prints a few steps, with intervals, and every input that matters", function()
  local d = cube(9):sample(100)
  local runs, y = with_steps(d, 45, function(_, step)
    return d["x" .. step % 9 + 1] + d.x1
  end)
  local printed = tostring(analyze(runs, { y = y }))
  local grid = printed:match("At 6 of the 45 steps(.-)total index  ")
  t.contains(grid, "0.50 0.49-0.51")
  for input = 1, 9 do
    t.contains(grid, "x" .. input)
  end
  t.equal(grid:find("t2 "), nil)
end)

t.test("unrelated outputs run side by side, to the same numbers as on one thread", function()
  local d = cube(3):sample(30, { seed = 1 })
  local runs = d:with { a = (d.x1 - d.x2):abs(), b = d.x2 * d.x3, c = (5 * d.x3):sin() }
  runs = runs:with { e = 0 * d.x1 }
  local before = job.threads(1)
  local one = analyze(runs, { y = "a,b,c,e", seed = 1 })
  job.threads(3)
  local three = analyze(runs, { y = "a,b,c,e", seed = 1 })
  job.threads(before)
  t.equal(tostring(three), tostring(one))
  t.equal(three.a.total_hi, one.a.total_hi)
end)

t.test("work side by side overlaps, and its first error ends the rest", function()
  local d, before, log = cube(3):sample(300, { seed = 1 }), job.threads(2), {}
  local runs = d:with({ y = (d.x1 - d.x2):abs() }):declare { y = "y" }
  t.raises("the second failed", side_by_side, { 1, 2, 3 }, function(item)
    local _ <close> = setmetatable({}, {
      __close = function()
        table.insert(log, -item)
      end,
    })
    table.insert(log, item)
    assert(item ~= 2, "the second failed")
    fit.network(runs, { steps = 1000000 })
  end)
  job.threads(before)
  t.equal(log, { 1, 2, -2, -1 })
end)

t.statistical("a component keeps its neighbour's surrogate only if that fits", function()
  local d = cube(3):sample(100, { seed = 1 })
  local function solved(y, precedent)
    local runs = training.check(d:with({ y = y }):declare { y = "y" }, "test")
    return fit_stage.run(interpret.problem(runs, {}), { seed = 1, precedent = precedent })
  end
  local precedent = { ensemble = solved(d.x1 * d.x2 + d.x3 ^ 2), allowed = 1e-3 }
  t.equal(#solved(d.x1 * d.x3 + d.x2 ^ 2, precedent).scores, 1)
  t.between(#solved((d.x1 - d.x2):abs() * (9 * d.x3):sin(), precedent).scores, 5, 12)
end)
