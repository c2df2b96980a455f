-- Derivative measures: in closed form where there is one, and else by sampling the slopes.
local array = require "sobolab.data.array"
local exact = require "sobolab.measures.exact"
local gradient = require "sobolab.bind.gradient"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local result_type = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local sobol = require "sobolab.measures.sobol"
local text = require "sobolab.base.text"

local derivatives = {}

---@class Derivatives: Indices indices of slopes; an input that has none has NaN for each
---@field absolute Named E|df/dx|
---@field squared Named E[(df/dx)^2]
---@field index Named D, which shares the sum of the total indices in proportion to `squared`
---@field total Named the total indices T
---@field bound Named an upper bound on T, from `squared`; NaN for a heavy tail, or a step in f
---@field variance number

local NAN = 0 / 0
local STEP, CELLS_AT_ONCE = 1e-4, 1 << 18
local SOBOL_DIMENSIONS = require("sobolab.bind.pick_freeze").sobol_dimensions

-- min(F, 1 - F) / density, where the nearer tail holds `tail`.
local function tail_over_density(law, tail)
  local inner, outer = tail * math.exp(0.005), tail * math.exp(-0.005)
  local below = law:quantile(inner) - law:quantile(outer)
  return 100 * math.max(below, law:quantile(1 - outer) - law:quantile(1 - inner))
end

