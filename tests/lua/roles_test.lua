local lists = require "sobolab.base.lists"
local roles = require "sobolab.analysis.interpret.roles"
local t = require "support.test"

local function draws(n, law)
  return inputs({ { "v", law or dist.uniform(0, 1) } }):sample(n).v
end

local function noise(n)
  return draws(n, dist.normal(0, 1))
end

-- Each case gives the inputs and the outputs for n rows.
local CASES = {}

function CASES.linear(n)
  local a, b, c = draws(n), draws(n), draws(n)
  return { a, b, c }, { a + 2 * b + 3 * c }
end

function CASES.interaction(n)
  local a, b, c = noise(n), noise(n), noise(n)
  return { a, b, c }, { a * b }
end

function CASES.noisy(n)
  local a, b, c = draws(n), draws(n), draws(n)
  return { a, b, c }, { a + b + 0.3 * noise(n) }
end

function CASES.long_tail(n)
  local a, b, c = noise(n), noise(n), noise(n)
  return { a, b, c }, { (3 * a + 2 * b):exp() }
end

function CASES.hard(n)
  local d = fn.g({ p = 8 }):sample(n)
  return d:drop("y").columns, { d.y }
end

function CASES.correlated(n)
  local a, c = noise(n), noise(n)
  local b = 0.9 * a + 0.44 * noise(n)
  return { a, c, b }, { a * c + b + b ^ 2 }
end

function CASES.curved_tie(n)
  local a, c = draws(n) - 0.5, draws(n)
  local b = 4 * a ^ 2 + 0.1 * noise(n)
  return { c, a, b }, { a + b + c ^ 2 }
end

function CASES.fractions(n)
  local a, b, c, heat = -draws(n):log(), -draws(n):log(), -draws(n):log(), draws(n)
  local sum = a + b + c
  return { heat, a / sum, b / sum, c / sum }, { (a / sum) ^ 2 + heat * b / sum }
end

function CASES.two_outputs(n)
  local d = fn.ishigami():sample(n)
  return d:drop("y").columns, { d.y, d.x1 * d.x2 + d.x3 }
end

function CASES.gradients(n)
  local a, b, c = draws(n), draws(n), draws(n)
  return { a, b, c }, { a ^ 2 * b + (3 * c):sin(), 2 * a * b, a ^ 2, 3 * (3 * c):cos() }
end

function CASES.series(n)
  local a, b, c, steps = 1 + draws(n), draws(n), draws(n), {}
  for step = 1, 8 do
    steps[step] = a * (-b * step / 3):exp() + 0.02 * step * c
  end
  return { a, b, c }, steps
end

-- The columns of which the user must name one as the output.
local function rivals(found)
  return found.question and not found.question.several and found.question.outputs or nil
end

-- The outputs go before the input at `place`; no name gives a hint.
local function table_of(x, y, place)
  local named, wanted = {}, {}
  for position, column in ipairs(x) do
    named[position] = { "k" .. position, column }
  end
  for position, column in ipairs(y) do
    wanted[position] = "k" .. #x + position
    table.insert(named, place + position - 1, { wanted[position], column })
  end
  return data.new(named), wanted
end

-- Here an input follows exactly from the other columns too, so only the ends of the table can tell.
local INVERTIBLE = { curved_tie = true, gradients = true }

