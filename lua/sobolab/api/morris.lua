local screen = require "sobolab.measures.screen"

---Morris screening: for each input, the mean effect `mu`, the mean size of its effects `mu_star`
---and their spread `sigma`, with intervals. It takes a model, or the runs of a Morris design.
---
---Each of the `trajectories` (100) costs a run for each input, and one more. By default moves are
---off any grid, and of varied lengths about `step` (0.1 of the range). `levels` asks for the
---classical grid, which can miss a periodic effect; a table's is found from its rows. `groups`
---moves named lists of inputs together. `seed` repeats a result. `level` is that of the intervals
---(0.95). `on_step` is called with the measures so far, and may return false to stop there. `y`
---names a table's output (its first).
---@param f Model|Table
---@param options? {trajectories?: integer, levels?: integer, step?: number,
---groups?: table<string, string[]>, seed?: integer, level?: number,
---on_step?: fun(so_far: Screening): boolean?, y?: string}
---@return Screening
---@usage morris(fn.ishigami(), {trajectories = 50})
return function(f, options)
  return screen(f, options)
end
