local index_error = require "sobolab.measures.index_error"

---How far indices lie from the true ones: the sum over the inputs of |estimate - truth|.
---`relative` (false) divides each by the true index, as the paper's equation 3.4 does, and leaves
---out those that are 0. `scaled` (false) takes the true S rescaled to sum to 1, which is what an
---additive fit aims at. `of` is "first", "total" or "both": both by default, but "first" with
---`relative` or `scaled`, or where there are no total indices.
---@param found Indices
---@param truth Indices|Model a model stands for its `truth()`
---@param options? {of?: "first"|"total"|"both", relative?: boolean, scaled?: boolean}
---@return number
---@usage index_error(sobol(fn.g():anova(1)), fn.g(), {scaled = true})
return function(found, truth, options)
  return index_error(found, truth, options)
end
