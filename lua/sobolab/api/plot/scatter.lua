local scatter = require "sobolab.figure.plots.scatter"

---A point for each row. Takes a table and the names of its columns `x` and `y` (the output by
---default), or x and y themselves. `low` and `high` give error bars, and `labels` text to put
---beside each point. `by` makes a series, and `panel` a panel, of each category. `name` is for the
---legend, and `color` is a name or "#rrggbb". The other options are those of Figure:with.
---@param data Table|Array|number[]
---@param y? Array|number[]
---@param options? {x?: string, y?: string|string[], low?: string|Array, high?: string|Array,
---labels?: string|string[], by?: string, panel?: string, name?: string, color?: string,
---title?: string, xlabel?: string, ylabel?: string, log?: string, xlim?: number[],
---ylim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.scatter(fn.ishigami():sample(500), {x = "x2"})
return function(data, y, options)
  return scatter(data, y, options)
end
