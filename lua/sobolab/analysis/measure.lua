-- The fourth stage: each index as an estimate with an interval, in a result.
local drawn_shares = require "sobolab.analysis.measure.shares"
local estimates_of = require "sobolab.analysis.measure.estimates"
local fit = require "sobolab.analysis.fit"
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
---@field noise number the share that is noise, with `noise_lo` and `noise_hi`
---@field stochastic boolean repeated runs show noise
---@field held_out Array each row's prediction by a fit that did not see it
---@field race {name: string, error: number}[] the share of variance that each surrogate missed
---@field dependent boolean whether the indices are under the inputs' joint distribution
---@field tied {names: string[], total: number, total_lo: number, total_hi: number}[] the sets of
---inputs that depend on each other, each with the total index of the whole set
---@field verdict string[] the result in plain words
---@field status table<integer|string, string> each input's: "matters", "negligible" or "unknown"

local LEAST_NOISE = 0.01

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
---@return DrawnShares
return function(problem, ensemble, inference)
  local data, rows, dependence = problem.data, problem.rows, problem.dependence
  local drawn = drawn_shares(problem, ensemble, inference)
  local shares = estimates_of(problem, ensemble, inference, drawn)
  local unexplained = ensemble.held_out.unexplained
  if ensemble.is_named and not dependence and unexplained > 0.02 then
    table.insert(
      rows.notes,
      "The indices are shares of this surrogate's own variance, which leaves out what is \z
        unexplained. The intervals are for the true shares."
    )
  end
  local fitted, held_out = fit.model(ensemble, data.inputs), fit.held_out(ensemble)
  if dependence and not (dependence.assumed or data.inputs.correlation) then
    fitted.fitted_to_dependent = true
  end
  local analysis = result.new({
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
    variance = shares.variance,
    q2 = ensemble.held_out.q2,
    unexplained = unexplained,
    noise = shares.noise.value,
    noise_lo = shares.noise.low,
    noise_hi = shares.noise.high,
    stochastic = rows.noise ~= nil and shares.noise.value >= LEAST_NOISE,
    informative = ensemble.held_out.informative,
    forecast = shares.forecast,
    dependent = dependence and dependence.dependent or false,
    tied = shares.tied,
    notes = rows.notes,
  }, of_all_inputs(problem, shares)) --[[@as Analysis]]
  return analysis, drawn
end
