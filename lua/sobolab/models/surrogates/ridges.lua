local bind = require "sobolab.bind.ridges"
local check = require "sobolab.base.check"
local parametric = require "sobolab.models.parametric"
local text = require "sobolab.base.text"

local MOST_LEVELS = 150 -- ridges have a weight for every category

local function has_few_levels(given)
  local levels = 0
  for _, law in ipairs(given.dists) do
    levels = levels + #(law.levels or {})
  end
  return levels <= MOST_LEVELS
end

local function same_inputs(fitted, data)
  return fitted and table.concat(fitted.inputs.names, "\0") == table.concat(data.inputs.names, "\0")
end

local function candidate_options(fit)
  if fit.is_large and same_inputs(fit.first_fold, fit.data) then
    return { start = fit.first_fold, iterations = 16 }
  end
  return {}
end

---@type SurrogateKind
return {
  options = { units = check.integer(1, 500), iterations = check.integer(1, 100000) },
  start = bind.start,
  candidates = {
    { cost = 5, slow = true, widest = 10, suits = has_few_levels, options = candidate_options },
  },
  fields = function(result)
    result.title = "sum of " .. text.count(result.units, "ridge")
    return result
  end,
  export = parametric.export,
  import = parametric.importer("ridges"),
}
