-- What the reading of a table settles, what it asks, and that a question has the true answer.
local judge = require "support.messy_judge"
local lists = require "sobolab.base.lists"
local messy = require "support.messy_tables"
local read = require "sobolab.analysis.interpret.reading"
local t = require "support.test"

local function draws(n, law)
  return inputs({ { "v", law or dist.uniform(0, 1) } }):sample(n).v
end

local function noise(n)
  return draws(n, dist.normal(0, 1))
end

-- Names and columns in turn.
local function table_of(...)
  local given, named = { ... }, {}
  for position = 1, #given, 2 do
    table.insert(named, { given[position], given[position + 1] })
  end
  return data.new(named)
end

-- The inputs, or else those of each answer to the question.
local function inputs_of(runs, y)
  local reading, asked = read(runs:declare { y = y }, {})
  return reading and table.concat(reading.roles.x, ",")
    or lists.map(asked.answers, function(answer)
      return answer.options.x
    end)
end

t.test("observed inputs are not dropped, nor one taken for the output, in silence", function()
  local wrong = {}
  for seed = 1, t.sanitized and 3 or 60 do
    local case = messy.new(seed, { "observed" }, 500)
    local reading = read(case.runs:declare { y = case.options.y }, {})
    lists.extend(wrong, { reading and judge.wrong_roles(case, reading.roles.x, reading.roles.y) })
  end
  t.between(#wrong, 0, 1, table.concat(wrong, "; "))
end)

t.test("a related input is asked about even when the others explain much of the output", function()
  local age, dose = noise(500), noise(500)
  local weight = (0.4 * (age + dose + noise(500))):exp()
  local risk = 2 * age + dose + weight + 2 * noise(500)
  local runs = table_of("age", age, "dose", dose, "risk", risk, "weight", weight)
  t.equal(inputs_of(runs, "risk"), { "age,dose", "age,dose,weight" })
end)

t.test("gradients that step together are no repeated points", function()
  local a, b, c = noise(600), noise(600), noise(600)
  local function slope(x) -- of a kink, with the rounding errors of finite differences
    return x:gt(0) + (a:abs() ^ 4):floor():min(15) * 1e-10
  end
  local y = a:max(0) + b:max(0) + c
  local runs = table_of("left", slope(a), "right", slope(b), "y", y, "p", a, "q", b, "r", c)
  t.equal(inputs_of(runs, "y"), "p,q,r")
end)

t.test("two outputs that drift together are seen to be alike", function()
  local a, b, c = draws(70), draws(70), draws(70)
  local wear = a + b + range(1, 70) / 12
  local runs = table_of("load", a, "rate", b, "gap", c, "heat", wear + c / 20, "wear", wear)
  t.equal(inputs_of(runs, "wear") ~= "load,rate,gap,heat", true)
end)

t.test("of few rows, a gradient that stands among the outputs is seldom ranked", function()
  local wrong = {}
  for seed = 101, t.sanitized and 103 or 140 do
    local case = messy.new(seed, { "gradients" }, 60)
    local reading = read(case.runs:declare { y = case.output }, {})
    lists.extend(wrong, { reading and judge.wrong_roles(case, reading.roles.x, reading.roles.y) })
  end
  t.between(#wrong, 0, 1, table.concat(wrong, "; "))
end)

t.test("of several outputs, the one named so is taken, or the source of the flags", function()
  local a, b, c = draws(200), draws(200), draws(200)
  local y, other = a + b + c, a * b - c
  local function outputs(...)
    local reading, asked = read(table_of("a", a, "b", b, "c", c, ...), {})
    return reading and reading.roles.y or { asked = asked.outputs }
  end
  t.equal(outputs("response", y, "mass", other), { "response" })
  t.equal(outputs("stress", y, "broken", y:gt(2)), { "stress" })
  t.equal(outputs("stress", y, "mass", other), { asked = { "stress", "mass" } })
  t.equal(outputs("y1", y, "y2", other), { asked = { "y1", "y2" } })
end)

t.test("the question of which output offers the true ones, among inputs that are tied", function()
  for _ = 1, 6 do
    local a, b, c, d = draws(60), draws(60), draws(60), draws(60)
    local values = { a, b, c, c, d, d, b / 6, a / 4 }
    lists.extend(values, { c + 3 * d, 1 / (0.3 + d), 1 / (0.2 + b), b + noise(60) / 3 })
    local _, asked = read(
      data.new(lists.map(values, function(column, position)
        return { "P" .. position, column }
      end)),
      {}
    )
    for position = 9, 12 do
      t.equal(lists.find(asked.outputs, "P" .. position) ~= nil, true, "P" .. position)
    end
  end
end)

t.test("a column named as the inputs are is not taken for the output in silence", function()
  local a, b, c, d = draws(80), draws(80), draws(80), draws(80)
  local echo = d + (a + b) / 20
  local gain = (9 * a * b):sin() + (9 * b * c):sin()
  local runs = table_of("gain", gain, "echo", echo, "x1", a, "x2", b, "x3", c, "x4", d)
  local reading, asked = read(runs, {})
  t.equal(reading, nil)
  t.equal(lists.find(asked.outputs, "gain"), 1)
end)

t.test("an output of one factor is balanced as that is, and is still no input", function()
  local row = range(0, 24)
  local bits, depth = row % 5 + 2, row // 5 + 1
  local score = bits * depth + noise(25)
  local runs =
    table_of("bits", bits, "depth", depth, "score", score, "size", 3 * bits, "speed", 1 / depth)
  t.equal(inputs_of(runs, "score"), "bits,depth")
end)

t.test("a design's run order is no input", function()
  local a, b, order = draws(40), draws(40), draws(40):ranks()
  t.equal(inputs_of(table_of("RunOrder", order, "a", a, "b", b, "y", a + b), "y"), "a,b")
end)

local function named_sweeps()
  local parameter, value, cost, time = { "baseline" }, { 0 / 0 }, { 10 }, { 1 }
  for input, name in ipairs { "rate", "size", "time" } do
    for step = 1, 6 do
      table.insert(parameter, name)
      table.insert(value, step * input)
      table.insert(cost, 10 + step * ({ 2, -0.5, 0 })[input])
      table.insert(time, step / input)
    end
  end
  return table_of("parameter", parameter, "value", value, "cost", cost, "time", time)
end

t.test("sweeps stored as a name and a value get their swings", function()
  local found = analyze(named_sweeps(), { y = "cost" })
  t.equal(found.names, { "rate", "size", "parameter time" })
  t.equal(lists.copy(found.swing), { 12, 3, 0 })
  t.equal(select(2, read(named_sweeps(), {})).outputs, { "cost", "time" })
  t.equal(read(named_sweeps():declare { x = "value", y = "cost" }, {}).roles.x, { "value" })
end)

t.test("a row for each input of each run is no sweep", function()
  local row, values = range(0, 59), draws(60)
  local parameter, score = array({ "rate", "size" }):take(row % 2 + 1), draws(30):take(row // 2 + 1)
  local reading = read(table_of("parameter", parameter, "value", values, "y", score), {})
  t.equal(reading and lists.find(reading.roles.x, "rate"), nil)
end)

t.test("three levels run ten times show a clear effect, and none where there is none", function()
  local dose = range(0, 29) // 10
  local scatter = dist.normal(0, 1):quantile((range(0, 29) * 7 % 10 + 0.5) / 10)
  local growth = ((dose + scatter / 2) * 1.7):exp()
  local found = analyze(table_of("dose", dose, "y", growth), { seed = 1 })
  t.equal({ found.informative, found.q2 < 0.5 }, { true, true })
  t.equal(analyze(table_of("dose", dose, "y", scatter), { seed = 1 }).informative, false)
end)

t.statistical("a drift along a Sobol' sequence is not taken for an interaction", function()
  local outcome, why = judge.outcome(messy.new(300213), t.path("drift.csv"))
  t.equal(outcome, "right", why)
end)

t.test("a fit that explains nothing has no estimate quoted in its verdict", function()
  local a = noise(80)
  local found = analyze(table_of("a", a, "b", a + noise(80) / 2, "y", noise(80)), { x = "a,b" })
  local said = table.concat(found.verdict, " ")
  t.contains(said, "a and b are tied to each other, so judge them together.")
  t.equal(said:find("joint total"), nil)
end)
