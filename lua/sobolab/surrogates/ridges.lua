local bind = require "sobolab.bind.ridges"
local check = require "sobolab.check"
local text = require "sobolab.text"

---@type SurrogateKind
return {
  options = { units = check.integer(1, 500), iterations = check.integer(1, 100000) },
  start = bind.start,
  fields = function(result)
    result.title = "sum of " .. text.count(result.units, "ridge")
    return result
  end,
}
