local start = require "sobolab.ui.experiment.start"

---Starts a script that tests claims, as those of `sobolab paper` do. `quick` holds its settings
---(numbers, words or lists of either), and `full` those that differ at full size. `name` is for its
---files, and `title` for its report.
---
---Pass on the script's own arguments, and it takes --full, --set KEY=VALUE, -o DIR and --format,
---and has its own help. Or pass a table with `full` (false), `set` (values by name), `o` (a folder
---for the files) and `quiet` (false; true prints nothing).
---@param plan {name: string, title?: string, quick?: table, full?: table}
---@param ... string|{full?: boolean, set?: table, o?: string, quiet?: boolean}
---@return Experiment
---@return table settings those in force
---@usage e, set = experiment({name = "trial", quick = {n = 100}, full = {n = 5000}}, "--full")
---@usage print(set.n)
return function(plan, ...)
  return start(plan, ...)
end
