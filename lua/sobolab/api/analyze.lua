local check = require "sobolab.base.check"
local gather = require "sobolab.analysis.analyze"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local reader = require "sobolab.data.table.reader"
local results = require "sobolab.result.set"
local roles = require "sobolab.analysis.interpret.roles"
local tables = require "sobolab.data.table"

local checkers = {}
for _, part in ipairs { gather.options, tables.role_options } do
  maps.update(checkers, part)
end

---Which inputs drive the output, and how sure can one be? Estimates each input's true share of the
---output's variance, with intervals, from a table of runs or its file. Several outputs, or `by`,
---give a list of such analyses.
---
---`y` names the outputs, or is an array of values for one; `x` names the inputs and `skip` what is
---neither. By default they are found from the values. `inputs` declares the inputs' distributions,
---or names their file; by default each has its column's own. `by` makes one analysis for each value
---of a column. `groups` gives indices for named lists of inputs. `model` is the surrogate ("auto"
---races them all) and `degree` its degree. `method` takes the classical estimate from the runs of a
---Saltelli design, as in `sobol`, or is "morris". `level` is that of the intervals (0.95).
---`dependent` says whether the inputs are tied ("auto" tests it). `seed` repeats a result.
---@param runs Table|string
---@param options? {y?: Columns|Array, x?: Columns, skip?: Columns, inputs?: Inputs|string,
---by?: Columns, groups?: table<string, Columns>, model?: string, degree?: integer,
---method?: string, level?: number, dependent?: boolean|"auto", seed?: integer}
---@return Analysis|Results
---@usage analyze(fn.ishigami():sample(100))
return function(runs, options)
  options = check.options(options, checkers, "analyze")
  runs = type(runs) == "string" and reader.read(runs, options)
    or tables.declare(tables.check(runs, "analyze: the first argument"), options)
  local found = gather.roles(runs, options.by)
  roles.refuse_unclear(runs, found)
  local all = gather.run(runs, found, options)
  if #all.entries > 1 or options.by then
    return all
  end
  all[1].notes = lists.concat(all[1].notes, results.table_notes(all))
  all[1].dropped, all[1].skipped = all.dropped, all.skipped
  return all[1]
end
