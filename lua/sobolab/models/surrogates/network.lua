local bind = require "sobolab.bind.network"
local check = require "sobolab.base.check"

local MOST_FEATURES = 150

---@param given Inputs
---@return boolean
local function has_few_features(given)
  local count = 0
  for _, distribution in ipairs(given.dists) do
    count = count + math.max(#(distribution.levels or {}), 1)
  end
  return count <= MOST_FEATURES
end

---@type SurrogateKind
return {
  options = { steps = check.integer(1, 1000000000) },
  start = bind.start,
  candidates = { { cost = 0, scales = true, suits = has_few_features, options = {} } },
  fields = function(handle)
    return { handle = handle, title = "neural network" }
  end,
  export = function(m)
    return { parameters = bind.parameters(m) }
  end,
  import = function(plain, given)
    return bind.new(given, check.list(check.number())(plain.parameters, "the network's parameters"))
  end,
}
