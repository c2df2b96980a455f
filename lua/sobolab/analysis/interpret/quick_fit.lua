-- How well some columns predict another, by small fits on held-out rows.
local cross_validation = require "sobolab.models.cross_validation"
local distribution = require "sobolab.data.distribution"
local exact = require "sobolab.measures.exact"
local inputs = require "sobolab.data.inputs"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

---@class QuickFit
---@field q2 number the share of variance predicted on held-out rows
---@field shares number[] each predictor's total index in the fit

local FOLDS, ROWS_FOR_ONE_FOLD, FEW_ROWS = 4, 300, 100
local WELL_EXPLAINED = 0.99

---Splines follow curves and pairs. A plane does better with many weak predictors and few rows.
---@param rows integer
---@return Candidate[]
local function candidates(rows)
  local splines = { degree = 2, max_terms = 41, threshold = 2e-4 }
  splines.endspan = rows < FEW_ROWS and 3 or nil
  return { { name = "mars", options = splines }, { name = "chaos", options = { degree = 1 } } }
end

---@param data Training
---@param fold_of Array
---@param count integer folds to hold out
---@return QuickFit
local function best_fit(data, fold_of, count)
  local folds = cross_validation.new(
    data,
    { count = count, seed = 1, held_in = fold_of, fitted_unless = fold_of }
  )
  local best = folds:rank(candidates(data.rows), count)[1]
  local q2 = 1 - best.square / (folds:residuals() ^ 2):mean()
  local found = q2 > 0 and exact.indices(folds.fits[best.candidate][1], { brief = true })
  return { q2 = found and q2 or 0, shares = found and found.total or {} }
end

---The column is fitted as it is, and as ranks, which tame a long tail or a wild value.
---@param names string[]
---@param x Array[]
---@param y Array
---@param clusters Array each row's, from 1; at least four
---@return QuickFit
return function(names, x, y, clusters)
  local given = inputs.new(names, distribution.of_columns(x))
  local fold_of = units.deal(clusters, FOLDS, #y, 1)
  local count = clusters:max() < ROWS_FOR_ONE_FOLD and FOLDS or 1
  local plain = best_fit(training.new(given, x, y), fold_of, count)
  if plain.q2 >= WELL_EXPLAINED then
    return plain
  end
  local ranked = best_fit(training.new(given, x, y:ranks()), fold_of, count)
  return ranked.q2 > plain.q2 and ranked or plain
end
