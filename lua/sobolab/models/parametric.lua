-- What the surrogates share that are one list of numbers, over the features of their inputs.
local bind = require "sobolab.bind.parametric"
local check = require "sobolab.base.check"

local parametric = {}

local MOST_FEATURES = 150

---@param given Inputs
---@return boolean
function parametric.has_few_features(given)
  local count = 0
  for _, distribution in ipairs(given.dists) do
    count = count + math.max(#(distribution.levels or {}), 1)
  end
  return count <= MOST_FEATURES
end

---@param fitted Model
---@return table plain
function parametric.export(fitted)
  return { parameters = bind.parameters(fitted) }
end

---@param kind string
---@return fun(plain: table, given: Inputs): userdata
function parametric.importer(kind)
  return function(plain, given)
    return bind.new(kind, given, check.list(check.number())(plain.parameters, "the parameters"))
  end
end

return parametric
