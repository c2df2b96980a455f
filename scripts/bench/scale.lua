-- Whole analyses of many rows, many outputs and many inputs.
--   scripts/run --threads 2 scripts/bench/scale.lua [rows] [outputs] [inputs] [tenfold]
local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local system = require "sobolab.bind.system"

local SEEDS = 3

local path = bench.path("scale.csv")

---A table as a user has it: with no declared distributions.
---@param runs Table
---@return Table
local function as_read(runs)
  runs:save(path)
  return data.read(path)
end

---@param count integer
---@param term string in which # stands for the position
---@return string
local function sum(count, term)
  return table.concat(
    lists.map(lists.up_to(count), function(position)
      return (term:gsub("#", position))
    end),
    " + "
  )
end

---@param found Indices
---@param truth Indices
---@param explained? number the share of the variance that is no noise
---@return number error the mean size, over first and total indices
---@return number held the share of their intervals that hold the truth
local function score(found, truth, explained)
  local error, held, count = 0, 0, 2 * #truth.names
  for _, key in ipairs { "first", "total" } do
    for _, name in ipairs(truth.names) do
      local wanted = truth[key][name] * (explained or 1)
      error = error + math.abs(found[key][name] - wanted) / count
      local holds = found[key .. "_lo"][name] <= wanted and wanted <= found[key .. "_hi"][name]
      held = held + (holds and 1 / count or 0)
    end
  end
  return error, held
end

local parts = {}

