-- Moments, directions, events, what-ifs and other measures, against closed forms and brute force.
local json = require "sobolab.base.json"
local t = require "support.test"
local tied_normals = require "support.tied_normals"

local normal = dist.normal(0, 1)

local function holds(found, key, truth, widest)
  t.between(truth, found[key .. "_lo"], found[key .. "_hi"], key)
  t.between(found[key .. "_hi"] - found[key .. "_lo"], 0, widest, key .. "'s width")
end

local function undeclared(rows)
  local columns = {}
  for _, name in ipairs(rows.names) do
    columns[name] = rows[name]
  end
  return data.new(columns, { y = "y" })
end

local function flat(printed)
  return (tostring(printed):gsub("%s+", " "))
end

local linear = fn.formula(
  "3*x1 - 4*x2 + 0*x3",
  { inputs = inputs { { "x1", normal }, { "x2", normal }, { "x3", normal } } }
)
local of_linear = analyze(linear:sample(100, { seed = 1 }), { above = 12, seed = 1 })

t.test("moments are under the declared inputs, wherever the rows lie", function()
  local rows = undeclared(fn.formula("10*x1 + x2"):sample(300, { seed = 1 }))
  local a = analyze(
    rows,
    { inputs = inputs { { "x1", dist.uniform(0.8, 1) }, { "x2", dist.uniform(0, 1) } }, seed = 1 }
  )
  t.near(a.mean, 9.5, 1e-3)
  t.near(a.sd, math.sqrt(5 / 12), 1e-3)
  t.near(a.quantiles[1].value, 8 + math.sqrt(0.2), 0.01)
  t.near(a.quantiles[3].value, 9.5, 0.01)
  t.contains(flat(a), "y has mean 9.5 ")
end)

t.test(
  "distributions taken from the rows leave the mean a standard error of sd / sqrt(n)",
  function()
    local a = analyze(undeclared(linear:sample(100, { seed = 2 })), { above = 14, seed = 1 })
    t.near((a.mean_hi - a.mean_lo) / (2 * 1.96 * 0.5), 1.1, 0.25)
    t.between(a.event.probability_hi, 0.029, 0.05)
    t.contains(a.event.notes[1], "far tails")
  end
)

t.test("inputs that matter have a direction and an effect", function()
  local f = fn.formula("x1 - exp(x2)/2 + 4*(x3 - 0.5)^2 + 0*x4 + 4*x5*(x1 > -1)*(x6 - 0.5)")
  local a = analyze(f:sample(150, { seed = 1 }), { seed = 1 })
  t.equal({ table.unpack(a.direction) }, { "up", "down", "mixed", false, "mixed", "up" })
  t.near(a.effects[1].mean, array(a.effects[1].x) - (math.exp(1) - 1) / 2 + 1 / 3, 0.02)
  t.contains(flat(of_linear), "It rises with x1; it falls with x2.")
end)

t.test("a rare event has the normal tail's probability, and a half-space's indices", function()
  local event, p = of_linear.event, normal:cdf(-12 / 5)
  t.near(event.probability / p, 1, 0.03)
  local all = linear:sample(1 << 19, { seed = 1, design = "sobol" })
  for name, given in pairs { x1 = (3 * all.x1 - 12) / 4, x2 = (-4 * all.x2 - 12) / 3 } do
    local first = normal:cdf(given):variance() / (p * (1 - p))
    t.near(event.first[name], first, 0.03, name)
    t.near(event.total[name == "x1" and "x2" or "x1"], 1 - first, 0.03, name)
  end
  t.near(event.total.x3, 0, 0.005)
end)

t.test("importance sampling finds every branch of an event, on either side", function()
  local f = fn.formula("max(abs(x1), abs(x2)) + 0*x3", { inputs = linear.inputs })
  for seed = 1, 3 do
    local threshold = 2.5 + seed / 2
    local p = 1 - (1 - 2 * normal:cdf(-threshold)) ^ 2
    t.near(f:what_if({}, { above = threshold, seed = seed }).event.probability / p, 1, 0.04)
    t.near((1 - f:what_if({}, { below = threshold, seed = seed }).event.probability) / p, 1, 0.04)
  end
  t.near(linear:what_if({}, { above = 0, below = 5 }).event.probability, normal:cdf(1) - 0.5, 0.01)
  t.raises("must be the lesser", linear.what_if, linear, {}, { above = 5, below = 0 })
end)

t.test("noise is part of the output's distribution", function()
  local a = analyze(
    linear:with({ noise = 5 }):sample(600, { seed = 1 }),
    { above = 10, seed = 1, model = "chaos" }
  )
  holds(a.event, "probability", normal:cdf(-10 / math.sqrt(50)), 0.05)
  holds(a.quantiles[5], "value", 1.645 * math.sqrt(50), 2.5)
end)

