-- The figures of an output's distribution.
local arrays = require "sobolab.bind.array"
local figure = require "sobolab.figure.figure"
local histogram = require "sobolab.figure.plots.histogram"
local lists = require "sobolab.base.lists"

---@param outcomes Array evenly spaced quantiles
---@param name string
---@param color string
---@return Series
local function cumulative(outcomes, name, color)
  local probabilities = arrays.steps(#outcomes, 0.5, 1) / #outcomes
  return { mark = "line", x = outcomes, y = probabilities, name = name, color = color }
end

---A histogram, and the distribution function with that of any what-if and the thresholds.
---@param found Indices an analysis
---@return Figure
return function(found)
  local curves, event = { cumulative(found.outcomes, "as it is", "blue") }, found.event or {}
  if found.what_if then
    table.insert(curves, cumulative(found.what_if.outcomes, "what if", "green"))
  end
  local thresholds = lists.concat({ event.above }, { event.below })
  if thresholds[1] then
    table.insert(curves, { mark = "rule", x = arrays.new(thresholds), color = "red" })
  end
  local labels = { xlabel = found.output, ylabel = "cumulative probability" }
  labels.legend = found.what_if ~= nil
  return figure.of_panels({
    histogram(found.outcomes, { xlabel = found.output, density = true }),
    figure.new(curves, labels),
  }, {})
end
