-- What the further questions cost, in CPU time. Run it with --threads 1 on a quiet machine.

---@param work function
---@return number seconds the least of three tries
local function timed(work)
  local least = math.huge
  for _ = 1, 3 do
    local started = os.clock()
    work()
    least = math.min(least, os.clock() - started)
  end
  return least
end

---@param name string
---@param f Model
---@param rows integer
local function report(name, f, rows)
  local runs, fresh = f:sample(rows, { seed = 1 }), f:sample(10000, { seed = 2 })
  local narrowed = { [f.inputs.names[1]] = { f.inputs.dists[1]:quantile(0.5), math.huge } }
  local a
  local plain = timed(function()
    a = analyze(runs, { seed = 1 })
  end)
  local above = timed(function()
    analyze(runs, { seed = 1, above = fresh.y:quantile(0.998) })
  end)
  local what_if = timed(function()
    analyze(runs, { seed = 1, what_if = narrowed })
  end)
  local predicting = timed(function()
    a:predict(fresh)
  end)
  local line = "%-9s %5d rows: analysis %.2f s; with above x%.2f, with what_if x%.2f; \z
    10,000 predictions %.2f s"
  print(line:format(name, rows, plain, above / plain, what_if / plain, predicting))
end

report("ishigami", fn.ishigami { noise = 1 }, 100)
report("flood", fn.flood(), 200)
report("friedman", fn.friedman { noise = 1 }, 500)
report("piston", fn.piston(), 1000)
report("exact", fn.ishigami(), 300)
