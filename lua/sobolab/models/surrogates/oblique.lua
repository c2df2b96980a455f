local bind = require "sobolab.bind.oblique"
local parametric = require "sobolab.models.parametric"

---@type SurrogateKind
return {
  options = {},
  start = bind.start,
  candidates = {
    {
      cost = 5.5,
      slow = true,
      widest = 24,
      longest = 256,
      suits = parametric.has_few_features,
      options = {},
    },
  },
  fields = function(handle)
    return { handle = handle, title = "oblique Gaussian process" }
  end,
  export = parametric.export,
  import = parametric.importer("oblique"),
}
