local line = require "sobolab.figure.plots.line"

---Lines through points. Takes a table and the names of its columns `x` and `y` (one or several);
---or x and y themselves, or y alone; or a function, drawn `from` 0 `to` 1 or at the given x. In a
---table, rows that share an x are drawn as their mean, in a band over their middle 80%. `low` and
---`high` give a band of your own. `by` makes a series, and `panel` a panel, of each category.
---`name` is for the legend, `color` is a name or "#rrggbb", and `dashed` and `points` are false.
---The other options are those of Figure:with.
---@param data Table|Array|number[]|function
---@param y? Array|number[]|function
---@param options? {x?: string, y?: string|string[], low?: string|Array, high?: string|Array,
---by?: string, panel?: string, from?: number, to?: number, name?: string, color?: string,
---dashed?: boolean, points?: boolean,
---title?: string, xlabel?: string, ylabel?: string, log?: string, xlim?: number[],
---ylim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.line({1, 10, 100}, {0.5, 0.2, 0.05}, {log = "xy", xlabel = "n", ylabel = "error"})
---@usage plot.line(math.sin, {from = 0, to = 7}) + plot.line(math.cos, {from = 0, to = 7})
return function(data, y, options)
  return line(data, y, options)
end
