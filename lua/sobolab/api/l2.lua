local l2 = require "sobolab.measures.l2"

---The relative L2 error of a model: sqrt(E (m - reference)^2 / E reference^2).
---The mean is over the reference's inputs, or over its rows if it is a table of runs. It is exact
---when both are sums of products, and otherwise taken over `n` quasi-random rows (16,384); giving
---`n` asks for that. `seed` (1) picks other rows. With `relative` (true) false, nothing divides it.
---@param m Model
---@param reference Model|Table
---@param options? {relative?: boolean, n?: integer, seed?: integer}
---@return number
---@usage l2(fn.g():anova(1), fn.g())
return function(m, reference, options)
  return l2(m, reference, options)
end
