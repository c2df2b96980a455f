-- Many outputs of the same rows, such as a series or a field. A few are analysed alone, and become
-- components. Any other is a weighted sum of those if that predicts it about as well as a fit of
-- its own would; the worst of the rest is the next component. docs/analyze.md has the method.
local analyse_point = require "sobolab.analysis.field.point"
local arrays = require "sobolab.bind.array"
local exact = require "sobolab.measures.exact"
local fit = require "sobolab.analysis.fit"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local moments = require "sobolab.analysis.field.moments"
local new_span = require "sobolab.analysis.field.span"
local result = require "sobolab.measures.result"
local units = require "sobolab.bind.units"

---@class Component an output that was analysed alone
---@field name string
---@field solution Solution
---@field fit Model
---@field reference Model a sum of products: that fit, or else the nearest one to it
---@field mean number of the output
---@field sd number
---@field fitted_mean number of its held-out predictions
---@field predicted Array those, standardised, fold after fold
---@field missed number the share of variance that they miss
---@field effects {variance: number}[] of each input on its residuals
---@field negligible number a share that would not show beside its intervals

---@class FieldWork
---@field solve fun(problem: Problem, precedent?: Precedent): Solution? analyses one output alone;
---nil if that failed
---@field keep fun(problem: Problem, analyse: fun(): Analysis) takes any other

local FEWEST_POINTS, MOST_COMPONENTS, ROWS_A_COMPONENT = 4, 12, 10
local WORSE = 1.5 -- how many times a point's held-out error may be its nearest component's
local MOST_MISSED = 0.5 -- beyond this share, a component is no guide to what can be fitted
local WELL_FITTED = 0.01 -- within this share, one lucky fit does not set the bar for its neighbours
local CLEAR = 4.5 -- standard errors
-- Leaving out a share t moves an index by about sqrt(t) / 2. That may be a third of its own error,
-- which is a quarter of its interval.
local WIDTHS = 6

---@param rows Rows
---@param order Array those held out
---@param residuals Array theirs
---@return {variance: number, null_error: number}[] effects the main one of each input
local function effects_on(rows, order, residuals)
  local x, clusters = rows.data:once("held out in " .. rows.cluster_count, function()
    return rows.data:take(order).x, (units.number { rows.clusters:take(order) })
  end)
  return job.run(units.smooth(x, residuals, clusters))
end

---@param solution Solution
---@return Component
local function as_component(solution)
  local ensemble, data = solution.ensemble, solution.problem.rows.data
  local fitted, y = fit.model(ensemble, data.inputs), data.y:take(ensemble.folds.order)
  local predicted, sd = y - ensemble.residuals, y:sd()
  return {
    name = data.name,
    solution = solution,
    fit = fitted,
    reference = exact.applies(fitted) and fitted or ensemble.reference,
    mean = y:mean(),
    sd = sd,
    fitted_mean = predicted:mean(),
    predicted = (predicted - predicted:mean()) / sd,
    missed = ensemble.held_out.missed / sd ^ 2,
    effects = effects_on(ensemble.rows, ensemble.folds.order, ensemble.residuals / sd),
    negligible = (result.widest_interval(solution.analysis, "total") / WIDTHS) ^ 2,
  }
end

---@class Window neighbouring outputs, and the components that serve them
---@field points Problem[] not analysed yet
---@field components Component[] those in the span
---@field span Span
---@field usual number the share that the median component misses, up to WELL_FITTED
---@field order Array the held-out rows
---@field outputs table<Problem, Array> standardised
---@field nearest table<Problem, {position: integer, likeness: number}>

