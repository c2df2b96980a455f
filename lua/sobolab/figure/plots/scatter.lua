-- A point for each row.
local source = require "sobolab.figure.source"

local OPTIONS = { labels = source.column_key }

---@param data Table|Array|number[]
---@param y? Array|number[]
---@param options? table
---@return Figure
return function(data, y, options)
  data, y, options =
    source.arguments("plot.scatter", { data, y, options }, OPTIONS, source.interval)
  return source.figure(source.pieces("plot.scatter", data, y, options), "points", options)
end