t.test("a threshold that no row comes near is not called impossible", function()
  local a = analyze(fn.formula("x1 + x2"):sample(60, { seed = 1 }), { above = 5, seed = 1 })
  t.near({ a.event.probability, a.event.probability_hi }, { 0, 0.05 }, 1e-3)
  t.contains(flat(a), "never crosses the threshold")
end)

t.test("a threshold at a value that many rows have is not left to the fit's rounding", function()
  local rows = fn.formula("max(x1 + x2 - 1.3, 0)"):sample(200, { seed = 1 })
  holds(analyze(rows, { above = 0, seed = 1, model = "chaos" }).event, "probability", 0.245, 0.15)
  rows = fn.formula("floor(6*x1 + 0*x2)"):sample(200, { seed = 1 })
  t.near(analyze(rows, { above = 3, seed = 1, model = "chaos" }).event.probability, 1 / 3, 0.04)
end)

t.test("a what-if fixes or narrows inputs, and stays among the rows", function()
  local f = of_linear.surrogate
  local found = f:what_if({ x1 = 1, x2 = { 0, math.huge } }, { below = -1, seed = 1 })
  t.near(found.mean, 3 - 4 * math.sqrt(2 / math.pi), 0.01)
  t.near(found.sd, 4 * math.sqrt(1 - 2 / math.pi), 0.02)
  t.near(found.event.probability, 2 * normal:cdf(-1), 0.01)
  t.contains(flat(found), "If x1 is 1 and x2 is at least 0, then y has mean -0.19")
  t.raises("cannot tell what happens at 9", f.what_if, f, { x1 = 9 })
  t.raises("cannot tell what happens at -9", f.what_if, f, { x1 = { -9, 0 } })
  t.raises("no input called x9", f.what_if, f, { x9 = 0 })
  t.raises("a range from low to high", f.what_if, f, { x1 = { 1, 0 } })
  local plain = fit.chaos(linear:sample(50, { seed = 1 }))
  t.raises("cannot tell", plain.what_if, plain, { x1 = 9 })
  t.near(linear:what_if({ x1 = 9 }).mean, 27, 0.01)
end)

t.test("dependent inputs move together", function()
  local f = fn.formula("x1 + x2", { inputs = tied_normals.inputs { { 1, 0.8 }, { 0.8, 1 } } })
  local half = 1.8 * math.sqrt(2 / math.pi)
  t.near(f:what_if({ x1 = "0:" }, { seed = 1 }).mean, half, 0.02)
  local a = analyze(
    undeclared(f:sample(400, { seed = 1 })),
    { above = 2, what_if = { x1 = "0:" }, seed = 1 }
  )
  holds(a.what_if, "mean", half, 0.5)
  holds(a.event, "probability", normal:cdf(-2 / math.sqrt(3.6)), 0.1)
  t.equal(a.direction.x1, "up")
  t.raises("depends on other inputs", a.surrogate.what_if, a.surrogate, { x1 = 0.5 })
  t.equal(a:predict({ x1 = { 1.5, 1.5 }, x2 = { 1.5, -1.5 } }).outside:list(), { 0, 1 })
end)

-- For a sum of two uniform inputs, the output given one is uniform within a triangle.
t.test("delta and PAWN agree with integrals of the densities", function()
  local f = fn.formula("x1 + x2 + 0*x3")
  local y, delta, distances = linspace(0, 2, 4001), 0, {}
  local density = y:min(2 - y)
  for _, x in ipairs(linspace(0.0025, 0.9975, 200):list()) do
    delta = delta + (density - (y:ge(x) & y:lt(x + 1))):abs():mean() / 200
  end
  for slice = 1, 10 do
    local given = (y:min(slice / 10) - (y - 1):max((slice - 1) / 10)):max(0) * 10
    distances[slice] = ((given - density):cumsum() / 2000):abs():max()
  end
  local a = analyze(f:sample(60, { seed = 1 }), { measures = "delta,pawn", seed = 1 })
  for _, found in ipairs { f:measures("delta,pawn", { seed = 1 }), a } do
    t.near(found.delta, { delta, delta, 0 }, 0.012)
    t.near(found.pawn, array { 1, 1, 0 } * array(distances):median(), 0.012)
  end
  local weak = fn.formula("x1 + x2 + x3 + x4 + 0.02*x5"):measures("delta", { seed = 1 })
  t.between(weak.delta.x5, 0.001, 0.015)
end)

t.test("PRCC follows the recursion for partial correlations", function()
  local rows = fn.formula("exp(3*x1) - 5*x2", { noise = 2 }):sample(50, { seed = 1 })
  local a, b, y = rows.x1:ranks(), rows.x2:ranks(), rows.y:ranks()
  local ay, by, ab = a:correlation(y), b:correlation(y), a:correlation(b)
  local found = analyze(rows, { measures = { "prcc" }, model = "chaos" })
  t.near(found.prcc.x1, (ay - ab * by) / math.sqrt((1 - ab ^ 2) * (1 - by ^ 2)), 1e-12)
  t.near(found.prcc.x2, (by - ab * ay) / math.sqrt((1 - ab ^ 2) * (1 - ay ^ 2)), 1e-12)
  t.between(found.prcc.x2, found.prcc_lo.x2 + 0.05, found.prcc_hi.x2 - 0.05)
end)

