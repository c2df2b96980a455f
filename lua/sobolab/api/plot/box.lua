local box = require "sobolab.figure.plots.box"

---Box plots: quartiles, whiskers to 1.5 times their distance, and the points beyond. Takes a table
---and the names of its columns `x` and `y`, or x and y themselves, with a box for each value of x;
---or a list of numbers; or {name = list}. `by` makes a series, and `panel` a panel, of each
---category. `horizontal` is false, `name` is for the legend, and `color` is a name or "#rrggbb".
---The other options are those of Figure:with.
---@param data Table|Array|table
---@param y? Array|number[]
---@param options? {x?: string, y?: string|string[], by?: string, panel?: string,
---horizontal?: boolean, name?: string, color?: string,
---title?: string, xlabel?: string, ylabel?: string, log?: string, xlim?: number[],
---ylim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.box({a = {1, 2, 3, 9}, b = {2, 4, 5, 6}}, {reference = 3})
return function(data, y, options)
  return box(data, y, options)
end
