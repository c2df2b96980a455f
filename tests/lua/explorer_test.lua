local abbreviate = require "sobolab.ui.explorer.abbreviate"
local outcome = require "sobolab.ui.explorer.outcome"
local pumps = require "support.pumps"
local rows = require "sobolab.ui.explorer.rows"
local session = require "sobolab.ui.explorer.session"
local shares = require "sobolab.ui.screen.shares"
local t = require "support.test"
local text = require "sobolab.base.text"
local verdict = require "sobolab.ui.explorer.verdict"

local function banner(state, width)
  local lines = {}
  for position, spans in ipairs(verdict.banner(state, width or 78, 24)) do
    lines[position] = require("sobolab.ui.screen.pane").plain(spans)
  end
  return table.concat(lines, " ")
end

t.test("previews grow, are marked, and leave the numbers of analyze as they are", function()
  local runs = pumps(2000):with { head_m = pumps(2000).head_m + fn.g():sample(2000).x1 }
  local options = { x = "speed:material", y = "head_m", model = "chaos", seed = 5 }
  local state, sizes = session.open(runs, options), {}
  state.attempt:read()
  while state.attempt:refine("head_m") do
    local found, standing = state:analysis()
    table.insert(sizes, found.rows)
    t.equal(standing, "preview")
    t.equal(banner(state):find("matter"), nil)
  end
  t.equal(sizes, { 200, 1000 })
  state.attempt:finish()
  local own, wanted = state:analysis(), analyze(runs, options)
  t.equal(own.verdict, wanted.verdict)
  t.near(own.total_hi, wanted.total_hi, 0)
  state:change(state:plan():toggling(3), "")
  t.equal(select(2, state:analysis()), "outdated")
  t.contains(banner(state), "from before the change")
  state:undo()
  t.equal(select(2, state:analysis()), "final")
end)

t.test("a row keeps its number through drops, a filter, blanks and groups", function()
  local runs = pumps(160, { [150] = "head_m" })
  runs = runs:with { flow = range(1, 160):eq(20):where(0 / 0, runs.flow) }
  local state =
    session.open(runs, { x = "speed:wear", y = "head_m", by = "material", model = "chaos" })
  state:change(state:plan():toggling(4):with { filter = "wear > 1.1" }, "")
  state.attempt:finish()
  for _, title in ipairs(state.attempt:titles()) do
    state.output = title
    if title:find(runs.material[150]) then
      t.equal({ rows.cursor(state), rows.worst(state)[1].value }, { 150, runs.head_m[150] })
      t.contains(banner(state), "Row 150 (")
    else
      t.contains(banner(state), "has a warning")
    end
  end
  t.contains(banner(state, 38), "v more")
end)

t.test("the script of a table from Lua repeats its answers and its what-if", function()
  local runs = pumps(60)
  local state = session.open(runs, { skip = "noise_db", model = "chaos" })
  state.attempt:finish()
  state:change(state.attempt.plan:with_answer(state.attempt.question.answers[2].options), "")
  state.attempt:finish()
  state.asked.power = { above = 20, what_if = { flow = ":2.5" } }
  state.asked.head_m = { what_if = { flow = "99" } }
  local own, printed = outcome.results(state), {}
  t.contains(tostring(own.head_m), "Not answered: what if: the rows have flow from")
  local globals = setmetatable({}, { __index = _G })
  function globals.print(value)
    table.insert(printed, tostring(value))
  end
  assert(load(outcome.script(state), "=script", "t", globals))(runs)
  t.equal(printed[2], tostring(own.power))
  t.contains(printed[2], "If flow is at most 2.5")
  t.near(globals.result.head_m.first_lo, own.head_m.first_lo, 0)
  t.equal(state.attempt.results.power.event, nil)
end)

t.test("off a terminal, a bare table and explore are analyze", function()
  pumps(60):save(t.path("runs.txt"))
  local words = { t.path("runs.txt"), "-x", "speed:material", "-y", "power", "--model", "chaos" }
  local wanted = t.sobolab { "analyze", table.unpack(words) }
  t.contains(wanted.stdout, "flow matters")
  t.equal(t.sobolab(words), wanted)
  t.equal(t.sobolab({ t.write("script.txt", "print(arg[1])"), "a" }).stdout, "a\n")
  t.raises("look like outputs", explore, pumps(60))
end)

t.test("a printed interval holds the true one", function()
  t.equal({ shares.interval(0, 1, 2), shares.interval(0.3, 0.5, 2) }, { ".00-1.0", ".30-.50" })
  math.randomseed(1)
  for _ = 1, 200 do
    local low = 1.2 * math.random() - 0.2
    local high = low + math.random() ^ 4
    local from, to = shares.interval(low, high, 2):match("^(%-?[%d.]+)[-,](.*)$")
    t.between(tonumber(from), low - 0.01, low)
    t.between(tonumber(to), high, high + 0.01)
  end
end)

t.test("long names that are cut still differ", function()
  for _, form in ipairs {
    "thickness_at_station_%d (mm)",
    "%d_thickness_at_station",
    "温度センサー番号%d",
  } do
    local names, seen = {}, {}
    for number = 1, 30 do
      names[number] = form:format(number)
    end
    for _, name in ipairs(names) do
      local short = abbreviate(name, names, 10)
      assert(utf8.len(short) and text.width(short) <= 10 and not seen[short], short)
      seen[short] = true
    end
  end
end)
