-- The analysis of one output: each input's share of its variance, with intervals and a verdict.
local check = require "sobolab.base.check"
local declared = require "sobolab.analysis.interpret.declared"
local estimate = require "sobolab.analysis.measure.independent"
local evidence = require "sobolab.analysis.infer.evidence"
local failure = require "sobolab.base.failure"
local indices = require "sobolab.measures.result"
local job = require "sobolab.base.job"
local joint = require "sobolab.analysis.infer.joint"
local lists = require "sobolab.base.lists"
local race = require "sobolab.analysis.fit.selection"
local rows_of = require "sobolab.analysis.interpret.rows"
local seed = require "sobolab.base.seed"
local surrogate = require "sobolab.models.surrogate"
local ties = require "sobolab.analysis.interpret.dependence"
local verdict = require "sobolab.result.verdict"

local analysis = {}

---@class Analysis: Indices estimates of each input's true share of the variance of an output
---@field output string
---@field rows integer
---@field model string the surrogate's kind, or "blend"
---@field surrogate Model
---@field q2 number the share of variance predicted on held-out rows
---@field unexplained number the share left to noise and to what the surrogate misses
---@field held_out Array each row's prediction by a fit that did not see it
---@field race {name: string, error: number}[] the share of variance that each surrogate missed
---@field dependent boolean whether the indices are under the inputs' joint distribution
---@field tied {names: string[], total: number, total_lo: number, total_hi: number}[] the sets of
---inputs that depend on each other, each with the total index of the whole set
---@field verdict string[] the result in plain words

analysis.check_model = check.choice { "auto", table.unpack(surrogate.names) }

-- What each result was fitted with, for `like`.
local fields_of = setmetatable({}, { __mode = "k" })

-- Each input's Shapley effect takes the same part of its interactions as in the guide.
local function add_interactions(shares, guide)
  shares.shapley, shares.shapley_lo, shares.shapley_hi, shares.pairs = {}, {}, {}, guide.pairs
  for group = 1, #shares.first do
    local shared = guide.total[group] - guide.first[group]
    local part = shared > 1e-9 and (guide.shapley[group] - guide.first[group]) / shared or 0.5
    for _, ending in ipairs { "", "_lo", "_hi" } do
      local first, total = shares["first" .. ending][group], shares["total" .. ending][group]
      shares["shapley" .. ending][group] = first + part * (total - first)
    end
  end
end

local function scale_pairs(shares, scale)
  for _, pair in ipairs(shares.pairs or {}) do
    pair.second = pair.second * scale
  end
end

-- A named surrogate reports its own indices, inside intervals that are still for the true ones.
local function take_own_shares(shares, whole)
  for _, kind in ipairs { "first", "total" } do
    for group, part in ipairs(whole[kind]) do
      local own = whole.variance > 0 and math.min(part / whole.variance, 1) or 0
      own = kind == "total" and math.max(own, shares.first[group]) or own
      shares[kind][group] = own
      shares[kind .. "_lo"][group] = math.min(shares[kind .. "_lo"][group], own)
      shares[kind .. "_hi"][group] = math.max(shares[kind .. "_hi"][group], own)
    end
  end
end

-- Constant inputs come back, with index 0.
local function spread(shares, analysed, names, fields)
  local position_of = lists.positions(analysed)
  for _, key in ipairs(indices.SHARES) do
    fields[key] = {}
    for position, name in ipairs(names) do
      fields[key][position] = shares[key][position_of[name]] or 0.0
    end
  end
  return fields
end

local function cross_fit(rows, weights, options)
  local name = options.model or options.degree and "mars" or "auto"
  local like = fields_of[options.like]
  local field = like and like.names == table.concat(rows.data.inputs.names, "\0") and like.field
    or nil
  local settings =
    { model = name, degree = options.degree, seed = seed.draw(options.seed), field = field }
  if options.degree and not (name ~= "auto" and surrogate.kind(name).options.degree) then
    failure.raise("the %s model has no degree", name)
  end
  return race.run(rows, settings, weights), name
end

local function independent_shares(outcome, weights, name, level)
  local found, guide = evidence.gather(outcome, weights)
  local shares = estimate.shares(found, level)
  if name ~= "auto" then
    take_own_shares(shares, found.whole)
    table.insert(
      outcome.folds.rows.notes,
      shares.unexplained > 0.02
          and "The indices are shares of this surrogate's own variance, which leaves out what is \z
            unexplained. The intervals are for the true shares."
        or nil
    )
  end
  add_interactions(shares, guide)
  scale_pairs(shares, name == "auto" and math.min(guide.variance / shares.variance, 1) or 1)
  return shares
end

---The surrogate that `analyze` would use.
---@param data Training
---@param options {seed?: integer}
---@return Model
function analysis.fit(data, options)
  local rows = rows_of.prepare(data)
  local outcome = cross_fit(rows, declared.weights(rows), options)
  local fitted, residuals = race.model(outcome, data.inputs), outcome.residuals
  fitted.q2 = 1
    - (residuals ^ 2):sum() / (outcome.folds:residuals(nil, outcome.folds.count) ^ 2):sum()
  fitted.race = outcome.scores
  return fitted
end

---`like`, an earlier result for the same inputs, skips the race and uses its surrogates.
---@param data Training
---@param options? {model?: string, degree?: integer, level?: number, seed?: integer,
---dependent?: boolean|"auto", like?: Analysis}
---@return Analysis
function analysis.run(data, options)
  options = options or {}
  local stage <close> = job.stage("analysing " .. data.name)
  local rows, level = rows_of.prepare(data), options.level or 0.95
  local weights = declared.weights(rows)
  local tied = ties.decide(rows, options.dependent, weights ~= nil)
  local outcome, name = cross_fit(rows, weights, options)
  stage.fraction = tied and 0.5 or 0.8
  local shares = tied and joint.shares(outcome, tied, level)
    or independent_shares(outcome, weights, name, level)

  local fitted = race.model(outcome, data.inputs)
  fitted.fitted_to_dependent = tied and not tied.assumed and not data.inputs.correlation or nil
  local held_out = rows.data.y - outcome.folds:in_row_order(outcome.residuals)
  local result =
    indices.new(spread(shares, rows.data.inputs.groups.names, data.inputs.groups.names, {
      names = data.inputs.groups.names,
      title = data.name,
      method = fitted.title,
      output = data.name,
      rows = data.rows,
      level = level,
      model = fitted.parts and #fitted.parts == 1 and fitted.parts[1].kind or fitted.kind,
      surrogate = fitted,
      data = data,
      held_out = rows.of_original and held_out:take(rows.of_original) or held_out,
      race = outcome.scores,
      pairs = shares.pairs,
      mean = data.y:mean(),
      variance = shares.variance,
      q2 = shares.q2,
      unexplained = shares.unexplained,
      forecast = shares.forecast,
      dependent = tied and tied.dependent or false,
      tied = shares.tied or {},
      notes = rows.notes,
    }))
  result.verdict = verdict.of(result, shares.informative)
  local field = {}
  for position, member in ipairs(outcome.members) do
    field[position] = member.entrant
  end
  fields_of[result] = field[1]
    and { field = field, names = table.concat(rows.data.inputs.names, "\0") }
  return result
end

return analysis
