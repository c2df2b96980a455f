-- A run on a function: at each size, every surrogate is fitted to the same replicate samples.
local arrays = require "sobolab.bind.array"
local code = require "sobolab.ui.dashboard.code"
local exact = require "sobolab.measures.exact"
local failure = require "sobolab.base.failure"
local index_error = require "sobolab.measures.index_error"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local result_type = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local settings = require "sobolab.ui.dashboard.settings"
local sobol = require "sobolab.measures.sobol"
local stages = require "sobolab.analysis.stages"
local surrogate = require "sobolab.models.surrogate"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"

---@class Contender a way to get indices
---@field label string
---@field color string
---@field choice? ModelChoice none for an estimator that runs the function itself

---@class Trial one contender at one size
---@field indices? Indices with intervals if it has them
---@field q2? number
---@field model_errors? Array one for each replicate
---@field problem? string why there are no indices

---@class Fit the first replicate's surrogate, with what it was fitted to and judged on
---@field surrogate Model
---@field data Training
---@field held_out Training
---@field predicted Array
---@field effects? Effect[] the curves that an analysis found

---@class Run this, or of_table.lua
---@field title string
---@field inputs Inputs
---@field contenders Contender[]
---@field second_error string what `errors` measures besides the model's error
---@field truth? Indices
---@field scaled? boolean every contender is additive, so all aim at the true S rescaled to sum to 1
local Run = {}
Run.__index = Run

local TOLERANCE = 0.02 -- of indices that have to be sampled
local QUICK = 0.05 -- seconds a fit

---Surrogates of one kind and degree are told apart by their other options, or else by a number.
---@param choices ModelChoice[]
---@return string[]
local function labels_of(choices)
  local plain, labels = lists.map(choices, settings.label), {}
  for position, choice in ipairs(choices) do
    local own = {}
    for other, rival in ipairs(choices) do
      if plain[other] == plain[position] then
        maps.update(own, code.changes(rival.options, choice.options))
      end
    end
    local label = plain[position] .. (next(own) and " " .. code.fields(own):gsub(" = ", "=") or "")
    labels[position] = lists.find(labels, label) and ("%s (%d)"):format(label, position) or label
  end
  return labels
end

local function new(chosen)
  local self = setmetatable({ settings = chosen, fn = chosen.fn, pools = {}, fits = {} }, Run)
  self.title, self.inputs, self.contenders = self.fn.title, self.fn.inputs, {}
  self.second_error, self.quick = "index error", {}
  self.scaled = not chosen.estimator
  for position, label in ipairs(labels_of(chosen.models)) do
    local choice = chosen.models[position]
    local is_additive = settings.kind_of(choice.name).is_additive
    self.scaled = self.scaled and is_additive and is_additive(choice.options)
    self.contenders[position] = { label = label, choice = choice }
  end
  self.first_only = self.scaled
  table.insert(self.contenders, chosen.estimator and { label = chosen.estimator })
  return self
end

---Finds the true indices, which may take long.
function Run:prepare()
  if self.settings.no_truth or self.inputs.correlation then
    return
  end
  -- Listing the pairs of hundreds of inputs, as f:truth() does, would hold up the keys.
  local brief = #self.inputs > 100
    and exact.applies(self.fn)
    and exact.indices(self.fn, { brief = true })
  self.truth = brief and brief.rounding <= exact.MOST_ROUNDING and brief or self.fn:truth()
end

local function as_training(self, columns)
  local y = table.remove(columns)
  return training.new(self.inputs, columns, y, self.fn.output)
end

-- Random and Sobol' samples grow, so no row is run twice. A Latin hypercube cannot.
local function sample(self, replicate, n)
  local design, pool = self.settings.design, self.pools[replicate] or {}
  local options = { design = design, seed = seed.derive(self.settings.seed, replicate) }
  local had, columns = pool[1] and #pool[1] or 0, {}
  if design == "lhs" then
    pool = self.fn:sample(n, options).columns
  elseif n > had then
    options.skip = had
    local more = self.fn:sample(n - had, options).columns
    for position, column in ipairs(pool) do
      more[position] = column:concat(more[position])
    end
    pool, self.pools[replicate] = more, more
  end
  for position, column in ipairs(pool) do
    columns[position] = #column == n and column or column:slice(1, n)
  end
  return as_training(self, columns)
end

local function held_out(self)
  if not self.held_out then
    local options = { seed = seed.derive(self.settings.seed, 0), design = "lhs" }
    local rows = self.fn:sample(self.fn.handle and 4000 or 500, options)
    local data = as_training(self, lists.copy(rows.columns))
    self.noiseless = (self.fn.noise or 0) > 0 and model.evaluate(self.fn, data.x) or data.y
    if self.noiseless:min() == self.noiseless:max() then
      failure.raise("%s is constant, so there is no variance to share out", self.title)
    end
    self.held_out = data
  end
  return self.held_out
end

-- Quick fits run side by side. Slow ones take turns, since a batch would hold up the panels' jobs.
local function fit_each(self, choice, samples)
  local started, requests, models = job.now(), {}, {}
  for replicate, data in ipairs(samples) do
    local own_seed = seed.derive(self.settings.seed, -replicate)
    local options = settings.with(choice.options, { seed = own_seed })
    if self.quick[choice] then
      requests[replicate] = { name = choice.name, data = data, options = options }
    else
      models[replicate] = choice.name == "auto" and stages.best_fit(data, options)
        or surrogate.fit(choice.name, data, options)
    end
  end
  models = requests[1] and surrogate.fit_all(requests) or models
  self.quick[choice] = choice.name ~= "auto" and job.now() - started < QUICK * #samples
  return models
