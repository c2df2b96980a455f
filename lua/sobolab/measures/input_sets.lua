-- The joint shares of a set of inputs, from sampled indices of its subsets.
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local named = require "sobolab.data.named"

local input_sets = {}

local MOST_IN_SET = 8

---The inputs of every non-empty subset of the chosen groups; bit k of its position is group k.
---@param set (string|integer)[]
---@param groups Groups
---@param members integer[][] the inputs of each group
---@return integer[][]
function input_sets.subsets(set, groups, members)
  local chosen, subsets = {}, { [0] = {} }
  for _, key in ipairs(set) do
    local group = named.position(groups.names, key, "set")
    if #subsets + 1 >= 1 << MOST_IN_SET then
      failure.raise("sobol: by sampling, a set has at most %d members", MOST_IN_SET)
    end
    for smaller = 0, chosen[group] and -1 or #subsets do
      local subset = lists.copy(subsets[smaller])
      subsets[#subsets + 1] = lists.extend(subset, members[group])
    end
    chosen[group] = true
  end
  return subsets[1] and subsets or failure.raise("sobol: the set is empty")
end

---The pure share is the alternating sum of the subsets' closed shares.
---@param found {first: number[], total?: number[]} the estimates for those subsets
---@return {pure: number, closed: number, total?: number}
function input_sets.shares(found)
  local pure, signs, whole = 0, { [0] = 1 }, #found.first
  for subset, closed in ipairs(found.first) do
    signs[subset] = -signs[subset & subset - 1]
    pure = pure + signs[subset] * closed
  end
  local total = found.total and found.total[whole]
  return { pure = signs[whole] * pure, closed = found.first[whole], total = total }
end

return input_sets
