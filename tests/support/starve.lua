-- Fails one allocation at a time in each kind of work, and reports on standard error each that gave
-- neither the usual result nor a message about memory. Each has SECONDS of CPU for Lua's
-- allocations, and as many for the others. Run it in an empty folder:
--   LD_PRELOAD=failing_malloc.so sobolab --threads 1 tests/support/starve.lua SECONDS [PATTERN]
local fail = assert(package.loadlib("", "fail")) -- from what is already loaded

local budget, pattern = tonumber(arg[1]), arg[2] or ""

local f = fn.ishigami()
local runs = f:sample(40, { seed = 1 })
local kind = runs.x3:map(function(value)
  return value > 0 and "high" or "low"
end)
runs = data.new({ x1 = runs.x1, x2 = runs.x2, kind = kind, y = runs.y }, { y = "y" })

local function saved(value, path)
  value:save(path)
  local file <close>, problem = io.open(path, "rb")
  return assert(file, problem):read("a")
end

-- stylua: ignore
local cases = {
  { "tables", function() return saved(runs, "runs.csv"), data.read("runs.csv"):describe() end },
  { "sampling", function() return fn.flood():sample(20, { design = "lhs", seed = 1 }) end },
  { "formulas", function() return sobol(fn.formula("x1 + abs(x2 - 0.5) * x3")) end },
  { "pick-freeze", function() return sobol(f, { method = "owen", n = 256, seed = 1 }) end },
  { "screening", function() return morris(f, { seed = 1 }), dgsm(f, { n = 64, seed = 1 }) end },
  { "given rows", function() return first_order(runs) end },
  { "designs", function()
    return sobol(sample(f, 32, { design = "saltelli", seed = 1 }))
  end },
  { "analyze", function() return analyze(runs, { seed = 1 }) end },
  { "cells", function() return plot.scatter(runs, { x = "x1" }):render { width = 60 } end },
  { "figures", function() return #saved(plot.bar { a = 1, b = 2 }, "bars.png") end },
}
for _, name in ipairs(require("sobolab.models.surrogate").names) do
  local options = { seed = 1, trees = name == "forest" and 5 or nil }
  options.steps = name == "network" and 5 or nil
  local function fit_and_reload()
    local text = saved(fit[name](runs, options), "model.json")
    local is_sampled = name == "ridges" or name == "network" or name == "oblique"
    return text, sobol(data.load("model.json"), { seed = 1, n = is_sampled and 256 or nil })
  end
  table.insert(cases, { "fit." .. name, fit_and_reload })
end

local function printed(work)
  local first, second = work()
  return tostring(first) .. tostring(second)
end

local function tells_of_memory(message)
  return message:find("memory") or message:find("libpng") -- Cairo passes on no more than that
end

local function starve(name, work, of_lua)
  local usual = printed(work)
  fail(0, of_lua)
  printed(work)
  local count = fail(0, of_lua)
  local deadline, order = os.clock() + budget, {}
  for number = 1, count do
    local place = math.random(number)
    order[number] = order[place]
    order[place] = number
  end
  for _, doomed in ipairs(order) do
    print(name, of_lua, doomed, count) -- the last line names a crash
    fail(doomed, of_lua)
    local finished, outcome = pcall(printed, work)
    fail(0)
    outcome = tostring(outcome)
    if finished and outcome ~= usual or not finished and not tells_of_memory(outcome) then
      local fault = finished and "another result" or outcome
      io.stderr:write(("fault: %s, allocation %d: %s\n"):format(name, doomed, fault))
    end
    if os.clock() > deadline then
      break
    end
  end
end

math.randomseed(1)
for _, case in ipairs(cases) do
  if case[1]:find(pattern) then
    starve(case[1], case[2], false)
    starve(case[1], case[2], true)
  end
end
print("done")
