local bind = require "sobolab.bind.lowrank"
local check = require "sobolab.base.check"

---@type SurrogateKind
return {
  options = { max_rank = check.integer(1, 8), scale = check.choice { "auto", "linear", "log" } },
  start = bind.start,
  candidates = { { cost = 4, widest = 60, is_serial = true, options = {} } },
  control_variate = {},
  fields = function(result)
    result.title = result.scale == "log" and "product of splines, fitted on the log scale"
      or ("splines of rank %d"):format(result.rank)
    return result
  end,
}
