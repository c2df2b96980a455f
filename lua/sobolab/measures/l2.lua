-- The L2 distance between a model and its reference.
local bind = require "sobolab.bind.model"
local check = require "sobolab.base.check"
local exact = require "sobolab.measures.exact"
local failure = require "sobolab.base.failure"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local tables = require "sobolab.data.table"
local truth = require "sobolab.measures.truth"

local checkers = { relative = check.boolean, n = check.integer(1, 1 << 31), seed = check.seed }

local ROWS, BLOCK_CELLS = 16384, 1 << 20
local MOST_ROUNDING = 1e-3

local function codes_agree(m, reference)
  for position, name in ipairs(m.inputs.names) do
    local own, other = m.inputs.dists[position].levels, reference.inputs.dists[name].levels
    if table.concat(own or {}, "\0") ~= table.concat(other or {}, "\0") then
      return false
    end
  end
  return true
end

-- Nil when the terms cancel too much for it, as they do when the two models nearly agree.
local function mean_square(f)
  local found = exact.indices(f, { brief = true })
  return found.rounding <= MOST_ROUNDING and found.mean ^ 2 + found.variance or nil
end

local function exact_squares(m, reference)
  if model.is_products(m) and exact.applies(reference) and codes_agree(m, reference) then
    local difference = model.new {
      kind = "difference",
      inputs = reference.inputs,
      handle = bind.blend(reference.inputs, 0, { m, reference }, { 1, -1 }),
    }
    return mean_square(difference), mean_square(reference)
  end
end

local function sampled_squares(m, reference, options)
  local count, distance, size = options.n or ROWS, 0, 0
  local block = math.max(BLOCK_CELLS // #reference.inputs, 1)
  for skip = 0, count - 1, block do
    local design = { design = truth.design(reference), seed = options.seed or 1, skip = skip }
    local rows = reference.inputs:sample(math.min(block, count - skip), design)
    local wanted = model.evaluate_finite(reference, rows.columns)
    local got = model.evaluate_finite(m, model.columns(m.inputs, rows, "l2"))
    distance, size = distance + ((got - wanted) ^ 2):sum(), size + (wanted ^ 2):sum()
  end
  return distance / count, size / count
end

local function squares_on_runs(m, runs)
  local wanted = runs.y or failure.raise("l2: the table has no output")
  local misses = m:predict(runs) - wanted
  return (misses ^ 2):mean(), (wanted:filter(~misses:missing()) ^ 2):mean()
end

local function squares(m, reference, options)
  if tables.is(reference) then
    return squares_on_runs(m, reference)
  end
  model.check(reference, "l2: the reference")
  for _, name in ipairs(m.inputs.names) do
    named.position(reference.inputs.names, name, "l2: in the reference")
  end
  if not options.n then
    local distance, size = exact_squares(m, reference)
    if distance and size then
      return distance, size
    end
  end
  return sampled_squares(m, reference, options)
end

---@param m Model
---@param reference Model|Table
---@param options? table
---@return number
return function(m, reference, options)
  model.check(m, "l2: the first argument")
  options = check.options(options, checkers, "l2")
  local distance, size = squares(m, reference, options)
  if options.relative ~= false and size == 0 then
    failure.raise("l2: the reference is 0 everywhere; ask for relative = false")
  end
  return math.sqrt(options.relative == false and distance or distance / size)
end
