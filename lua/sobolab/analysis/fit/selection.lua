-- Races surrogates on held-out rows, drops losers early, and blends those that finish.
local array = require "sobolab.data.array"
local blend = require("sobolab.bind.model").blend
local entrants = require "sobolab.analysis.fit.candidates"
local folds = require "sobolab.models.cross_validation"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local surrogate = require "sobolab.models.surrogate"
local text = require "sobolab.base.text"

local race = {}

---@class Outcome
---@field folds Folds
---@field members {entrant: Entrant, weight: number}[] heaviest first; the mean takes what is left
---@field guide Entrant the best sum of products, whose exact effects steer the intervals
---@field residuals Array the blend's, held out, fold after fold
---@field first_heat {entrant: Entrant, square: number}[] mean squared errors on the first fold
---@field scores {name: string, error: number}[] each entrant's share of variance missed, best first

local EXACT = 5e-9 -- share of variance missed, over the rows: the indices are then good to 1e-4
local LEAST_WEIGHT = 0.04

local function finite(value)
  return value == value and value or math.huge
end

-- Fits the first `count` folds, and returns the entrants' errors there, least first.
local function heat(dealt, field, count)
  dealt:fit(field, lists.up_to(count))
  local results = {}
  for position, entrant in ipairs(field) do
    local r = dealt:residuals(entrant, count)
    results[position] = {
      entrant = entrant,
      position = position,
      square = finite((r * r):mean()),
      absolute = finite(r:abs():mean()),
    }
  end
  table.sort(results, function(a, b)
    return a.square < b.square or a.square == b.square and a.position < b.position
  end)
  return results
end

