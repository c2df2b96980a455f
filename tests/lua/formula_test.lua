local exact = require "sobolab.measures.exact"
local gradient = require "sobolab.bind.gradient"
local job = require "sobolab.base.job"
local t = require "support.test"

local function value(source, ...)
  return fn.formula(source)(...)
end

t.test("precedence and functions are those of mathematics", function()
  local x = 0.3
  for source, wanted in pairs {
    ["-x^2"] = -0.09,
    ["2^-x**2"] = 2 ^ -0.09,
    ["1 - x - 2 / 4 / x * 3"] = 0.7 - 5,
    ["-7*x % 2"] = 1.9,
    ["1.5e+1*x + .5 + 2."] = 7,
    ["min(3, x, 1) + max(x, e) + floor(-x) + ceil(x) + round(9*x)"] = 3.3 + math.exp(1),
    ["math.sin(math.pi*x) + ln(x) + log(8, 2)"] = math.sin(math.pi * x) + math.log(x) + 3,
    ["where(x > 0.2 and not x >= 1, 5, 6) + (x < 0 || x != 0.3)"] = 5,
    ["x < 0.1 ? 1 : x < 0.5 ? 2 : 3"] = 2,
    ["r = 2*x; s = r*r;\n s + r"] = 0.96,
    ["sum(i = 1, 3, prod(j = 1, i, x))"] = x + x ^ 2 + x ^ 3,
    ["`flow rate` * 2"] = 0.6,
  } do
    t.near(value(source, x), wanted, 1e-14, source)
  end
end)

t.test("inputs are the free names", function()
  t.equal(fn.formula("x10 + x2").inputs.names[10], "x10")
  t.equal(fn.formula("x[2] * x1").inputs.names, { "x1", "x2" })
  t.equal(
    fn.formula("load / (1 + höhe) + b", { params = { b = 1 } }).inputs.names,
    { "load", "höhe" }
  )
  t.equal(fn.formula("x * y"):sample(1).names, { "x", "y", "output" })
  t.equal(fn.formula("area = w * h").output, "area")
  t.equal(fn.formula("e + 1", { inputs = inputs { { "e", dist.normal(0, 1) } } })(5), 6)
  local f = fn.formula("x1 + b*x2*x3", { params = { b = 4 } })
  t.equal({ f(1, 2, 3), f:with({ b = 1 })(1, 2, 3), f.params.b }, { 25, 7, 4 })
  t.near(f({ 1, 2 }, 1, 1), { 5, 6 }, 0)
end)

local UNARY =
  { "sin(%s)", "abs(%s)", "exp(-(%s)^2)", "-(%s)", "sqrt(1 + (%s)^2)", "atan(%s)", "(%s)^3" }
local BINARY =
  { "(%s + %s)", "(%s - %s)", "%s * %s", "%s * %s", "%s / (2 + cos(%s))", "max(%s, %s)" }