-- A constant C with Var(g(X)) <= C E[g'(X)^2] for every g. Past the two sharp ones it is Cheeger's,
-- 4 sup(min(F, 1 - F) / density)^2, as in Lamboni et al. (2013). A heavy tail has none.
local function poincare_constant(law)
  local of_range = ((law.high - law.low) / math.pi) ^ 2
  if law.atom_count then
    return NAN
  elseif law.family == "uniform" or law.family == "triangular" then
    return of_range
  elseif law.family == "normal" then
    return math.min(law.parameters[2] ^ 2, of_range)
  elseif tail_over_density(law, 1e-10) > 1.05 * tail_over_density(law, 1e-7) then
    return NAN
  end
  local most = 0
  for step = 0, 88 do
    most = math.max(most, tail_over_density(law, 0.5 * math.exp(-step / 4)))
  end
  return 4 * most ^ 2
end

-- A column's own values stand for a continuous input; a declared list of values does not.
local function has_slope(law)
  return not law.levels and (not law.atom_count or law.sample_size ~= nil and law.atom_count > 1)
end

-- Central differences that stay inside the input's range, and off the ends of a continuous one.
local function difference(f, columns, input, step)
  local law, x = f.inputs.dists[input], columns[input]
  local below, above
  if law.atom_count then
    step = step * (law.high - law.low)
    below, above = (x - step):max(law.low), (x + step):min(law.high)
  else
    step = step * (law:quantile(0.75) - law:quantile(0.25))
    step = ((x - law.low):min(law.high - x) / 2):min((x:abs() * 1e-14):max(step))
    below, above = x - step, x + step
  end
  local moved = lists.copy(columns)
  moved[input] = above
  local higher = model.evaluate_finite(f, moved)
  moved[input] = below
  return (higher - model.evaluate_finite(f, moved)) / (above - below)
end

local function check_finite(f, columns, input, slopes)
  local row = slopes:abs():eq(math.huge):which()[1] or slopes:count() == 0 and 1
  if row then
    model.evaluate_finite(f, columns)
    model.fail(f, model.row(columns, row), "has no slope in " .. f.inputs.names[input])
  end
end

-- The means of |df/dx| and of its square for the `wanted` inputs, over quasi-random rows.
local function sample_slopes(f, wanted, options)
  local known = gradient.is_known(f) and not options.step
  local rows = options.n or known and 16384 or f.handle and 4096 or 1024
  local draw = { design = #f.inputs <= SOBOL_DIMENSIONS and "sobol" or "random", skip = 0 }
  draw.seed = seed.draw(options.seed)
  local absolute, squared = {}, {}
  local stage <close> = job.stage("sampling slopes")
  while draw.skip < rows do
    local count = math.min(rows - draw.skip, math.max(CELLS_AT_ONCE // #f.inputs, 256))
    local columns = f.inputs:sample(count, draw).columns
    local all = known and job.run(gradient.at(f, columns), { label = "slopes" })
    for _, input in ipairs(wanted) do
      local slopes = all and all[input] or difference(f, columns, input, options.step or STEP)
      if all then
        check_finite(f, columns, input, slopes)
      end
      absolute[input] = (absolute[input] or 0) + slopes:abs():mean() * count / rows
      squared[input] = (squared[input] or 0) + (slopes * slopes):mean() * count / rows
      job.checkpoint()
    end
    draw.skip = draw.skip + count
    stage.fraction = draw.skip / rows
  end
  local how = known and "its gradient" or "central differences"
  return absolute, squared, ("%s at %s"):format(how, text.count(rows, "point"))
end

local function closed_forms(f, options)
  local found = exact.applies(f) and not options.step and exact.derivatives(f)
  if found and found.rounding <= exact.MOST_ROUNDING then
    return found
  end
  local rows = options.n and math.max(options.n, 2)
  found = sobol(f, { groups = {}, seed = options.seed, n = rows })
  local total = lists.copy(found.total, #f.inputs)
  return { total = total, variance = found.variance, absolute_slopes = {}, squared_slopes = {} }
end

local function share_one_distribution(laws)
  for _, law in ipairs(laws) do
    if tostring(law) ~= tostring(laws[1]) then
      return false
    end
  end
  return true
end

local function is_number(value)
  return value ~= nil and value == value
end

---@param f Model with independent inputs
---@param options {n?: integer, step?: number, seed?: integer}
---@return Derivatives
function derivatives.of_model(f, options)
  local found, wanted = closed_forms(f, options), {}
  local absolute, squared = found.absolute_slopes, found.squared_slopes
  local fields = { title = f.title, names = f.inputs.names, method = "exact", notes = {} }
  for input, law in ipairs(f.inputs.dists) do
    if not has_slope(law) then
      absolute[input], squared[input] = NAN, NAN
    elseif not is_number(absolute[input]) then
      wanted[#wanted + 1] = input
    end
  end
  if wanted[1] then
    local sizes, squares, how = sample_slopes(f, wanted, options)
    local partly = is_number(squared[wanted[1]])
    for _, input in ipairs(wanted) do
      absolute[input] = sizes[input]
      squared[input] = is_number(squared[input]) and squared[input] or squares[input]
    end
    fields.method = partly and "exact but for E|df/dx|" or "sampled"
    fields.notes[1] = ("%s from %s."):format(partly and "E|df/dx| is" or "The slopes are", how)
  end
  local sum_of_squares, sum_of_totals = array.check(squared, "dgsm"):sum(), 0
  for input, total in ipairs(found.total) do
    sum_of_totals = sum_of_totals + (is_number(squared[input]) and total or 0)
  end
  local stepwise = {}
  fields.index, fields.bound = {}, {}
  for input, law in ipairs(f.inputs.dists) do
    fields.index[input] = squared[input] / sum_of_squares * sum_of_totals
    fields.bound[input] = poincare_constant(law) * squared[input] / found.variance
    -- The bound is a theorem about continuous functions. The margin is for sampling error.
    if found.total[input] > 1.05 * fields.bound[input] + 0.01 then
      fields.bound[input] = NAN
      table.insert(stepwise, f.inputs.names[input])
    end
  end
  if stepwise[1] then
    local note = "The model has steps in %s, which slopes miss, so they give no bound: use morris."
    table.insert(fields.notes, note:format(text.join(stepwise, 8)))
  elseif not share_one_distribution(f.inputs.dists) then
    table.insert(fields.notes, "D changes with the inputs' units. The bound does not.")
  end
  fields.absolute, fields.squared = absolute, squared
  fields.total, fields.variance = found.total, found.variance
  return result_type.new(fields)
end

return derivatives
