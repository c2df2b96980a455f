-- What the fits and their held-out residuals say about each index. All are variances, not shares.
local blend = require("sobolab.bind.model").blend
local dists = require "sobolab.bind.dist"
local distribution = require "sobolab.distribution"
local exact = require "sobolab.exact"
local folds = require "sobolab.analysis.folds"
local inputs = require "sobolab.inputs"
local job = require "sobolab.job"
local model = require "sobolab.model"
local seed = require "sobolab.seed"
local units = require "sobolab.bind.units"
local variances = require "sobolab.analysis.variances"

local evidence = {}

local KINDS = { first = "main", total = "total" }
local RESAMPLES, RESAMPLED_ROWS = 24, 1000

local function under(given, fitted)
  return model.new { kind = "blend", inputs = given, handle = blend(given, 0, { fitted }, { 1 }) }
end

local function held_effects(guides, dealt, groups, kind)
  local by_fold, joined = {}, {}
  for fold, guide in ipairs(guides) do
    by_fold[fold] = exact.effects(guide, dealt.held[fold].x, kind, groups)
  end
  return setmetatable(joined, {
    __index = function(_, group)
      local parts = {}
      for fold, effects in ipairs(by_fold) do
        parts[fold] = effects[group]
      end
      return parts[1]:concat(table.unpack(parts, 2))
    end,
  })
end

-- With residuals r and the fit's projection q, a part's variance is off by 2 E[q r] to first order,
-- and its share S has the influence function (2 r (q - S fit) - S r^2) / V.
local function add_residual_terms(found, outcome, guides, groups, held)
  local function mean_and_error(values)
    values = held.weights and values * held.weights or values
    local mean = values:mean()
    local sums = held.unit_count < #values and units.sums(values - mean, held.units)
      or values - mean
    return mean, math.sqrt((sums * sums):sum()) / #values
  end
  local r = outcome.residuals
  local fit = held.y - r
  fit = fit - fit:mean()
  r = r - r:mean() * (1 - 1 / math.sqrt(held.unit_count))
  found.missed, found.missed_error = mean_and_error(r * r)
  found.fit_variance = mean_and_error(fit * fit)
  found.correction = { variance = mean_and_error(2 * fit * r) }
  found.gain, found.gain_error =
    mean_and_error(outcome.folds:residuals(nil, outcome.folds.count) ^ 2 - r * r)
  found.sample_variance = found.gain + found.missed
  local large = (fit * fit):ge((fit * fit):quantile(0.8)):which()
  found.relative_miss = found.fit_variance > 0 and (1 / (1 + (fit / r):take(large) ^ 2)):mean() or 1
  local common, variance = (2 * fit + r) * r, found.whole.variance + found.missed
  found.errors = {}
  for kind, effect in pairs(KINDS) do
    local effects = held_effects(guides, outcome.folds, groups, effect)
    found.correction[kind], found.errors[kind] = {}, {}
    for group = 1, #groups.names do
      job.checkpoint()
      local own = 2 * effects[group] * r
      found.correction[kind][group] = mean_and_error(own)
      found.errors[kind][group] =
        select(2, mean_and_error(own - found.whole[kind][group] / variance * common))
    end
  end
end

-- What is left of each main effect in the residuals.
local function add_leftovers(found, outcome, groups, held)
  local x = {}
  for input, column in ipairs(outcome.folds.rows.data.x) do
    x[input] = column:take(outcome.folds.order)
  end
  local r = held.weights and outcome.residuals * held.weights ^ 0.5 or outcome.residuals
  found.leftover, found.leftover_error, found.sizes = {}, {}, {}
  for input, smoothed in ipairs(job.run(units.smooth(x, r, held.units), { label = "smoothing" })) do
    local group = groups.of_input and groups.of_input[input] or input
    found.leftover[group] = (found.leftover[group] or 0) + smoothed.variance
    found.leftover_error[group] =
      math.sqrt((found.leftover_error[group] or 0) ^ 2 + smoothed.null_error ^ 2)
    found.sizes[group] = (found.sizes[group] or 0) + 1
  end
end

