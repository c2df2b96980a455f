local histogram = require "sobolab.figure.plots.histogram"

---How many values fall in each bin or category. Takes a list or an array, {name = list}, or a table
---and the name of its column `x` (the output by default). `bins` follows the number of values by
---default. With `density` the area is 1. `by` makes a series, and `panel` a panel, of each
---category. `name` is for the legend, and `color` is a name or "#rrggbb". The other options are
---those of Figure:with.
---@param data Table|Array|table
---@param options? {x?: string, y?: string|string[], bins?: integer, density?: boolean,
---by?: string, panel?: string, name?: string, color?: string,
---title?: string, xlabel?: string, ylabel?: string, log?: string, xlim?: number[],
---ylim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.histogram(fn.ishigami():sample(1000), {bins = 20})
return function(data, options)
  return histogram(data, options)
end
