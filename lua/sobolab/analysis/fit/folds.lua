-- The folds of a problem: whole clusters of rows, dealt at random.
local arrays = require "sobolab.bind.array"
local cross_validation = require "sobolab.models.cross_validation"
local exact = require "sobolab.measures.exact"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local spaced = require "sobolab.models.spaced"
local units = require "sobolab.bind.units"

local COUNT = 5
local MOST_HELD, MOST_FITTED = 250000, 40000 -- rows; more would cost time and change little
local MOST_INPUTS, KEPT_INPUTS, ROWS_TO_NARROW = 2000, 500, 2000
local ROWS_AN_INPUT = 20 -- with so many, no row has a say in which inputs the screens keep
local MOST_SCREENED, LEAST_USE = 24, 2e-4

---The inputs with the largest total indices in any of the fits, in their own order.
---@param fits Model[]
---@return integer[]
local function useful_inputs(fits)
  local names, use = fits[1].inputs.names, {}
  for _, fitted in ipairs(fits) do
    local total = exact.indices(fitted, { brief = true, groups = { names = names } }).total
    for position, share in ipairs(total or {}) do
      use[position] = (use[position] or 0) + share
    end
  end
  local ranked = lists.sorted_by(lists.up_to(#names), function(position)
    return -use[position]
  end)
  local kept = lists.filter(ranked, function(position, rank)
    return rank <= 2 or rank <= MOST_SCREENED and use[position] >= LEAST_USE
  end)
  table.sort(kept)
  return kept
end

---Of thousands of inputs, those with the largest main effects (Fan and Lv, 2008).
---@param data Training
---@return Training?
local function narrow(data)
  if #data.x <= MOST_INPUTS then
    return nil
  end
  local some = data:take(spaced(data.rows, ROWS_TO_NARROW))
  local effects = job.run(units.smooth(some.x, some.y, arrays.steps(some.rows, 1, 1)))
  local variance = some.y:variance() + 1e-300
  local ranked = lists.sorted_by(lists.up_to(#data.x), function(input)
    local line = not some.x[input]:levels() and some.x[input]:correlation(some.y) ^ 2
    return -math.max(effects[input].variance / variance, line == line and line or 0)
  end)
  local kept = lists.copy(ranked, KEPT_INPUTS)
  table.sort(kept)
  return data:select(kept)
end

---@param rows Rows
---@param seed integer
---@param screens Candidate[]
---@param most_fitted? number rows; the screens of the first fold then serve every fold
---@return Folds
return function(rows, seed, screens, most_fitted)
  local rows_a_cluster = rows.data.rows / rows.cluster_count
  local fitted = math.ceil(math.min(most_fitted or MOST_FITTED, MOST_FITTED) / rows_a_cluster)
  return cross_validation.new(rows.data, {
    count = COUNT,
    seed = seed,
    held_in = units.deal(rows.clusters, COUNT, math.ceil(MOST_HELD / rows_a_cluster), seed),
    fitted_unless = units.deal(rows.clusters, COUNT, fitted, seed),
    screens = screens,
    narrow = narrow,
    screen_once = most_fitted ~= nil or rows.cluster_count >= ROWS_AN_INPUT * #rows.data.x,
    useful_inputs = useful_inputs,
  })
end
