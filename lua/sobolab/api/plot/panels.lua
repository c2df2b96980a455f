local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local maps = require "sobolab.base.maps"

local OPTIONS = { title = check.string, columns = check.integer(1, 20) }
local MOST_PANELS = 100

---Several figures as one, row by row, under an optional `title`. By default `columns` makes the
---grid about square.
---@param figures Figure[]
---@param options? {title?: string, columns?: integer}
---@return Figure
---@usage plot.panels({plot.line{1, 3, 2}, plot.bar{a = 1, b = 2}}, {title = "Two views"})
return function(figures, options)
  local panels, given = check.list(figure.check)(figures, "plot.panels: the figures"), {}
  if #panels == 0 or #panels > MOST_PANELS then
    failure.raise("plot.panels: give a list of 1 to %d figures", MOST_PANELS)
  end
  for key, value in pairs(figures) do -- options may also stand among the figures
    given[key] = not panels[key] and value or nil
  end
  maps.update(given, check.options(options, OPTIONS, "plot.panels"))
  return figure.of_panels(panels, check.options(given, OPTIONS, "plot.panels"))
end
