-- The output against the selected input, with its effect; for a series, the indices along it.
local choosing = require "sobolab.ui.explorer.choosing"
local figure = require "sobolab.figure.figure"
local lists = require "sobolab.base.lists"
local of_fit = require "sobolab.result.fit_figures"
local of_indices = require "sobolab.result.figure"
local rows = require "sobolab.ui.explorer.rows"
local scatter = require "sobolab.ui.explorer.scatter"

---@param state Exploration
---@return Results? results if the summary of their series is in view
local function series_in_view(state)
  local results = state:shown().results
  return results and lists.find(results.summaries, (state:analysis())) and results or nil
end

---@param state Exploration
---@param width integer
---@param height integer
---@return table?
local function content(state, width, height)
  local found, input, results = state:analysis(), state:pair(), series_in_view(state)
  if results then
    local drawn = of_indices.overview(results)
    return { figure = drawn.panels and drawn.panels[lists.find(results.summaries, found)] or drawn }
  end
  local cloud = input and rows.cloud(state, input)
  if not (input and cloud) then
    return nil
  end
  local points, thinned = scatter.points(cloud, 4 * width * height)
  local series, fit = { points }, found and of_fit.of_analysis(found)
  if fit then
    series = of_fit.effect(fit, input, { most = 4 * width * height }).series --[[@as Series[] ]]
  end
  local labels = { xlabel = state:short(input, width // 3) }
  return { figure = figure.new(series, labels), cloud = cloud, thinned = thinned }
end

return scatter.panel("effect", {
  title = function(state, width)
    local input, title = state:pair(), state:title()
    return series_in_view(state) and "Total indices along the series"
      or input and title and scatter.title(state, title, input, width)
      or "Effect"
  end,
  about = "Each dot is a row. The curve is the mean output at each value of the input, and its \z
    band is the interval of that mean. The more it varies, the larger the input's first index; \z
    the scatter about it comes from the other inputs, and from noise. The diamond is the cursor.",
  version = function(state, width, height)
    return state:version(state:pair(), width * height)
  end,
  content = content,
  keys = { choosing.input },
})
