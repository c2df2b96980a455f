local surrogate = require "sobolab.models.surrogate"

---Fits a Gaussian process. It learns the noise, which inputs interact and, for each input, a length
---scale, a smoothness and a warp; it drops those that do nothing. The model has `length_scales`,
---`smoothness`, `noise`, `parts` (the groups of inputs whose functions add up to it) and, up to
---2,000 distinct rows, the leave-one-out predictions `loo`.
---`effort`, from 0.01 to 1, shortens the search and the rows that it uses (1).
---`seed` picks the rows on which the search begins.
---@param runs Table
---@param options? {effort?: number, seed?: integer}
---@return Model
---@usage fit.gp(fn.ishigami():sample(200))
return function(runs, options)
  return surrogate.fit("gp", runs, options)
end
