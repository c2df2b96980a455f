local t = require "support.test"

local NAN = 0 / 0

local function holds(got, wanted)
  t.equal(got:list(), wanted)
end

local function random_array(count, low, high)
  return range(1, count):map(function()
    return low + (high - low) * math.random()
  end)
end

t.test("operators agree with Lua's, at every length and with numbers on either side", function()
  for symbol in ("+ - * / % // ^"):gmatch("%S+") do
    local apply = load("local a, b = ... return a " .. symbol .. " b")
    for _, count in ipairs { 1, 7, 8, 300 } do
      local a, b = random_array(count, 0.1, 3), random_array(count, -3, 3)
      local both, left, right = apply(a, b), apply(1.5, b), apply(a, 3)
      for i = 1, count do
        local wanted = { apply(a[i], b[i]), apply(1.5, b[i]), apply(a[i], 3) }
        t.near({ both[i], left[i], right[i] }, wanted, 1e-11, symbol)
      end
    end
  end
  holds(-array { 1, 2 } + { 10, 20 }, { 9, 18 })
  holds(array {} * 2, {})
end)

t.test("math works on arrays, and as before on numbers", function()
  local a = random_array(37, 0.01, 0.99)
  for name in ("abs sqrt exp log sin cos tan asin acos atan floor ceil"):gmatch("%S+") do
    t.near(math[name](a), a:map(math[name]), 1e-14, name)
  end
  t.near(a:tanh(), a:sinh() / a:cosh(), 1e-15)
  t.near(array({ 1 }):erf(), { 0.8427007929497149 }, 1e-15)
  t.near(math.log(array { 9 }, 3), { 2 }, 1e-15)
  t.near(math.atan(1, array { -1 }), { 0.75 * math.pi }, 1e-15)
  holds(math.max(0, array { -1, 2, NAN }, 1), { 1, 2, NAN })
  t.equal({ math.type(math.floor(2.5)), math.max(1, 3) }, { "integer", 3 })
  t.raises("number expected", math.sin, {})
end)

t.test("comparisons and choices", function()
  local x, wood = array { 1, 2, 3, NAN }, array { "oak", "ash", NAN, "elm" }
  holds(x:gt(2), { 0, 0, 1, NAN })
  holds(x:le(2) & ~x:eq(1) | x:ge(3), { 0, 1, 1, NAN })
  holds(where(x:lt(3), x * 10, -1), { 10, 20, -1, NAN })
  holds(where(x:ne(2), "yew", wood), { "yew", "ash", "yew", NAN })
  holds(wood:eq("ash"), { 0, 1, NAN, 0 })
  holds(wood:ne { "elm", "ash", "oak", "oak" }, { 1, 0, NAN, 1 })
  holds(wood:missing(), { 0, 0, 1, 0 })
  holds(x:gt(1):which(), { 2, 3 })
  holds(wood:filter(x:lt(3)), { "oak", "ash" })
end)

t.test("statistics skip missing values", function()
  local a = array { 4, NAN, 1, 4, 7 }
  t.equal({ a:count(), a:sum(), a:mean(), a:variance(), a:min(), a:max() }, { 4, 16, 4, 6, 1, 7 })
  t.equal({ a:median(), a:quantile(0.25), (a + 1e9):sd() }, { 4, 3.25, math.sqrt(6) })
  holds(a:quantile { 0, 1 }, { 1, 7 })
  holds(a:sorted(), { 1, 4, 4, 7, NAN })
  holds(a:order(), { 3, 1, 4, 5, 2 })
  holds(a:ranks(), { 2.5, NAN, 1, 2.5, 4 })
  holds(a:cumsum(), { 4, NAN, 5, 9, 16 })
  holds(array({ "oak", "ash", "elm" }):sorted(), { "ash", "elm", "oak" })
  t.equal(array({ 1e16, 1, -1e16 }):sum(), 1)
  local none = array {}
  t.equal(
    { none:sum(), none:mean(), none:sd(), none:max(), none:median() },
    { 0, NAN, NAN, NAN, NAN }
  )
end)

t.test("lines and correlations", function()
  local x, y = array { 1, 2, 3, 4, NAN }, array { 2, 1, 4, 3, 9 }
  t.near({ x:line(y) }, { 0.6, 1, 0.6 }, 1e-15)
  t.near((x * 1e200):correlation(1e9 - y), -0.6, 1e-15)
  t.equal(x:correlation(x * 0), NAN)
  t.equal({ x:line(x * 0 + 3) }, { 0, 3, NAN })
end)

t.test("histograms", function()
  local counts, edges = array({ 0, 1, 1, 4, NAN, math.huge }):histogram(4)
  holds(counts, { 1, 2, 0, 1 })
  holds(edges, { 0, 1, 2, 3, 4 })
  holds(array({ -1, 0, 5, 11 }):histogram { 0, 1, 10 }, { 1, 1 })
  t.equal(array({ 3, 3 }):histogram():sum(), 2)
  holds(array({ "oak", "ash", "oak" }):histogram(), { 2, 1 })
end)

t.test("slices, joins and sequences", function()
  local a = range(1, 5)
  holds(a:slice(2, -2), { 2, 3, 4 })
  holds(a:slice(-2, 99), { 4, 5 })
  holds(a:slice(4, 2), {})
  holds(a:slice(5):concat({ 6 }, array {}), { 5, 6 })
  holds(array({ "oak" }):concat { "ash", "oak" }, { "oak", "ash", "oak" })
  holds(range(0, 0.7, 0.1), { 0, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7 })
  holds(range(5, 0, -2), { 5, 3, 1 })
  holds(range(1, 0), {})
  holds(linspace(0, 1, 5), { 0, 0.25, 0.5, 0.75, 1 })
  holds(linspace(2, 3, 1), { 2 })
  t.near(logspace(5, 5000, 4), { 5, 50, 500, 5000 }, 1e-12)
  t.equal(tostring(range(1, 5000)), "array{1, 2, 3, 4, 5, 6, ..., 4999, 5000} (5,000 values)")
end)

t.test("wrong uses name their cause", function()
  local names = { a = array { 1, 2 }, wood = array { "oak", "ash" } }
  setmetatable(names, { __index = _G })
  for code, message in pairs {
    ["return a > 0.5"] = "write where(",
    ["return a + array{1}"] = "differ in length: 2 and 1",
    ["return a + nil"] = "takes numbers and arrays, not nil",
    ["return wood * 2"] = "not categories",
    ["wood:mean()"] = "not categories",
    ["wood:eq(1)"] = "cannot mix numbers and categories",
    ["a:concat(wood)"] = "cannot mix numbers and categories",
    ["a[1] = 5"] = "cannot be changed",
    ["where(wood == 'oak', 1, 2)"] = "the test must be an array",
    ["a:quantile(2)"] = "from 0 to 1",
    ["a:histogram{2, 1}"] = "ascending",
    ["array{1, true}"] = "values[2] must be a number",
    ["range(0, 1, 0)"] = "cannot be 0",
    ["range(0, 1e300, 1e-300)"] = "over 100,000,000 values",
    ["logspace(0, 1)"] = "positive",
  } do
    t.raises(message, load(code, "=code", "t", names))
  end
end)
