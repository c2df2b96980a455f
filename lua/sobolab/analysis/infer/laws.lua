-- The errors that come from the inputs' distributions, found by changing them under a fit.
local array = require "sobolab.data.array"
local blend = require("sobolab.bind.model").blend
local distribution = require "sobolab.data.distribution"
local dists = require "sobolab.bind.dist"
local exact = require "sobolab.measures.exact"
local inputs = require "sobolab.data.inputs"
local model = require "sobolab.models.model"
local seed = require "sobolab.base.seed"

local laws = {}

local RESAMPLED_ROWS = 1000
local PEAK_ROWS, PEAKED = 8192, 5 -- fresh rows, and the kurtosis above which they are worth drawing
local TAIL_DOUBT = 0.2 -- the standard error of what a fit says of the tails, as a part of it

---A fit as a model of other inputs, among which its own are found by name.
---@param given Inputs
---@param fitted Model
---@return Model
function laws.under(given, fitted)
  return model.new { kind = "blend", inputs = given, handle = blend(given, 0, { fitted }, { 1 }) }
end

-- Returns a function that gives how far each share moves when some distributions are replaced, and
-- the log of the variance's change.
local function comparison(found, guide)
  local given, base = guide.inputs, exact.indices(guide, { brief = true })
  local noise = base.variance * found.missed / math.max(found.whole.variance, 1e-3 * found.missed)
    + 1e-300
  return function(replaced)
    local changed = {}
    for position, law in ipairs(given.dists) do
      changed[position] = replaced[position] or law
    end
    local s = exact.indices(
      laws.under(inputs.new(given.names, changed, { labels = given.labels }), guide),
      { brief = true }
    )
    local now, before = s.variance / (s.variance + noise), base.variance / (base.variance + noise)
    return {
      first = array.check(s.first, "first") * now - array.check(base.first, "first") * before,
      total = array.check(s.total, "total") * now - array.check(base.total, "total") * before,
    },
      math.log((s.variance + noise) / (base.variance + noise))
  end
end

---A column's own distribution is a sample: the spread of each share over resampled columns.
---@param found table the evidence so far
---@param rows Rows
---@param guide Model
---@param start integer the seed
---@param resamples integer
---@return {first: Array, total: Array}? standard errors
function laws.column_errors(found, rows, guide, start, resamples)
  local positions, behind = {}, math.huge
  for position, law in ipairs(guide.inputs.dists) do
    if law.sample_size and not dists.is_stratified(law) then
      positions[#positions + 1] = position
      behind = math.min(behind, law.from_rows and rows.cluster_count or law.sample_size)
    end
  end
  if #positions == 0 then
    return nil
  end
  local source, compare = guide.inputs:select(positions), comparison(found, guide)
  local size, first, total, swing = math.min(behind, RESAMPLED_ROWS), 0, 0, 0
  for resample = 1, resamples do
    local drawn, replaced = source:sample(size, { seed = seed.derive(start, resample) }), {}
    for k, law in ipairs(distribution.of_columns(drawn.columns)) do
      replaced[positions[k]] = law
    end
    local moved, growth = compare(replaced)
    first, total, swing =
      first + moved.first ^ 2, total + moved.total ^ 2, swing + math.min(growth ^ 2, 1)
  end
  -- Where the variance itself swings, a few rows in the tails carry it, and resamples run narrow.
  local scale = math.sqrt(size / behind / resamples)
  scale = scale * (1 + 3 * scale * math.sqrt(swing))
  return { first = scale * first:sqrt(), total = scale * total:sqrt() }
end

-- A fit that is exact at the rows has most likely found the function's form.
local function tail_doubt(found)
  return TAIL_DOUBT * math.min(math.sqrt(1e6 * found.missed / found.sample_variance), 1)
end

---An unbounded input has tails that no row reaches, where the fit can only extrapolate.
---@param found table the evidence so far
---@param guide Model
---@return {first: Array, total: Array}? standard errors
function laws.tail_errors(found, guide)
  local replaced, rare = {}, 1 / found.units
  for position, law in ipairs(guide.inputs.dists) do
    if law.high - law.low == math.huge then
      local low, high =
        law.low == -math.huge and law:quantile(rare),
        law.high == math.huge and law:quantile(1 - rare)
      replaced[position] = law:truncate(low or nil, high or nil)
    end
  end
  if not next(replaced) then
    return nil
  end
  local doubt = tail_doubt(found)
  local moved = comparison(found, guide)(replaced)
  return { first = doubt * moved.first:abs(), total = doubt * moved.total:abs() }
end

---A peaked output has some of its variance in peaks too rare for the rows to show.
---@param found table the evidence so far
---@param rows Rows
---@param fitted Model
---@param start integer the seed
---@return number error the standard error that this gives a share, relative to the share
function laws.peak_error(found, rows, fitted, start)
  local y = rows.data.y
  if (((y - y:mean()) / y:sd()) ^ 4):mean() < PEAKED then
    return 0
  end
  local fresh = fitted.inputs:sample(PEAK_ROWS, { design = "lhs", seed = start })
  local outputs, rare = model.evaluate(fitted, fresh.columns), math.min(2 / found.units, 0.05)
  local common = outputs:min(outputs:quantile(1 - rare)):max(outputs:quantile(rare))
  return outputs:variance() > 0
      and 2 * tail_doubt(found) * (1 - common:variance() / outputs:variance())
    or 0
end

return laws
