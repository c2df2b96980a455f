local check = require "sobolab.base.check"
local dashboard = require "sobolab.ui.dashboard"
local model = require "sobolab.models.model"
local settings = require "sobolab.ui.dashboard.settings"

---The dashboard: indices, errors and residuals as the sample grows. In it, ? lists the keys and q
---leaves. Off a terminal it only computes. It returns the indices on show at the end, with `n`,
---`truth`, the table `history` of errors, and `code` that repeats the run.
---
---Give a function as `fn` (the g-function), or a table of runs first, whose rows are then taken in
---growing subsets. `models` lists up to four surrogates, such as "forest" or {"mars", degree = 2}
---(that, or "auto" for a table). n goes `from` 50 `to` 5,000 (or all rows) in `steps` (60, or 12),
---at a `speed` of 4 steps a second; math.huge is full speed. It starts `paused` if asked. `seed`
---repeats a run. `panels` lists your own, each {title = text, figure = function(now)}, where `now`
---has `n`, `indices`, `surrogate`, `truth`, `fn`, `input` and `history`.
---
---For a function: `estimator` adds a pick-freeze method on as many runs, `design` is "random",
---"lhs" or "sobol", `replicates` is 5, and `truth = false` saves the runs that the true indices
---cost. `knobs` gives the values through which [ and ] turn a parameter, as in {{"b", {0, 1, 5}}}.
---For a table: `y` names the output, `x` the inputs and `skip` what is neither; `level` is
---that of the intervals (0.95).
---@param subject? Table|Model|table a table of runs, a function, or the options
---@param options? {fn?: Model, models?: (string|table)[], from?: integer, to?: integer,
---steps?: integer, speed?: number, paused?: boolean, seed?: integer, panels?: table[],
---estimator?: string, design?: string, replicates?: integer, truth?: boolean, y?: string,
---x?: Columns, skip?: Columns,
---level?: number, knobs?: table[]}
---@return Indices
---@usage watch{fn = fn.ishigami(), models = {{"mars", degree = 2}}, to = 200, steps = 4}
return function(subject, options)
  if model.is(subject) then
    options = settings.with(check.table(options or {}, "watch: the options"), { fn = subject })
    return dashboard.run(settings.of_function(options))
  elseif getmetatable(subject) == nil and options == nil then
    return dashboard.run(settings.of_function(subject))
  end
  return dashboard.run(settings.of_table(subject, options))
end
