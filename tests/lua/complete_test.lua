-- What Tab offers.
local complete = require "sobolab.ui.prompt.complete"
local t = require "support.test"

local function offered(code)
  return (complete.find(code))
end

local function offers(code, wanted)
  t.contains("\n" .. table.concat(offered(code), "\n") .. "\n", "\n" .. wanted .. "\n", code)
end

rawset(_G, "given", inputs { { "load", dist.normal(10, 2) }, { "width", dist.uniform(1, 2) } })
rawset(_G, "nested", { { inner = 1, ["not a name"] = 2 }, law = dist.uniform(0, 1) })

t.test("globals, keywords and public names", function()
  offers("x = 1 + sob", "sobol")
  offers("?sob", "sobol")
  offers("'a' ..nes", "nested")
  offers("whi", "while")
  t.equal({ complete.find("print(dist.logn") }, { { "lognormal" }, "logn" })
end)

t.test("fields, columns and inputs by name", function()
  rawset(_G, "rows", _G.given:sample(3))
  t.equal(offered("nested[1]."), { "inner" })
  t.equal(offered("given.dists.w"), { "width" })
  offers("rows.lo", "load")
  offers("math.fl", "floor")
end)

t.test("methods, of values and of what a call would return", function()
  t.equal(offered("nested.law:q"), { "quantile" })
  offers("rows.load:li", "list")
  offers("dist.normal(0, (1)):tr", "truncate")
  offers("given:sample(5):col", "column")
  offers("_VERSION:up", "upper")
end)

t.test("option names and their choices", function()
  t.equal(offered("given:sample(5, {de"), { "design = " })
  offers("given:sample(math.max(1, 2), {design = 'lhs',\n  ", "seed = ")
  offers("inputs{{'a', law}, corr", "correlation = ")
  t.equal(offered('given:sample(5, {design = "so'), { "sobol" })
  offers("given:sample(5, {seed = nes", "nested")
end)

t.test("paths inside a string", function()
  t.write("runs [1].csv", "")
  t.shell("mkdir " .. t.quote(t.path("results")))
  t.equal({ complete.find('f("it\'s", "' .. t.path("r")) }, { { "results/", "runs [1].csv" }, "r" })
  t.equal(offered("f '" .. t.path("runs [")), { "runs [1].csv" })
end)

t.test("nothing is called, and nonsense offers nothing", function()
  rawset(_G, "danger", function()
    os.exit(1)
  end)
  for _, code in ipairs { "danger().", "danger{}:", "no.such.", "1.", ").", "given.dists.no." } do
    t.equal(offered(code), {}, code)
  end
end)
