local surrogate = require "sobolab.models.surrogate"

---Fits a constant plus a few products of penalised splines. It suits outputs that are nearly a
---product of one-input factors, however many inputs interact. Terms are added while they help, up
---to `max_rank` (3). With `scale = "log"` it is one product, from an additive fit of
---log |y - constant|, which suits outputs that span decades; by default the likelihood decides.
---@param data Table
---@param options? {max_rank?: integer, scale?: "auto"|"linear"|"log", seed?: integer}
---@return Model
---@usage sobol(fit.lowrank(fn.g():sample(300)))
return function(data, options)
  return surrogate.fit("lowrank", data, options)
end
