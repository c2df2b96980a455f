local surrogate = require "sobolab.models.surrogate"

---Fits a sparse polynomial chaos: products of polynomials that are orthonormal under the inputs'
---distributions, grown where the data ask for them. The model has `terms`, `degree`, `order` (the
---most inputs in a term), `loo_error` and, unless the fit is very large, the leave-one-out
---predictions `loo`.
---`degree` limits a term's total degree (no limit, but 28 in any one input).
---`max_terms` limits the terms, the constant included (400, and at most 1,000).
---`effort`, from 0.01 to 1, shortens the search and the rows that it uses (1).
---`seed` picks the rows on which the search begins, if there are over 2,000.
---@param runs Table
---@param options? {degree?: integer, max_terms?: integer, effort?: number, seed?: integer}
---@return Model
---@usage fit.chaos(fn.ishigami():sample(300))
return function(runs, options)
  return surrogate.fit("chaos", runs, options)
end
