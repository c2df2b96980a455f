local dgsm = require "sobolab.measures.dgsm"

---Derivative measures of each input: `absolute` is E|df/dx|, `squared` is E[(df/dx)^2], `index` is
---D, and `bound` is an upper bound on the `total` index. They are exact where the model allows.
---Otherwise they are means over `n` quasi-random points (1,024 to 16,384, by the kind of model) of
---its gradient, or of central differences. `step` asks for differences over that fraction of each
---input's spread (0.0001); widen it for a noisy model. `seed` repeats a result.
---@param f Model
---@param options? {n?: integer, step?: number, seed?: integer}
---@return Derivatives
---@usage dgsm(fn.ishigami())
return function(f, options)
  return dgsm(f, options)
end
