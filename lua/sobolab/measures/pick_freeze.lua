-- Sobol' indices by the pick-freeze estimators, from a model or from a Saltelli design's runs.
local bind = require "sobolab.bind.pick_freeze"
local failure = require "sobolab.base.failure"
local guide = require "sobolab.measures.control_variate"
local input_sets = require "sobolab.measures.input_sets"
local job = require "sobolab.base.job"
local measure = require "sobolab.measures.measure"
local model = require "sobolab.models.model"
local result_type = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"

local pick_freeze = { methods = { "guided" } }

local estimators = {}
for _, estimator in ipairs(bind.estimators) do
  table.insert(pick_freeze.methods, estimator.name)
  estimators[estimator.name] = estimator
end

local DEFAULT_METHOD = "azzini"
local RANDOM_BATCHES = 32
local SCRAMBLINGS = 8
local SCRAMBLINGS_TO_STOP_BY = 16 -- stopping favours a lucky small spread, so it needs more
local FEWEST_ROWS_TO_STOP, MOST_ROWS_TO_STOP = 512, 1 << 26
local FEWEST_TELLING_ROWS = 30
local MOST_CONSTANT_ROWS = 1 << 16 -- past these, a tolerance stops waiting for the output to vary
local MOST_PAIRED, MOST_SHUFFLED_CELLS = 400, 1 << 27

local function widest(found)
  local margin = 0
  for _, key in ipairs { "first_margin", "total_margin", "second_margin" } do
    for _, value in ipairs(found[key] or {}) do
      margin = value <= margin and margin or value == value and value or math.huge
    end
  end
  return 2 * margin
end

