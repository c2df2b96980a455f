local surrogate = require "sobolab.models.surrogate"

---Fits a plane plus a sum of ridges, each of which bends or steps along a direction of its own.
---It suits kinks, jumps and ridges that lie across the axes. Its indices come by sampling.
---`units` counts the ridges, and by default grows with the table; `iterations` is 100.
---@param data Table
---@param options? {units?: integer, iterations?: integer, seed?: integer}
---@return Model
---@usage fit.ridges(fn.ishigami():sample(200))
return function(data, options)
  return surrogate.fit("ridges", data, options)
end
