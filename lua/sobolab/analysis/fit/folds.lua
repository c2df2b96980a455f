-- The folds of a problem: whole clusters of rows, dealt at random.
local cross_validation = require "sobolab.models.cross_validation"
local exact = require "sobolab.measures.exact"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local COUNT = 5
local MOST_HELD, MOST_FITTED = 250000, 40000 -- rows; more would cost time and change little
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

---@param rows Rows its notes may grow
---@param seed integer
---@param screens Candidate[]
---@return Folds
return function(rows, seed, screens)
  local rows_a_cluster = rows.data.rows / rows.cluster_count
  if rows.data.rows > MOST_HELD then
    local note = "The surrogates were fitted to %s at random, and tested on %s."
    table.insert(rows.notes, note:format(text.count(MOST_FITTED, "row"), text.count(MOST_HELD)))
  end
  return cross_validation.new(rows.data, {
    count = COUNT,
    seed = seed,
    key = ("%d %d %d"):format(seed, rows.data.rows, rows.cluster_count),
    held_in = units.deal(rows.clusters, COUNT, math.ceil(MOST_HELD / rows_a_cluster), seed),
    fitted_unless = units.deal(rows.clusters, COUNT, math.ceil(MOST_FITTED / rows_a_cluster), seed),
    screens = screens,
    useful_inputs = useful_inputs,
  })
end
