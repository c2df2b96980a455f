-- Reading several results side by side, whose inputs may differ.
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"

local compare = {}

---The measure that ranks the inputs of them all.
---@param entries Indices[]
---@return Measure
function compare.leading(entries)
  local best = result.leading(entries[1])
  for _, entry in ipairs(entries) do
    local own = result.leading(entry)
    if (own.rank or 0) > (best.rank or 0) then
      best = own
    end
  end
  return best
end

---@param entry Indices
---@param key string
---@param name string the input's
---@param part? "value"|"low"|"high"
---@return number value NaN if the result has none
function compare.value(entry, key, name, part)
  local own, position = result.measure(entry, key), lists.find(entry.names, name)
  local values = own and own[part or "value"]
  return values and position and values[position] or 0 / 0
end

---The inputs, by the largest value that each has in any of the results.
---@param entries Indices[]
---@param key string
---@return string[]
function compare.ranked_inputs(entries, key)
  local peaks, names = {}, {}
  for _, entry in ipairs(entries) do
    for position, name in ipairs(entry.names) do
      if not peaks[name] then
        peaks[name] = 0
        table.insert(names, name)
      end
      peaks[name] = math.max(peaks[name], entry[key] and entry[key][position] or 0)
    end
  end
  table.sort(names)
  return lists.sorted_by(names, function(name)
    return -peaks[name]
  end)
end

return compare
