local bind = require "sobolab.bind.network"
local check = require "sobolab.base.check"
local parametric = require "sobolab.models.parametric"

---@type SurrogateKind
return {
  options = { steps = check.integer(1, 1000000000) },
  start = bind.start,
  candidates = {
    {
      cost = 0,
      scales = true,
      is_serial = true,
      suits = parametric.has_few_features,
      options = {},
    },
  },
  fields = function(handle)
    return { handle = handle, title = "neural network" }
  end,
  export = parametric.export,
  import = parametric.importer("network"),
}