local function random_formula(depth)
  local draw = math.random()
  if depth == 0 then
    return draw < 0.75 and "x" .. math.random(3) or tostring(math.random(0, 4) / 2)
  elseif draw < 0.25 then
    return UNARY[math.random(#UNARY)]:format(random_formula(depth - 1))
  end
  local right = random_formula(math.random(0, depth - 1))
  return BINARY[math.random(#BINARY)]:format(random_formula(depth - 1), right)
end

t.test("random formulas agree with Lua, on numbers and on arrays", function()
  local given, separated = fn.ishigami().inputs, 0
  local rows = given:sample(300)
  for _ = 1, 200 do
    local source = random_formula(math.random(5)) .. " + x1"
    local f = fn.formula(source, { inputs = given })
    local code = "return function(x1, x2, x3) return " .. source .. " end"
    local eval = load(code, "=formula", "t", math)()
    local wanted = fn.define({ inputs = given, eval = eval }):predict(rows)
    local tolerance = 1e-10 * wanted:abs():max(1):max()
    t.near(f:predict(rows), wanted, tolerance, source)
    t.near(
      fn.define({ inputs = given, eval = eval, block = true }):predict(rows),
      wanted,
      tolerance,
      source
    )
    separated = separated + (exact.applies(f) and 1 or 0)
  end
  t.between(separated, 50, 190)
end)

t.test("the gradient of every operation agrees with differences", function()
  local sources = { "u^v", "u/v - u*v", "5*u % v", "atan2(u, v)", "min(u, v) + 2*max(u, v)" }
  sources[#sources + 1] = "where(u > v, sqrt(u - v), -v)"
  local names =
    "abs sqrt exp expm1 log log2 log10 log1p sin cos tan asin acos atan sinh cosh tanh erf"
  for name in names:gmatch("%S+") do
    sources[#sources + 1] = name .. "(u*v)"
  end
  local u, v, step = array { 0.2, 0.7, 0.9 }, array { 0.6, 0.3, 0.8 }, 1e-6
  for _, source in ipairs(sources) do
    local f = fn.formula(("tanh(%s)"):format(source))
    local slopes = job.run(gradient.at(f, { u, v }))
    t.near(slopes[1], (f(u + step, v) - f(u - step, v)) / (2 * step), 1e-7, source)
    t.near(slopes[2], (f(u, v + step) - f(u, v - step)) / (2 * step), 1e-7, source)
  end
end)

t.test("corners, jumps, narrow peaks and long tails are integrated exactly", function()
  local unit, normal = dist.uniform(0, 1), dist.normal(0, 1)
  for _, case in ipairs {
    { "x > 0.123456", unit, 0.876544, 0.876544 },
    { "abs(x - 0.3) < 1e-5", unit, 2e-5, 2e-5 },
    { "max(0, x - 0.7)", unit, 0.045, 0.009 },
    { "floor(10*x)", unit, 4.5, 28.5 },
    { "log(x)", unit, -1, 2 },
    { "sqrt(x)", unit, 2 / 3, 0.5 },
    { "exp(-((x - 0.3)/0.002)^2)", unit, 0.002 * math.pi ^ 0.5, 0.002 * (math.pi / 2) ^ 0.5 },
    { "sin(128*pi*x)^2", unit, 0.5, 0.375 },
    { "exp(x)", normal, math.exp(0.5), math.exp(2) },
    { "abs(x)", normal, (2 / math.pi) ^ 0.5, 1 },
    { "1/x", dist.lognormal(0, 1), math.exp(0.5), math.exp(2) },
    { "x", dist.lognormal(0, 2), math.exp(2), math.exp(8) },
    { "log(x)", dist.exponential(1), -0.5772156649015, 0.5772156649015 ^ 2 + math.pi ^ 2 / 6 },
    { "x > 0.5", dist.beta(0.5, 0.5), 0.5, 0.5 },
    { "x % 2", dist.integers(1, 1000), 0.5, 0.5 },
  } do
    local source, law, mean, square = table.unpack(case)
    local found = sobol(fn.formula(source, { inputs = law }), { method = "exact" })
    t.near({ found.mean / mean, found.variance / (square - mean ^ 2) }, { 1, 1 }, 1e-7, source)
  end
  t.near(sobol(fn.formula("(-(x1*x2))^3"), { method = "exact" }).mean, -1 / 16, 1e-12)
  local shifted = fn.formula("abs(x - 1e9 - 0.3)", { inputs = dist.uniform(1e9, 1e9 + 1) })
  t.near(sobol(shifted, { method = "exact" }).mean, 0.29, 1e-6)
end)

t.test("what cannot be integrated is not called exact", function()
  for _, source in ipairs {
    "1/x",
    "1/(x - 0.3)",
    "1/sqrt(x)",
    "sqrt(x - 0.5)",
    "sin(1e7*x)",
    "tan(2*x)",
  } do
    t.equal(exact.applies(fn.formula(source)), false, source)
  end
  t.equal(exact.applies(fn.formula("exp(x^2)", { inputs = dist.normal(0, 1) })), false)
  t.equal(exact.applies(fn.formula("(x1 - x2)^2")), false)
end)

t.test("categories are compared by name", function()
  local laws = { metal = dist.choice({ "iron", "tin" }, { 3, 1 }) }
  local f = fn.formula("where(metal == 'tin', 2, 1) * x", { inputs = laws })
  t.equal({ f("tin", 3), f("iron", 3) }, { 6, 3 })
  t.near(f:truth().mean, 0.625, 1e-12)
  t.raises("no category tim; did you mean tin?", fn.formula, "metal == 'tim'", { inputs = laws })
  t.raises("holds categories", fn.formula, "metal * 2", { inputs = laws })
end)

t.test("mistakes are shown in place", function()
  t.raises("but found *, at character 6\n  x1 + * x2\n       ^", fn.formula, "x1 + * x2")
  for source, message in pairs {
    [""] = "but found the end",
    ["2x"] = "expected an operator, but found x",
    ["(x + 1"] = "expected an operator or )",
    ["sine(x)"] = "did you mean sin?",
    ["sin(x, 2)"] = "sin takes 1 argument, not 2",
    ["sin + x"] = "sin is a function",
    ["0 < x < 1"] = "comparisons do not chain",
    ["x > 0.5 and 3 or 0"] = "write where(test, a, b)",
    ["x − 1"] = "− has no meaning here",
    ["x + 'a"] = "never closed",
    ["x \27[2J"] = "\\x1b",
    ["3 + 4"] = "has no inputs",
    ["x + 1; x"] = "expected an operator",
    ["x = x + 1"] = "already an input",
    ["sum(x)"] = "a loop is sum(i = first, last, term)",
    ["sum(i = 1, x, i)"] = "whole number that depends on no input",
    ["sum(i = 1, 1e15, x)"] = "more than 500,000 parts",
    [("("):rep(5000)] = "nested more than",
  } do
    t.raises(message, fn.formula, source)
  end
  t.raises("did you mean x1?", fn.formula, "xx1", { inputs = fn.ishigami().inputs })
  t.raises("does not use the parameter B", fn.formula, "b*x", { params = { B = 1 } })
  t.raises("has 2 values, and no number 3", fn.formula, "a[3]*x", { params = { a = { 1, 2 } } })
  t.raises("returned nan at x1 = 0.25, x2 = 1", value, "sqrt(x1 - x2)", { 2, 0.25 }, 1)
  t.raises("returned -inf at x = 0", value, "log(x)", 0)
end)

t.test("damaged code is refused", function()
  local bind, given = require "sobolab.bind.formula", fn.formula("x").inputs
  local sound = { 1, 1, 0, 0, 1, 0, 1, 0 }
  t.equal(pcall(bind.model, given, sound), true)
  for position = 1, #sound do
    local damaged = table.move(sound, 1, #sound, 1, {})
    damaged[position] = 2000
    t.raises("the formula's code", bind.model, given, damaged)
    t.raises("the formula's code", bind.model, given, table.move(sound, 1, position - 1, 1, {}))
  end
end)
