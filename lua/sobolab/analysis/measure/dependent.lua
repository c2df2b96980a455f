-- The draws' shares of variance, under the joint distribution of the rows. docs/methods.md gives
-- the method.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.dependence"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local mix = require("sobolab.bind.draws").mix
local sampled = require "sobolab.analysis.measure.sampled"

---@class SamplingWork
---@field batches integer
---@field seconds number on one thread, as forecast
---@field visits number to rows, in all

local MOST_VISITS, LEAST_VISITS, ENOUGH_VISITS = 32, 8, 32768 -- to a row; and in all
local COLUMNS_VARIANCE = 0.16 -- of a large index, times the rows
local UNSEEN = 0.1 -- the share that sampling may add to the variance of an index

---From v visits, draws that differ by a share e differ in an index by chance, with a variance of
---about 4 e / v. The n rows alone give the index a variance of about (COLUMNS_VARIANCE + e) / n.
---@param rows integer
---@param missed number e
---@return SamplingWork for_draws
---@return SamplingWork for_fits
local function work_for(rows, missed)
  local most = MOST_VISITS * rows
  local for_draws = math.min(4 * missed * rows / (UNSEEN * (COLUMNS_VARIANCE + missed)), most)
  local for_fits = math.min(math.max(LEAST_VISITS * rows, ENOUGH_VISITS), most)
  return { batches = 4, seconds = 0.3, visits = math.max(for_draws, 512) },
    { batches = 32, seconds = 1.2, visits = for_fits }
end

---@param functions Draws
---@param problem Problem
---@param work SamplingWork
---@param start integer the seed
---@param range Array the functions are held near these values
---@return Parts variances batch after batch, and not yet shares
---@return number[] weights of the batches
local function sample(functions, problem, work, start, range)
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
  local low, high = range:min(), range:max()
  local x, clusters = lists.map(data.x, with_repeats), with_repeats(rows.clusters)
  local handle = bind.joint(functions, x, clusters, of_input, set_of_input, {
    near = dependence.assumed,
    low = low - (high - low) / 2,
    high = high + (high - low) / 2,
    batches = work.batches,
    seconds = work.seconds,
    visits = work.visits,
    seed = start,
  })
  local found = job.run(handle, { label = "conditional sampling" })
  local width = #functions.list
  local sizes = found.rows:take(arrays.steps(#found.rows // width, 1, width))
  return found, (sizes / sizes:sum()):list()
end

---@param batches Parts
---@param weights number[]
---@return Parts
local function pooled(batches, weights)
  local factors = arrays.new(weights)
  return sampled.map(batches, function(values)
    return mix(values, factors)
  end)
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@param chance Chance
---@return Parts parts of the draws
---@return Parts errors the part of their spread that is due to the inputs' distributions
return function(problem, ensemble, inference, chance)
  local start = ensemble.folds.seed
  local range = inference.joint and inference.joint:range() or problem.rows.data.y
  local for_draws, for_fits = work_for(problem.data.rows, ensemble.held_out.unexplained)
  local rough = sampled.of_draws(inference, function(all)
    return pooled(sample(all, problem, for_draws, start, range))
  end)
  local batches, weights = sampled.of_fits(inference, inference.fits, "precise", function(fits)
    return sample(fits, problem, for_fits, start, range)
  end)
  -- The rows are a sample, so each draw weighs their batches anew.
  local drawn = lists.map(chance:contrasts(#weights), function(contrast, batch)
    return weights[batch] * (1 + #weights * contrast)
  end)
  local precise = sampled.as_shares(sampled.combine(batches, inference.fit_of, drawn))
  return sampled.corrected(sampled.as_shares(rough), precise, inference.fit_of), precise
end
