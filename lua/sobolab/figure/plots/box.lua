-- Box plots.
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

---@param data Table|Array|table
---@param y? Array|number[]
---@param options? table
---@return Figure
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
