-- The analysis of one output, against functions whose indices are known.
local job = require "sobolab.base.job"
local t = require "support.test"

local function said(a)
  return table.concat(a.verdict, " ") .. " " .. table.concat(a.notes, " ")
end

-- y = 2 a + b + 2 (a - 1/2)(c - 1/2) 3, whose variances are 1/3, 1/12 and 1/4.
local f = fn.formula("2*x1 + x2 + 6*(x1 - 0.5)*(x3 - 0.5) + 0*x4")
local VARIANCE = 2 / 3
local first, total = array { 1 / 2, 1 / 8, 0, 0 }, array { 7 / 8, 1 / 8, 3 / 8, 0 }

local function covered(a, scale)
  local count = 0
  for kind, truth in pairs { first = first * scale, total = total * scale } do
    for i, share in ipairs(truth) do
      count = count + (a[kind .. "_lo"][i] <= share and share <= a[kind .. "_hi"][i] and 1 or 0)
    end
  end
  return count / 8
end

local function rows(columns, options)
  return data.new(columns, options or { y = "y" })
end

t.test("a table without noise gets its function's indices, and a verdict", function()
  local a = analyze(f:sample(100))
  t.near(a.first, first, 1e-3)
  t.near(a.total, total, 1e-3)
  t.near(a.shapley, (first + total) / 2, 1e-3)
  t.near(a:second("x1", "x3"), 3 / 8, 1e-3)
  t.equal(covered(a, 1), 1)
  t.contains(said(a), "x1, x3 and x2 matter. The ranking is settled: x1 > x3 > x2.")
  t.contains(said(a), "x4 can safely be fixed")
  t.contains(said(a), "led by x1 with x3")
end)

t.statistical("a large table is fitted only as far as its indices gain", function()
  local kinked = fn.formula("x1 + 2 * abs(x2 - 0.3) * x3")
  local runs = kinked:sample(6000, { design = "random", seed = 2 })
  local plain = data.new { { "a", runs.x1 }, { "b", runs.x2 }, { "c", runs.x3 }, { "y", runs.y } }
  local found, truth = analyze(plain), sobol(kinked, { n = 65536 })
  t.contains(found.notes[1], "fitted to 600 rows at random, and tested on all")
  for input = 1, 3 do
    t.between(truth.total[input], found.total_lo[input], found.total_hi[input])
    t.between(found.total_hi[input] - found.total_lo[input], 0, 0.04)
  end
  local noise = fn.formula("x1"):sample(6000, { design = "random", seed = 3 }).y
  local noisy = data.new { { "a", runs.x1 }, { "b", runs.x2 }, { "y", runs.x1 + noise } }
  t.equal(analyze(noisy).surrogate.rows, 6000)
end)

t.statistical("the paper's g-function is found from 300 rows", function()
  t.between(index_error(analyze(fn.g():sample(300)), fn.g():truth()), 0, 0.11)
end)

t.test("intervals cover shares of a noisy variance, with and without declared inputs", function()
  local noisy, sum, tables = f:with { noise = math.sqrt(VARIANCE / 4) }, 0, t.sanitized and 2 or 16
  for k = 1, tables do
    local d = noisy:sample(120)
    local a = analyze(
      k % 2 == 0 and d
        or rows { { "x1", d.x1 }, { "x2", d.x2 }, { "x3", d.x3 }, { "x4", d.x4 }, { "y", d.y } }
    )
    sum = sum + covered(a, 0.8) / tables
    t.between(a.unexplained, 0.1, 0.4)
    t.between(a.first_hi[1] - a.first_lo[1], 0.03, 0.4)
    for i = 1, 4 do
      assert(0 <= a.first[i] and a.first[i] <= a.total[i] and a.total[i] <= 1)
    end
  end
  t.between(sum, t.sanitized and 0.8 or 0.93, 1 + 1e-9)
end)

t.test("a higher level widens every interval", function()
  local d = f:with({ noise = 0.3 }):sample(80)
  local narrow, wide = analyze(d, { level = 0.5, seed = 1 }), analyze(d, { level = 0.99, seed = 1 })
  assert(wide.total_lo[1] < narrow.total_lo[1] and narrow.total_hi[1] < wide.total_hi[1])
  t.between(wide:rows_for((array(wide.total_hi) - array(wide.total_lo)):max() / 2), 120, 1000)
end)

t.test("on pure noise it says first that it cannot tell", function()
  for _ = 1, t.sanitized and 1 or 6 do
    local a = analyze(fn.formula("0*x5", { noise = 1 }):sample(60))
    t.contains(a.verdict[1], "These rows cannot tell")
    t.equal(array(a.total_lo):max(), 0)
  end
end)

