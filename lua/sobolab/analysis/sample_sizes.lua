-- How many independent rows lie behind each input's distribution.
local dists = require "sobolab.bind.dist"
local lists = require "sobolab.base.lists"

---@param given Inputs
---@param cluster_count integer of the table
---@return number[] sizes infinite for one that is known, or is far more even than chance
return function(given, cluster_count)
  return lists.map(given.dists, function(own)
    if not own.sample_size or dists.is_stratified(own) then
      return math.huge
    end
    return own.from_rows and math.min(cluster_count, own.sample_size) or own.sample_size
  end)
end
