local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local scatter = require "sobolab.figure.plots.scatter"
local tables = require "sobolab.data.table"

local OPTIONS = { columns = columns.spec, by = check.string, title = check.string }
local MOST_COLUMNS = 8

---Each column against each other, in a panel for every pair: it shows dependent inputs and empty
---corners. `columns` names from 2 to 8 of them (all, by default), and `by` colours the rows by a
---category.
---@param runs Table
---@param options? {columns?: Columns, by?: string, title?: string}
---@return Figure
---@usage plot.pairs(fn.ishigami():sample(200), {columns = "x1:x3"})
return function(runs, options)
  tables.check(runs, "plot.pairs: the data")
  local given = check.options(options, OPTIONS, "plot.pairs")
  local names = given.columns and columns.resolve(runs, given.columns, "plot.pairs")
    or columns.without(runs.names, given.by and columns.resolve(runs, given.by, "plot.pairs: by"))
  if #names < 2 or #names > MOST_COLUMNS then
    local limit = 'plot.pairs takes from 2 to %d columns, not %d; name them: {columns = "a,b,c"}'
    failure.raise(limit, MOST_COLUMNS, #names)
  end
  local panels = {}
  for up = 2, #names do
    for across = 1, up - 1 do
      table.insert(panels, scatter(runs, { x = names[across], y = { names[up] }, by = given.by }))
    end
  end
  return figure.of_panels(panels, { title = given.title })
end
