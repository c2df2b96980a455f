-- Morris screening, of a model or of the runs of a Morris design.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.morris"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local measure = require "sobolab.measures.measure"
local model = require "sobolab.models.model"
local partial = require "sobolab.base.partial"
local result_type = require "sobolab.measures.result"
local seed = require "sobolab.base.seed"
local text = require "sobolab.base.text"
local trajectories = require "sobolab.data.trajectories"

local morris = {}

---@class Screening: Indices indices whose effects are changes over an input's whole unit range
---@field mu Named the mean effect; like the next two, it has _lo and _hi for its interval
---@field mu_star Named the mean size of the effects
---@field sigma Named their standard deviation; NaN for a group of several inputs
---@field level number
---@field trajectories integer
---@field levels? integer of the grid, if there was one
---@field runs integer

local TRAJECTORIES, STEP, CELLS_AT_ONCE, MOST_LEVELS_SOUGHT = 100, 0.1, 1 << 20, 32

local function grid_step(levels)
  return levels / (2 * (levels - 1))
end

local function to_result(sums, groups, fields)
  local sizes, found = {}, bind.measures(sums, fields.level)
  for _, group in ipairs(groups.of_input or {}) do
    sizes[group] = (sizes[group] or 0) + 1
  end
  local estimates = {}
  for _, key in ipairs { "mu", "mu_star", "sigma" } do
    estimates[key] = measure.collect(#found, function(group)
      if key == "sigma" and (sizes[group] or 1) > 1 then
        return 0 / 0, 0 / 0, 0 / 0
      end
      return table.unpack(found[group][key])
    end)
  end
  fields.names, fields.effects = groups.names, 0
  for _, group in ipairs(found) do
    fields.effects = fields.effects + group.count
  end
  fields.method = fields.levels and ("%d levels"):format(fields.levels) or "off the grid"
  local note = "From %s, on %s trajectories."
  fields.notes = { note:format(text.count(fields.runs, "run"), text.count(fields.trajectories)) }
  return result_type.new(fields, estimates)
end

---@param f Model with independent inputs
---@param groups Groups
---@param options table those of `morris`, checked
---@return Screening
function morris.of_model(f, groups, options)
  local wanted, size = options.trajectories or TRAJECTORIES, #groups.names + 1
  local plan = { seed = seed.draw(options.seed), skip = 0, levels = options.levels }
  plan.step = options.step or STEP
  local sums, most = bind.sums(#groups.names), CELLS_AT_ONCE // (size * #f.inputs) + 1
  local function so_far()
    local fields = { title = f.title, level = options.level or 0.95, levels = plan.levels }
    fields.trajectories, fields.runs = plan.skip, plan.skip * size
    return plan.skip > 0 and to_result(sums, groups, fields) or nil
  end
  local stage <close> = job.stage("screening")
  local _ <close> = partial(so_far)
  repeat
    local count = math.min(math.max(plan.skip, 4), most, wanted - plan.skip)
    local columns, moves = trajectories.rows(f.inputs, groups, count, plan)
    bind.add(sums, model.evaluate_finite(f, columns), moves)
    plan.skip = plan.skip + count
    stage.fraction = plan.skip / wanted
  until options.on_step and options.on_step(so_far()) == false or plan.skip == wanted
  return so_far()
end

local function first_step(column, block)
  for row = 2, math.min(#column, 1 << 16) do
    if block[row] == block[row - 1] and column[row] ~= column[row - 1] then
      return math.abs(column[row] - column[row - 1])
    end
  end
  return 0
end

-- Many trajectories visit every level. A few may not, but a step's share of the range tells too.
local function find_levels(x, own_laws, laws, design)
  local seen, found = 0, nil
  for _, law in ipairs(own_laws) do
    seen = math.max(seen, law.atom_count)
  end
  if seen % 2 == 0 and design.blocks >= 2 * seen then
    return seen
  end
  for input, column in ipairs(x) do
    local range = laws[input].high - laws[input].low
    local share = column:levels() and 0 or first_step(column, design.block) / range
    for levels = seen + seen % 2, MOST_LEVELS_SOUGHT, 2 do
      found = math.abs(share - grid_step(levels)) < 1e-4 and math.max(levels, found or 0) or found
    end
  end
  return found or seen % 2 == 0 and seen <= design.blocks and seen or nil
end

-- Off a grid, a step is measured by the declared distribution, or else by the column's range.
local function in_unit_range(column, law)
  if column:levels() or not law.sample_size then
    return law:cdf(column)
  end
  return (column - law.low) / (law.high - law.low)
end

-- An infinite value is the end level of an unbounded input, as some tools draw it.
local function finite(column)
  if column:levels() or not arrays.complete_rows { column } then
    return column
  end
  return column:abs():eq(math.huge):where(column:sign() * 1e300, column)
end

---@param runs DesignedRuns of a Morris design
---@param options {levels?: integer, level?: number}
---@return Screening
function morris.of_design(runs, options)
  local design, x, of_input, laws = runs.design, {}, {}, {}
  for input, group in ipairs(design.groups.of_input) do
    if group > 0 then
      x[#x + 1], of_input[#x + 1] = finite(runs.x[input]), group
      laws[#x] = runs.inputs and runs.inputs.dists[input]
    end
  end
  local own_laws = distribution.of_columns(x)
  laws = runs.inputs and laws or own_laws
  local levels = options.levels or find_levels(x, own_laws, laws, design)
  for input = 1, levels and 0 or #x do
    x[input] = in_unit_range(x[input], x[input]:levels() and own_laws[input] or laws[input])
  end
  local moves = job.run(bind.read(x, of_input, design.block), { label = "reading moves" })
  moves[2] = levels and arrays.steps(#runs.y, grid_step(levels), 0) or moves[2]
  local sums = bind.sums(#design.groups.names)
  local y, placed = runs.y, arrays.complete_rows(x)
  for _, column in ipairs(placed and x or {}) do
    y = column:missing():where(0 / 0, y)
  end
  bind.add(sums, y, moves)
  local result = to_result(sums, design.groups, {
    title = runs.name,
    level = options.level or 0.95,
    levels = levels,
    trajectories = design.blocks,
    runs = #(arrays.complete_rows { y } or y),
  })
  local lost = design.blocks * #result.names - result.effects
  if result.effects == 0 then
    failure.raise("morris: too many runs of %s failed", runs.name)
  elseif lost > 0 then
    local note = "Failed or missing runs cost %s of the %s effects."
    table.insert(result.notes, note:format(text.count(lost), text.count(lost + result.effects)))
  end
  return result
end

return morris
