-- Gathers what the stages found of a surrogate's error.
local arrays = require "sobolab.bind.array"
local domain = require "sobolab.models.domain"
local draws = require "sobolab.models.draws"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local new_chance = require "sobolab.analysis.infer.chance"
local sample_sizes = require "sobolab.analysis.sample_sizes"
local scatter = require "sobolab.models.scatter"
local spaced = require "sobolab.models.spaced"
local uncertainty = require "sobolab.models.uncertainty"

local MOST_ROWS = 32768
local EXTREME_ROWS = 10 -- at each end
local PEAK_DOUBT, MOST_PEAK_DOUBT = 2, 0.6 -- the sd of a gain's log, over the root of 1 - Q2

---@param problem Problem
---@return integer[][] sets of inputs that depend on each other, by position among all the inputs
local function dependent_sets(problem)
  local varying, position_of = problem.rows.data.inputs, lists.positions(problem.data.inputs.names)
  local sets, of_input = {}, varying.groups.of_input or {}
  for _, groups in ipairs(problem.dependence and problem.dependence.sets or {}) do
    local set = {}
    for input, name in ipairs(varying.names) do
      if lists.find(groups, of_input[input] or input) then
        table.insert(set, position_of[name])
      end
    end
    if #set > 1 then
      table.insert(sets, set)
    end
  end
  return sets
end

---@param y Array
---@return OutputValues
local function values_of(y)
  local low, high = y:min(), y:max()
  return {
    low = low,
    high = high,
    sd = y:sd(),
    is_binary = (y:eq(low) + y:eq(high)):sum() == #y,
    is_whole = y:eq(y:floor()):sum() == #y,
  }
end

---A fit flattens the peaks that few rows show, and its folds' fits all do so alike. So draws that
---are made from those have their peaks scaled at random, the more the worse the fit.
---@param list Draw[]
---@param unexplained number
---@return Array
local function gains_of(list, unexplained)
  local is_of_folds = arrays.new(lists.map(list, function(draw)
    return draw.terms[1] and model.is(draw.terms[1].source) and 1 or 0
  end))
  local sd = math.min(PEAK_DOUBT * math.sqrt(unexplained), MOST_PEAK_DOUBT)
  return (sd * is_of_folds * new_chance(#list, #list):normals(1)[1]):exp()
end

---@param problem Problem
---@param inference Inference
---@param held_out Array each row's prediction
---@return Uncertainty
return function(problem, inference, held_out)
  local data, joint, numeric_sets = problem.data, {}, {}
  local some = spaced(data.rows, MOST_ROWS)
  for position, set in ipairs(dependent_sets(problem)) do
    numeric_sets[position] = lists.filter(set, function(input)
      return not data.x[input]:levels()
    end)
    for _, input in ipairs(data.inputs.correlation and {} or set) do
      joint[input] = data.x[input]:take(some)
    end
  end
  local predicted = held_out:take(some)
  local tested = ~predicted:missing()
  local residuals = data.y:take(some) - predicted
  local missed, extreme = (residuals ^ 2):mean(), math.min(EXTREME_ROWS / #some, 0.25)
  return uncertainty.new {
    draws = draws.new(data.inputs, inference.draws.list),
    varying = inference.draws.inputs.names,
    spread = (inference.unresolved + inference.noise):sqrt(),
    gains = gains_of(inference.draws.list, data.marks.chosen and 0 or missed / data.y:variance()),
    bulk = { predicted:quantile(extreme), predicted:quantile(1 - extreme) },
    missed = missed,
    freedom = inference.freedom,
    calibration = 1,
    level = problem.level,
    scatter = scatter.of_residuals(predicted:filter(tested), residuals:filter(tested)),
    values = values_of(data.y),
    domain = domain.of_rows(data.x, numeric_sets),
    clusters = problem.rows.cluster_count,
    sample_sizes = sample_sizes(problem.data.inputs, problem.rows.cluster_count),
    joint = joint,
  }
end
