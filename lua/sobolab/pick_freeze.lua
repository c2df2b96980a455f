-- Sobol' indices by the pick-freeze estimators, from a model or from a Saltelli design's runs.
local bind = require "sobolab.bind.pick_freeze"
local failure = require "sobolab.failure"
local indices = require "sobolab.indices"
local job = require "sobolab.job"
local model = require "sobolab.model"
local named = require "sobolab.named"
local seed = require "sobolab.seed"
local text = require "sobolab.text"

local pick_freeze = { methods = {} }

local estimators = {}
for position, estimator in ipairs(bind.estimators) do
  pick_freeze.methods[position], estimators[estimator.name] = estimator.name, estimator
end

local DEFAULT_METHOD = "azzini"
local RANDOM_BATCHES = 32
local SCRAMBLINGS = 8
local SCRAMBLINGS_TO_STOP_BY = 16 -- stopping favours a lucky small spread, so it needs more
local FEWEST_ROWS_TO_STOP, MOST_ROWS_TO_STOP = 512, 1 << 26
local MOST_PAIRED, MOST_IN_SET, MOST_SHUFFLED_CELLS = 400, 8, 1 << 27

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
        listed[#listed].second_lo, listed[#listed].second_hi = share - margin, share + margin
      end
    end
  end
  return listed
end

-- Whether the outputs varied, and enough of them were there, for every share to be a number.
local function is_usable(found)
  if not found or found.deviation <= 1e-15 * math.abs(found.mean) then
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

local function to_indices(found, title, names, plan)
  local fields = { title = title, method = plan.method, names = names, design = plan.design }
  fields.mean, fields.variance = found.mean, found.deviation ^ 2
  fields.n, fields.runs, fields.level = found.n, found.runs, plan.level
  local with_intervals = widest { first_margin = found.first_margin } < math.huge
  for _, key in ipairs { "first", found.total and "total" } do
    local low, high = {}, {}
    for position, share in ipairs(found[key]) do
      local margin = found[key .. "_margin"][position]
      low[position], high[position] = share - margin, share + margin
    end
    fields[key] = found[key]
    if with_intervals then
      fields[key .. "_lo"], fields[key .. "_hi"] = low, high
    end
  end
  fields.pairs = found.second and pairs_of(found, names)
  fields.notes = {
    ("From %s, on %s."):format(text.count(found.runs, "run"), text.count(found.n, "base row")),
  }
  return indices.new(fields)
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
  local method = options.method or DEFAULT_METHOD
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

local function run(f, picks, plan, watching)
  watching.label = "sampling indices"
  function watching.evaluate(columns)
    return model.evaluate_finite(f, columns)
  end
  return job.run(bind.sample(f.inputs, f, picks, plan), watching)
end

-- The inputs of every non-empty subset of the chosen groups; bit k of its position is group k.
local function subsets_of(set, groups, members)
  local chosen, subsets = {}, { [0] = {} }
  for _, key in ipairs(set) do
    local group = named.position(groups.names, key, "set")
    if #subsets + 1 >= 1 << MOST_IN_SET then
      failure.raise("sobol: by sampling, a set has at most %d members", MOST_IN_SET)
    end
    for smaller = 0, chosen[group] and -1 or #subsets do
      local subset = table.move(subsets[smaller], 1, #subsets[smaller], 1, {})
      subsets[#subsets + 1] = table.move(members[group], 1, #members[group], #subset + 1, subset)
    end
    chosen[group] = true
  end
  return subsets[1] and subsets or failure.raise("sobol: the set is empty")
end

-- The pure share is the alternating sum of the subsets' closed shares.
local function shares_of_set(found)
  local pure, signs, whole = 0, { [0] = 1 }, #found.first
  for subset, closed in ipairs(found.first) do
    signs[subset] = -signs[subset & subset - 1]
    pure = pure + signs[subset] * closed
  end
  local total = found.total and found.total[whole]
  return { pure = signs[whole] * pure, closed = found.first[whole], total = total }
end

-- Scrambled points are judged only where each scrambling has a power of 2 of them.
local function is_narrow(found, plan, tolerance)
  local each = found.n // plan.batches
  return found.n >= FEWEST_ROWS_TO_STOP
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
  local subsets = options.set and subsets_of(options.set, groups, members)
  local function current(found)
    return is_usable(found) and to_indices(found, f.title, groups.names, plan) or nil
  end
  local function on_step(handle)
    local found = handle:result()
    if not is_usable(found) then
      return not options.tolerance or found.n < 128 * FEWEST_ROWS_TO_STOP
    elseif options.on_step and options.on_step(current(found)) == false then
      return false
    end
    return not (options.tolerance and is_narrow(found, plan, options.tolerance))
  end
  local found = run(f, members, plan, {
    on_step = (options.on_step or options.tolerance) and on_step,
    partial = function(handle)
      return current(handle:result())
    end,
  })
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
  result.set = subsets and shares_of_set(run(f, subsets, plan, {}))
  return result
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
    second = options.second == nil and design.second and #names <= MOST_PAIRED or options.second,
    level = options.level or 0.95,
    n = design.blocks,
    batches = math.min(RANDOM_BATCHES, design.blocks),
  }
  local estimator = estimators[plan.method]
  if estimator.permutes or estimator.third_sample then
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
    local constant = found.runs > 1 and found.deviation <= 1e-15 * math.abs(found.mean)
    failure.raise(
      constant and "sobol: %s is constant" or "sobol: too many runs of %s failed",
      title
    )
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