end

-- The mean of the replicates' indices, with their range in place of an interval.
local function pooled(found)
  local fields = { names = found[1].names, title = found[1].title, pairs = found[1].pairs }
  local estimates = {}
  for _, key in ipairs { "first", found[1].total and "total" } do
    local means, lows, highs = {}, {}, {}
    for position = 1, #fields.names do
      local sum, low, high = 0, math.huge, -math.huge
      for _, replicate in ipairs(found) do
        local share = replicate[key][position]
        sum, low, high = sum + share, math.min(low, share), math.max(high, share)
      end
      means[position], lows[position], highs[position] = sum / #found, low, high
    end
    estimates[key] = #found > 1 and { value = means, low = lows, high = highs } or { value = means }
  end
  -- One more replicate falls within the range of R others with probability (R - 1) / (R + 1).
  fields.level = math.floor(100 * (#found - 1) / (#found + 1) + 0.5) / 100
  fields.method = "mean of " .. text.count(#found, "replicate")
  fields.interval = "the range of " .. text.count(#found, "replicate")
  fields.notes = { #found > 1 and "Each interval is the range of the replicates." or nil }
  return result_type.new(fields, estimates)
end

local function outcome_of(found, problem)
  local outcome = { indices = found[1] and pooled(found), replicates = {}, problem = problem }
  for position, replicate in ipairs(found) do
    outcome.replicates[position] =
      { names = replicate.names, first = replicate.first, total = replicate.total }
  end
  return outcome
end

local function judge_surrogates(self, models)
  local test, errors, found, problem = held_out(self), {}, {}, nil
  local size, missed = (self.noiseless ^ 2):mean(), 0
  for replicate, fitted in ipairs(models) do
    local predicted = model.evaluate(fitted, test.x)
    errors[replicate] = math.sqrt(((predicted - self.noiseless) ^ 2):mean() / size)
    missed = missed + ((predicted - test.y) ^ 2):mean() / #models
    local options = { tolerance = TOLERANCE, seed = self.settings.seed }
    local known, shares = failure.try(sobol, fitted, options) -- a fit may be constant
    job.raise_interrupt()
    found[#found + 1], problem = known and shares or nil, not known and shares.message or problem
  end
  local outcome = outcome_of(found, problem)
  outcome.model_errors, outcome.q2 = arrays.new(errors), 1 - missed / test.y:variance()
  return outcome
end

-- The estimator gets as many runs of the function as the surrogates do.
local function judge_estimator(self, n)
  local chosen, found = self.settings, {}
  local options = { method = chosen.estimator, n = 32, seed = 1, design = "random" }
  if not self.runs_a_row then
    local pilot = sobol(self.fn, options)
    self.runs_a_row, self.first_only = pilot.runs / options.n, self.first_only or not pilot.total
  end
  options.n = math.floor(n / self.runs_a_row)
  if chosen.design == "sobol" then
    options.design, options.scramblings = "sobol", 1
  end
  for replicate = 1, options.n >= 4 and chosen.replicates or 0 do
    options.seed = seed.derive(chosen.seed, replicate)
    found[replicate] = sobol(self.fn, options)
  end
  return outcome_of(
    found,
    ("%s needs %d runs"):format(chosen.estimator, 4 * math.ceil(self.runs_a_row))
  )
end

-- Sums of products are small, and are all kept. Of a forest, only the one last wanted is.
local function keep(self, contender, n, fitted)
  local kept = exact.applies(fitted) and self.fits[contender] or {}
  self.fits[contender], kept[n] = kept, fitted
end

---@param n integer
---@return Trial[] one for each contender
function Run:compute(n)
  local samples, outcomes = {}, {}
  held_out(self)
  for replicate = 1, self.settings.replicates do
    samples[replicate] = sample(self, replicate, n)
  end
  for position, contender in ipairs(self.contenders) do
    local models = contender.choice and fit_each(self, contender.choice, samples)
    outcomes[position] = models and judge_surrogates(self, models) or judge_estimator(self, n)
    if models then
      keep(self, contender, n, models[1])
    end
  end
  return outcomes
end

---@param contender Contender a surrogate
---@param n integer a size that has been computed
---@return Fit
function Run:fit(contender, n)
  local data = sample(self, 1, n)
  local fitted = self.fits[contender][n] or fit_each(self, contender.choice, { data })[1]
  keep(self, contender, n, fitted)
  local test = held_out(self)
  return {
    surrogate = fitted,
    data = data,
    held_out = test,
    predicted = model.evaluate(fitted, test.x),
  }
end

---The index error of each replicate, once the truth is known. All contenders are judged against
---the same truth: if any lacks total indices, on the first alone.
---@param _ Contender
---@param outcome Trial
---@return Array?
function Run:errors(_, outcome)
  if self.truth and outcome.indices and not outcome.index_errors then
    local errors = {}
    local options = { scaled = self.scaled, of = self.first_only and "first" or "both" }
    for position, found in ipairs(outcome.replicates) do
      errors[position] = index_error(found, self.truth, options)
    end
    outcome.index_errors = arrays.new(errors)
  end
  return outcome.index_errors
end

return new