local names = {}
for name in pairs(CASES) do
  names[#names + 1] = name
end
table.sort(names)

for _, name in ipairs(names) do
  t.test("outputs are found first, last or in the middle: " .. name, function()
    for _ = 1, tonumber(os.getenv("SOBOLAB_FUZZ")) or 1 do
      local x, y = CASES[name](400)
      for _, place in
        ipairs(t.sanitized and { 1 } or { #x + 1, 1, not INVERTIBLE[name] and 2 or nil })
      do
        local d, wanted = table_of(x, y, place)
        local found = roles.find(d)
        t.equal(found.y, wanted, "at " .. place)
        t.equal(found.question and found.question.several, #y > 1 or nil)
        t.equal(#roles.find(d:declare { y = wanted[1] }).x, #x, "the inputs, given y at " .. place)
      end
    end
  end)
end

t.test("a name or the last place settles a tie, and a coordinate called y is an input", function()
  local a, b = noise(200), noise(200)
  b = 0.6 * a + b
  t.equal(data.new({ { "p", a }, { "q", b }, { "r", a + b } }).roles.y, { "r" })
  t.equal(data.new({ { "Y", a + b }, { "p", a }, { "q", b } }).roles.y, { "Y" })
  b = noise(200)
  t.equal(data.new({ { "x", a }, { "y", b }, { "heat", a + b } }).roles.y, { "heat" })
  local named_and_last = data.new { { "heat", a + b }, { "x", a }, { "y", b } }
  t.equal(rivals(roles.find(named_and_last)), { "heat", "y" })
  t.equal(rivals(roles.find(data.new { { "p", a }, { "q", b } })), { "p", "q" })
  t.equal(roles.find(data.new { { "p", draws(200) }, { "q", b } }).y, { "q" })
end)

t.test("no input of a design that repeats its points or values passes for an output", function()
  local f = fn.g { p = 5 }
  for _ = 1, tonumber(os.getenv("SOBOLAB_FUZZ")) or 1 do
    local points = f:sample(15)
    for design, d in pairs {
      few = points,
      repeated = points:append(points, points, points, points, points, points, points),
      saltelli = sample(f, 96, { design = "saltelli" }),
      morris = sample(f, 30, { design = "morris", levels = 4 }),
    } do
      local x = d:drop("y").columns
      local plain, wanted = table_of(x, { d.y + noise(#d) / 100 }, #x + 1)
      t.equal(#plain:declare({ y = wanted }).roles.x, #x, design)
    end
  end
end)

t.test("an output is found among hundreds of columns", function()
  local d = fn.g({ p = t.sanitized and 30 or 200 }):sample(300)
  local wide, wanted = table_of(d:drop("y").columns, { d.x3 + d.x20 ^ 2 + d.x25 }, 15)
  t.equal(wide.roles.y, wanted)
end)

t.test("gradients are known by name, and aliased factors stay inputs", function()
  local a, b = draws(100), draws(100)
  local d = data.new { { "a", a }, { "b", b }, { "f", a * b }, { "df/da", b }, { "grad_b", a } }
  t.equal({ d.roles.x, d.roles.y }, { { "a", "b" }, { "f" } })
  local rows = range(0, 31)
  local p, q, r = rows % 2 * 2 - 1, rows // 2 % 2 * 2 - 1, rows // 4 % 2 * 2 - 1
  d =
    data.new { { "p", p }, { "q", q }, { "r", r }, { "s", p * q }, { "z", p + r + noise(32) / 9 } }
  t.equal(d.roles.x, { "p", "q", "r", "s" })
end)

for _, name in ipairs { "linear", "noisy", "long_tail" } do
  t.test("of 40 rows, the output is found or is among those asked about: " .. name, function()
    local wrong, asked = 0, { 0, 0, 0, 0 }
    for trial = 1, t.sanitized and 4 or 24 do
      local x, y = CASES[name](40)
      local place = trial % 4 + 1
      local d, wanted = table_of(x, y, place)
      local found = roles.find(d)
      wrong = wrong + (lists.set(rivals(found) or found.y)[wanted[1]] and 0 or 1)
      asked[place] = asked[place] + (rivals(found) and 1 or 0)
    end
    t.between(wrong, 0, 2, "wrong outputs")
    t.between(asked[4], 0, 2, "questions about a last column")
  end)
end

t.test("where an input and the output could change places, the user must say", function()
  local d = fn.g({ p = 3 }):sample(40, { design = "sobol", seed = 1 })
  local twins = table_of({ d.x1, d.x2, d.x3 }, { 30 * d.x1 + d.x2 }, 1)
  t.equal(rivals(roles.find(twins)), { "k4", "k1" })
  t.equal(twins:declare({ y = "k4" }).roles.x, { "k1", "k2", "k3" })
  twins:save(t.path("twins.csv"))
  local outcome = t.sobolab { "analyze", t.path("twins.csv") }
  t.equal(outcome.status, 2)
  t.equal(outcome.stderr:match("which of (.-) is the output"), "k4 and k1")
  t.equal({ outcome.stderr:match(" %-y (%w+)\n.* %-y (%w+)\n") }, { "k4", "k1" })
  t.equal(table_of({ d.x1, d.x2, d.x3 }, { 30 * d.x1 + d.x2 }, 4).roles.y, { "k4" })
end)

t.test("an unexplained last column is not assumed beside a less even one", function()
  local d = fn.g({ p = 3 }):sample(40, { design = "sobol", seed = 1 })
  local skewed = noise(40):exp()
  t.equal(rivals(roles.find((table_of({ d.x1, d.x2, d.x3 }, { skewed }, 1)))), { "k4", "k3" })
  t.equal(table_of({ d.x1, d.x2, d.x3 }, { skewed }, 4).roles.y, { "k4" })
end)

t.test("an input that a gradient determines seldom passes for an output", function()
  local wrong = 0
  for _ = 1, t.sanitized and 2 or 16 do
    local a, b, c = draws(40), draws(40), draws(40)
    local d = table_of({ a, b, c, draws(40) }, { a ^ 2 * b + c, 2 * a * b, a ^ 2 }, 3)
    local found = roles.find(d)
    wrong = wrong + (lists.set(found.y).k1 and not rivals(found) and 1 or 0)
  end
  t.between(wrong, 0, 2)
end)

t.test("an empty column called y is a missing output, and no input takes its place", function()
  local d = data.new { { "a", draws(40) }, { "b", draws(40) }, { "y", draws(40) * (0 / 0) } }
  t.raises("the output y has no values", analyze, d)
end)