-- Those within `factor` of the best, in the mean square or in the mean absolute error, which a few
-- rows cannot sway. They keep the field's order.
local function survivors(results, factor, most)
  local least_absolute, kept = math.huge, {}
  for _, result in ipairs(results) do
    least_absolute = math.min(least_absolute, result.absolute)
  end
  for _, result in ipairs(results) do
    local close = result.square <= factor * results[1].square
      or result.absolute ^ 2 <= factor / 2 * least_absolute ^ 2
    kept[#kept + 1] = close and #kept < most and result or nil
  end
  table.sort(kept, function(a, b)
    return a.position < b.position
  end)
  for position, result in ipairs(kept) do
    kept[position] = result.entrant
  end
  return kept
end

-- The weights, at least 0 and with sum 1, that minimise w' G w: weight moves between pairs in turn.
local function best_weights(gram, allowed)
  local weights = {}
  for i = 1, #gram do
    weights[i] = i == allowed[1] and 1 or 0
  end
  for _ = 1, 50 do
    for _, i in ipairs(allowed) do
      for _, j in ipairs(allowed) do
        local slope, curvature = 0, gram[i][i] + gram[j][j] - 2 * gram[i][j]
        for k, weight in ipairs(weights) do
          slope = slope + weight * (gram[j][k] - gram[i][k])
        end
        local moved = i ~= j
            and curvature > 0
            and math.max(math.min(slope / curvature, weights[j]), 0)
          or 0
        weights[i], weights[j] = weights[i] + moved, weights[j] - moved
      end
    end
  end
  return weights
end

-- Stacking (Breiman, 1996). The mean takes part, so no blend is worse than it.
local function stack(dealt, field, row_weights)
  local residuals, gram = {}, {}
  for i = 1, #field + 1 do
    residuals[i], gram[i] = dealt:residuals(field[i], dealt.count), {}
    for j = 1, i do
      gram[i][j] = (residuals[i] * residuals[j] * (row_weights or 1)):mean()
      gram[j][i] = gram[i][j]
    end
  end
  local allowed = {}
  for i, weight in ipairs(best_weights(gram, lists.up_to(#gram))) do
    allowed[#allowed + 1] = weight >= LEAST_WEIGHT and i or nil
  end
  local members, blended = {}, 0
  for i, weight in ipairs(best_weights(gram, allowed)) do
    blended = weight > 0 and blended + weight * residuals[i] or blended
    members[#members + 1] = weight > 0
        and field[i]
        and { entrant = field[i], weight = weight, position = i }
      or nil
  end
  table.sort(members, function(a, b)
    return a.weight > b.weight or a.weight == b.weight and a.position < b.position
  end)
  return members, blended
end

local function is_products(dealt, entrant)
  return model.is_products(dealt.fits[entrant][1])
end

-- No held-out row has tested the fit to all rows. Should it stray from the folds' fits by more than
-- they miss, it has met a bad optimum, and the best of them takes its place.
local function vet_whole_fit(dealt, entrant)
  local fits, names, columns = dealt.fits[entrant], dealt.rows.data.inputs.names, dealt:fresh()
  local whole, missed =
    folds.predict(fits[folds.WHOLE], names, columns),
    (dealt:residuals(entrant, dealt.count) ^ 2):mean()
  local nearest, best, least = math.huge, nil, math.huge
  for fold = 1, dealt.count do
    nearest =
      math.min(nearest, finite(((whole - folds.predict(fits[fold], names, columns)) ^ 2):mean()))
    local own = (dealt.predicted[entrant][fold] ^ 2):mean()
    best, least = own < least and fits[fold] or best, math.min(own, least)
  end
  if nearest > 30 * missed + 1e-6 * whole:variance() then
    fits[folds.WHOLE] = best
  end
end

-- A spike too narrow for any row to meet still shows in a fit's exact variance. Such a fit gives
-- way to the one with the median variance.
local function replace_spiked_fits(dealt, entrant)
  local fits, variances = dealt.fits[entrant], {}
  for fold = folds.WHOLE, dealt.count do
    local s = folds.exact_indices(fits[fold])
    if not s then
      return
    end
    variances[fold + 1] = s.variance
  end
  variances = array.check(variances, "variances")
  local middle = variances:order()[#variances // 2]
  local usual, sound = variances[middle], fits[middle - 1]
  local missed = (dealt:residuals(entrant, dealt.count) ^ 2):mean()
  local slack = 6 * (variances - usual):abs():median()
    + missed
    + 4 * math.sqrt(usual * missed / dealt.rows.unit_count)
  for fold = folds.WHOLE, dealt.count do
    fits[fold] = variances[fold + 1] > usual + slack and sound or fits[fold]
  end
end

-- An entrant that remembers its fits, so that it may start from them on a similar output.
local function heir(dealt, entrant)
  local fits = dealt.fits[entrant]
  local own = entrant.inherits and entrant
    or {
      name = entrant.name,
      options = entrant.options,
      frozen = entrant.frozen,
      widest = entrant.widest,
    }
  own.searched = (dealt:residuals(entrant, dealt.count) ^ 2):mean() / dealt.rows.data.y:variance()
  own.inherits, dealt.fits[own] = { key = dealt.key, fits = fits }, fits
  return own
end

local function finish(dealt, members, residuals, results)
  local outcome =
    { folds = dealt, members = members, residuals = residuals, scores = {}, first_heat = results }
  local fitted, baseline = {}, (dealt:residuals(nil, 1) ^ 2):mean()
  for position, member in ipairs(members) do
    fitted[position] = member.entrant
    outcome.guide = outcome.guide or is_products(dealt, member.entrant) and member.entrant or nil
  end
  for position, result in ipairs(results) do
    outcome.scores[position] =
      { name = dealt.fits[result.entrant][1].title, error = result.square / baseline }
    outcome.guide = outcome.guide or is_products(dealt, result.entrant) and result.entrant or nil
  end
  outcome.guide = outcome.guide or entrants.screens[1]
  dealt:fit(
    lists.concat(fitted, { outcome.guide }),
    { folds.WHOLE, table.unpack(lists.up_to(dealt.count)) }
  )
  for _, member in ipairs(members) do
    vet_whole_fit(dealt, member.entrant)
    replace_spiked_fits(dealt, member.entrant)
    member.entrant = heir(dealt, member.entrant)
    member.entrant.weight = member.weight
  end
  return outcome
end

local function is_exact(dealt, result)
  return result.square
    < math.min(EXACT * dealt.rows.unit_count, 1e-4) * dealt.rows.data.y:variance()
end

local function race_all(dealt, row_weights, stage)
  local results = heat(dealt, entrants.quick, 1)
  local leader = { results[1].entrant }
  if is_exact(dealt, results[1]) and is_exact(dealt, heat(dealt, leader, dealt.count)[1]) then
    local members, residuals = stack(dealt, leader, row_weights)
    return finish(dealt, members, residuals, results)
  end
  results = heat(dealt, lists.concat(entrants.slow(dealt.rows.data.inputs), entrants.quick), 1)
  stage.fraction = 0.3
  local few = dealt.held[1].rows < 40
  local field = survivors(results, few and 10 or 5, few and 6 or 4)
  field = survivors(heat(dealt, field, 2), few and 5 or 3, 3)
  stage.fraction = 0.5
  local final = heat(dealt, field, dealt.count)
  for _, result in ipairs(results) do -- a leader that stumbled late lets the next ones back in
    local out = not dealt.fits[result.entrant][dealt.count]
    if out and result.square < final[1].square / 2 then
      final = heat(dealt, lists.concat(field, { result.entrant }), dealt.count)
      break
    end
  end
  field = survivors(final, 1e6, 4) -- any that failed outright go
  stage.fraction = 0.85
  local members, residuals = stack(dealt, field, row_weights)
  return finish(dealt, members, residuals, results)
end

-- MARS of each degree, at the size that the held-out rows like best.
local function tuned_mars(dealt, degrees)
  local best, least
  for _, degree in ipairs(degrees) do
    local plain = entrants.mars(degree)
    local function options(data, fold)
      local given = plain.options(data)
      given.validation = dealt.held[fold]
      return given
    end
    local traced = { name = "mars", options = options }
    dealt:fit({ traced }, lists.up_to(dealt.count))
    for size = 1, options(dealt:training(folds.WHOLE)).max_terms do
      local sum = 0
      for _, fitted in ipairs(dealt.fits[traced]) do
        sum = sum + fitted.path[math.min(size, #fitted.path)].error
      end
      if not least or sum < least * (degree > best.degree and 0.98 or 1) then
        best, least = options(dealt:training(folds.WHOLE)), sum
        best.terms = size
      end
    end
  end
  return { name = "mars", options = best }
end

local function run_one(dealt, name, degree)
  local entrant = name == "mars" and tuned_mars(dealt, degree and { degree } or { 1, 2, 3, 4 })
    or { name = name, options = { degree = surrogate.kind(name).options.degree and degree } }
  local results = heat(dealt, { entrant }, dealt.count)
  return finish(
    dealt,
    { { entrant = entrant, weight = 1 } },
    dealt:residuals(entrant, dealt.count),
    results
  )
end

-- Another output's members again. They first keep their structure and are only solved anew, which
-- is far cheaper, and search again if that misses much more than their last search did.
local function run_like(dealt, earlier, row_weights)
  local field = { earlier[1], earlier[2] and earlier[2].weight > 0.25 and earlier[2] or nil }
  local searched, frozen = field[1].searched, {}
  for position, entrant in ipairs(field) do
    frozen[position] = entrant.frozen
        and entrant.inherits.key == dealt.key
        and {
          name = entrant.name,
          widest = entrant.widest,
          options = entrant.frozen,
          inherits = entrant.inherits,
        }
      or entrant
  end
  local allowed = searched + math.min(searched, 0.005) + 10 * EXACT * dealt.rows.unit_count
  if heat(dealt, frozen, dealt.count)[1].square < allowed * dealt.rows.data.y:variance() then
    field = frozen
  end
  local results = heat(dealt, field, 1)
  dealt:fit(field, lists.up_to(dealt.count))
  local members, residuals = stack(dealt, field, row_weights)
  return finish(dealt, members, residuals, results)
end

---@param rows Rows
---@param options {model?: string, degree?: integer, seed: integer, field?: Entrant[]}
---@param row_weights? Array
---@return Outcome
function race.run(rows, options, row_weights)
  local stage <close> = job.stage("fitting surrogates")
  local dealt = folds.deal(rows, options.seed, entrants.screens)
  row_weights = row_weights and row_weights:take(dealt.order)
  if (options.model or "auto") ~= "auto" then
    return run_one(dealt, options.model, options.degree)
  end
  return options.field and run_like(dealt, options.field, row_weights)
    or race_all(dealt, row_weights, stage)
end

---The blend of the members' fits to all rows, as a model of `given`, which may hold more inputs.
---@param outcome Outcome
---@param given Inputs
---@return Model
function race.model(outcome, given)
  local data = outcome.folds:training(folds.WHOLE)
  local parts, weights, described, titles, rest = {}, {}, {}, {}, 1
  for position, member in ipairs(outcome.members) do
    local fitted = outcome.folds.fits[member.entrant][folds.WHOLE]
    parts[position], weights[position], rest = fitted, member.weight, rest - member.weight
    described[position] = { kind = fitted.kind, title = fitted.title, weight = member.weight }
    titles[position] = ("%s (%.0f%%)"):format(fitted.title, 100 * member.weight)
  end
  if weights[1] == 1 and #parts[1].inputs == #given then
    return parts[1]
  end
  return model.new {
    kind = "blend",
    title = #parts == 0 and "the mean alone"
      or weights[1] == 1 and parts[1].title
      or "blend of " .. text.join(titles),
    parts = described,
    inputs = given,
    output = data.name,
    rows = data.rows,
    handle = blend(given, rest * data.y:mean(), parts, weights),
  }
end

return race
