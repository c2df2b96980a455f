-- One input is moved along a grid while the others stand at each of some points. The mean over
-- those points is its main effect, and the changes along the grid tell its direction.
local arrays = require "sobolab.bind.array"
local domain = require "sobolab.models.domain"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local outputs = require "sobolab.analysis.answers.outputs"
local quantiles = require "sobolab.bind.quantiles"
local sum_of = require "sobolab.models.sum_of"
local units = require "sobolab.bind.units"

---@class Effect the mean output at each of some values of an input, as the others vary
---@field input string
---@field x (number|string)[]
---@field mean number[] with `mean_lo` and `mean_hi`
---@field [string] any

local PROBABILITIES = arrays.new { 0.01, 0.06, 0.15, 0.26, 0.38, 0.5, 0.62, 0.74, 0.85, 0.94, 0.99 }
local MOST_LEVELS, DRAWS, FEW_POINTS = 24, 32, 16
local SECONDS = 0.03
local CLEAR = 2.5 -- sds of the draws
local MINOR = 0.01 -- the lesser direction's share of the squared changes, below which it is ignored

---@param law Distribution
---@return Array values codes, for categories
local function grid_of(law)
  if law.levels then
    return arrays.steps(math.min(#law.levels, MOST_LEVELS), 0, 1)
  end
  local values = law:quantile(PROBABILITIES) --[[@as Array]]
  return values:take(units.first_rows((units.number { values }))):sorted()
end

---@param x Array[]
---@param count integer how many of those points to take
---@param input integer
---@param grid Array
---@return Array[] rows all the points at the grid's first value, then at the next
---@return Array steps each row's place on the grid
local function crossed(x, count, input, grid)
  local index = arrays.steps(count * #grid, 0, 1)
  local points, steps = index % count + 1, index // count + 1
  return lists.map(x, function(column, position)
    return position == input and grid:take(steps) or column:take(points)
  end),
    steps
end

---@param values Array[] one for each draw
---@return Array mean
---@return Array sd
local function across_draws(values)
  local mean = sum_of(values) / #values
  local squares = lists.map(values, function(own)
    return (own - mean) ^ 2
  end)
  return mean, (sum_of(squares) / (#values - 1)):sqrt()
end

---Only changes that stand clear of the draws' spread count, and only between points among the rows.
---@param drawn Array[] at crossed rows
---@param inside Array
---@return "up"|"down"|"mixed"|nil
local function direction_of(drawn, inside)
  local from, to = {}, {}
  for earlier = 1, #inside - FEW_POINTS do
    for later = earlier + FEW_POINTS, #inside, FEW_POINTS do
      table.insert(from, earlier)
      table.insert(to, later)
    end
  end
  if not from[1] then
    return nil
  end
  local first, second = arrays.new(from), arrays.new(to)
  local change, sd = across_draws(lists.map(drawn, function(values)
    return values:take(second) - values:take(first)
  end))
  local counted = inside:take(first) * inside:take(second) * change:abs():gt(CLEAR * sd)
  local all = (counted * change ^ 2):sum()
  local rising = (counted * change:max(0) ^ 2):sum() / all
  return all > 0 and (rising > 1 - MINOR and "up" or rising < MINOR and "down" or "mixed") or nil
end

---@param f Model with its uncertainty
---@param runs Population
---@param wanted integer[] the inputs' positions
---@param asking Asking
---@return Effect[] effects of those that depend on no other input
---@return table<integer, string> directions by position; none for categories, or if it is unclear
return function(f, runs, wanted, asking)
  local known, effects, directions = f.uncertainty:thinned(DRAWS), {}, {}
  local count = outputs.affordable(f, SECONDS / (#wanted * #PROBABILITIES + 1), 64, 512)
  local x = runs:draw(count, asking.seed).x
  local reach = quantiles.student(asking.level, known.freedom)
  for _, input in ipairs(wanted) do
    local law = f.inputs.dists[input]
    local grid = grid_of(law)
    local few, steps = crossed(x, FEW_POINTS, input, grid)
    local drawn = known.draws:evaluate(few)
    if not law.levels then
      directions[input] = direction_of(drawn, domain.distance(known.domain, few):eq(0))
    end
    if not runs:is_dependent(input) then
      local many, places = crossed(x, count, input, grid)
      local mean = units.means(model.evaluate(f, many), places)
      local _, sd = across_draws(lists.map(drawn, function(values)
        return (units.means(values, steps))
      end))
      table.insert(effects, {
        input = f.inputs.names[input],
        x = law.levels and lists.copy(law.levels, #grid) or grid:list(),
        mean = mean:list(),
        mean_lo = (mean - reach * sd):list(),
        mean_hi = (mean + reach * sd):list(),
      })
    end
  end
  return effects, directions
end
