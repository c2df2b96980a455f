-- How long Ctrl-C takes to stop each kind of work, at random moments, on small and large inputs:
--   scripts/run scripts/bench/interrupt.lua [PATTERN] [SECONDS] [TRIALS]
-- The moments fall within the work's first SECONDS (1), or within all of it if it is shorter. On a
-- busy machine, add --threads 1 and read the CPU column. Both clocks tick every 10 ms.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local events = require "sobolab.bind.events"
local failure = require "sobolab.base.failure"

local pattern, horizon, trials = arg[1] or "", tonumber(arg[2]) or 1, tonumber(arg[3]) or 3
local TARGET = 200 -- milliseconds

local csv, json = bench.path("interrupt.csv"), bench.path("interrupt.json")

local SIZES = {
  { name = "small", rows = 500, width = 10 },
  { name = "long", rows = 1000000, width = 20 },
  { name = "wide", rows = 3000, width = 1000 },
}

-- Notes both clocks and sends the signal, using builtins alone in between.
local SENDER = [[
sleep %.3f; read -r stat </proc/$PPID/stat; read -r up idle </proc/uptime; kill -INT $PPID
set -- ${stat##*)}; echo "$up" $((${12} + ${13}))]]

local function uptime()
  local file <close> = assert(io.open("/proc/uptime"))
  return file:read("n")
end

-- The wall and CPU seconds from a signal at `moment` to the end of the work; or, if the work ended
-- first, nil and how long it took.
local function delay(work, moment)
  collectgarbage()
  local started, took, sender = bench.now(), nil, nil
  local _, caught = pcall(function()
    local _ <close> = setmetatable({}, { __close = events.clear })
    sender = assert(io.popen(SENDER:format(moment)))
    work()
    took = bench.now() - started
    while true do
      events.wait(1)
    end
  end)
  local wall, cpu = uptime(), os.clock()
  assert(failure.is_interrupt(caught), caught)
  if took or not sender then
    return nil, took or horizon
  end
  local sent_wall, sent_ticks = sender:read("n", "n")
  sender:close()
  return wall - sent_wall, cpu - sent_ticks / 100
end

local function worst_delays(work)
  local span, hits, worst_wall, worst_cpu = horizon, 0, 0, 0
  for _ = 1, 2 * trials do
    local wall, cpu = delay(work, span * math.random())
    if wall then
      hits, worst_wall, worst_cpu = hits + 1, math.max(worst_wall, wall), math.max(worst_cpu, cpu)
    else
      span = cpu
    end
    if hits == trials then
      break
    end
  end
  return hits, math.floor(1000 * worst_wall + 0.5), math.floor(1000 * worst_cpu + 0.5)
end

-- Each case is a name, the work, and what must be done once before it.
local function cases(size)
  local f, runs, forest = fn.g { p = size.width }, nil, nil
  local function sampled()
    runs = runs or f:sample(size.rows, { seed = 1 })
    return runs
  end
  local function grown()
    forest = forest
      or fit.forest(sampled(), { trees = math.max(1e7 // size.rows // size.width, 2) })
  end
  -- stylua: ignore
  local list = {
    { "sample", function() f:sample(size.rows, { design = "lhs" }) end },
    { "save a table", function() runs:save(csv) end },
    { "data.read", function() return data.read(csv).y end, function() runs:save(csv) end },
    { "analyze", function() analyze(runs) end },
    { "first_order", function() first_order(runs) end },
    { "morris", function() morris(f, { trajectories = 100000 }) end },
    { "dgsm", function() dgsm(f, { n = 1000000, step = 1e-6 }) end },
    { "forest indices", function() sobol(forest) end, grown },
    { "save a forest", function() forest:save(json) end, grown },
    { "data.load", function() data.load(json) end, function() grown() forest:save(json) end },
  }
  for _, method in ipairs { "owen", "saltelli" } do
    local function estimate()
      sobol(f, { method = method, n = 1 << 20 })
    end
    table.insert(list, { "sobol, " .. method, estimate })
  end
  for _, name in ipairs(require("sobolab.models.surrogate").names) do
    local function fit_and_measure()
      sobol(fit[name](runs))
    end
    local refuses_wide = name == "ridges" or name == "network" or name == "oblique"
    if not refuses_wide or size.width < 100 then
      table.insert(list, { "fit." .. name, fit_and_measure })
    end
  end
  return list, sampled
end

math.randomseed(1)
local rows = { { "work", "rows x inputs", "signals", "worst ms", "worst CPU ms", "target" } }
for _, size in ipairs(SIZES) do
  local list, sampled = cases(size)
  for _, case in ipairs(list) do
    if (size.name .. " " .. case[1]):find(pattern) then
      sampled()
      local _ = case[3] and case[3]()
      local hits, wall, cpu = worst_delays(case[2])
      local shape = ("%d x %d"):format(size.rows, size.width)
      rows[#rows + 1] = { case[1], shape, hits, wall, cpu, TARGET }
    end
  end
end
os.remove(csv)
os.remove(json)
bench.report("From Ctrl-C to the end of the work", rows)
