local sobol = require "sobolab.measures.sobol"

---Sobol' indices: the shares of a model's own variance. They are exact where the model has a closed
---form, and otherwise sampled, with intervals. Given the runs of a Saltelli design in place of a
---model, it gives the classical estimates. For inputs with a correlation matrix it gives S, T and
---Shapley effects under that correlation, and takes only `n`, `seed`, `groups` and `level`.
---
---`method` is "exact"; "guided", the default for sampling, which is "azzini" with a surrogate as a
---control variate; or one of the plain estimators, which are "azzini", "saltelli", "sobol",
---"sobol2002", "sobol2007", "jansen", "martinez", "eff", "owen" or "mara". `n` counts base rows:
---from 1,024 to 65,536 by default, as the model's speed allows. `design` is "sobol" (the default)
---or "random". Sobol' rows are shared among `scramblings` (8); with 1 the estimates are closest,
---and have no intervals. `seed` repeats a result. `second` adds every pair's interaction (false,
---unless a table has the runs for it). `groups` gives indices for named lists of inputs. `set`
---names inputs whose joint shares go in the result's `set`. `level` is that of the intervals
---(0.95). `tolerance` samples until every interval is that narrow, or `n` is reached. `on_step` is
---called with the indices so far, and may return false to stop there. `y` names a table's
---output (its first).
---@param f Model|Table
---@param options? {method?: string, n?: integer, design?: "sobol"|"random", scramblings?: integer,
---seed?: integer, second?: boolean, groups?: table<string, string[]>, set?: string[],
---level?: number, tolerance?: number, on_step?: fun(so_far: Indices): boolean?, y?: string}
---@return Indices
---@usage sobol(fn.ishigami())
---@usage sobol(fn.g(), {method = "owen", n = 4096})
return function(f, options)
  return sobol(f, options)
end
