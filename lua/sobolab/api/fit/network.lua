local surrogate = require "sobolab.models.surrogate"

---Fits a small neural network. It suits thousands of rows with jumps or kinks along curved
---surfaces. Its indices come by sampling. `steps` of descent by default grow with the table.
---@param data Table
---@param options? {steps?: integer, seed?: integer}
---@return Model
---@usage fit.network(fn.ishigami():sample(500))
return function(data, options)
  return surrogate.fit("network", data, options)
end
