local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local heatmap = require "sobolab.figure.plots.heatmap"
local result = require "sobolab.measures.result"
local result_figure = require "sobolab.result.figure"
local source = require "sobolab.figure.source"

local OPTIONS = { x = source.column_key, y = source.column_key, z = check.string }
OPTIONS.most = check.integer(2, 300)
for key, checker in pairs(figure.options) do
  OPTIONS[key] = checker
end

---A grid of colours. Takes a set of indices, and draws the interactions of `most` inputs (15). Or
---takes a table and the names of its columns `x`, `y` and `z`, and draws the mean z of each x and
---y; or a list of rows, with lists `x` and `y` to name its columns and rows; or a function of x and
---y, over `xlim` and `ylim` ({0, 1}). The other options are those of Figure:with.
---@param data Indices|Table|number[][]|function
---@param options? {x?: string|table, y?: string|table, z?: string, most?: integer,
---zlim?: number[],
---title?: string, xlabel?: string, ylabel?: string, log?: string, xlim?: number[],
---ylim?: number[], legend?: boolean, reference?: number|table}
---@return Figure
---@usage plot.heatmap(sobol(fn.ishigami()))
---@usage plot.heatmap({{1, 2}, {3, 4}}, {x = {"a", "b"}, y = {"c", "d"}})
return function(data, options)
  options = check.options(options, OPTIONS, "plot.heatmap")
  if (options.log or ""):find("[xy]") then
    failure.raise('plot.heatmap: only the colours can be logarithmic: log = "z"')
  elseif result.is(data) then
    return result_figure.pairs(data, options)
  end
  return heatmap(data, options)
end
