local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local result = require "sobolab.measures.result"
local result_figure = require "sobolab.result.figure"
local source = require "sobolab.figure.source"

local OPTIONS = {
  horizontal = check.boolean,
  most = check.integer(1),
  truth = result.check,
  ranked = check.boolean,
}
local MOST_BARS = 5000

---Bars. Takes a set of indices, and draws the `most` important (20) with their intervals and any
---`truth`; `ranked = false` keeps them in the inputs' own order.
---Or takes names and values, {name = value}, or a table and the names of its columns `x`
---and `y`, where rows that share an x are drawn as their mean and middle 80%. `low` and `high` give
---error bars. `by` makes a series, and `panel` a panel, of each category. Bars with names are
---`horizontal`; x still means the names. `name` is for the legend, and `color` is a name or
---"#rrggbb". The other options are those of Figure:with.
---@param data Indices|Table|Array|table
---@param y? Array|number[]
---@param options? {x?: string, y?: string|string[], low?: string|Array, high?: string|Array,
---by?: string, panel?: string, horizontal?: boolean, most?: integer, truth?: Indices,
---ranked?: boolean, name?: string, color?: string,
---title?: string, xlabel?: string, ylabel?: string, log?: string, xlim?: number[],
---ylim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.bar(sobol(fn.ishigami()))
---@usage plot.bar({"oak", "ash"}, {3, 5})
return function(data, y, options)
  data, y, options = source.arguments("plot.bar", { data, y, options }, OPTIONS, source.interval)
  if result.is(data) then
    return result_figure.bars(data, options)
  end
  local pieces = source.pieces("plot.bar", data, y, options)
  for _, piece in ipairs(pieces) do
    source.require_numbers("plot.bar", piece)
    source.average(piece)
    if #piece.x > MOST_BARS then
      failure.raise("plot.bar: there are over %d bars; try plot.line or plot.histogram", MOST_BARS)
    elseif options.horizontal == nil then
      options.horizontal = piece.x:levels() ~= nil
    end
  end
  return source.figure(pieces, "bars", options)
end
