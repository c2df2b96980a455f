local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local source = require "sobolab.figure.source"

local OPTIONS = { horizontal = check.boolean }
local MOST_BOXES = 1000
local FIELDS = {
  y = "median",
  lower = "lower",
  upper = "upper",
  low = "low",
  high = "high",
  outliers = "outliers",
}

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
  data, y, options = source.arguments("plot.box", { data, y, options }, OPTIONS)
  local pieces = source.pieces("plot.box", data, y, options)
  for _, piece in ipairs(pieces) do
    source.require_numbers("plot.box", piece)
    if not options.x then
      piece.x = arrays.recode(arrays.steps(#piece.y, 0, 0), { 0 }, { piece.name or "" })
      piece.centred, options.legend = true, options.legend or false
    end
    if not source.summarize(piece, FIELDS, MOST_BOXES) then
      failure.raise("plot.box: x has over %d different values; try plot.scatter", MOST_BOXES)
    end
  end
  return source.figure(pieces, "boxes", options)
end
