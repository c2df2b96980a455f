local surrogate = require "sobolab.models.surrogate"

---Fits a random forest, with the algorithm and defaults of R's randomForest. It is the mean of
---`trees` trees (500), each grown on a bootstrap sample. Each split is the best among `mtry` inputs
---drawn at random (a third of them), and a node of `node_size` rows or fewer (5) is not split.
---The same `seed` gives the same forest. The model's `oob` holds each row's out-of-bag prediction,
---`oob_mse` their mean squared error, and `oob_q2` the share of variance that they explain.
---@param runs Table
---@param options? {trees?: integer, mtry?: integer, node_size?: integer, seed?: integer}
---@return Model
---@usage fit.forest(fn.ishigami():sample(300), {trees = 100})
return function(runs, options)
  return surrogate.fit("forest", runs, options)
end
