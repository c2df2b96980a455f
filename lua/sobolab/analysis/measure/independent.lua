-- The draws' shares of variance, for independent inputs.
local allow_for_tails = require "sobolab.analysis.measure.tails"
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.draws"
local clamp = require "sobolab.base.clamp"
local exact = require "sobolab.measures.exact"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local posterior = require "sobolab.analysis.fit.posterior"
local sample_sizes = require "sobolab.analysis.sample_sizes"
local sampled = require "sobolab.analysis.measure.sampled"
local seed = require "sobolab.base.seed"

local KINDS = { "first", "total" }
local SECONDS = 0.25 -- of work on one thread for each sampling, as forecast
local FIELD_SECONDS = 3 -- all the points of a field share this one, and each component adds to it
local BATCHES = 8
local RESAMPLES, MOST_RESAMPLED = 32, 300

---@param request table as for bind.shares
---@param resampled? boolean[]
---@return Sampler
local function sampler(request, resampled)
  request.seconds = request.seconds or SECONDS
  return function(functions)
    local handle = bind.shares(functions, functions.inputs.groups.of_input, request, resampled)
    return job.run(handle, { label = "indices" })
  end
end

---A fit's exact shares or else, for each draw, its sampled ones with a draw of their error.
---@param fitted Model
---@param inference Inference
---@param ensemble Ensemble
---@param chance Chance
---@return Parts
local function precisely(fitted, inference, ensemble, chance)
  local given, ones = ensemble.rows.data.inputs, arrays.steps(chance.count, 1, 0)
  local found = inference.joint and inference.joint:exact() or exact.trusted(fitted)
  if found then
    local parts = { variance = found.variance * ones, first = {}, total = {} }
    local position_of = lists.positions(given.groups.names)
    for own, name in ipairs(found.names) do
      if found.total[own] > 0 then
        parts.first[position_of[name]] = found.first[own] * ones
        parts.total[position_of[name]] = found.total[own] * ones
      end
    end
    return parts
  end
  local held_out = ensemble.held_out
  local pairs_wanted = 64 * math.sqrt(held_out.clusters / math.max(1 - held_out.q2, 1e-9))
  local finely = sampler {
    batches = BATCHES,
    seconds = inference.joint and FIELD_SECONDS,
    least_pairs = 128,
    most_pairs = math.ceil(math.min(pairs_wanted, 65536) / BATCHES),
    seed = seed.derive(ensemble.folds.seed, 1),
  }
  local batches = sampled.as_shares(sampled.of_fits(inference, { fitted }, "precise", finely))
  local weights = lists.map(chance:contrasts(BATCHES), function(contrast)
    return 1 / BATCHES + contrast
  end)
  return sampled.combine(batches, ones, weights)
end

---@param inference Inference
---@param ensemble Ensemble
---@param chance Chance
---@return Parts parts for each draw, of its fit
local function of_fits(inference, ensemble, chance)
  local parts = { variance = 0, first = {}, total = {} }
  for position, fitted in ipairs(inference.fits) do
    local own, found = inference.fit_of:eq(position), precisely(fitted, inference, ensemble, chance)
    parts.variance = parts.variance + own * found.variance
    for _, kind in ipairs(KINDS) do
      for group, shares in pairs(found[kind]) do
        parts[kind][group] = (parts[kind][group] or 0) + own * shares
      end
    end
  end
  return parts
end

---A column's own distribution is a sample. Its error is found by resampling it under the best fit.
---@param problem Problem
---@param inference Inference
---@param start integer the seed
---@param chance Chance
---@return Parts? errors for each draw; that of the variance is relative
local function columns_error(problem, inference, start, chance)
  local resampled, behind = {}, math.huge
  for position, size in ipairs(sample_sizes(inference.draws.inputs, problem.rows.cluster_count)) do
    resampled[position], behind = size < math.huge, math.min(behind, size)
  end
  if behind == math.huge then
    return nil
  end
  local size = math.min(behind, MOST_RESAMPLED)
  local request = { batches = RESAMPLES, least_pairs = 64, most_pairs = 256 }
  request.resample_size, request.seed = size, start
  local batches = sampled.as_shares(
    sampled.of_fits(inference, { inference.fits[1] }, "columns", sampler(request, resampled))
  )
  batches.variance = (batches.variance + 1e-300):log()
  local weights = lists.map(chance:contrasts(RESAMPLES), function(contrast)
    return contrast * math.sqrt(RESAMPLES * size / behind)
  end)
  return sampled.combine(batches, arrays.steps(chance.count, 1, 0), weights)
end

---A fit's own scatter adds to an input's total, even an inert one's, and a jackknife's draws add as
---much again. So each below the median gives back what they add, for every sd that it is below.
---@param parts Parts of the draws, which change
---@param precise Parts of their fits
local function allow_for_scatter(parts, precise)
  for group, total in pairs(parts.total) do
    local added = (total - (precise.total[group] or 0)):mean()
    local below = (total:median() - total):max(0) / (total:sd() + 1e-300)
    parts.total[group] = total - math.max(added, 0) * below
  end
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@param chance Chance
---@return Parts parts of the draws
---@return Parts? errors the part of their spread that is due to the inputs' distributions
return function(problem, ensemble, inference, chance)
  local start = ensemble.folds.seed
  local roughly = sampler {
    least_pairs = 256,
    most_pairs = clamp(2 * problem.rows.cluster_count, 256, 4096),
    seed = start,
  }
  local rough = sampled.as_shares(sampled.of_draws(inference, roughly))
  local precise = of_fits(inference, ensemble, chance)
  local errors = columns_error(problem, inference, start, chance)
  if errors then
    precise.variance = precise.variance * errors.variance:exp()
    for _, kind in ipairs(KINDS) do
      for group, error in pairs(errors[kind]) do
        precise[kind][group] = (precise[kind][group] or 0) + error
      end
    end
  end
  local parts = sampled.corrected(rough, precise, inference.fit_of)
  allow_for_tails(parts, problem.rows.data, chance)
  if problem.rows.cluster_count > posterior.MOST_ROWS then
    allow_for_scatter(parts, precise)
  end
  return parts, errors
end
