-- Predictions with intervals, from an analysis and from its file.
local t = require "support.test"

local function covered(predicted, y)
  return (predicted.y_lo:le(y) & predicted.y_hi:ge(y)):mean()
end

local function read_printed(printed)
  return data.read(t.write("printed.csv", printed))
end

t.test("intervals follow noise that grows with the output", function()
  local f, error = fn.formula("1 + 4*x1 + x2"), fn.formula("0*x1", { noise = 0.1 })
  local function runs(n, seed)
    local rows = f:sample(n, { seed = seed })
    return rows:with { y = rows.y * (1 + error:sample(n, { seed = seed + 50 }).y) }
  end
  local a, fresh = analyze(runs(600, 1), { seed = 1, model = "chaos" }), runs(4000, 2)
  for _, part in ipairs { fresh:filter(fresh.x1:lt(0.25)), fresh:filter(fresh.x1:gt(0.75)) } do
    t.between(covered(a:predict(part), part.y), 0.91, 0.985)
  end
  local value, sd = a.surrogate:predict({ x1 = 0.5, x2 = 0.5 }, { sd = true })
  t.near({ value[1], sd[1] }, { 3.5, 0.35 }, 0.07)
  t.raises("does not know its own error", f.predict, f, fresh, { sd = true })
  t.raises("no option", f.predict, f, fresh, { se = true })
end)

t.test("a positive output stays positive, and yes or no has a probability", function()
  local rows = fn.formula("exp(-9*x1*x2)"):sample(80, { seed = 1 })
  local fresh = rows.inputs:sample(500, { seed = 2 })
  local a = analyze(rows, { seed = 1, degree = 1 })
  assert(a.surrogate:predict(fresh):min() < 0 and a:predict(fresh).y_lo:min() > 0)
  local found = analyze(rows:with { y = rows.y:gt(0.2) }, { seed = 1, degree = 1 }):predict(fresh)
  t.equal({ found.y_lo:min(), found.y_hi:max() }, { 0, 1 })
end)

t.test("a saved analysis predicts the same, whatever its draws are made of", function()
  local rows = fn.formula("exp(sin(3*x1*x2) + x3)"):sample(40, { seed = 1 })
  local fresh, path = rows.inputs:sample(20, { seed = 2 }), t.path("fit.json")
  for _, model in ipairs { "auto", "mars" } do
    local a = analyze(rows, { seed = 1, model = model })
    a:save(path)
    t.equal(t.read(path):find('"intercepts"', 1, true) ~= nil, model == "auto")
    local before, after = a:predict(fresh), data.load(path):predict(fresh)
    t.equal({ after.y:list(), after.y_lo:list() }, { before.y:list(), before.y_lo:list() })
  end
  t.write("fit.json", (t.read(path):gsub('"spread"', '"other"')))
  t.raises("is damaged", data.load, path)
end)

t.test("the command predicts each output and group, and marks rows outside the data", function()
  local rows = fn.formula("2*x1 + x2"):sample(120, { seed = 1 })
  local site = range(1, 120) % 2
  rows:with({ y = rows.y + 10 * site, z = rows.x1 - rows.x2, site = site }):save(t.path("runs.csv"))
  local words = { "analyze", t.path("runs.csv"), "-y", "y,z", "--by", "site", "--model", "chaos" }
  table.move({ "--save", t.path("fit.json") }, 1, 2, #words + 1, words)
  t.equal(t.sobolab(words).status, 0)
  local new = "x2,x1,site,y\n0.5,0.5,0,7\n0.5,0.5,1,7\n0.5,100,0,7\n,0.5,0,7\n0.5,0.5,2,7\n"
  local ran = t.sobolab({ "predict", t.path("fit.json"), "-" }, new)
  t.equal(ran.stdout:match("[^\n]*"), "x2,x1,site,y_given,y,y_lo,y_hi,z,z_lo,z_hi,outside")
  local found = read_printed(ran.stdout)
  t.near({ found.y[1], found.y[2], found.z[1] }, { 1.5, 11.5, 0 }, 1e-6)
  t.equal(found.outside:slice(1, 3):list(), { 0, 0, 1 })
  assert(found.y_hi[3] - found.y_lo[3] > 1 and found.y:count() == 3)
  t.contains(ran.stderr, "Outside the fitted rows, in x1: 1 of 5 rows")
  t.contains(ran.stderr, "No prediction for 2 rows")
  t.contains(t.sobolab({ "predict", t.path("fit.json"), "-" }, "x1,site\n1,0\n").stderr, "x2")
end)

t.test("a file without the fit's error predicts without intervals, and says so", function()
  fit.chaos(fn.formula("x1 + x2"):sample(40, { seed = 1 })):save(t.path("plain.json"))
  local ran = t.sobolab({ "predict", t.path("plain.json"), "-" }, "x1,x2\n0.25,0.5\n")
  t.near(read_printed(ran.stdout).y[1], 0.75, 1e-6)
  t.contains(ran.stderr, "no intervals")
  ran =
    t.sobolab({ "predict", t.path("plain.json"), "-", "--missing=lost" }, "x1,x2\n1,1\nlost,1\n")
  t.equal(read_printed(ran.stdout).y:count(), 1)
end)

t.test("no column of predictions or of indices takes another's name", function()
  local rows = fn.formula("x1 + x2"):sample(60, { seed = 1 })
  rows = rows:with {
    y_lo = rows.x1 - 5,
    outside = rows.x2 + 7,
    input = (rows.x1:ranks() % 2):map(function(odd)
      return odd == 1 and "p" or "q"
    end),
  }
  local all = analyze(rows, { x = "x1,x2", y = "y,y_lo,outside", by = "input", model = "chaos" })
  t.equal({ table.unpack(all:table().names, 1, 3) }, { "output", "input_given", "input" })
  local found = require("sobolab.result.predictions").table(all, rows:take { 1 })
  local x1, x2 = rows.x1[1], rows.x2[1]
  t.near({ found.y_lo[1], found.y_lo_[1], found.outside[1] }, { x1 - 5, x1 + x2, x2 + 7 }, 1e-3)
  t.equal(found.outside_[1], 0)
end)
