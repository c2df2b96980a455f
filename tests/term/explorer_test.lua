local pumps = require "support.pumps"
local t = require "support.test"
local terminal = require "support.terminal"

local SLIPS = { [17] = "head_m", [58] = "head_m", [91] = "power" }
local ROLES = { "-x", "speed:material", "-y", "head_m", "--model", "chaos" }

local function saved(runs, name)
  runs:save(t.path(name))
  return t.path(name)
end

local function matching(pattern)
  return function(screen)
    return screen:find(pattern)
  end
end

local function ranking(screen)
  local names = {}
  for name in screen:gmatch("││[▸ ]+(%a+) [^\n]- %.%d%d %.%d%d%-[%d.]+ *│") do
    table.insert(names, name)
  end
  return table.concat(names, " ")
end

t.test("three slips are found and dropped in seven keys, and the script repeats it all", function()
  local path = saved(pumps(120, SLIPS), "pump.csv")
  local before = t.read(path)
  local term <close> = terminal.start { path }
  local function press(key, word)
    term:expect(matching("\n[^\n]* " .. word .. "[^\n]*$")) -- the footer offers it
    term:keys(key)
  end
  term:expect(matching "head_m, power and noise_db all look.*▸ analyse them all")
  press("Enter", "enter accept")
  local screen = term:expect(matching "done.*Rows%s+17%s+%(.*power has a warning")
  assert(screen:find("▸ *17 ") or screen:find("▸ *58 "), screen)
  press("d", "d drop")
  term:expect(matching "119 of 120 rows.*done")
  press("d", "d drop")
  screen = term:expect(matching "118 of 120 rows.*done.*dropped %d+ and %d+.*settled: speed")
  t.equal(ranking(screen), "speed flow material wear")
  press("o", "o output")
  term:expect(matching "power 2/3.*▸ *91 .*Row%s+91%s+%(") -- its number in the file
  press("d", "d drop")
  screen = term:expect(matching "117 of 120 rows.*power 2/3.*done.*flow.- matter")
  press("w", "w write")
  press("Enter", "enter accept")
  term:expect("wrote pump-report.html and pump-report.lua")
  term:keys("q")
  term:expect("sobolab>")
  term:enter('print(#d, ("%.15f!"):format(result.power.total.flow))')
  local rows, total = term:expect(matching "%d!"):match("(%d+)%s+(%S+)!\n")
  term:keys("C-d")
  t.equal({ rows, term:finish(), term:restored() }, { "117", 0, true })
  t.equal(t.read(path), before)

  local last = 'print(("%.15f!"):format(result.power.total.flow))'
  local script = term.folder .. "/pump-report.lua"
  local again = t.sobolab { "-e", ("dofile(%q) %s"):format(script, last) }
  t.contains(again.stdout, total .. "!")
  t.near(tonumber(total), 0.9847, 0.01) -- Var(2 flow²) = 21.69, and Var(speed) = 1/3
  t.contains(screen, (("%.2f"):format(total):gsub("^0", "")))
  local page = t.read(term.folder .. "/pump-report.html")
  t.contains(page, "Rows 17, 58 and 91 were dropped")
  t.contains(again.stdout, "Rows:     117")
  for low, high in again.stdout:gmatch("(%d%.%d%d%d) %- (%d%.%d%d%d)") do
    assert(page:find(low .. "[^%d<]+" .. high), low)
  end
end)

t.test("roles, a filter and a dropped row change the analysis, and u takes each back", function()
  local term <close> = terminal.start { saved(pumps(80), "roles.csv"), table.unpack(ROLES) }
  term:expect("done")
  term:keys("1", "x")
  t.equal(term:expect(matching "done.*skip +speed.*▸flow"):find("││ speed"), nil)
  term:keys("u", "End", "y")
  term:expect(matching "noise_db 2/2.*done.*input +speed.*▸wear")
  term:keys("u", "Up", "Up", "x")
  term:expect("head_m is the only output")
  term:keys("5", "s")
  term:expect("head_m ↓")
  term:type('/material == "stel"\r')
  term:expect("not among the categories")
  term:keys("C-u")
  term:enter('material == "steel"')
  local steel = #pumps(80):filter('material == "steel"')
  t.equal(term:expect(matching(steel .. " of 80 rows.*done.*Constant in")):find(" iron "), nil)
  term:keys("Home", "d")
  term:expect(matching((steel - 1) .. " of 80 rows.*▸ *×%d"))
  term:keys("u", "u")
  term:expect(matching "  80 rows.* iron .*undone: filtered the rows")
  term:keys("u")
  term:expect("there is nothing to undo")
  term:keys("?")
  t.equal(term:expect(matching "row 1 is the first.*sort: down"):find("u  undo"), nil)
end)

t.test("the cursor names rows, the what-if follows its keys, and : opens Lua", function()
  local runs = pumps(80)
  local term <close> = terminal.start { saved(runs, "plots.csv"), table.unpack(ROLES) }
  term:expect("done")
  term:keys("3", "z")
  term:expect(matching "^[^\n]*\n╭ 3 head_m against speed.*speed │")
  term:type(("l"):rep(80))
  term:expect(("◆ row %d: "):format(runs.speed:order()[80]))
  term:keys("z", "6", "p")
  term:expect(matching "material against speed.*Mean head_m.*steel")
  term:type("8t30\r-----")
  local screen = term:expect(matching "speed from [%d.]+ to [%d.]+.*P%(head_m > 30%)[^\n]*%)  +%d")
  local low, high = screen:match("speed from ([%d.]+) to ([%d.]+)")
  t.near({ tonumber(low), tonumber(high) }, runs.speed:quantile { 0.25, 0.75 }, 0.05)
  term:keys("Right")
  term:expect("P(head_m > 30.5)")
  term:keys(":")
  term:expect("sobolab>")
  term:enter("print(#d + 1000, result.event.above, result.what_if.sd < 0.75 * result.sd)")
  term:expect(matching "1080%s+30.5%s+true")
  term:keys("C-d")
  term:expect("P(head_m > 30.5)")
  term:resize(40, 12)
  term:expect(matching "^[^\n]*done\n╭ 8 What if[^\n]*╮\n.*q quit$")
end)

t.test("names stay text, and w replaces nobody's file", function()
  local runs = pumps(60)
  local odd = 'a\27[2J"]] os.exit(9) --'
  local y = 2 * runs.speed + runs.flow
  local own = data.new { { odd, runs.speed }, { "end", runs.flow }, { "y", y } }
  local term <close> = terminal.start { saved(own, "odd.csv"), "--model", "chaos" }
  local mine = term.folder .. "/mine.lua"
  t.shell("echo kept >" .. t.quote(mine))
  term:expect(matching "done.*a\\x1b")
  term:type("5jd")
  term:expect(matching "59 of 60 rows.*done")
  term:type("8n=1.5:2.5\r")
  term:expect("end from 1.5 to 2.5")
  term:type("w\21mine.html\r")
  term:expect("mine.lua exists")
  term:type("\21new.html\r")
  term:expect("wrote new.html")
  t.equal(t.read(mine), "kept\n")
  local again = t.sobolab { term.folder .. "/new.lua" }
  t.equal({ again.status, again.stderr }, { 0, "" })
  t.contains(again.stdout, "If end is from 1.5 to 2.5")
end)
