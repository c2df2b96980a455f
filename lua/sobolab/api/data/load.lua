local saving = require "sobolab.result.saving"

---Reads a model or a set of indices that `:save` wrote. A model predicts exactly as it did, and
---keeps its inputs' distributions. Nothing in the file is run as code.
---@param path string
---@return Model|Indices
---@usage sobol(fn.ishigami()):save("indices.json")
---@usage data.load("indices.json")
return function(path)
  return saving.load(path)
end
