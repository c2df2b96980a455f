-- S, T and Shapley effects of a model whose inputs have a correlation matrix, with intervals from
-- the spread over several scramblings of the Sobol' points.
local array = require "sobolab.data.array"
local bind = require "sobolab.bind.copula"
local dist = require("sobolab.data.families").continuous
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local quantiles = require "sobolab.bind.quantiles"
local result_type = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"

local copula = {}

local SCRAMBLINGS = 8
local SOBOL_DIMENSIONS = require("sobolab.bind.pick_freeze").sobol_dimensions
local KINDS = { "first", "total", "shapley" }

-- The normal scores of two independent samples.
local function draw_scores(correlation, n, start)
  local width, names, laws, both = #correlation, {}, {}, {}
  for i = 1, 2 * width do
    names[i], laws[i], both[i] = tostring(i), laws[1] or dist.normal(0, 1), {}
    for j = 1, 2 * width do
      local same = (i > width) == (j > width)
      both[i][j] = same and correlation[(i - 1) % width + 1][(j - 1) % width + 1] or 0
    end
  end
  local design = 2 * width <= SOBOL_DIMENSIONS and "sobol" or "random"
  return inputs
    .new(names, laws, { correlation = both })
    :sample(n, { design = design, seed = start }).columns
end

---@class CopulaVariances what one scrambling gives; the lists have a variance for each group
---@field runs integer
---@field mean number
---@field variance number
---@field first number[]
---@field total number[]
---@field shapley number[]

---@param f Model
---@param groups Groups
---@param n integer
---@param start integer the seed
---@return CopulaVariances
local function variances(f, groups, n, start)
  local scores = draw_scores(f.inputs.correlation, n, start)
  local ranked = inputs.numbered(1):sample(#groups.names, { seed = seed.derive(start, 1) }).x1
  ---@param columns Array[]
  ---@return Array
  local function evaluate(columns)
    return model.evaluate_finite(f, columns)
  end
  local handle = bind.variances(f.inputs, groups.of_input, scores, ranked:order())
  return job.run(handle, { label = "conditional sampling", evaluate = evaluate })
end

local function across(samples, key, group)
  local values = {}
  for position, found in ipairs(samples) do
    values[position] = group and found[key][group] or found[key]
  end
  return array.check(values, key)
end

---@param f Model
---@param groups Groups
---@param options {n?: integer, seed?: integer, level?: number}
---@return Indices
function copula.indices(f, groups, options)
  local stage <close> = job.stage("conditional sampling")
  local n = math.max((options.n or f.handle and 16384 or 2048) // SCRAMBLINGS, 2)
  local start, samples = seed.draw(options.seed), {}
  for scrambling = 1, SCRAMBLINGS do
    samples[scrambling] = variances(f, groups, n, seed.derive(start, scrambling))
    stage.fraction = scrambling / SCRAMBLINGS
  end
  local whole, level = across(samples, "variance"), options.level or 0.95
  local fields = { names = groups.names, title = f.title, dependent = true, level = level }
  fields.variance, fields.mean = whole:mean(), across(samples, "mean"):mean()
  fields.n, fields.runs = n * SCRAMBLINGS, math.tointeger(across(samples, "runs"):sum())
  fields.method = "conditional sampling, " .. text.count(fields.runs, "run")
  if fields.variance == 0 then
    failure.raise("sobol: %s is constant, so it has no variance to share out", f.title)
  end
  local t, estimates = quantiles.student(level, SCRAMBLINGS - 1), {}
  for _, kind in ipairs(KINDS) do
    local shares, lows, highs = {}, {}, {}
    for group = 1, #groups.names do
      local parts = across(samples, kind, group) / fields.variance
      local share = parts:mean()
      local margin = t * (parts - share * whole / fields.variance):sd() / math.sqrt(SCRAMBLINGS)
      shares[group], lows[group], highs[group] = share, share - margin, share + margin
    end
    estimates[kind] = { value = shares, low = lows, high = highs }
  end
  fields.notes = {
    "The inputs are correlated: first counts what an input shares with others, total only what \z
      is its own, and Shapley effects share the variance out.",
  }
  return result_type.new(fields, estimates)
end

return copula
