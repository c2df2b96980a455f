-- The candidates of model selection, from the registry of surrogates.
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local surrogate = require "sobolab.models.surrogate"

---@class Candidates each list has the costliest first
---@field all Candidate[]
---@field quick Candidate[]
---@field screens Candidate[]
---@field scaling Candidate[] for large tables alone, and not among `all`

---@param problem Problem
---@return Candidates those that suit its inputs
return function(problem)
  local given, all, scaling = problem.rows.data.inputs, {}, {}
  for _, name in ipairs(surrogate.names) do
    for _, candidate in ipairs(surrogate.kind(name).candidates or {}) do
      local is_too_dear = problem.dependence and #given > (candidate.widest_dependent or math.huge)
        or problem.rows.data.rows > (candidate.longest or math.huge)
      if not is_too_dear and (not candidate.suits or candidate.suits(given)) then
        table.insert(candidate.scales and scaling or all, maps.update({ name = name }, candidate))
      end
    end
  end
  all = lists.sorted_by(all, function(candidate)
    return -candidate.cost
  end)
  return {
    all = all,
    scaling = scaling,
    quick = lists.filter(all, function(candidate)
      return not candidate.slow
    end),
    screens = lists.filter(all, function(candidate)
      return candidate.screens
    end),
  }
end
