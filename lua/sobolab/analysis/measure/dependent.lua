-- The draws' shares of variance, under the joint distribution of the rows. docs/dependence.md gives
-- the method.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.dependence"
local draws = require "sobolab.models.draws"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local sampled = require "sobolab.analysis.measure.sampled"

-- The seconds are of work on one thread, as forecast.
local FOR_DRAWS = { batches = 4, least_blocks = 2, seconds = 0.5 }
local FOR_FITS = { batches = 32, least_blocks = 4, seconds = 2 }

---@param functions Draws
---@param problem Problem
---@param work {batches: integer, least_blocks: integer, seconds: number}
---@param start integer the seed
---@return Parts variances batch after batch, and not yet shares
---@return number[] weights of the batches
local function sample(functions, problem, work, start)
  local rows, dependence = problem.rows, assert(problem.dependence)
  local data, set_of_group = rows.data, {}
  local of_input = data.inputs.groups.of_input
  for set, groups in ipairs(dependence.sets) do
    for _, group in ipairs(groups) do
      set_of_group[group] = set
    end
  end
  ---@param column Array
  ---@return Array
  local function with_repeats(column)
    return rows.of_original and column:take(rows.of_original) or column
  end
  local set_of_input = lists.map(data.x, function(_, input)
    return set_of_group[of_input and of_input[input] or input]
  end)
  local low, high = data.y:min(), data.y:max()
  local x, clusters = lists.map(data.x, with_repeats), with_repeats(rows.clusters)
  local handle = bind.joint(functions, x, clusters, of_input, set_of_input, {
    near = dependence.assumed,
    low = low - (high - low) / 2,
    high = high + (high - low) / 2,
    batches = work.batches,
    least_blocks = work.least_blocks,
    seconds = work.seconds,
    seed = start,
  })
  local found = job.run(handle, { label = "conditional sampling" })
  local width = #functions.list
  local sizes = found.rows:take(arrays.steps(#found.rows // width, 1, width))
  return found, (sizes / sizes:sum()):list()
end

---@param variances Parts
---@return Parts
local function as_shares(variances)
  local whole = variances.variance:max(1e-300)
  local shares = sampled.map(variances, function(values)
    return values / whole
  end)
  shares.variance = variances.variance
  return shares
end

---@param count integer of the functions
---@param batches Parts
---@param weights number[]
---@return Parts
local function pooled(count, batches, weights)
  local for_each = lists.map(weights, function(weight)
    return arrays.steps(count, weight, 0)
  end)
  return sampled.combine(batches, arrays.steps(count, 1, 1), for_each)
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@param chance Chance
---@return Parts parts of the draws
---@return Parts errors the part of their spread that is due to the inputs' distributions
return function(problem, ensemble, inference, chance)
  local start, all = ensemble.folds.seed, sampled.with_fits(inference)
  local few, shares = sample(all, problem, FOR_DRAWS, start)
  local rough = pooled(#all.list, few, shares)
  local fits = draws.new(all.inputs, lists.map(inference.fits, draws.of_model))
  local batches, weights = sample(fits, problem, FOR_FITS, start)
  -- The rows are a sample, so each draw weighs their batches anew.
  local drawn = lists.map(chance:contrasts(#weights), function(contrast, batch)
    return weights[batch] * (1 + #weights * contrast)
  end)
  local precise = as_shares(sampled.combine(batches, inference.fit_of, drawn))
  return sampled.corrected(as_shares(rough), precise, inference.fit_of), precise
end
