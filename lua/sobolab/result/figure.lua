-- The figures of a set of indices.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local indices = require "sobolab.measures.result"
local lists = require "sobolab.base.lists"

local of_indices = {}

of_indices.check = check.instance(indices.class, "a set of indices")

---@param value any
---@return boolean
function of_indices.applies(value)
  return getmetatable(value) == indices.class
end

local function pick(values, keys)
  local picked = {}
  for position, key in ipairs(values and keys or {}) do
    picked[position] = values[key]
  end
  return values and array.check(picked, "the indices")
end

local function leading(found, most, options)
  local order = found:ranking()
  if #order > most then
    options.xlabel = options.xlabel or ("first %d of %d"):format(most, #order)
  end
  order = lists.copy(order, math.min(most, #order))
  if options.ranked == false then
    table.sort(order)
  end
  return order
end

---Ranked bars with their intervals.
---@param found Indices
---@param options table those of a figure, with `truth`, `most`, `ranked` and `color`
---@return Figure
function of_indices.bars(found, options)
  local order, series = leading(found, options.most or 20, options), {}
  local names = pick(found.names, order)
  for _, key in ipairs { "first", "total", found.dependent and "shapley" or nil } do
    series[#series + 1] = found[key]
      and {
        mark = "bars",
        name = key == "shapley" and "Shapley" or key,
        x = names,
        y = pick(found[key], order),
        low = pick(found[key .. "_lo"], order),
        high = pick(found[key .. "_hi"], order),
        truth = options.truth and pick(options.truth[key], names:list()),
        color = key == "shapley" and "green" or options.color or "blue",
        shaded = key == "total",
      }
  end
  options.horizontal = options.horizontal ~= false
  options.ylabel = options.ylabel or "share of variance"
  return figure.new(series, options)
end

---The pure interactions among the inputs of the strongest pairs.
---@param found Indices
---@param options table those of a figure, with `most`
---@return Figure
function of_indices.pairs(found, options)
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

return of_indices
