-- Odd but legal tables, through every surrogate and through analyze.
local surrogate = require "sobolab.models.surrogate"
local t = require "support.test"

local ROWS = 60

local function uniform(count, seed)
  return inputs({ { "u", dist.uniform(0, 1) } }):sample(count, { seed = seed }).u
end

local function categories(codes)
  return codes:map(function(code)
    return "level " .. code
  end)
end

local a, b, c = uniform(ROWS, 1), uniform(ROWS, 2), uniform(ROWS, 3)
local thirds, quarters = (3 * a):floor(), (4 * b):floor()
local wide = {}
for input = 1, 60 do
  wide["x" .. input] = uniform(20, input)
end
wide.y = 8 * wide.x1 + wide.x2

-- In each, x1 explains most of the variance, and its first index must reach `least`.
-- stylua: ignore
local cases = {
  { "one input", { x1 = a, y = a ^ 2 }, least = 0.999 },
  { "two values", { x1 = a:gt(0.5), x2 = b:gt(0.5), y = 4 * a:gt(0.5) + b:gt(0.5) }, least = 0.9 },
  { "categories alone",
    { x1 = categories(thirds), x2 = categories(quarters), y = 6 * thirds + quarters },
    least = 0.9 },
  { "a binary output", { x1 = a, x2 = b, y = a:gt(0.5) }, least = 0.85 },
  { "one row that is not zero", { x1 = a, x2 = b, y = a:eq(a:max()) } },
  { "ten rows",
    { x1 = a:slice(1, 10), x2 = b:slice(1, 10), y = (4 * a + b):slice(1, 10) }, least = 0.7 },
  { "more inputs than rows", wide, least = 0.7 },
  { "inputs near 1e150 and 1e-150",
    { x1 = a * 1e150, x2 = b * 1e-150, y = 4 * a + b }, least = 0.85 },
  { "an output near 1e150",
    { x1 = a, x2 = b, y = (4 * a + b) * 1e150 }, least = 0.85, extreme = true },
  { "an output near 1e-150",
    { x1 = a, x2 = b, y = (4 * a + b) / 1e150 }, least = 0.85, extreme = true },
  { "a repeated column", { x1 = a, x2 = c, x3 = c, y = 4 * a + c }, least = 0.85 },
}

local function expect_sound(found, least, label)
  t.equal(
    tostring(found):match("%f[%a]nan%f[%A]") or tostring(found):match("%f[%a]inf%f[%A]"),
    nil,
    label
  )
  t.between(found.first.x1, least or -0.05, 1.05, label)
end

for _, case in ipairs(cases) do
  t.test(case[1], function()
    local runs = data.new(case[2], { y = "y" })
    local names = table.move(surrogate.names, 1, #surrogate.names, 1, {})
    if case[2] == wide then
      t.raises("more rows than inputs", fit.network, runs)
      table.remove(names, require("sobolab.base.lists").find(names, "network"))
    end
    for _, name in ipairs(names) do
      local m = fit[name](runs, { trees = name == "forest" and 200 or nil })
      t.equal(m:predict(runs):count(), #runs, name)
      local is_sampled = not require("sobolab.models.model").is_products(m) and name ~= "forest"
      expect_sound(sobol(m, { n = is_sampled and 1024 or nil }), case.least, name)
    end
    local finished, found = pcall(analyze, runs)
    if finished or not case.extreme then
      expect_sound(assert(finished and found, found), case.least, "analyze")
    else
      t.contains(found, "rescale it")
    end
  end)
end

t.test("indices that are all zero come with the reason", function()
  local flat = fit.mars(data.new({ x1 = a, x2 = b, y = 0 * a }, { y = "y" }))
  t.contains(tostring(sobol(flat)), "The model is constant")
end)
