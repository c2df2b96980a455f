-- The explorer in a real pseudo-terminal, on 10,000 rows of ten inputs: how soon the columns and
-- the indices appear, and how soon keys are answered while it refits.
--   scripts/run scripts/bench/explorer.lua [ROWS]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local terminal = dofile((arg[0]:gsub("[^/]*$", "terminal.lua", 1)))(bench)
local text = require "sobolab.base.text"

local ROWS, STARTS, KEYS = math.tointeger(tonumber(arg[1] or 10000)), 5, 40

local path = bench.path("runs.csv")
fn.wing_weight({ noise = 2 }):sample(ROWS, { seed = 1 }):save(path)

---@return table<string, number> medians of the milliseconds, and of the CPU's, up to each sight
local function first_sights()
  local sights = { { "columns", "quit" }, { "indices", "preview" }, { "all", "done" } }
  local times, medians = {}, {}
  for start = 1, STARTS do
    local program <close> = terminal.start(bench.quote(path))
    for _, sight in ipairs(sights) do
      local waited = program:await(sight[2]) - program.started
      local taken = { [sight[1]] = waited, [sight[1] .. " cpu"] = program:cpu_seconds() }
      for key, seconds in pairs(taken) do
        times[key] = times[key] or {}
        times[key][start] = 1000 * seconds
      end
    end
  end
  for key, values in pairs(times) do
    medians[key] = array(values):median()
  end
  return medians
end

---Each refit is begun by a key that drops a row or takes it back, and is never left to end.
---@param panel string the key of the panel in view
---@return Array answers milliseconds until ? shows the help, at any moment of a refit
---@return Array changes likewise, straight after the key that abandons one refit for the next
local function key_times(panel)
  local program <close>, answers, changes = terminal.start(bench.quote(path)), {}, {}
  program:await("preview")
  program.keys:write("d" .. panel)
  ---@param keys string
  ---@return number milliseconds
  local function timed(keys)
    local pressed = bench.now()
    program.keys:write(keys .. "?")
    local waited = program:await("closes") - pressed
    program.keys:write("g\f") -- closes it, and repaints all
    program:await("quit")
    return 1000 * waited
  end
  for press = 1, KEYS do
    terminal.pause(0.02 + 0.2 * math.random())
    table.insert(answers, timed(""))
    if press % 8 == 0 then
      terminal.pause(0.1)
      table.insert(changes, timed(press % 16 == 0 and "d" or "u"))
    end
  end
  return array(answers), array(changes)
end

local seen = first_sights()
local rows = {
  { "milliseconds", "measured", "of CPU", "target" },
  { "until the columns show", seen.columns, seen["columns cpu"], "100" },
  { "until the first indices", seen.indices, seen["indices cpu"], "500" },
  { "until the whole analysis", seen.all, seen["all cpu"], "" },
}
for _, case in ipairs { { "the overview", "4" }, { "a pair's surface", "6" } } do
  local answers, changes = key_times(case[2])
  table.insert(rows, { "a key during a refit, median: " .. case[1], answers:median(), "", "" })
  table.insert(rows, { ("  the slowest of %d"):format(KEYS), answers:max(), "", "50" })
  table.insert(rows, { "  the slowest key that begins a refit", changes:max(), "", "50" })
end
bench.report(("The explorer, at 80 by 24, on %s"):format(text.count(ROWS, "row")), rows)