t.test("repeated rows do not flatter the fit, and they measure the noise", function()
  local d = fn.formula("0*x3", { noise = 1 }):sample(60)
  t.between(analyze(d:take(range(0, 179) % 60 + 1)).q2, -0.3, 0.15)
  local x = f.inputs:sample(50):take(range(0, 149) % 50 + 1)
  local y = f:predict(x) + inputs({ { "e", dist.normal(0, math.sqrt(VARIANCE)) } }):sample(150).e
  local a = analyze(
    rows(
      { { "x1", x.x1 }, { "x2", x.x2 }, { "x3", x.x3 }, { "x4", x.x4 }, { "y", y } },
      { y = "y", inputs = f.inputs }
    )
  )
  t.between(tonumber(said(a):match("put the noise at ([%d.]+)%%")), 35, 65)
  t.between(covered(a, 0.5), 7 / 8, 1)
  t.equal(#a.held_out, 150)
end)

t.statistical("a Saltelli design's blocks are held out whole", function()
  local a = analyze(sample(f, 240, { design = "saltelli" }))
  t.contains(said(a), "Saltelli design")
  t.near(a.total, total, 2e-3)
end)

t.test("rows from another distribution are reweighted where they cover the declared one", function()
  local wide = inputs { { "x1", dist.uniform(0, 1) }, { "x2", dist.uniform(0, 1) } }
  local d = fn.formula("x1 + x2", { inputs = wide, noise = 0.01 }):sample(400)
  local function declaring(law)
    return analyze(
      rows(
        { { "x1", d.x1 }, { "x2", d.x2 }, { "y", d.y } },
        { y = "y", inputs = inputs { { "x1", law }, { "x2", dist.uniform(0, 1) } } }
      )
    )
  end
  local a = declaring(dist.uniform(0, 0.5))
  t.near(a.first, { 0.2, 0.8 }, 0.01)
  t.contains(said(a), "do not follow the declared distribution of x1")
  t.raises("x1 is declared as uniform(0, 2), but its rows run from", declaring, dist.uniform(0, 2))
  t.raises("leave out 100%", declaring, dist.uniform(5, 6))
end)

t.test("a named surrogate gives its own indices, inside intervals for the true ones", function()
  local a = analyze(f:sample(300), { model = "mars", degree = 1 })
  t.near(a.first, sobol(a.surrogate).first, 1e-12)
  t.near(array(a.first):sum(), 1, 1e-9)
  t.between(covered(a, 1), 6 / 8, 1)
  assert(analyze(f:sample(300), { model = "mars" }).surrogate.degree >= 2)
end)

t.test("fit.auto predicts as well as it says, on one thread as on two", function()
  local kinked = fn.formula("max(x1, x2 + x3 - 0.5) + sin(4*x3)")
  local d, before = kinked:sample(t.sanitized and 60 or 150), job.threads(1)
  local m = fit.auto(d, { seed = 1 })
  job.threads(2)
  t.equal(fit.auto(d, { seed = 1 }):predict(d):list(), m:predict(d):list())
  job.threads(before)
  local fresh = kinked:sample(2000)
  local missed = ((m:predict(fresh) - fresh.y) ^ 2):mean() / fresh.y:variance()
  t.between(missed, 0, math.min(5 * (1 - m.q2), 0.02))
end)

t.statistical("a few inputs are found among three hundred", function()
  local wide = fn.formula("3*x7 + 4*x100*x250 + 0*x300")
  local a = analyze(wide:sample(200))
  t.near(a.total, wide:truth().total, 2e-3)
end)

t.test("first_order needs no surrogate, is unbiased, and its intervals cover", function()
  local ishigami, sum, inside, tables = fn.ishigami(), 0, 0, t.sanitized and 20 or 100
  local truth = ishigami:truth().first
  for _ = 1, tables do
    local s = first_order(ishigami:sample(1000))
    sum = sum + array(s.first) / tables
    for i = 1, 2 do
      inside = inside + (s.first_lo[i] <= truth[i] and truth[i] <= s.first_hi[i] and 1 or 0)
    end
  end
  t.near(sum, truth, 0.012)
  t.between(inside / (2 * tables), t.sanitized and 0.8 or 0.9, 1)
end)

t.statistical("misses along a curved jump are not taken for noise", function()
  local ball = fn.formula("((x1 - 0.5)^2 + (x2 - 0.5)^2 < 0.12) + 0*x3")
  local a, truth = analyze(ball:sample(t.sanitized and 100 or 400)), ball:truth()
  t.near(a.total, truth.total, t.sanitized and 0.25 or 0.06)
  t.between(truth.total[1], a.total_lo[1], a.total_hi[1])
end)

t.test("model selection goes on without a surrogate that fails", function()
  local d = fn.formula("abs(x1 - x2) + x3"):sample(60)
  for _, name in ipairs { "chaos", "gp", "lowrank", "mars", "oblique", "ridges" } do
    local kind = require("sobolab.models.surrogate").kind(name)
    local start, fault = kind.start, "a matrix is singular"
    local _ <close> = setmetatable({}, {
      __close = function()
        kind.start = start
      end,
    })
    function kind.start()
      error(fault, 0)
    end
    t.between(analyze(d).q2, 0.7, 1, name)
    t.raises(fault, analyze, d, { model = name })
    fault = "not enough memory"
    t.raises(fault, analyze, d)
  end
end)

t.statistical("of thousands of inputs, the few with main effects are found", function()
  local d = require("sobolab.data.inputs").numbered(2100):sample(40, { seed = 1 })
  local runs = d:with { y = 3 * d.x7 + 2 * d.x1500 }
  local a = analyze(runs, { y = "y", dependent = false, seed = 1 })
  t.near({ a.total.x7, a.total.x1500, a.total.x8 }, { 9 / 13, 4 / 13, 0 }, 0.05)
end)
