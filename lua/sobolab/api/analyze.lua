local analyze = require "sobolab.analysis.call"

---Which inputs drive the output, and how sure can one be? Estimates each input's true share of the
---output's variance, with intervals, from a table of runs or its file. Several outputs, or `by`,
---give a list of such analyses. With a file, the options of `data.read` may be given too.
---
---`y` names the outputs, or is an array of values for one; `x` names the inputs and `skip` what is
---neither. By default they are found from the values. `inputs` declares the inputs' distributions,
---or names their file; by default each has its column's own. `by` makes one analysis for each value
---of a column. `groups` gives indices for named lists of inputs. `model` is the surrogate ("auto"
---races them all) and `degree` its degree. `method` takes the classical estimate from the runs of a
---Saltelli design, as in `sobol`, or is "morris". `level` is that of the intervals (0.95).
---`dependent` says whether the inputs are tied ("auto" tests it). `noise = "none"` says that the
---output has none. `seed` repeats a result.
---
---`run` names the column whose equal values mark the rows of one run, `time` the one that counts a
---run's steps, `seed_column` its random seeds and `weights` the rows' weights. `failed` lists the
---numbers or status words that mark a failed run. By default these are found from the table, and
---"none" stops that. Where two readings fit, an error gives the options for each.
---
---The result has the output's `mean`, `sd` and `quantiles`, and each input's `direction`. `above`
---or `below` adds `event`, with its `probability` and indices. `what_if` fixes inputs at values, or
---narrows them to ranges. `measures` names any of "delta", "pawn" and "prcc".
---@param runs Table|string
---@param options? {y?: Columns|Array, x?: Columns, skip?: Columns, inputs?: Inputs|string,
---by?: Columns, groups?: table<string, Columns>, model?: string, degree?: integer,
---method?: string, level?: number, dependent?: boolean|"auto", seed?: integer,
---noise?: "auto"|"none", run?: Columns, time?: Columns, seed_column?: Columns, weights?: Columns,
---above?: number, below?: number, what_if?: table, measures?: string|string[],
---failed?: number|string|(number|string)[]}
---@return Analysis|Results
---@usage analyze(fn.ishigami():sample(100))
return function(runs, options)
  return analyze(runs, options)
end