---@param window Window
---@param component Component
local function add(window, component)
  if window.span:add(component.predicted) then
    table.insert(window.components, component)
    local missed = lists.map(window.components, function(each)
      return each.missed
    end)
    window.usual = math.min(arrays.new(missed):median(), WELL_FITTED)
    for _, point in ipairs(window.points) do
      local likeness = math.abs(window.outputs[point]:correlation(component.predicted))
      if likeness > window.nearest[point].likeness then
        window.nearest[point] = { position = #window.components, likeness = likeness }
      end
    end
  end
end

---The weights were fitted to the same rows, which flatters the residuals by this much.
---@param window Window
---@param point Problem
---@return Array residuals standardised
local function residuals_of(window, point)
  local count, rows = #window.components, point.rows.cluster_count
  return window.span.projections[point].residuals * math.sqrt((rows + count) / (rows - count))
end

---@param window Window
---@param nearest Component
---@return number share of its variance that the fit of a point near it may miss
local function allowance(window, nearest)
  return math.min(WORSE * math.max(nearest.missed, window.usual) + nearest.negligible, MOST_MISSED)
end

---@param window Window
---@param point Problem
---@return number excess above 1 if it is predicted worse than a fit of its own should
local function excess_error(window, point)
  local nearest = window.components[window.nearest[point].position]
  local missed = (residuals_of(window, point) ^ 2):mean()
  return missed / (nearest and allowance(window, nearest) or 1e-300)
end

---A new component first tries the surrogate of its nearest, and is held to the same bar as a point.
---@param window Window
---@param point Problem
---@return Precedent?
local function precedent_for(window, point)
  local nearest = window.components[window.nearest[point].position]
  return nearest
    and {
      ensemble = nearest.solution.ensemble,
      allowed = math.min(allowance(window, nearest), WELL_FITTED),
    }
end

---@param window Window
---@param point Problem
---@return number excess above 1 if some input explains more of what is left than for a component
local function excess_effect(window, point)
  local nearest, excess = window.components[window.nearest[point].position], 0
  for input, effect in ipairs(effects_on(point.rows, window.order, residuals_of(window, point))) do
    local allowed = WORSE * math.max(nearest.effects[input].variance, 0)
      + math.max(CLEAR * effect.null_error, nearest.negligible, window.usual / CLEAR)
    excess = math.max(excess, effect.variance / allowed)
  end
  return excess
end

---@param window Window
---@return Problem? worst nil if the components serve every point
local function worst_point(window)
  for _, excess_of in ipairs { excess_error, excess_effect } do
    local worst, most = nil, 1
    for _, point in ipairs(window.points) do
      job.checkpoint()
      local excess = excess_of(window, point)
      if excess > most or excess ~= excess then
        worst, most = point, excess
      end
    end
    if worst then
      return worst
    end
  end
end

---@param points Problem[]
---@param known table<Problem, Component|false>
---@param order Array
---@return Window
local function open_window(points, known, order)
  local window = { points = {}, components = {}, order = order, outputs = {}, nearest = {} }
  for _, point in ipairs(points) do
    if known[point] == nil then
      local y = point.rows.data.y:take(order)
      table.insert(window.points, point)
      window.outputs[point], window.nearest[point] = (y - y:mean()) / y:sd(), { likeness = -1 }
    end
  end
  window.span = new_span(window.outputs)
  for _, point in ipairs(points) do
    if known[point] then
      add(window, known[point])
    end
  end
  return window
end

---@param window Window
---@param work FieldWork
local function combine(window, work)
  local basis = moments.basis(window.components, window.points[1].rows.data.inputs)
  for _, point in ipairs(window.points) do
    work.keep(point, function()
      local sd = point.rows.data.y:take(window.order):sd()
      return analyse_point(point, basis, {
        weights = lists.map(window.span:weights(point), function(weight)
          return sd * weight
        end),
        residuals = sd * residuals_of(window, point),
        nearest = window.nearest[point].position,
      })
    end)
  end
end

---@param window Window
---@param known table<Problem, Component|false> gains the new components
---@param work FieldWork
---@return boolean is_done false if a window of this width needs too many components
local function serve(window, known, work)
  while window.points[1] do
    local worst = #window.points < FEWEST_POINTS and window.points[1] or worst_point(window)
    if not worst then
      combine(window, work)
      return true
    end
    local most = math.min(MOST_COMPONENTS, worst.rows.cluster_count // ROWS_A_COMPONENT)
    if #window.components >= most and #window.points >= FEWEST_POINTS then
      return false
    end
    table.remove(window.points, lists.find(window.points, worst))
    window.span.projections[worst] = nil
    local solution = work.solve(worst, precedent_for(window, worst))
    known[worst] = solution and solution.ensemble.held_out.informative and as_component(solution)
      or false
    if known[worst] then
      add(window, known[worst])
    end
  end
  return true
end

---@param points Problem[]
---@param known table<Problem, Component|false>
---@param order Array
---@param work FieldWork
local function in_windows(points, known, order, work)
  if not serve(open_window(points, known, order), known, work) then
    local half = #points // 2
    in_windows(lists.copy(points, half), known, order, work)
    in_windows(table.move(points, half + 1, #points, 1, {}), known, order, work)
  end
  for _, point in ipairs(points) do
    known[point] = false -- frees its fits
  end
end

---@param points Problem[] with the same inputs, rows and clusters, and so the same folds
---@param work FieldWork
return function(points, work)
  local known = {}
  for position = #points, 1, -1 do
    local solution = work.solve(points[position])
    known[points[position]] = false
    if solution then
      known[points[position]] = solution.ensemble.held_out.informative and as_component(solution)
      in_windows(points, known, solution.ensemble.folds.order, work)
      break
    end
  end
end
