-- The cost of a call from Python over the shell's, and reading a workbook beside pandas.
--   scripts/run scripts/bench/clients.lua [WORKBOOK_ROWS]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local system = require "sobolab.bind.system"

local rows = math.tointeger(arg[1]) or 50000
local f, path, workbook = fn.g { p = 9 }, bench.path("clients.csv"), bench.path("clients.xlsx")

f:sample(1000, { seed = 1 }):save(path)
local printed = bench.python("clients.py", "call", system.root .. "/sobolab", path)
local shell, python, gap = printed:match("(%S+) (%S+) (%S+)")
bench.report("Milliseconds to analyse 1,000 rows of 10 columns; the target is a gap under 50", {
  { "shell", "Python", "median gap" },
  { 1000 * tonumber(shell), 1000 * tonumber(python), 1000 * tonumber(gap) },
})

f:sample(rows, { seed = 1 }):save(path)
local theirs = tonumber(bench.python("clients.py", "workbook", path, workbook))
local ours, read = bench.time(function()
  return data.read(workbook)
end)
assert(#read == rows)
bench.report(("Seconds to read a workbook of %d rows of 10 numbers"):format(rows), {
  { "Sobolab", "pandas with openpyxl", "ratio" },
  { ours, theirs, theirs / ours },
})
os.remove(path)
os.remove(workbook)
