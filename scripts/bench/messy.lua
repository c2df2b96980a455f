-- How often `analyze` is silently wrong on messy tables, how often it asks, and what reading costs.
--   scripts/run scripts/bench/messy.lua [MIXED TABLES] [PLAIN TABLES] [FIRST SEED]
local root = require("sobolab.bind.system").root
package.path = root .. "/scripts/../tests/?.lua;" .. package.path

local interpret = require "sobolab.analysis.interpret"
local job = require "sobolab.base.job"
local judge = require "support.messy_judge"
local messy = require "support.messy_tables"
local parts = require "sobolab.analysis.interpret.parts"
local read = require "sobolab.analysis.interpret.reading"

local first_seed, path = math.tointeger(arg[3]) or 100001, os.tmpname()

---The first stage alone, for the first output.
---@param case table
---@return number seconds
local function time_to_interpret(case)
  local runs = data.read(path, case.options)
  local started = job.now()
  local reading = read(runs, {})
  if reading then
    local part = parts.split(reading)[1]
    parts.prepare(part)
    pcall(interpret.problem, parts.training(part, reading.roles.y[1], {}), {})
  end
  return job.now() - started
end

---@param title string
---@param count integer
---@param kinds? string[]
local function measure(title, count, kinds)
  local counts = { right = 0, asked = 0, wrong = 0, failed = 0 }
  local shares, interpreting, whole, several = {}, 0, 0, 0
  for seed = first_seed, first_seed + count - 1 do
    local case = messy.new(seed, kinds)
    local outcome, why, seconds = judge.outcome(case, path)
    counts[outcome] = counts[outcome] + 1
    if outcome == "wrong" or outcome == "failed" then
      print(
        ("  seed %d, %d rows, %s: %s"):format(seed, #case.runs, table.concat(case.kinds, "+"), why)
      )
    elseif outcome == "asked" then
      several = several + (why:find("look like outputs") and 1 or 0)
    else
      local own = time_to_interpret(case)
      interpreting, whole = interpreting + own, whole + seconds
      table.insert(shares, own / seconds)
    end
  end
  print(
    ("%s: %d tables, %d silently wrong, %d errors, %d questions (%d of which output)"):format(
      title,
      count,
      counts.wrong,
      counts.failed,
      counts.asked,
      several
    )
  )
  if shares[1] then
    print(
      ("  interpreting takes %.1f%% of all the time, and %.1f%% for the median table"):format(
        100 * interpreting / whole,
        100 * array(shares):median()
      )
    )
  end
end

measure("mixed", math.tointeger(arg[1]) or 500, nil)
measure("plain", math.tointeger(arg[2]) or 200, {})
os.remove(path)
