-- E[f | two inputs], on a grid. An independent input is set to each of its values in turn, at the
-- same points. A dependent one keeps its own value in each point, which then counts for the nearest
-- cell: so the others move with it, and a cell that the inputs never reach stays empty.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local distinct = require "sobolab.models.distinct"
local domain = require "sobolab.models.domain"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local outputs = require "sobolab.analysis.answers.outputs"
local population = require "sobolab.analysis.answers.population"
local tables = require "sobolab.data.table"
local units = require "sobolab.bind.units"

local Model = {}

local SIZE, TAIL = 16, 0.005
local SECONDS, LEAST_POINTS, MOST_POINTS = 0.15, 32, 512 -- points for each cell
local PILOT, FEWEST_IN_CELL, MOST_VALUES = 2048, 8, 1 << 23

---An input's own values if it has few, and else the middles of even cells.
---@param f Model
---@param input integer
---@param drawn Array
---@param size integer
---@return Array values codes, for categories
---@return number reach how far from the nearest of them a point may lie
local function grid_of(f, input, drawn, size)
  if f.inputs.dists[input].levels then
    return domain.categories(f, input), 0.5
  end
  local values = distinct(drawn)
  if #values <= size then
    return values, math.huge
  end
  local low, high = drawn:quantile(TAIL), drawn:quantile(1 - TAIL)
  local step = (high - low) / size
  return arrays.steps(size, low + step / 2, step), step / 2
end

---@param values Array
---@param grid Array ascending
---@return Array places of the nearest value on the grid, from 1
local function nearest(values, grid)
  local places = arrays.steps(#values, 1, 0)
  for place = 2, #grid do
    places = places + values:gt((grid[place - 1] + grid[place]) / 2)
  end
  return places
end

---The mean output at each pair of values of two inputs, E[f | a, b], as a table for
---`plot.heatmap`. Inputs that depend on these move with them, and the mean is missing where the two
---hardly ever meet. `size` is the number of values of each (16).
---@param a string|integer
---@param b string|integer
---@param options? {size?: integer}
---@return Table
---@usage plot.heatmap(fn.ishigami():pair_effect("x1", "x3"), {x = "x1", y = "x3"})
function Model:pair_effect(a, b, options)
  local given = model.check(self, "pair_effect: self").inputs
  local size = check.options(options, { size = check.integer(2, 64) }, "pair_effect").size or SIZE
  local pair = lists.map({ a or false, b or false }, function(input)
    return named.position(given.names, input, "pair_effect: the input")
  end)
  if pair[1] == pair[2] then
    failure.raise("pair_effect: give two different inputs")
  end
  local runs, grids, reaches, crossings = population.of(self), {}, {}, 1
  local pilot = runs:draw(PILOT, 1).x
  for side, input in ipairs(pair) do
    grids[side], reaches[side] = grid_of(self, input, pilot[input], size)
    crossings = crossings * (runs:is_dependent(input) and 1 or #grids[side])
  end
  local cells = #grids[1] * #grids[2]
  local each = outputs.affordable(self, SECONDS / cells, LEAST_POINTS, MOST_POINTS)
  each = math.min(each, MOST_VALUES // (cells * #given))
  if each < FEWEST_IN_CELL then
    failure.raise("pair_effect: %d by %d values are too many", #grids[1], #grids[2])
  end
  local count = each * cells // crossings
  local index = arrays.steps(each * cells, 0, 1)
  local points, turns = index % count + 1, index // count
  local x = lists.map(runs:draw(count, 1).x, function(column)
    return column:take(points)
  end)
  local places, counted = {}, 0 * index + 1
  for side, input in ipairs(pair) do
    local grid = grids[side]
    if runs:is_dependent(input) then
      local values = array.codes(x[input])
      places[side] = nearest(values, grid)
      counted = counted * (values - grid:take(places[side])):abs():le(reaches[side] * (1 + 1e-9))
    else
      places[side], turns = turns % #grid + 1, turns // #grid
      x[input] = grid:take(places[side])
    end
  end
  local cell = (places[1] + (places[2] - 1) * #grids[1]):concat { cells }
  local counts = units.sums(counted:concat { 0 }, cell)
  local sums = units.sums((counted * model.evaluate_finite(self, x)):concat { 0 }, cell)
  local order, names, columns = arrays.steps(cells, 0, 1), {}, {}
  for side, place in ipairs { order % #grids[1] + 1, order // #grids[1] + 1 } do
    local levels, values = given.dists[pair[side]].levels, grids[side]:take(place)
    names[side] = given.names[pair[side]]
    columns[side] = levels and arrays.new(values:list(), levels) or values
  end
  names[3], columns[3] = self.output, counts:ge(FEWEST_IN_CELL):where(sums / counts, 0 / 0)
  return tables.new(names, columns, { x = lists.copy(names, 2), y = { self.output } })
end

return Model
