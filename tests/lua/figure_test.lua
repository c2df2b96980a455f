local axis = require "sobolab.figure.axis"
local t = require "support.test"
local text = require "sobolab.base.text"

local function lines_of(drawn, width, height, glyphs)
  local lines, options = {}, { width = width, height = height, glyphs = glyphs or "ascii" }
  for line in (drawn:render(options) .. "\n"):gmatch("(.-)\n") do
    lines[#lines + 1] = line
  end
  return lines
end

t.test("points and lines land where the axes say", function()
  local limits = { xlim = { 0, 10 }, ylim = { 0, 4 } }
  local drawn = plot.scatter({ 0, 5, 10 }, { 0, 2, 4 }, limits):with { reference = 1 }
  t.equal(lines_of(drawn, 24, 7), {
    "4 +                    o",
    "  |",
    "2 +          o",
    "  |-- -- -- -- -- -- --",
    "0 +o",
    "  ++---------+---------+",
    "   0         5        10",
  })
  local power = plot.scatter({ 1, 10, 100 }, { 1, 100, 1e4 }, { log = "xy" })
  t.equal(lines_of(power, 28, 7)[3]:find("o"), 18) -- the middle of both log axes
end)

t.test("bars are as long as their values", function()
  local lengths = {}
  for _, line in ipairs(lines_of(plot.bar({ "a", "b" }, { 1, 4 }), 43, 4)) do
    lengths[#lengths + 1] = line:match("#+") and #line:match("#+")
  end
  t.equal(lengths, { 10, 40 })
end)

t.test("boxes have Tukey's hinges and whiskers", function()
  local numbers = plot.box({ 1, 2, 3, 4, 5, 6, 7, 8, 100, 0 / 0 }):table()
  local found =
    { numbers.low[1], numbers.lower[1], numbers.y[1], numbers.upper[1], numbers.high[1] }
  t.equal(found, { 1, 3, 5, 7, 8 })
end)

t.test("replicates become a mean and a band, for each category and panel", function()
  local runs = data.new {
    { "n", { 20, 10, 10, 20, 10, 20 } },
    { "s", { 5, 1, 3, 7, 9, 8 } },
    { "model", { "a", "a", "a", "a", "b", "b" } },
  }
  local numbers = plot.line(runs, { x = "n", y = "s", by = "model" }):table()
  t.equal(numbers.series:list(), { "a", "a", "b", "b" })
  t.equal(numbers.y:list(), { 2, 6, 9, 8 })
  t.near({ numbers.low[1], numbers.high[1] }, { 1.2, 2.8 }, 1e-12)
  t.equal(
    plot.bar(runs, { x = "n", y = "s", panel = "model" }):table().panel:levels(),
    { "a", "b" }
  )
  t.equal(plot.heatmap(runs, { x = "n", y = "model", z = "s" }):table().z:list(), { 2, 6, 9, 8 })
end)

t.test("a histogram counts every value once, on any scale", function()
  for _, scale in ipairs { 1e-9, 1, 1e12 } do
    local values = fn.ishigami():sample(500).y * scale
    t.equal(plot.histogram(values):table().y:sum(), 500)
    t.equal(plot.histogram(values:abs(), { log = "x", bins = 7 }):table().y:sum(), 500)
    local bins = plot.histogram(values, { density = true }):table()
    t.near(bins.y:sum() * (bins.x[2] - bins.x[1]), 1, 1e-9)
  end
  t.equal(plot.histogram({ 0, 1, 1, 2, 4 }, { bins = 2 }):table().y:list(), { 3, 2 })
  t.equal(plot.histogram({ "a", "b", "a" }):table().y:list(), { 2, 1 })
end)

t.test("indices are ranked, and their pairs mapped", function()
  local truth = fn.ishigami():truth()
  local bars = plot.bar(truth, { truth = truth }):table()
  t.equal(bars.x_name:slice(1, 3):list(), { "x1", "x2", "x3" })
  t.near(bars.y, { 0.3139, 0.4424, 0, 0.5576, 0.4424, 0.2437 }, 1e-4)
  t.near(bars.truth, bars.y, 0)
  t.near(plot.heatmap(truth):table().z[3], 0.2437, 1e-4)
end)

t.test("ticks are within the range, and their labels say where they are", function()
  for _ = 1, 300 do
    local low, log = 10 ^ (40 * math.random() - 20), math.random() < 0.3
    local high = low * (1 + 10 ^ (14 * math.random() - 10))
    local range = axis.new({ low = low, high = high, log = log }, nil, 0)
    axis.choose_ticks(range, 200, 6, string.len)
    assert(#range.ticks >= 2, low .. " " .. high)
    for _, tick in ipairs(range.ticks) do
      t.between(tick.value, low * (1 - 1e-9), high * (1 + 1e-9))
      t.near(tonumber(tick.label), tick.value, 1e-3 * math.min(high - low, tick.value))
    end
  end
end)

t.test("awkward data draw at any size, and stay within it", function()
  local lists = { {}, { 1 }, { 2, 2 }, { 0, 0 }, { 0 / 0, math.huge }, { -1e308, 1e308 } }
  table.move({ { -1, -2, -3 }, { 1e-320, 2e-320 }, { 1e9, 1e9 + 1e-6 } }, 1, 3, #lists + 1, lists)
  for _, values in ipairs(lists) do
    for _, kind in ipairs { "line", "scatter", "bar", "box", "histogram", "heatmap" } do
      for _, log in ipairs { "", kind == "heatmap" and "z" or "xy" } do
        if kind ~= "heatmap" or values[1] then
          local drawn = plot[kind](kind == "heatmap" and { values } or values, { log = log })
          local width, height = math.random(10, 90), math.random(3, 30)
          local lines = lines_of(drawn, width, height, ({ "braille", "block" })[math.random(2)])
          assert(#lines <= height and text.width(lines[#lines]) <= width)
          drawn:save(t.path("awkward.svg"))
        end
      end
    end
  end
end)

t.test("files are of their kind, and names in them stay text", function()
  local name = '<script>&"幅\27'
  local drawn = plot.bar({ name, "=cmd()" }, { 1, 2 }, { title = name })
  local function saved(file, options)
    drawn:save(t.path(file), options)
    return t.read(t.path(file))
  end
  t.contains(saved("a.svg"), ">&lt;script&gt;&amp;&quot;幅\\x1b</text>")
  t.equal(saved("a.PDF"):sub(1, 5), "%PDF-")
  t.equal(
    { (">I4I4"):unpack(saved("a.png", { width = 3, height = 2, dpi = 100 }), 17) },
    { 300, 200, 25 }
  )
  assert(not saved("a.csv"):find("[\n,]=cmd"))
  assert(not drawn:render():find("\27"))
  t.contains(drawn:render { color = true }, "\27[0;38;5;")
end)

t.test("many points make a small file", function()
  local runs = fn.ishigami():sample(t.sanitized and 2e4 or 2e5)
  for _, drawn in ipairs { plot.scatter(runs, { x = "x1" }), plot.line(runs, { x = "x1" }) } do
    drawn:save(t.path("many.svg"), { dpi = 100 })
    t.between(#t.read(t.path("many.svg")), 5e3, 4e5)
  end
end)

t.test("wrong calls name their cause", function()
  local runs = fn.ishigami():sample(100)
  t.raises("no column called x9", plot.line, runs, { x = "x9" })
  t.raises("did you mean xlabel", plot.line, { 1 }, { xlable = "a" })
  t.raises("x has 2 values, but y has 1", plot.scatter, { 1, 2 }, { 1 })
  t.raises("give both low and high", plot.line, { 1 }, { low = { 0 } })
  t.raises("categories, not numbers", plot.box, { "a" })
  t.raises("more than 64 different values", plot.line, runs, { x = "x1", by = "x2" })
  t.raises("must be positive on a log axis", plot.line, { 1 }, { log = "y", ylim = { 0, 1 } })
  t.raises("must be a number", plot.line, tostring)
  t.raises("an array or a list", plot.histogram, 3)
  t.raises("as many each", plot.heatmap, { { 1 }, { 1, 2 } })
  t.raises("a figure", plot.panels, { 1 })
  t.raises("end the name in", plot.line({ 1 }).save, plot.line { 1 }, t.path("a.jpg"))
  t.raises("both numbers and categories", function()
    return plot.bar { a = 1 } + plot.line { 1, 2 }
  end)
end)
