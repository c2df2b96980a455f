-- The leading indices as n grows, each with its true value, and a band for the selected one.
local arrays = require "sobolab.bind.array"
local figure = require "sobolab.figure.figure"
local result = require "sobolab.measures.result"
local style = require "sobolab.figure.style"

local MOST = 5

-- The selected input, then the leaders in the order of their positions, so that colours stay put.
local function chosen_inputs(state, found)
  local selected, leaders = state:selected(), { table.unpack(found:ranking(), 1, MOST) }
  table.sort(leaders)
  for _, position in ipairs(leaders) do
    if position == selected then
      return leaders
    end
  end
  return { selected, table.unpack(leaders, 2) }
end

local function trace(state, key, part, position)
  local values = {}
  for step = 1, state:step() do
    local found = state:outcome(nil, step).indices
    local own = found and result.measure(found, key) or {}
    values[step] = own[part] and own[part][position] or 0 / 0
  end
  return arrays.new(values)
end

local function content(state)
  local found, key, sizes, series = state:outcome().indices, state.share, state.sizes, {}
  if not (found and found[key]) then
    return found and { notice = "This estimator gives no total indices." }
  end
  local x = arrays.new(sizes):slice(1, state:step())
  for number, position in ipairs(chosen_inputs(state, found)) do
    local color, truth = style.cycle[number], state:true_share(key, position)
    local line = { mark = "line", name = state.names[position], color = color, x = x }
    line.y = trace(state, key, "value", position)
    if position == state:selected() then
      line.low, line.high = trace(state, key, "low", position), trace(state, key, "high", position)
    end
    series[#series + 1] = line
    series[#series + 1] = truth and { mark = "rule", y = arrays.new { truth }, color = color }
  end
  local options = { xlabel = "n", ylabel = key .. " index", log = state.log and "x" or nil }
  options.xlim = #sizes > 1 and { sizes[1], sizes[#sizes] } or nil
  return figure.new(series, options), state.run.truth and { { "dashed: true", "muted" } }
end

---@type Panel
return {
  rank = 5,
  of_estimator = true,
  title = function(state)
    return state.share == "first" and "First indices by n" or "Total indices by n"
  end,
  content = content,
}
