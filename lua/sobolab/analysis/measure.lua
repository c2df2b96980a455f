-- The fourth stage: each index as an estimate with an interval, in a result.
local dependent_shares = require "sobolab.analysis.measure.dependent"
local fit = require "sobolab.analysis.fit"
local independent = require "sobolab.analysis.measure.independent"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local result = require "sobolab.measures.result"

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

---@class Shares of the inputs that vary
---@field first Estimate
---@field total Estimate
---@field shapley Estimate
---@field pairs? {names: string[], second: number}[]
---@field tied? table[]
---@field variance number
---@field q2 number
---@field unexplained number
---@field informative boolean whether the fit beats the mean beyond chance
---@field forecast table how the widest interval would shrink with more rows

---Each input's Shapley effect takes the same part of its interactions as in the reference fit.
---@param shares Shares
---@param reference Indices
---@return Estimate
local function shapley_between(shares, reference)
  local first, total = shares.first, shares.total
  return measure.collect(#first.value, function(group)
    local shared = reference.total[group] - reference.first[group]
    local part = shared > 1e-9 and (reference.shapley[group] - reference.first[group]) / shared
      or 0.5
    return first.value[group] + part * (total.value[group] - first.value[group]),
      first.low[group] + part * (total.low[group] - first.low[group]),
      first.high[group] + part * (total.high[group] - first.high[group])
  end)
end

---A named surrogate reports its own indices, inside intervals that are still for the true ones.
---@param shares Shares
---@param whole Variances
local function take_own_shares(shares, whole)
  for _, key in ipairs { "first", "total" } do
    local estimate = shares[key]
    for group, part in ipairs(whole[key]) do
      local own = whole.variance > 0 and math.min(part / whole.variance, 1) or 0
      if key == "total" then
        own = math.max(own, shares.first.value[group])
      end
      estimate.value[group] = own
      estimate.low[group] = math.min(estimate.low[group], own)
      estimate.high[group] = math.max(estimate.high[group], own)
    end
  end
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@return Shares
local function independent_shares(problem, ensemble, inference)
  local shares, reference =
    independent.shares(inference.evidence, problem.level), inference.reference
  ---@cast reference -nil
  local scale = 1
  if ensemble.is_named then
    take_own_shares(shares, inference.evidence.whole)
  else
    scale = math.min(reference.variance / shares.variance, 1)
  end
  if ensemble.is_named and shares.unexplained > 0.02 then
    table.insert(
      problem.rows.notes,
      "The indices are shares of this surrogate's own variance, which leaves out what is \z
        unexplained. The intervals are for the true shares."
    )
  end
  shares.shapley, shares.pairs = shapley_between(shares, reference), reference.pairs
  for _, pair in ipairs(shares.pairs or {}) do
    pair.second = pair.second * scale
  end
  return shares
end

---Constant inputs come back, with index 0.
---@param problem Problem
---@param shares Shares
---@return table<string, Estimate>
local function of_all_inputs(problem, shares)
  local position_of = lists.positions(problem.rows.data.inputs.groups.names)
  local names, estimates = problem.data.inputs.groups.names, {}
  for _, key in ipairs { "first", "total", "shapley" } do
    estimates[key] = measure.collect(#names, function(position)
      local own, found = position_of[names[position]], shares[key]
      return found.value[own] or 0.0, found.low[own] or 0.0, found.high[own] or 0.0
    end)
  end
  return estimates
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@return Analysis analysis still without its verdict
return function(problem, ensemble, inference)
  local data, rows, dependence = problem.data, problem.rows, problem.dependence
  local shares = dependence and dependent_shares(inference.evidence, ensemble, dependence)
    or independent_shares(problem, ensemble, inference)
  local fitted, held_out = fit.model(ensemble, data.inputs), fit.held_out(ensemble)
  if dependence and not (dependence.assumed or data.inputs.correlation) then
    fitted.fitted_to_dependent = true
  end
  return result.new({
    names = data.inputs.groups.names,
    title = data.name,
    method = fitted.title,
    output = data.name,
    rows = data.rows,
    level = problem.level,
    model = fitted.parts and #fitted.parts == 1 and fitted.parts[1].kind or fitted.kind,
    surrogate = fitted,
    data = data,
    held_out = rows.of_original and held_out:take(rows.of_original) or held_out,
    race = fit.errors(ensemble),
    pairs = shares.pairs,
    mean = data.y:mean(),
    variance = shares.variance,
    q2 = shares.q2,
    unexplained = shares.unexplained,
    informative = shares.informative,
    forecast = shares.forecast,
    dependent = dependence and dependence.dependent or false,
    tied = shares.tied or {},
    notes = rows.notes,
  }, of_all_inputs(problem, shares)) --[[@as Analysis]]
end
