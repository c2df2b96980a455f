-- Rows with weights, as from a quadrature rule or importance sampling.
local arrays = require "sobolab.bind.array"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local of_atoms = require("sobolab.bind.saved").of_atoms
local units = require "sobolab.bind.units"

local weights = {}

local FEW_VALUES, LEAST_CORRELATION, STANDARD_ERRORS = 12, 0.05, 3.5
local FEWEST_DRAWN = 4000

---Unequal positive numbers that sum to 1 are hardly an input or an output.
---@param runs Table
---@param free string[]
---@return Question?
function weights.suspect(runs, free)
  for _, name in ipairs(free) do
    local column = runs:column(name)
    if
      not column:levels()
      and math.abs(column:sum() - 1) < 1e-5
      and column:min() > 0
      and column:min() < column:max()
    then
      return {
        doubt = ("%s is positive and sums to 1, so it may hold the rows' weights"):format(name),
        answers = {
          { meaning = "it does", options = { weights = name } },
          { meaning = "it does not", options = { weights = "none" } },
        },
      }
    end
  end
end

---@param runs Table
---@param name string
---@return Table runs without those of weight 0
function weights.checked(runs, name)
  local column = runs:column(name)
  if column:levels() or arrays.complete_rows { column } then
    failure.raise("the weights in %s must be numbers, with none missing", name)
  elseif column:min() < 0 or column:max() == 0 then
    failure.raise("the weights in %s cannot be negative, as a sparse grid's are, or all 0", name)
  elseif runs.inputs then
    failure.usage(
      "the weights already give the inputs' distributions; give those or declared inputs"
    )
  end
  return column:min() > 0 and runs or runs:filter(column:gt(0))
end

---@param w Array
---@return number worth how many equally weighted rows they are worth (Kish)
local function worth_of(w)
  return w:sum() ^ 2 / (w * w):sum()
end

---The pairs of inputs that are correlated under the weights. A grid has no sampling error.
---@param data Training
---@param w Array
---@return string[][]
function weights.correlated_pairs(data, w)
  local is_grid, scores, found = true, {}, {}
  w = w / w:sum()
  for position, column in ipairs(data.x) do
    local numbers, distinct = units.number { column }
    local ranks = column:levels() and numbers or column:ranks()
    local centred = ranks - (ranks * w):sum()
    is_grid = is_grid and distinct <= FEW_VALUES
    scores[position] = distinct > 1 and centred * (w / (centred * centred * w):sum()):sqrt()
      or 0 * w
  end
  local limit =
    math.max(LEAST_CORRELATION, is_grid and 0 or STANDARD_ERRORS / math.sqrt(worth_of(w)))
  for a = 2, #scores do
    for b = 1, a - 1 do
      if math.abs((scores[a] * scores[b]):sum()) > limit then
        table.insert(found, { data.inputs.names[a], data.inputs.names[b] })
      end
    end
  end
  return found
end

---Rows repeated in proportion to their weights, by systematic resampling.
---@param w Array
---@return Array positions
function weights.resample(w)
  local count = math.max(4 * #w, FEWEST_DRAWN)
  local positions = distribution.discrete("choice", arrays.steps(#w, 1, 1), w)
  return positions:quantile(arrays.steps(count, 0.5, 1) / count) --[[@as Array]]
end

---Each column's own distribution under the weights.
---@param given Inputs the same, without weights
---@param x Array[]
---@param w Array
---@return Inputs
function weights.inputs(given, x, w)
  local dists = lists.map(x, function(column, position)
    local is_sample = given.dists[position].atom_count > FEW_VALUES
    local handle = of_atoms(column, w, is_sample and math.ceil(worth_of(w)) or 0)
    return distribution.wrap(
      handle,
      { family = "column", levels = column:levels(), from_rows = true }
    )
  end)
  return inputs.new(given.names, dists, { labels = given.labels })
end

return weights
