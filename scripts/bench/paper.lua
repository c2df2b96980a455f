-- Times `sobolab paper` at its default sizes, and Figure 4.2 beside the same loop over R's earth.
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local job = require "sobolab.base.job"
local system = require "sobolab.bind.system"

local FULL_CASES = 20000 -- a function: 100 sizes from 50 to 5,000, 200 times each
local SIZES, REPLICATES = range(275, 4775, 500), 20 -- the mean size is that of the full figure

local function paper(threads, words)
  local command = ("%s/sobolab paper --threads %d "):format(bench.quote(system.root), threads)
  local started = bench.now()
  local output = bench.shell(command .. words)
  return bench.now() - started, output
end

local folder = bench.path("paper")
bench.shell("rm -rf " .. bench.quote(folder)) -- or its records would be resumed
local everything = paper(job.threads(), "-o " .. bench.quote(folder))
bench.report(("Every experiment at its default size, on %d threads"):format(job.threads()), {
  { "", "seconds", "target" },
  { "sobolab paper -o DIR", everything, 180 },
})

local sizes, cases = SIZES:list(), #SIZES * REPLICATES
local scale = FULL_CASES / cases

local earth, fits, medians = 0, 0, {}
for _, name in ipairs { "g", "oscillatory" } do
  local output = bench.r("paper_earth.R", name, REPLICATES, table.unpack(sizes))
  local loop, alone, median = output:match("(%S+) (%S+) (%S+)")
  earth, fits, medians[name] = earth + loop, fits + alone, tonumber(median)
end

local rows = { { "", "sample, s", "full size, s", "earth / this", "target", "S1 of g" } }
rows[2] = { "earth, one process", earth, earth * scale, "", "", medians.g }
rows[3] = { "  its fits alone", fits, fits * scale, "", "", "" }
local words = ("4.2 --format csv --set replicates=%d --set n=%s"):format(
  REPLICATES,
  table.concat(sizes, ",")
)
for _, threads in ipairs { 1, job.threads() > 1 and job.threads() or nil } do
  local seconds, runs = bench.time(function()
    local path = bench.path("figure-4.2.csv")
    paper(threads, words .. " > " .. bench.quote(path))
    return path
  end)
  local median = data.read(runs):where({ f = "g", n = SIZES:max() }).most:median()
  local name = ("sobolab paper 4.2, --threads %d"):format(threads)
  rows[#rows + 1] = { name, seconds, seconds * scale, earth / seconds, 10, median }
end
local heading = "Figure 4.2, both functions: timed on %d of the %d fits of each, and scaled up.\n"
  .. "Our times include starting the program; earth's do not."
bench.report(heading:format(cases, FULL_CASES), rows)
