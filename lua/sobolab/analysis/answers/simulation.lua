-- Statistics of the output, on every draw. The draws are dear, so they see few points. The model
-- sees those and many more, which tells, and takes out, the error that the few make.
local arrays = require "sobolab.bind.array"
local interval = require "sobolab.analysis.measure.interval"
local lists = require "sobolab.base.lists"
local new_chance = require "sobolab.analysis.infer.chance"
local outputs = require "sobolab.analysis.answers.outputs"
local population = require "sobolab.analysis.answers.population"
local seed = require "sobolab.base.seed"

local simulation = {}

---@class Asking how a question is put
---@field seed integer
---@field level number of the intervals
---@field n? integer how many points the model sees; by default, as many as are cheap

---@class Simulation
---@field points Points batch after batch
---@field own Array the model's outputs there
---@field few Points the first of them
---@field drawn Array[] each draw's outputs at those
---@field chance Chance
---@field level number
---@field freedom number
local Simulation = {}
Simulation.__index = Simulation

---@class Quantity
---@field value number
---@field low number
---@field high number

local BATCHES = 8 -- scrambled apart, so that their spread is the points' error
local MOST_CELLS, FEWEST_POINTS = 1 << 18, 16 -- of a batch, when the inputs are thousands
local DRAWS_OF_ERROR = 512 -- for a model that has no draws

---@param f Model
---@param draw fun(count: integer, start: integer): Points
---@param asking Asking
---@param work {seconds: number, least: integer, most: integer} the last two are points a batch
---@return Simulation
function simulation.run(f, draw, asking, work)
  local known = f.uncertainty
  local least = math.min(work.least, math.max(MOST_CELLS // #f.inputs, FEWEST_POINTS))
  local size = asking.n and math.max(asking.n // BATCHES, 1)
    or outputs.affordable(f, work.seconds / BATCHES, least, work.most)
  local points = population.join(lists.map(lists.up_to(BATCHES), function(batch)
    return draw(size, seed.derive(asking.seed, batch))
  end))
  local count = known and outputs.affordable(known.draws, work.seconds, least, 2048) or 1
  local few = population.take(points, arrays.steps(math.min(count, BATCHES * size), 1, 1))
  return setmetatable({
    points = points,
    own = (outputs.at(f, points)),
    few = few,
    drawn = known and select(2, outputs.at(f, few, known)) or {},
    chance = new_chance(known and #known.spread or DRAWS_OF_ERROR, asking.seed),
    level = asking.level,
    freedom = known and known.freedom or DRAWS_OF_ERROR,
  }, Simulation)
end

---@param statistics fun(values: Array, weights: Array?): number[]
---@return Array[] values of each statistic, for each draw
function Simulation:on_draws(statistics)
  ---@param first integer
  ---@param last integer
  ---@return number[]
  local function of_own(first, last)
    local weights = self.points.weights
    return statistics(self.own:slice(first, last), weights and weights:slice(first, last))
  end
  ---@param rows number[][]
  ---@param position integer
  ---@return Array
  local function column(rows, position)
    return arrays.new(lists.map(rows, function(row)
      return row[position]
    end))
  end
  local size, rough = #self.own // BATCHES, of_own(1, #self.few.x[1])
  local batches = lists.map(lists.up_to(BATCHES), function(batch)
    return of_own((batch - 1) * size + 1, batch * size)
  end)
  local drawn = lists.map(self.drawn, function(values)
    return statistics(values, self.few.weights)
  end)
  local errors = self.chance:normals(1)[1] * self.chance:studentising(BATCHES - 1)
  return lists.map(of_own(1, #self.own), function(precise, position)
    local values = precise + errors * (column(batches, position):sd() / math.sqrt(BATCHES))
    return drawn[1] and values + column(drawn, position) - rough[position] or values
  end)
end

---@param values Array one for each draw
---@param least? number
---@param most? number
---@return Quantity
function Simulation:quantity(values, least, most)
  local ends = arrays.new { interval(values, self.level, self.freedom) }
  ends = ends:max(least or -math.huge):min(most or math.huge)
  return { value = ends[1], low = ends[2], high = ends[3] }
end

return simulation
