-- Reading a large table beside pandas, and analysing many outputs beside one.
--   scripts/run scripts/bench/read.lua [ROWS [OUTPUTS]]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))

local rows, outputs = math.tointeger(arg[1] or 1000000), math.tointeger(arg[2] or 100)

local function compare_reading(label, written)
  local path = bench.path("read.csv")
  written:save(path)
  local ours, read = bench.time(function()
    collectgarbage()
    return data.read(path)
  end)
  local wrong = 0
  for position, column in ipairs(read.columns) do
    wrong = wrong + column:ne(written.columns[position]):sum()
  end
  local usual, exact = bench.python("read_csv.py", path):match("(%S+)%s+(%S+)")
  os.remove(path)
  return { label, ours, wrong, tonumber(usual), usual / ours, tonumber(exact), exact / ours }
end

local full, short = fn.g({ p = 19 }):sample(rows, { seed = 1 }), {}
for position, name in ipairs(full.names) do
  short[name] = (full.columns[position] * 1e6):round() / 1e6
end
bench.report(("Seconds to read %d rows of 20 numbers; the target is a ratio of 2"):format(rows), {
  { "numbers", "Sobolab", "wrong", "pandas", "ratio", "pandas, exact", "ratio" },
  compare_reading("17 digits", full),
  compare_reading("6 decimals", full:with(short)),
})

-- A damped oscillation, at even times.
local runs, steps, names = fn.g({ p = 5 }):sample(500, { seed = 1 }):drop("y"), {}, {}
for step = 1, outputs do
  local time = 4 * step / outputs
  names[step] = "t" .. step
  steps[step] = {
    names[step],
    (1 + runs.x1) * (-runs.x2 * time):exp() * ((1 + runs.x3) * time + runs.x4):cos(),
  }
end
runs = runs:with(steps)

local together, all = bench.time(function()
  return analyze(runs, { y = names, seed = 1 })
end)
local alone, gap, count = 0, 0, 0
for step = outputs // 10 + 1, outputs, math.max(outputs // 5, 1) do
  local seconds, one = bench.time(function()
    return analyze(runs, { y = names[step], seed = 1 })
  end)
  alone, count = alone + seconds, count + 1
  gap = math.max(gap, (array(one.total) - array(all[step].total)):abs():max())
end
bench.report("Seconds to analyse a series, from 500 rows of 5 inputs", {
  { "outputs", "together", "one alone", "cost in single analyses", "largest change of an index" },
  { outputs, together, alone / count, together / (alone / count), gap },
})
