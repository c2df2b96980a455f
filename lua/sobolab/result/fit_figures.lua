-- The figures of a fitted surrogate, which the dashboard and the report share.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local distinct = require "sobolab.models.distinct"
local figure = require "sobolab.figure.figure"
local histogram = require "sobolab.figure.plots.histogram"
local lists = require "sobolab.base.lists"
local main_effects = require "sobolab.measures.main_effects"
local maps = require "sobolab.base.maps"
local spaced = require "sobolab.models.spaced"
local text = require "sobolab.base.text"

local of_fit = {}

local MOST_POINTS = 20000
local EXTREME = 0.02 -- of the points drawn, at each end of each axis

---@param f Model
---@param name string
---@return boolean
function of_fit.has_input(f, name)
  return lists.find(f.inputs.names, name) ~= nil
end

---The fit of an analysis, if it has one.
---@param found Indices
---@return Fit?
function of_fit.of_analysis(found)
  local data = found.data
  if data and found.surrogate and found.held_out then
    local fit = { surrogate = found.surrogate, data = data, held_out = data }
    fit.predicted, fit.effects = found.held_out, found.effects
    return fit
  end
end

---Of too many rows, evenly spaced ones and the most extreme, which a reader would miss most.
---@param x Array
---@param y Array
---@param most? integer
---@return Array? rows nil for all
function of_fit.rows_drawn(x, y, most)
  most = most or MOST_POINTS
  if #x <= most then
    return nil
  end
  local rows, each_end = spaced(#x, most), math.ceil(EXTREME * most)
  for _, column in ipairs { y, not x:levels() and x or nil } do
    local order = column:order():slice(1, math.tointeger(#column - column:missing():sum()))
    local count = math.min(each_end, #order)
    rows = rows:concat(order:slice(1, count), order:slice(#order - count + 1))
  end
  return distinct(rows)
end

-- One that lacks some rows says so, in the legend.
local function cloud(x, y, color, most)
  local series = { mark = "points", x = x, y = y, color = color, faint = true }
  local rows = of_fit.rows_drawn(x, y, most)
  if rows then
    series.x, series.y = x:take(rows), y:take(rows)
    series.name = ("%s of %s"):format(text.count(#rows), text.count(#x, "run"))
  end
  return series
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

---The mean output at each value of an input, E[f | input], with a band if an analysis made the
---model; nil if the model lacks the input.
---@param f Model
---@param input string
---@return Series?
function of_fit.curve(f, input)
  local position = lists.find(f.inputs.names, input)
  if position then
    local series = main_effects.mean_curve(f, position) --[[@as Series]]
    series.mark = series.x:levels() and "points" or "line"
    return series
  end
end

---One of very many analyses keeps its curves, but no longer knows which inputs move together.
---@param fit Fit
---@param input string
---@return Series?
local function fitted_curve(fit, input)
  if fit.surrogate.uncertainty or not fit.effects then
    return of_fit.curve(fit.surrogate, input)
  end
  for _, effect in ipairs(fit.effects) do
    if effect.input == input then
      local series = { mark = type(effect.x[1]) == "string" and "points" or "line" }
      for field, key in pairs { x = "x", y = "mean", low = "mean_lo", high = "mean_hi" } do
        series[field] = array.check(effect[key], key)
      end
      return series
    end
  end
end

---The runs against an input, with the fitted curve and the `truth`, as of_fit.curve gives it. The
---axes hold every run. Beyond `most` runs, fewer are drawn.
---@param fit Fit
---@param input string
---@param options {truth?: Series, color?: string, most?: integer}
---@return Figure
---@return string? thinned how many runs are drawn, if not all; without `most`, the legend says too
function of_fit.effect(fit, input, options)
  local position = lists.find(fit.data.inputs.names, input)
  local runs = position and cloud(fit.data.x[position], fit.data.y, "grey", options.most)
  local series, thinned = { runs }, runs and runs.name
  if runs and options.most then
    runs.name = nil
  end
  local function add(curve, look)
    if curve then
      table.insert(series, maps.update(look, curve))
    end
  end
  add(options.truth, { name = "true", color = "red", dashed = true })
  add(fitted_curve(fit, input), { name = "fitted", color = options.color or "blue" })
  return figure.new(series, { xlabel = input, ylabel = fit.data.name }), thinned
end

return of_fit