t.test("the command asks all of it, and its JSON has the answers", function()
  local path = t.path("runs.csv")
  local rows = fn.formula("4*x1 + x2"):sample(80, { seed = 1, design = "lhs" })
  rows
    :with({
      kind = rows.x2:ranks():map(function(rank)
        return rank % 2 == 0 and "a" or "b"
      end),
    })
    :save(path)
  local words =
    { "analyze", path, "-y", "y", "--above", "4", "--measures", "prcc,delta", "--seed", "1" }
  table.move(
    { "--what-if", "x1=0.5:1", "--what-if", "kind=b", "--format", "json" },
    1,
    6,
    #words + 1,
    words
  )
  local output = json.decode(t.sobolab(words).stdout).outputs[1]
  t.near({ output.mean, output.event.probability }, { 2.5, 1 / 8 }, 0.02)
  t.near({ output.what_if.mean, output.what_if.event.probability }, { 3.5, 1 / 4 }, 0.03)
  t.equal(output.inputs[1].direction, "up")
  t.between(output.inputs[1].prcc, 0.99, 1)
  t.between(output.event.inputs[1].total, 0.85, 1)
  local refused = t.sobolab { "analyze", path, "-y", "y", "--what-if", "x1=3" }
  t.contains(refused.stderr, "cannot tell what happens at 3")
  t.equal(refused.stdout, "")
  t.equal(t.sobolab({ "analyze", path, "--measures", "gamma" }).status, 2)
end)

t.test("a category whose runs all failed gets no answer, and its prediction is a guess", function()
  local rows = fn.formula("x1"):sample(90, { seed = 1 })
  local kind, y = {}, {}
  for row, x in ipairs(rows.x1:list()) do
    kind[row] = ({ "a", "b", "c" })[row % 3 + 1]
    y[row] = x + ({ a = 0, b = 0 / 0, c = 1 })[kind[row]]
  end
  local runs = data.new({ x1 = rows.x1, kind = kind, y = y }, { x = "x1,kind", y = "y" })
  local a = analyze(runs, { seed = 1 })
  a:save(t.path("kinds.json"))
  for _, f in ipairs { a.surrogate, data.load(t.path("kinds.json")).surrogate, fit.mars(runs) } do
    t.raises("kind is b in no row", f.what_if, f, { kind = "b" })
    t.near(f:what_if({ kind = "c" }).mean, 1.5, 0.1)
    t.equal(select(2, f:effect("kind")):list(), { "c", "a" })
    t.equal(f:pair_effect("kind", "x1").kind:eq("b"):sum(), 0)
  end
  for _, effect in ipairs(a.effects) do
    t.equal(#effect.x, effect.input == "kind" and 2 or 11)
  end
  local predicted = a:predict { x1 = 0.5, kind = { "a", "b", "c" } }
  t.equal(predicted.outside:list(), { 0, 1, 0 })
  t.between(predicted.y_hi[2] - predicted.y_lo[2], 3, 20)
end)

t.test("dependent rows are not counted, when independent inputs are asked for", function()
  local rows = undeclared(fn.formula("x1 + 0*x2"):sample(300, { seed = 1 }))
  local tied = 0.8 * rows.x1 + 0.2 * rows.x2
  local runs = data.new({ a = rows.x1, b = tied, y = rows.x1 + tied }, { x = "a,b", y = "y" })
  local crossed = 0
  for _, a in ipairs(runs.a:list()) do
    crossed = crossed + (a + tied):gt(1.6):mean() / #runs
  end
  local event = analyze(runs, { dependent = false, above = 1.6, seed = 1 }).event
  t.near(event.probability, crossed, 0.01)
end)

t.test("an event that no run came near is bounded by the runs, not by a larger sample", function()
  local measured = dist.column(fn.formula("x1"):sample(5000, { seed = 1 }).y)
  local f = fn.formula("x1 + x2", { inputs = inputs { { "x1", measured }, { "x2", measured } } })
  local event = analyze(f:sample(40, { seed = 1 }), { above = 5, seed = 1 }).event
  t.near(event.probability_hi, -math.log(0.05) / 40, 1e-9)
end)

t.statistical("an event says what the runs that failed could add to it", function()
  local d = fn.formula("x1 + x2"):sample(100, { design = "lhs", seed = 1 })
  local runs = data.new { { "a", d.x1 }, { "b", d.x2 }, { "y", where(d.x1:gt(0.8), 0 / 0, d.y) } }
  local event = analyze(runs, { y = "y", above = 1.4, seed = 1 }).event
  t.near(event.probability, 0.08 / 0.8, 0.05)
  t.contains(tostring(event):gsub("%s+", " "), "If the other 20 all count as the event")
end)
