local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local job = require "sobolab.base.job"
local source = require "sobolab.figure.source"

local OPTIONS =
  { from = check.number(), to = check.number(), dashed = check.boolean, points = check.boolean }
local SAMPLES = 400

local function spread(options)
  local from, to = options.from or 0, options.to or (options.from or 0) + 1
  local x, geometric = {}, (options.log or ""):find("x") and from > 0 and to > 0
  for step = 0, SAMPLES do
    local share = step / SAMPLES
    x[step + 1] = geometric and from * (to / from) ^ share or from + share * (to - from)
  end
  return arrays.new(x)
end

local function evaluate(curve, x)
  local y = {}
  for row = 1, #x do
    y[row] = curve(x[row])
    if type(y[row]) ~= "number" then
      check.reject(y[row], "plot.line: the function's value", "a number")
    end
    job.checkpoint()
  end
  return y
end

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
  data, y, options = source.arguments("plot.line", { data, y, options }, OPTIONS, source.interval)
  if source.is_function(data) and y == nil then
    data, y = spread(options), data
  end
  if source.is_function(y) then
    data = array.check(data, "plot.line: x")
    y = evaluate(y, data)
  end
  local pieces = source.pieces("plot.line", data, y, options)
  for _, piece in ipairs(pieces) do
    source.require_numbers("plot.line", piece)
    piece.dashed, piece.points = options.dashed, options.points
    if type(options.x) == "string" or piece.low then
      source.average(piece)
    end
  end
  return source.figure(pieces, "line", options)
end