function parts.rows()
  local rows = { { "function", "inputs", "seconds", "peer", "times faster", "error", "held" } }
  for _, case in ipairs {
    { "jumps", "floor(x1 + x2 * x3 + 0.5) + x4 * floor(2 * x5) + " .. sum(10, "x# / 9") },
    { "one jump", ("floor(x1 + 0.4) * (1 + x2 * x3) + sin(%s)"):format(sum(18, "x# / #")) },
    { "ridge", ("tanh(%s - 1.5) + x2^2 / 3"):format(sum(16, "x# / #")) },
    { "smooth", "exp(x1 * x2) / (1 + x3) + cos(3 * x4 + x5) + x6 * x7 * x8" },
    { "smooth", ("sqrt(1 + %s) * (1 + x1 * x2)"):format(sum(25, "x#^2 / #")) },
    { "noisy", ("sin(4 * x1) * x2 + x3 * x4 + %s"):format(sum(25, "x#^2 / #")), noise = 0.15 },
  } do
    local f = fn.formula(case[2], { noise = case.noise })
    local runs = as_read(f:sample(10000, { design = "random", seed = 1 }))
    local truth = sobol(fn.formula(case[2]), { n = 1 << 17, seed = 1 })
    local explained = truth.variance / (truth.variance + (case.noise or 0) ^ 2)
    local started, error, held = bench.now(), 0, 0
    for seed = 1, SEEDS do
      local own_error, own_held = score(analyze(runs, { seed = seed }), truth, explained)
      error, held = error + own_error / SEEDS, held + own_held / SEEDS
    end
    local seconds = (bench.now() - started) / SEEDS
    local peer = tonumber(bench.python("board.py", "boosting", path))
    table.insert(rows, { case[1], #f.inputs, seconds, peer, peer / seconds, error, held })
  end
  bench.report("10,000 rows, beside gradient boosting with permutation importance", rows)
end

function parts.outputs()
  local rows = { { "field", "seconds", "single analyses", "error over theirs", "held" } }
  for _, case in ipairs {
    { "cooling", "x1 + (2 + x2) * exp(-(1 + 2 * x3 * x4) * #) + x5 * sin(2 * # + x6) / 2" },
    {
      "growth",
      "(1 + x1) / (1 + (3 + 4 * x2) * exp(-(2 + 2 * x3) * #)) + # * x4 * x5 / 5 + x6 / 9",
    },
  } do
    local base = fn.formula(sum(6, "x#")):sample(200, { design = "random", seed = 1 }):drop("y")
    local steps, functions = {}, {}
    for step = 1, 500 do
      functions[step] = fn.formula((case[2]:gsub("#", step / 500)))
      steps[("t%03d"):format(step)] = functions[step]:predict(base)
    end
    local runs = as_read(base:with(steps))
    local seconds, all = bench.time(function()
      return analyze(runs, { y = "t001:t500", seed = 1 })
    end)
    local single, together, apart, held = 0, 0, 0, 0
    for step = 25, 500, 50 do
      local truth, started = sobol(functions[step], { n = 1 << 16, seed = 1 }), bench.now()
      local alone = analyze(runs, { x = "x1:x6", y = all[step].output, seed = 1 })
      single = single + (bench.now() - started) / 10
      local error, share = score(all[step], truth)
      together, apart, held = together + error, apart + score(alone, truth), held + share / 10
    end
    table.insert(rows, { case[1], seconds, seconds / single, together / apart, held })
  end
  bench.report("500 outputs of 200 rows", rows)
end

---@param count integer of inputs
---@param correlation number of each with the one before
---@return number seconds
local function time_of_chain(count, correlation)
  local normals = inputs.numbered(count + 1, dist.normal(0, 1))
  local z, x, named = normals:sample(500, { design = "random", seed = 1 }).columns, {}, {}
  for input = 1, count do
    x[input] = correlation * (x[input - 1] or 0) + math.sqrt(1 - correlation ^ 2) * z[input]
    named[input] = { "x" .. input, x[input] }
  end
  table.insert(named, { "y", x[2] + (x[4] / 2):exp() + x[7] * x[9] / 2 + z[count + 1] / 5 })
  local runs = as_read(data.new(named))
  return (bench.time(function()
    return analyze(runs, { seed = 1 })
  end))
end

function parts.inputs()
  local rows = { { "inputs", "independent", "dependent", "ratio" } }
  for _, count in ipairs { 10, 30, 300 } do
    local apart, tied = time_of_chain(count, 0), time_of_chain(count, 0.7)
    table.insert(rows, { count, apart, tied, tied / apart })
  end
  bench.report("Seconds for 500 rows", rows)
end

---@param shape {rows: integer, inputs: integer, outputs: integer}
---@return number seconds of the command
---@return number megabytes at its peak
local function cost_of(shape)
  local base, outputs = inputs.numbered(shape.inputs):sample(shape.rows, { seed = 1 }), {}
  local noise = inputs.numbered(shape.outputs, dist.normal(0, 0.05)):sample(shape.rows).columns
  for step, own in ipairs(noise) do
    local time = step / shape.outputs
    outputs[("y%05d"):format(step)] = (base.x1 + time * base.x2 * base.x3):exp()
      + (base.x4 - base.x5):abs()
      + own
  end
  base:with(outputs):save(path)
  local command = "/usr/bin/time -f '%%e %%M' %s --threads %d analyze %s 2>&1 >/dev/null"
    .. " -x x1:x%d -y y00001:y%05d"
  local program = bench.quote(system.root .. "/sobolab")
  command = command:format(program, job.threads(), bench.quote(path), shape.inputs, shape.outputs)
  local seconds, kilobytes = bench.shell(command):match("(%S+) (%d+)%s*$")
  return assert(tonumber(seconds)), tonumber(kilobytes) / 1024
end

function parts.tenfold()
  local rows = { { "rows", "inputs", "outputs", "seconds", "factor", "MB", "factor" } }
  for _, ladder in ipairs {
    { "rows", 100, 1000, 10000, 100000, 1000000 },
    { "inputs", 10, 100, 1000, 10000 },
    { "outputs", 1, 10, 100, 1000 },
  } do
    local last = {}
    for position = 2, #ladder do
      local shape = { rows = 200, inputs = 10, outputs = 1 }
      shape[ladder[1]] = math.tointeger(ladder[position])
      local seconds, megabytes = cost_of(shape)
      local row = { shape.rows, shape.inputs, shape.outputs, seconds, "", megabytes, "" }
      if last[1] then
        row[5], row[7] = seconds / last[1], megabytes / last[2]
      end
      table.insert(rows, row)
      last = { seconds, megabytes }
    end
  end
  bench.report("Ten times the rows, inputs or outputs", rows)
end

for _, name in ipairs(arg[1] and arg or { "rows", "outputs", "inputs", "tenfold" }) do
  parts[name]()
end
