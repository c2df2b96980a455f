-- The figures of a fitted surrogate, which the dashboard and the report share.
local arrays = require "sobolab.bind.array"
local figure = require "sobolab.figure.figure"
local histogram = require "sobolab.figure.plots.histogram"
local lists = require "sobolab.base.lists"

local of_fit = {}

local MOST_POINTS = 20000

---@param f Model
---@param name string
---@return boolean
function of_fit.has_input(f, name)
  return lists.find(f.inputs.names, name) ~= nil
end

local function cloud(x, y, color, most)
  most = most or MOST_POINTS
  if #x > most then
    local rows = arrays.steps(most, 1, (#x - 1) / most) // 1
    x, y = x:take(rows), y:take(rows)
  end
  return { mark = "points", x = x, y = y, color = color, faint = true }
end

---What the surrogate misses on rows that it has not seen.
---@param fit Fit
---@param view "prediction"|"input"|"histogram"
---@param input? string
---@param color? string
---@return Figure
function of_fit.residuals(fit, view, input, color)
  local residuals, position =
    fit.held_out.y - fit.predicted, lists.find(fit.held_out.inputs.names, input)
  if view == "histogram" then
    return histogram(residuals, { xlabel = "residual", color = color })
  end
  local x = view == "input" and position and fit.held_out.x[position]
  return figure.new({
    cloud(x or fit.predicted, residuals, color),
    { mark = "rule", y = arrays.new { 0 }, color = "grey" },
  }, { xlabel = x and input or "prediction", ylabel = "residual" })
end

---An input's main effect, E[f | input] - E f, as a series; nil if the model lacks the input.
---@param f Model
---@param input string
---@return Series?
function of_fit.curve(f, input)
  if of_fit.has_input(f, input) then
    local y, x = f:effect(input)
    return { mark = x:levels() and "points" or "line", x = x, y = y }
  end
end

---The fitted effect of an input over `most` of the data's rows, and the `truth`, as of_fit.curve
---gives it. The wildest 2% of the outputs on each side are left off, lest they flatten the curve.
---@param fit Fit
---@param input string
---@param options {truth?: Series, color?: string, most?: integer}
---@return Figure
function of_fit.effect(fit, input, options)
  local y, position = fit.data.y, lists.find(fit.data.inputs.names, input)
  local mean, low, high = y:mean(), y:quantile(0.02), y:quantile(0.98)
  local series = { position and cloud(fit.data.x[position], y, "grey", options.most) }
  local function add(curve, name, ink, dashed)
    if curve then
      local values = curve.y + mean
      low, high = math.min(low, values:min()), math.max(high, values:max())
      series[#series + 1] =
        { mark = curve.mark, x = curve.x, y = values, name = name, color = ink, dashed = dashed }
    end
  end
  add(options.truth, "true", "red", true)
  add(of_fit.curve(fit.surrogate, input), "fitted", options.color or "blue")
  local margin = 0.03 * (high - low)
  local limits = margin > 1e-12 * math.abs(high) and { low - margin, high + margin } or nil
  return figure.new(series, { xlabel = input, ylabel = fit.data.name, ylim = limits })
end

return of_fit
