local surrogate = require "sobolab.models.surrogate"

---Fits a Gaussian process that also learns two directions along which the output changes. It suits
---few rows of a wave or a ridge that runs across the axes. Its indices come by sampling.
---@param data Table
---@param options? {seed?: integer}
---@return Model
---@usage fit.oblique(fn.formula("sin(6*x1 - 5*x2 + 3*x3)"):sample(40))
return function(data, options)
  return surrogate.fit("oblique", data, options)
end