-- The jackknife variance of a function that each fold gives at the same rows.
local function jackknife(by_fold)
  local mean, sum = 0, 0
  for _, values in ipairs(by_fold) do
    mean = mean + values / #by_fold
  end
  for _, values in ipairs(by_fold) do
    sum = sum + (values - mean):variance()
  end
  return sum * (#by_fold - 1) / #by_fold
end

-- How much the fit moves from fold to fold at fresh rows, and in which inputs. Unlike the
-- residuals, this holds no noise.
local function add_instability(found, outcome, guides, groups)
  local dealt = outcome.folds
  local given = dealt.rows.data.inputs
  local fresh = dealt:fresh()
  local blends, guided, effects = {}, {}, {}
  for fold, guide in ipairs(guides) do
    guided[fold], effects[fold] =
      model.evaluate(guide, fresh), exact.effects(guide, fresh, "total", groups)
    blends[fold] = guided[fold] * 0
    for _, member in ipairs(outcome.members) do
      blends[fold] = blends[fold]
        + member.weight * folds.predict(dealt.fits[member.entrant][fold], given.names, fresh)
    end
  end
  found.instability, found.involvement = jackknife(blends), {}
  local whole = jackknife(guided)
  for group = 1, #groups.names do
    local by_fold = {}
    for fold = 1, #guides do
      by_fold[fold] = effects[fold][group]
    end
    found.involvement[group] = whole > 0 and math.min(jackknife(by_fold) / whole, 1) or 0
  end
end

-- A column's own distribution is a sample: the spread of the guide's shares over resampled columns.
local function add_column_errors(found, rows, guide, start)
  local swing = 0 -- the mean square of the log of the variance's changes
  local given, drawn_from, squares = rows.data.inputs, {}, { first = {}, total = {} }
  local size = math.min(rows.unit_count, RESAMPLED_ROWS)
  for position, law in ipairs(given.dists) do
    drawn_from[#drawn_from + 1] = law.sample_size and not dists.is_stratified(law) and position
      or nil
  end
  if #drawn_from == 0 then
    return
  end
  local source, base = given:select(drawn_from), exact.indices(guide, { brief = true })
  for resample = 1, RESAMPLES do
    local laws = table.move(given.dists, 1, #given, 1, {})
    local drawn = source:sample(size, { seed = seed.derive(start, resample) })
    for k, law in ipairs(distribution.of_columns(drawn.columns)) do
      laws[drawn_from[k]] = law
    end
    local s = exact.indices(
      under(inputs.new(given.names, laws, { labels = given.labels }), guide),
      { brief = true }
    )
    local noise = base.variance * found.missed / math.max(found.whole.variance, 1e-3 * found.missed)
    swing = swing + math.log((s.variance + noise) / (base.variance + noise)) ^ 2 / RESAMPLES
    for kind, sums in pairs(squares) do
      for group, share in ipairs(s[kind]) do
        local moved = share * s.variance / (s.variance + noise)
          - base[kind][group] * base.variance / (base.variance + noise)
        sums[group] = (sums[group] or 0) + (moved == moved and moved ^ 2 or 0)
      end
    end
  end
  local rows_behind = math.min(
    given.dists[drawn_from[1]].sample_size,
    given.dists[drawn_from[1]].from_rows and rows.unit_count or math.huge
  )
  -- Where the variance itself swings, a few rows in the tails carry it, and resamples run narrow.
  local widening = 1
    + 3 * math.sqrt((swing == swing and math.min(swing, 1) or 0) * size / rows_behind)
  for _, sums in pairs(squares) do
    for group, sum in ipairs(sums) do
      sums[group] = widening * math.sqrt(sum / RESAMPLES * size / rows_behind)
    end
  end
  found.column_errors = squares
end

---@param outcome Outcome
---@param row_weights? Array
---@return table evidence plain numbers, for sobolab.analysis.estimate
---@return Indices guide the guide's own indices, with pairs and Shapley effects
function evidence.gather(outcome, row_weights)
  local _ <close> = job.stage("intervals")
  local dealt = outcome.folds
  local rows = dealt.rows
  local given, groups, guides = rows.data.inputs, rows.data.inputs.groups, {}
  local found = variances.of_members(outcome, groups)
  for fold = 1, dealt.count do
    guides[fold] = under(given, dealt.fits[outcome.guide][fold])
  end
  local held =
    { y = rows.data.y:take(dealt.order), weights = row_weights and row_weights:take(dealt.order) }
  held.units, held.unit_count = units.number { rows.units:take(dealt.order) }
  found.units, found.scatter = held.unit_count, rows.scatter
  found.known_noise = rows.noise and rows.noise - rows.scatter
  add_residual_terms(found, outcome, guides, groups, held)
  add_leftovers(found, outcome, groups, held)
  add_instability(found, outcome, guides, groups)
  variances.add_rivals(found, outcome, groups)
  local guide = under(given, dealt.fits[outcome.guide][folds.WHOLE])
  add_column_errors(found, rows, guide, dealt.seed)
  return found, exact.indices(guide)
end

return evidence
