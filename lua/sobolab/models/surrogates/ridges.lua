local bind = require "sobolab.bind.ridges"
local check = require "sobolab.base.check"
local text = require "sobolab.base.text"

---@type SurrogateKind
return {
  options = { units = check.integer(1, 500), iterations = check.integer(1, 100000) },
  start = bind.start,
  fields = function(result)
    result.title = "sum of " .. text.count(result.units, "ridge")
    return result
  end,
  export = function(m)
    return { parameters = bind.parameters(m) }
  end,
  import = function(plain, given)
    return bind.new(given, check.list(check.number())(plain.parameters, "the ridges' parameters"))
  end,
}
