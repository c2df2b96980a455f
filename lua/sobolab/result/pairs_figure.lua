-- The figure of a result's pairs.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"

---The pure interactions among the inputs of the strongest pairs.
---@param found Indices
---@param options table those of a figure, with `most`
---@return Figure
return function(found, options)
  if not found.pairs then
    failure.raise("plot.heatmap: these indices have no pairs")
  end
  local most, chosen, count = options.most or 15, {}, 0
  local function choose(name)
    if not chosen[name] and count < most then
      chosen[name], count = true, count + 1
    end
  end
  for _, pair in ipairs(found.pairs) do
    if count < most and pair.second > 0.02 * found.pairs[1].second then
      choose(pair.names[1])
      choose(pair.names[2])
    end
  end
  local names, place, z = {}, {}, {}
  for _, position in ipairs(found:ranking()) do
    local name = found.names[position]
    choose(name)
    if chosen[name] then
      names[#names + 1], place[name] = name, #names + 1
    end
  end
  for row = 1, #names do
    z[row] = arrays.steps(#names, 0, 0):list()
    z[row][row] = 0 / 0
  end
  for _, pair in ipairs(found.pairs) do
    local a, b = place[pair.names[1]], place[pair.names[2]]
    if a and b then
      z[a][b], z[b][a] = pair.second, pair.second
    end
  end
  for row = 1, #names do
    z[row] = arrays.new(z[row])
  end
  names = array.check(names, "the names")
  options.zlim = options.zlim
    or { 0, math.max(found.pairs[1] and found.pairs[1].second or 0, 0.001) }
  return figure.new({ { mark = "tiles", x = names, y = names, z = z, sparse = true } }, options)
end
