-- An input's effect is the mean output at each value on a grid. Its direction comes from the
-- changes along that grid, while the other inputs stand at each of some points.
local arrays = require "sobolab.bind.array"
local conditional_mean = require "sobolab.measures.conditional_mean"
local distinct = require "sobolab.models.distinct"
local domain = require "sobolab.models.domain"
local lists = require "sobolab.base.lists"
local outputs = require "sobolab.analysis.answers.outputs"
local quantiles = require "sobolab.bind.quantiles"

---@class Effect the mean output at each of some values of an input: E[y | input]
---@field input string
---@field x (number|string)[]
---@field mean number[] with `mean_lo` and `mean_hi`
---@field [string] any

local PROBABILITIES = arrays.new { 0.01, 0.06, 0.15, 0.26, 0.38, 0.5, 0.62, 0.74, 0.85, 0.94, 0.99 }
local MOST_LEVELS, DRAWS, FEW_POINTS = 24, 32, 16
local SECONDS = 0.03
local CLEAR = 2.5 -- sds of the draws
local MINOR = 0.01 -- the lesser direction's share of the squared changes, below which it is ignored

---@param f Model
---@param input integer
---@return Array values codes, for categories
local function grid_of(f, input)
  local law = f.inputs.dists[input]
  if law.levels then
    return domain.categories(f, input):slice(1, MOST_LEVELS)
  end
  return distinct(law:quantile(PROBABILITIES) --[[@as Array]])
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
  local change, variance = conditional_mean.across_draws(lists.map(drawn, function(values)
    return values:take(second) - values:take(first)
  end))
  local counted = inside:take(first)
    * inside:take(second)
    * change:abs():gt(CLEAR * variance:sqrt())
  local all = (counted * change ^ 2):sum()
  local rising = (counted * change:max(0) ^ 2):sum() / all
  return all > 0 and (rising > 1 - MINOR and "up" or rising < MINOR and "down" or "mixed") or nil
end

---@param f Model with its uncertainty
---@param runs Population
---@param wanted integer[] the inputs' positions
---@param asking Asking
---@return Effect[] effects
---@return table<integer, string> directions by position; none for categories, or if it is unclear
return function(f, runs, wanted, asking)
  local known, effects, directions = f.uncertainty:thinned(DRAWS), {}, {}
  local count = outputs.affordable(f, SECONDS / (#wanted * #PROBABILITIES + 1), 64, 512)
  local x = runs:draw(FEW_POINTS, asking.seed).x
  local reach = quantiles.student(asking.level, known.freedom)
  local averaging = { count = count, seed = asking.seed, draws = known.draws }
  for _, input in ipairs(wanted) do
    local law = f.inputs.dists[input]
    local grid = grid_of(f, input)
    if not law.levels then
      local few = conditional_mean.crossed(x, FEW_POINTS, input, grid)
      local inside = domain.distance(known.domain, few):eq(0)
      directions[input] = direction_of(known.draws:evaluate(few), inside)
    end
    local mean, variance = conditional_mean.of(f, input, grid, averaging)
    local margin = reach * assert(variance):sqrt()
    table.insert(effects, {
      input = f.inputs.names[input],
      x = (law.levels and arrays.new(grid:list(), law.levels) or grid):list(),
      mean = mean:list(),
      mean_lo = (mean - margin):list(),
      mean_hi = (mean + margin):list(),
    })
  end
  return effects, directions
end
