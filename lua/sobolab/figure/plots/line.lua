-- Lines through points.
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

---@param data Table|Array|number[]|function
---@param y? Array|number[]|function
---@param options? table
---@return Figure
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
