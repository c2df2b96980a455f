local study = require "sobolab.ui.study"

---Runs a function on every case of a grid, on all cores, and returns a table with a row for each.
---`over` gives each axis its values, and each combination runs `replicates` times (1). `run(case)`
---gets one value from each axis, with `replicate` and `seed`; it returns a number, a table of named
---results, or a list of such rows. Its random draws depend only on the case and on `seed` (the
---one in force). With `file`, each case is recorded as it ends, and a later call runs
---only those that are missing or stale, and with `retry` (false) those that failed. `workers` is
---the number of processes (one a thread), and `shard`, such as "2/8", runs one part (as --shard).
---`live` (false) plots the results on the full screen as they come.
---@param options {over?: table, replicates?: integer, run: function, file?: string, seed?: integer,
---workers?: integer, shard?: string, retry?: boolean, live?: boolean}
---@return Table
---@usage f = fn.ishigami()
---@usage function first(case) return sobol(fit.mars(f:sample(case.n))).first end
---@usage study{over = {n = {100, 400}}, replicates = 3, run = first}
return function(options)
  return study(options)
end
