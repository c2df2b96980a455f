-- S, T and Shapley effects of a model whose inputs have a correlation matrix. Given some normal
-- scores of a row, the rest are drawn exactly: those of a second row, moved along their regression.
-- Half the mean squared change in the output is then the variance that the known inputs leave.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local dist = require("sobolab.data.families").continuous
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local quantiles = require "sobolab.bind.quantiles"
local result_type = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"

local copula = {}

local SCRAMBLINGS, SOBOL_DIMENSIONS = 8, 4096
local MOST_ENUMERATED = 7 -- groups; beyond this, orders are sampled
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

local Sample = {}
Sample.__index = Sample

local function new_sample(f, groups, n, start)
  local width = #f.inputs
  local self = { f = f, groups = groups, scores = draw_scores(f.inputs.correlation, n, start) }
  self.values, self.runs = setmetatable({}, { __mode = "k" }), 0
  self.none_known = { covariance = f.inputs.correlation, scores = {} }
  table.move(self.scores, width + 1, 2 * width, 1, self.none_known.scores)
  setmetatable(self, Sample)
  self.outputs = self:evaluate(lists.copy(self.scores, width))
  return self
end

function Sample:evaluate(scores)
  local columns = {}
  for input, z in ipairs(scores) do
    self.values[z] = self.values[z]
      or self.f.inputs.dists[input]:quantile((1 + (z * 0.5 ^ 0.5):erf() * (1 - 0x1p-52)) / 2)
    columns[input] = self.values[z]
  end
  self.runs = self.runs + #scores[1]
  return model.evaluate_finite(self.f, columns)
end

-- The state with one more group known.
function Sample:learn(state, group)
  local scores, covariance = lists.copy(state.scores), lists.copy(state.covariance)
  for input = 1, #scores do
    if (self.groups.of_input and self.groups.of_input[input] or input) == group then
      local pivot, gap = covariance[input], self.scores[input] - scores[input]
      for other, row in ipairs(covariance) do
        local slope = row[input] / pivot[input]
        if slope ~= 0 and scores[other] ~= self.scores[other] then
          scores[other] = other == input and self.scores[input] or scores[other] + slope * gap
          covariance[other] = {}
          for column, entry in ipairs(row) do
            covariance[other][column] = entry - slope * pivot[column]
          end
        end
      end
    end
  end
  return { scores = scores, covariance = covariance }
end

function Sample:loss(state)
  job.checkpoint()
  return ((self:evaluate(state.scores) - self.outputs) ^ 2):mean() / 2
end

-- Visits every set of known groups once, and adds its loss to every index that it is part of.
local function enumerate(sample, found, state, known, size, weights)
  local count = #sample.groups.names
  local loss = size == 0 and found.variance or size < count and sample:loss(state) or 0
  for group = 1, count do
    local inside = known >> group & 1 == 1
    found.shapley[group] = found.shapley[group]
      + (inside and -weights[size - 1] or weights[size]) * loss
    found.first[group] = inside and size == 1 and found.variance - loss or found.first[group]
    found.total[group] = not inside and size == count - 1 and loss or found.total[group]
    if known < 1 << group then
      enumerate(sample, found, sample:learn(state, group), known | 1 << group, size + 1, weights)
    end
  end
end

-- `state` knows all groups but those from `from` to `to`.
local function add_totals(sample, found, state, from, to)
  if from == to then
    found.total[from] = sample:loss(state)
    return
  end
  local middle = (from + to) // 2
  for _, half in ipairs { { from, middle, middle + 1, to }, { middle + 1, to, from, middle } } do
    local wider = state
    for group = half[1], half[2] do
      wider = sample:learn(wider, group)
    end
    add_totals(sample, found, wider, half[3], half[4])
  end
end

-- Rotations of a random order, which spread each group evenly over the places, and their reverses.
local function sample_orders(sample, found, start)
  local count = #sample.groups.names
  local orders = math.max(math.min(128 // count, count), 1)
  local order = inputs.numbered(1):sample(count, { seed = seed.derive(start, 1) }).x1:order()
  add_totals(sample, found, sample.none_known, 1, count)
  for group = 1, count do
    found.first[group] = found.variance - sample:loss(sample:learn(sample.none_known, group))
  end
  for turn = 0, 2 * orders - 1 do
    local shift = turn // 2 * count // orders
    local state, before = sample.none_known, found.variance
    for step = 1, count do
      local group =
        math.tointeger(order[(shift + (turn % 2 == 0 and step - 1 or -step)) % count + 1])
      state = sample:learn(state, group)
      local after = step < count and sample:loss(state) or 0
      found.shapley[group], before = found.shapley[group] + (before - after) / (2 * orders), after
    end
  end
end

local function variances(f, groups, n, start)
  local sample, count = new_sample(f, groups, n, start), #groups.names
  local found = { variance = sample:loss(sample.none_known), mean = sample.outputs:mean() }
  found.first, found.total, found.shapley = {}, {}, arrays.steps(count, 0, 0):list()
  if count > MOST_ENUMERATED then
    sample_orders(sample, found, start)
  else
    local weights = { [0] = 1 / count }
    for size = 1, count - 1 do
      weights[size] = weights[size - 1] * size / (count - size)
    end
    enumerate(sample, found, sample.none_known, 0, 0, weights)
  end
  found.runs = sample.runs
  return found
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
