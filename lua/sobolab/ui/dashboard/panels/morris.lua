-- Morris screening of the surrogate: each input's mean absolute effect against its spread.
local array = require "sobolab.data.array"
local figure = require "sobolab.figure.figure"
local screen = require "sobolab.measures.screen"

local TRAJECTORIES = 50

local function points(found, rows, color)
  local series = { mark = "points", color = color }
  for key, values in pairs { x = found.mu_star, y = found.sigma, labels = found.names } do
    series[key] = array.check(values, "morris"):take(rows)
  end
  return series
end

local function from_zero(values)
  return values:max() > 0 and { 0, 1.05 * values:max() } or nil
end

local function content(state)
  local fit, selected = state:fit(), state.names[state:selected()]
  if not fit then
    return nil
  end
  local found = screen(fit.surrogate, { trajectories = TRAJECTORIES, seed = 1 })
  local largest_first = (-array.check(found.mu_star, "morris")):order() -- they get the labels
  local color = state.run.contenders[state:surrogate_in_focus()].color
  local series = { points(found, largest_first, color) }
  for position, name in ipairs(found.names) do
    series[2] = name == selected and points(found, { position }, "red") or series[2]
  end
  local options =
    { xlabel = "μ*", ylabel = "σ", xlim = from_zero(series[1].x), ylim = from_zero(series[1].y) }
  return figure.new(series, options), { { "σ against μ*", "muted" } }
end

---@type Panel
return {
  rank = 7,
  title = "Morris",
  version = function(state)
    return state:version(state:selected())
  end,
  content = content,
}
