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
  t.between(images, 4, 5)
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
