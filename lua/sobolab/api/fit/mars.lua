local surrogate = require "sobolab.models.surrogate"

---Fits multivariate adaptive regression splines: a sum of products of hinges, grown pair by pair
---and then pruned. The model has `terms`, `degree`, `r2`, `gcv`, `path` and `:formula()`.
---`degree` is the most inputs in one term (1).
---`max_terms` limits the forward pass, intercept included (2p + 1, but from 21 to 201).
---`threshold` ends it when a step adds less than this to R², or R² is this near to 1 (0.001).
---`penalty` is GCV's charge for a knot (2 at degree 1, else 3; more with over 20 inputs).
---`minspan` and `endspan` are the fewest rows between knots and beyond them (Friedman's rules).
---`terms` keeps that many terms in place of GCV's choice, and `prune = false` keeps them all.
---`seed` is accepted as by every fit, but MARS draws nothing.
---@param runs Table
---@param options? {degree?: integer, max_terms?: integer, threshold?: number, penalty?: number,
---minspan?: integer, endspan?: integer, terms?: integer, prune?: boolean, seed?: integer}
---@return Model
---@usage fit.mars(fn.ishigami():sample(500), {degree = 2})
return function(runs, options)
  return surrogate.fit("mars", runs, options)
end
