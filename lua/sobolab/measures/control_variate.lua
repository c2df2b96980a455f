-- A surrogate as a control variate. Run on the same rows as the model, it makes nearly the same
-- sampling error, and its true indices are known:
--   index = the guide's exact index + (the model's estimate - the guide's estimate).
-- It is fitted to other rows, so the intervals stay valid however well or badly it fits.
local arrays = require "sobolab.bind.array"
local cross_validation = require "sobolab.models.cross_validation"
local exact = require "sobolab.measures.exact"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local training = require "sobolab.data.training"

local guide = {}

---@class Guide
---@field model? Model nil if no surrogate came close enough
---@field runs integer those spent on finding it
---@field known? table<string, number[]> its exact first, total and second shares
---@field rounding? number their error
---@field tails? number[] for each of TAILS, the share of variance that it gets wrong there
---@field enough_rows integer base rows that make a good default with it

local MOST_INPUTS, FEWEST_RUNS, MOST_RUNS = 64, 128, 1024
local MOST_UNEXPLAINED = 0.25
local QUADRATURE_ERROR = 1e-9
local TAILS, PROBES = { 1e-3, 1e-4, 1e-5, 1e-6, 1e-7, 1e-8 }, 3

local function candidates()
  local found = {}
  for _, name in ipairs(surrogate.names) do
    local options = surrogate.kind(name).control_variate
    if options then
      table.insert(found, { name = name, options = maps.update({ seed = 1 }, options) })
    end
  end
  return found
end

local function shares_of(fit, groups, second)
  local found = exact.indices(fit, { groups = groups, brief = not second })
  local known, of_pair = { first = found.first, total = found.total, second = {} }, {}
  for _, pair in ipairs(found.pairs or {}) do
    of_pair[table.concat(pair.names, "\0")] = pair.second
  end
  for i = 1, second and #groups.names or 0 do
    for j = i + 1, #groups.names do
      table.insert(known.second, of_pair[groups.names[i] .. "\0" .. groups.names[j]] or 0)
    end
  end
  return known, found.rounding
end

-- The fit that best predicts the last fifth of the rows, from the rest.
local function best_fit(data, groups, second)
  local is_held = arrays.steps(data.rows, 1, 1):gt(data.rows * 4 // 5)
  local folds = cross_validation.new(
    data,
    { count = 1, seed = 1, held_in = is_held, fitted_unless = 2 - is_held }
  )
  for _, score in ipairs(folds:rank(candidates(), 1)) do
    if score.square < MOST_UNEXPLAINED * folds.held[1].y:variance() then
      local fit = folds.fits[score.candidate][1]
      local known, rounding = shares_of(fit, groups, second)
      if rounding <= exact.MOST_ROUNDING then
        return { model = fit, known = known, rounding = rounding }
      end
    end
  end
  return {}
end

-- Far out in an unbounded input, the guide may part from the model where no row would show it. So
-- both are run there. Each probe stands for a decade of probability, about 3 times its own.
local function probe_tails(f, fit, data)
  local tails, runs, mean = {}, 0, data.y:mean()
  local rows = data:take(arrays.steps(PROBES, 1, 1)).x
  for depth, tail in ipairs(TAILS) do
    tails[depth] = 0
    for input, law in ipairs(f.inputs.dists) do
      for _, side in ipairs { { law.low, tail }, { law.high, 1 - tail } } do
        if math.abs(side[1]) == math.huge then
          local x = lists.copy(rows)
          x[input], runs = arrays.steps(PROBES, law:quantile(side[2]), 0), runs + PROBES
          local wrong = (model.evaluate_finite(f, x) - mean) ^ 2
            - (model.evaluate(fit, x) - mean) ^ 2
          tails[depth] = tails[depth] + 3 * tail * wrong:abs():mean() / data.y:variance()
        end
      end
    end
  end
  return tails, runs
end

local function fit_and_probe(f, data, groups, second)
  local found = best_fit(data, groups, second)
  if found.model then
    found.tails, found.runs = probe_tails(f, found.model, data)
  end
  return found
end

---Spends up to about a sixth more runs than the plan does on a guide; none if those are too few.
---@param f Model with independent inputs
---@param groups Groups
---@param plan {n: integer, seed: integer, second?: boolean}
---@return Guide?
function guide.find(f, groups, plan)
  local affordable = plan.n * (2 * #groups.names + 2) // 8
  if #f.inputs > MOST_INPUTS or affordable < math.max(FEWEST_RUNS, 8 * #f.inputs) then
    return nil
  end
  local runs = math.min(1 << math.floor(math.log(affordable, 2)), MOST_RUNS) * 5 // 4
  local x = f.inputs:sample(runs, { design = "sobol", seed = seed.derive(plan.seed, 1) }).columns
  local data = training.new(f.inputs, x, model.evaluate_finite(f, x))
  -- Outputs that no surrogate can take, or a model that fails far out, only mean there is no guide.
  local fitted, found = pcall(fit_and_probe, f, data, groups, plan.second)
  if failure.is_external(found) then
    error(found, 0)
  end
  found = fitted and found or {}
  found.runs, found.enough_rows = runs + (found.runs or 0), found.model and 4096 or math.maxinteger
  return found
end

---Corrects a job's estimates in place, wherever that narrows the interval. So an inert input keeps
---its exact 0.
---@param helper Guide
---@param found table
---@return table found
function guide.apply(helper, found)
  found.runs = found.runs + helper.runs
  local unseen = (helper.rounding or 0) + QUADRATURE_ERROR
  for depth, wrong in ipairs(helper.tails or {}) do
    unseen = unseen + wrong / math.max(TAILS[depth] * found.n, 1)
  end
  for key, known in pairs(helper.known or {}) do
    local margins = found[key .. "_margin"]
    for position, share in ipairs(known) do
      local gap = found.gaps[key][position]
      local margin = found.gaps[key .. "_margin"][position] + unseen
      local unjudged = margins[position] ~= margins[position] and found[key][position] ~= 0
      if gap == gap and (margin < margins[position] or unjudged) then
        found[key][position], margins[position] = share + gap, margin
        found.guided_by = helper.model.title
      end
    end
  end
  return found
end

return guide
