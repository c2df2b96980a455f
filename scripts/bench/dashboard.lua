-- The dashboard in a real pseudo-terminal: its first frame, its answer to keys, its refits, its
-- use of the CPU at rest and its memory.
--   scripts/run scripts/bench/dashboard.lua [SECONDS of the memory run: 30; 600 in full]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))

local MEMORY_SECONDS = tonumber(arg[1] or 30)

local terminal = dofile((arg[0]:gsub("[^/]*$", "terminal.lua", 1)))(bench)
local start, pause = terminal.start, terminal.pause

local function watching(options)
  return start("-e " .. bench.quote("watch{" .. options .. "}"))
end

local function first_frames()
  local empty, filled = {}, {}
  for attempt = 1, 7 do
    local program <close> = start("demo")
    empty[attempt] = program:await("quit") - program.started
    filled[attempt] = program:await("Q²") - program.started
  end
  return 1000 * array(empty):median(), 1000 * array(filled):median()
end

local function slowest_key(options)
  local program <close>, slowest = watching(options .. ", speed = math.huge"), 0
  program:await("quit")
  for _ = 1, 25 do
    pause(0.05 + 0.05 * math.random())
    local pressed = bench.now()
    program.keys:write("?")
    slowest = math.max(slowest, program:await("closes") - pressed)
    program.keys:write("z")
  end
  return 1000 * slowest
end

-- One fit a step, with every panel following it.
local function refits_a_second()
  local program <close> = watching("from = 4000, steps = 100, replicates = 1, speed = math.huge")
  local started = program:await("quit")
  return 100 / (program:await("finished") - started)
end

local function resting_cpu(options, word)
  local program <close> = watching(options)
  program:await(word)
  pause(0.5)
  local before = program:cpu_seconds()
  pause(3)
  return 100 * (program:cpu_seconds() - before) / 3
end

-- The peak megabytes of the second quarter of the time, and of the last.
local function memory()
  local program <close>, peaks = watching("speed = math.huge"), { 0, 0, 0, 0 }
  repeat
    local quarter = math.min(4 * (program:await("finished") - program.started) // MEMORY_SECONDS, 3)
      + 1
    peaks[quarter] = math.max(peaks[quarter], program:read("status"):match("VmRSS:%s*(%d+)") / 1024)
    program.keys:write("r")
  until bench.now() - program.started > MEMORY_SECONDS
  return peaks[2], peaks[4]
end

local empty, filled = first_frames()
local rows = {
  { "", "measured", "target" },
  { "first frame of `sobolab demo`, ms", empty, "100" },
  { "  with its first fit in every panel, ms", filled, "" },
}
for _, case in ipairs {
  { "MARS, n to 100,000", "from = 20000, to = 100000" },
  { "MARS, 300 inputs", "fn = fn.g{p = 300}, from = 1000" },
  { "a forest", 'models = {"forest"}, from = 3000' },
  { "a Gaussian process", 'models = {"gp"}, from = 2000' },
  {
    "a Lua function",
    "fn = fn.define{inputs = fn.g().inputs, eval = math.max}, from = 20000, to = 1e5",
  },
} do
  rows[#rows + 1] = { "slowest of 25 keys, ms: " .. case[1], slowest_key(case[2]), "50" }
end
rows[#rows + 1] = { "refits a second, MARS on g, n from 4,000 to 5,000", refits_a_second(), "20" }
rows[#rows + 1] = { "CPU when paused, %", resting_cpu("paused = true", "Q²"), "0" }
rows[#rows + 1] = { "CPU when finished, %", resting_cpu("steps = 3", "finished"), "0" }
local early, late = memory()
rows[#rows + 1] =
  { ("MB in the second quarter of %g s at full speed"):format(MEMORY_SECONDS), early, "" }
rows[#rows + 1] = { "  in the last quarter", late, "no more" }
bench.report("The dashboard, at 80 by 24", rows)