local function pairs_of(found, names)
  local listed = {}
  for i = 1, #names do
    for j = i + 1, #names do
      local share, margin = found.second[#listed + 1], found.second_margin[#listed + 1]
      listed[#listed + 1] = { names = { names[i], names[j] }, second = share }
      if margin == margin then
        local second = { value = share, low = share - margin, high = share + margin }
        measure.write(listed[#listed], "second", second)
      end
    end
  end
  return listed
end

local function is_constant(found)
  return found.deviation <= 1e-15 * math.abs(found.mean)
end

-- Whether the outputs varied, and enough of them were there, for every share to be a number.
local function is_usable(found)
  if not found or is_constant(found) then
    return false
  end
  for _, key in ipairs { "first", "total", "second" } do
    for _, share in ipairs(found[key] or {}) do
      if share - share ~= 0 then
        return false
      end
    end
  end
  return true
end

-- Of the rows of A and B, about one in `kurtosis` carries the variance. With few such rows, the
-- batches can agree by chance.
local function rests_on_few_rows(found)
  return 2 * found.n / found.kurtosis < FEWEST_TELLING_ROWS
end

local function to_indices(found, title, names, plan)
  local fields = { title = title, method = plan.method, names = names, design = plan.design }
  fields.mean, fields.variance = found.mean, found.deviation ^ 2
  fields.n, fields.runs, fields.level = found.n, found.runs, plan.level
  local estimates = {}
  local with_intervals = widest { first_margin = found.first_margin } < math.huge
  for _, key in ipairs { "first", found.total and "total" } do
    local low, high = {}, {}
    for position, share in ipairs(found[key]) do
      local margin = found[key .. "_margin"][position]
      low[position], high[position] = share - margin, share + margin
    end
    estimates[key] = { value = found[key] }
    if with_intervals then
      estimates[key].low, estimates[key].high = low, high
    end
  end
  fields.pairs = found.second and pairs_of(found, names)
  fields.notes = {
    ("From %s, on %s."):format(text.count(found.runs, "run"), text.count(found.n, "base row")),
  }
  if found.guided_by then
    fields.method = "guided"
    fields.notes[2] = ("A surrogate (%s) took out part of the sampling error."):format(
      found.guided_by
    )
  end
  if rests_on_few_rows(found) then
    table.insert(fields.notes, "Few rows carry the variance, so the intervals may be too narrow.")
  end
  return result_type.new(fields, estimates)
end

local function check_pairs(plan, names)
  if plan.second and estimators[plan.method].permutes then
    failure.raise("sobol: %s gives no second order; leave out the method", plan.method)
  elseif plan.second and #names > MOST_PAIRED then
    failure.raise("sobol: second order takes at most %d inputs; put them in groups", MOST_PAIRED)
  end
end

-- As many rows as a compiled model runs in about a quarter of a second.
local function default_rows(f, picks)
  local seconds, rows = bind.run_seconds(f), 1024
  while seconds and rows < 65536 and 2 * rows * (2 * picks + 2) * seconds < 0.25 do
    rows = 2 * rows
  end
  return rows
end

local function make_plan(f, names, options)
  local method = estimators[options.method] and options.method or DEFAULT_METHOD
  local estimator, tolerance = estimators[method], options.tolerance
  local samples = estimator.permutes and 1 or estimator.third_sample and 3 or 2
  local plan = {
    method = method,
    design = options.design or samples * #f.inputs <= bind.sobol_dimensions and "sobol" or "random",
    n = options.n or tolerance and MOST_ROWS_TO_STOP or default_rows(f, #names),
    seed = seed.draw(options.seed),
    second = options.second,
    level = options.level or 0.95,
  }
  if options.scramblings and plan.design ~= "sobol" then
    failure.raise('sobol: scramblings go with design = "sobol"')
  elseif estimator.permutes and (tolerance or options.set) then
    failure.raise("sobol: %s takes no %s", method, tolerance and "tolerance" or "set")
  elseif estimator.permutes and plan.n * #f.inputs > MOST_SHUFFLED_CELLS then
    local most = text.count(MOST_SHUFFLED_CELLS // #f.inputs)
    failure.raise("sobol: %s holds all its rows in memory, so n is at most %s", method, most)
  elseif tolerance and options.scramblings == 1 then
    failure.raise("sobol: a tolerance needs intervals, and so two scramblings or more")
  end
  check_pairs(plan, names)
  local scramblings = options.scramblings or tolerance and SCRAMBLINGS_TO_STOP_BY or SCRAMBLINGS
  plan.batches = math.min(plan.design == "sobol" and scramblings or RANDOM_BATCHES, plan.n)
  return plan
end

local function members_of(f, groups)
  local members = {}
  for input = 1, #f.inputs do
    local group = groups.of_input and groups.of_input[input] or input
    members[group] = members[group] or {}
    table.insert(members[group], input)
  end
  return members
end

-- `watch` and `so_far` take the job's result.
local function run(f, picks, plan, watch, so_far)
  local handle = bind.sample(f.inputs, f, picks, plan)
  local function current()
    return so_far and so_far(handle:result())
  end
  return job.run(handle, {
    label = "sampling indices",
    partial = current,
    evaluate = function(columns)
      return model.evaluate_finite(f, columns)
    end,
    on_step = watch and function()
      return watch(handle:result())
    end,
  })
end

-- Scrambled points are judged only where each scrambling has a power of 2 of them.
local function is_narrow(found, plan, tolerance)
  local each = found.n // plan.batches
  return found.n >= FEWEST_ROWS_TO_STOP
    and not rests_on_few_rows(found)
    and (plan.design ~= "sobol" or each & each - 1 == 0)
    and widest(found) <= tolerance
end

---Estimates a model's indices by sampling it.
---@param f Model with independent inputs
---@param groups Groups
---@param options table those of `sobol`, checked
---@return Indices
function pick_freeze.of_model(f, groups, options)
  local plan, members = make_plan(f, groups.names, options), members_of(f, groups)
  local subsets = options.set and input_sets.subsets(options.set, groups, members)
  local helper = not (estimators[options.method] or subsets) and guide.find(f, groups, plan)
  if helper then
    plan.guide = helper.model
    plan.n = (options.n or options.tolerance) and plan.n or math.min(plan.n, helper.enough_rows)
  end
  local function corrected(found)
    return found and helper and guide.apply(helper, found) or found
  end
  local function current(found)
    return is_usable(found) and to_indices(found, f.title, groups.names, plan) or nil
  end
  local function on_step(so_far)
    local found = corrected(so_far)
    if not is_usable(found) then
      return not options.tolerance or found.n < MOST_CONSTANT_ROWS
    elseif options.on_step and options.on_step(current(found)) == false then
      return false
    end
    return not (options.tolerance and is_narrow(found, plan, options.tolerance))
  end
  local watched = (options.on_step or options.tolerance) and on_step
  local found = corrected(run(f, members, plan, watched, function(so_far)
    return current(corrected(so_far))
  end))
  local result = current(found)
    or failure.raise(
      "sobol: %s is constant%s in %s, so there is no variance to share out",
      f.title,
      found.deviation > 0 and ", or nearly so," or "",
      text.count(found.runs, "run")
    )
  if options.tolerance and widest(found) > options.tolerance then
    local note = "The widest interval is still %s wide, against a tolerance of %s."
    table.insert(result.notes, note:format(text.number(widest(found), 2), options.tolerance))
  end
  plan.n, plan.second = found.n, false
  result.set = subsets and input_sets.shares(run(f, subsets, plan))
  return result
end

-- A pair's own matrix gives its closed index, which holds its two first-order ones. The three
-- estimates share their rows, so their margins are added.
local function add_pairs(found, y, design, plan)
  local count = #design.groups.names
  local closed = job.run(bind.of_table(y, design.pair_positions, count * (count - 1) // 2, plan))
  found.second, found.second_margin = {}, {}
  for i = 1, count do
    for j = i + 1, count do
      local pair = #found.second + 1
      found.second[pair] = closed.first[pair] - found.first[i] - found.first[j]
      found.second_margin[pair] = closed.first_margin[pair]
        + found.first_margin[i]
        + found.first_margin[j]
    end
  end
end

---The classical estimates from the runs of a Saltelli design.
---@param runs DesignedRuns
---@param options {method?: string, second?: boolean, level?: number}
---@return Indices
function pick_freeze.of_design(runs, options)
  local design, y, title = runs.design, runs.y, runs.name
  local names = design.groups.names
  local plan = {
    method = options.method or design.second and DEFAULT_METHOD or "saltelli",
    second = options.second == nil and design.second and #names <= MOST_PAIRED
      or options.second and not design.pair_positions,
    level = options.level or 0.95,
    n = design.blocks,
    batches = math.min(RANDOM_BATCHES, design.blocks),
  }
  local estimator = estimators[plan.method]
  if not estimator or estimator.permutes or estimator.third_sample then
    failure.raise("sobol: %s needs other runs than those of a Saltelli design", plan.method)
  elseif (estimator.mirrored or plan.second) and not design.second then
    failure.raise(
      "sobol: %s needs a Saltelli design with the second-order runs, and these rows have none",
      plan.second and "second order" or plan.method
    )
  end
  check_pairs(plan, names)
  local found = job.run(bind.of_table(y, design.positions, #names, plan), { label = "estimating" })
  if not is_usable(found) then
    local constant = found.runs > 1 and is_constant(found)
    failure.raise(
      constant and "sobol: %s is constant" or "sobol: too many runs of %s failed",
      title
    )
  end
  if design.pair_positions and options.second ~= false then
    add_pairs(found, y, design, plan)
  end
  local result = to_indices(found, title, names, plan)
  local missing = design.blocks * design.block_size - found.runs
  if missing > 0 and (plan.second or not design.second) then
    local note = "The design lacks %s; each index uses the base rows that have the runs it needs."
    table.insert(result.notes, note:format(text.count(missing, "run")))
  end
  return result
end

return pick_freeze
