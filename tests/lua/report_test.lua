local analysis = require "sobolab.analysis.stages"
local overview = require("sobolab.result.figure").overview
local report = require "sobolab.result.report"
local t = require "support.test"
local training = require "sobolab.data.training"

local NAME = '<img src="x" id="a">&'

local function analysed()
  local runs = fn.ishigami():sample(150)
  local sign = where(runs.x3:gt(0), 1, 0):map(function(value)
    return value == 1 and "</svg>" or "low"
  end)
  local named = data.new(
    { { NAME, runs.x1 }, { "b", runs.x2 }, { "c", sign }, { "y</title>", runs.y } },
    { y = "y</title>" }
  )
  return analysis.run(training.check(named, "test"), { model = "mars", degree = 2 })
end

t.test("the page holds the verdict, the table and figures, and nothing from outside", function()
  local result = analysed()
  report.html({ result }, t.path("report.html"), "<b>runs")
  local page = t.read(t.path("report.html"))
  t.contains(page, "The fit is")
  t.contains(page, ("<th>b</th><td>%.3f</td>"):format(result.first.b))
  t.contains(page, "&lt;img src=&quot;x&quot; id=&quot;a&quot;&gt;&amp;</text>")
  local open, ids, images = {}, {}, 0
  for closing, tag, rest in page:gmatch("<(/?)(%a%w*)([^>]*)>") do
    assert(tag ~= "img" and tag ~= "b" and tag ~= "script" and not rest:find('href="http'), tag)
    if closing == "/" then
      t.equal(table.remove(open), tag)
    elseif not rest:find("/$") then
      open[#open + 1] = tag
    end
    local id = rest:match(' id="(.-)"')
    assert(not ids[id], id)
    ids[id or false], images = true, images + (tag == "svg" and closing == "" and 1 or 0)
  end
  t.equal(open, {})
  t.between(images, 6, 7)
end)

t.test(
  "the page has what was asked, an overview, the inputs, and a command that repeats it",
  function()
    local rows = fn.formula("4*x1 + x2", { noise = 0.1 }):sample(60)
    rows:with({ z = rows.x1 - rows.x2 }):save(t.path("runs.csv"))
    local words =
      { "analyze", t.path("runs.csv"), "-y", "y,z", "--model", "chaos", "--above", "0.5" }
    table.move(
      { "--what-if", "x2=0:0.5", "--report", t.path("asked.html") },
      1,
      4,
      #words + 1,
      words
    )
    local printed, page = t.sobolab(words).stdout, t.read(t.path("asked.html"))
    for _, part in ipairs {
      "<h2>Overview</h2>",
      "The probability that z &gt; 0.5 is 0.",
      "If x2 is from 0 to 0.5, then y has mean",
      "The threshold is dashed",
      "<th>x1</th><td>60 values on [",
    } do
      t.contains(page, part)
    end
    local again = page:match("<pre>sobolab (.- %-%-seed %d+)</pre>"):gsub("&#39;", "'")
    t.equal(t.shell(t.quote(t.executable) .. " " .. again).stdout, printed)
  end
)

t.test("a few outputs are plotted as bars, and a series of them as lines", function()
  local results = {}
  for step = 1, 8 do
    results[step] = sobol(fn.formula("x1 + b*x2", { params = { b = step }, title = "t" .. step }))
  end
  t.equal(overview({ results[1], results[2] }):table().panel:levels(), { "t1", "t2" })
  overview(results):save(t.path("series.csv"))
  local numbers = data.read(t.path("series.csv"))
  t.equal({ numbers.series[3], numbers.x_name[3] }, { "x2", "t3" })
  t.near(numbers:column("y")[3], 0.9, 1e-12)
end)

t.test("save writes what the name's ending asks for, and the page hides the folder", function()
  fn.formula("x1 + 2*x2"):sample(40, { seed = 1 }):save(t.path("pump.csv"))
  local rows = data.read(t.path("pump.csv"))
  local one = analyze(rows, { model = "chaos" })
  local two = analyze(rows:with { z = rows.x1 ^ 2 }, { y = "y,z", model = "chaos" })
  for _, found in ipairs { one, two } do
    for name, part in pairs {
      ["a.HTML"] = "<title>Sensitivity analysis of pump.csv</title>",
      ["a.svg"] = ">Whiskers are 95% intervals. n = 40 runs.</text>",
      ["a.csv"] = "first_lo,",
      ["a.json"] = '"format"',
    } do
      found:save(t.path(name))
      t.contains(t.read(t.path(name)), part)
    end
  end
  t.sobolab { "analyze", t.path("pump.csv"), "--model", "chaos", "--report", t.path("b.html") }
  t.contains(t.read(t.path("b.html")), "<h1>Sensitivity analysis of pump.csv</h1>")
  morris(fn.ishigami()):save(t.path("c.html"))
  t.contains(t.read(t.path("c.html")), "ranked by mu*")
  assert(not plot.bar(sobol(fn.ishigami())).caption) -- exact indices have no whiskers, and no n
end)

t.test("long names stay whole in bars, heat maps and along an axis", function()
  local first, second = "inlet_temperature_of_the_first_loop", "inlet_temperature_of_the_other_loop"
  local found = sobol(fn.formula(("%s * %s + k"):format(first, second)))
  for _, drawn in ipairs {
    plot.bar(found),
    plot.heatmap(found),
    plot.heatmap({ { 1, 2, 3 } }, { x = { first, second, "k" }, y = { "a" } }),
    plot.line({ first, second, "k" }, { 1, 2, 3 }),
  } do
    drawn:save(t.path("long.svg"))
    local image = t.read(t.path("long.svg"))
    t.contains(image, second .. "</text>")
    assert(not image:find("…"), image:match(">[^>]*…"))
  end
end)

t.test("a series is reported along its steps, with its summary and what was left out", function()
  local x = fn.formula("x1 + x2"):sample(30, { seed = 1 })
  local columns = { { "run", range(1, 30) }, { "a", x.x1 }, { "b", x.x2 } }
  for _, step in ipairs { 1, 2, 4, 8, 16, 32, 64 } do
    table.insert(columns, { "t" .. step, x.x1 + step / 8 * x.x2 })
  end
  analyze(data.new(columns), { y = "t1:t64", model = "chaos" }):save(t.path("series.html"))
  local page = t.read(t.path("series.html"))
  for _, part in ipairs {
    "<h3>Over t1 to t64</h3>",
    ">step</text>",
    "Bands are 95% intervals. n = 30 runs.",
    "Left out: run (",
    "<summary>What drives t64</summary>",
  } do
    t.contains(page, part)
  end
end)
