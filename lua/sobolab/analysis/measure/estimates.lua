-- From the draws' shares to the estimates that a result shows, in the order that theory gives them.
local clamp = require "sobolab.base.clamp"
local exact = require "sobolab.measures.exact"
local interval = require "sobolab.analysis.measure.interval"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local sobol = require "sobolab.measures.sobol"

---@class Forecast the parts of the widest interval's width, whose squares add up
---@field columns number from taking the inputs' distributions from the rows
---@field sampling number from the noise
---@field model number from the fit's own error

---@class Shares of the inputs that vary
---@field first Estimate
---@field total Estimate
---@field shapley Estimate
---@field noise {value: number, low: number, high: number}
---@field pairs? {names: string[], second: number}[]
---@field tied table[]
---@field variance number
---@field forecast Forecast

local LEAST_MARGIN = 1e-4 -- for rounding, quadrature and the tails that no row reaches
local ENDS = { "value", "low", "high" }

---@param shares Shares
---@param group integer that depends on no other, so that S <= Shapley <= T
local function put_in_order(shares, group)
  for _, part in ipairs(ENDS) do
    local first, total = shares.first[part], shares.total[part]
    total[group] = math.max(total[group], first[group])
    if shares.shapley then
      shares.shapley[part][group] = clamp(shares.shapley[part][group], first[group], total[group])
    end
  end
end

---A named surrogate reports its own indices, inside intervals that are still for the true ones.
---@param shares Shares
---@param fitted Model
---@param start integer the seed
local function take_own_shares(shares, fitted, start)
  local sampling = { method = "azzini", n = 65536, scramblings = 1, seed = start }
  local own = exact.trusted(fitted)
    or sobol(fitted, fitted.own_indices and { seed = start } or sampling)
  for group = 1, #own.names do
    local least = 0
    for _, key in ipairs { "first", "total" } do
      local estimate, share =
        shares[key], own.variance > 0 and clamp(own[key][group], least, 1) or 0
      estimate.value[group], least = share, share
      estimate.low[group] = math.min(estimate.low[group], share)
      estimate.high[group] = math.max(estimate.high[group], share)
    end
  end
end

---Each group's Shapley effect takes the same part of its interactions as in the reference fit, and
---that fit's pairs are held within what the shares leave for interactions.
---@param shares Shares
---@param ensemble Ensemble
---@param joint? JointMoments
local function add_interactions(shares, ensemble, joint)
  local names = ensemble.rows.data.inputs.groups.names
  local reference = joint and joint:reference() or exact.indices(ensemble.reference)
  local first, total, own_of = shares.first, shares.total, lists.positions(reference.names)
  shares.shapley = measure.collect(#names, function(group)
    local own, part = own_of[names[group]], 0.5
    if own and reference.total[own] - reference.first[own] > 1e-9 then
      local alone = reference.first[own]
      part = clamp((reference.shapley[own] - alone) / (reference.total[own] - alone), 0, 1)
    end
    local ends = lists.map(ENDS, function(key)
      return first[key][group] + part * (total[key][group] - first[key][group])
    end)
    return ends[1], ends[2], ends[3]
  end)
  local scale = ensemble.is_named and 1 or math.min(reference.variance / shares.variance, 1)
  local group_of = lists.positions(names)
  shares.pairs = reference.pairs
  for _, pair in ipairs(shares.pairs or {}) do
    pair.second = scale * pair.second
    for _, name in ipairs(pair.names) do
      local group = group_of[name]
      pair.second = math.min(pair.second, total.value[group] - first.value[group])
    end
  end
end

---Shapley effects that sum above 1 give up their interactions first.
---@param shares Shares
local function limit_shapley(shares)
  local shapley, floors, sum, spare = shares.shapley, {}, 0, 0
  for group, value in ipairs(shapley.value) do
    floors[group] = math.min(shares.first.value[group], value)
    sum, spare = sum + value, spare + value - floors[group]
  end
  if sum <= 1 then
    return
  end
  local kept = math.max(1 - (sum - 1) / (spare + 1e-300), 0)
  local scale = (1 - 1e-14) / math.max(sum - spare, 1)
  for group, floor in ipairs(floors) do
    local value = scale * (floor + kept * (shapley.value[group] - floor))
    shapley.value[group], shapley.low[group] = value, math.min(shapley.low[group], value)
    if floor == shares.first.value[group] then
      shares.first.value[group] = math.min(floor, value)
      shares.first.low[group] = math.min(shares.first.low[group], value)
    end
  end
end

---@param drawn DrawnShares
---@param shares Shares
---@param q2 number
---@return Forecast
local function forecast(drawn, shares, q2)
  local widest, width = 1, 0
  for group, high in ipairs(shares.total.high) do
    if high - shares.total.low[group] > width then
      widest, width = group, high - shares.total.low[group]
    end
  end
  local errors, columns = drawn.errors and drawn.errors.total[widest], 0
  if errors then
    local moved = errors * (1 - drawn.noise:mean())
    columns = math.min(moved:variance() / (drawn.total[widest]:variance() + 1e-300), 1)
  end
  local noisy = math.min(shares.noise.value / math.max(1 - q2, 1e-300), 1)
  return {
    columns = width * math.sqrt(columns),
    sampling = width * math.sqrt((1 - columns) * noisy),
    model = width * math.sqrt((1 - columns) * (1 - noisy)),
  }
end

---@param problem Problem
---@param ensemble Ensemble
---@param inference Inference
---@param drawn DrawnShares
---@return Shares
return function(problem, ensemble, inference, drawn)
  local names = ensemble.rows.data.inputs.groups.names
  ---A fit that does not beat the mean beyond chance shows no effect to be above 0.
  ---@param values Array
  ---@return {value: number, low: number, high: number}
  local function share(values)
    job.checkpoint()
    local value, low, high = interval(values, problem.level, inference.freedom)
    if not ensemble.held_out.informative and values ~= drawn.noise then
      low = 0
    end
    return {
      value = clamp(value, 0, 1),
      low = clamp(low - LEAST_MARGIN, 0, 1),
      high = clamp(math.max(high, 0) + LEAST_MARGIN, 0, 1),
    }
  end
  local shares = { noise = share(drawn.noise), tied = {} }
  shares.variance = interval(drawn.variance, problem.level, inference.freedom)
  for _, kind in ipairs { "first", "total", "shapley" } do
    shares[kind] = drawn[kind]
      and measure.collect(#names, function(group)
        local found = share(drawn[kind][group])
        return found.value, found.low, found.high
      end)
  end
  if problem.dependence then
    for set, groups in ipairs(problem.dependence.sets) do
      if #groups == 1 then
        put_in_order(shares, groups[1])
      else
        local own = lists.map(groups, function(group)
          return names[group]
        end)
        table.insert(
          shares.tied,
          measure.write({ names = own }, "total", share(drawn.set_total[set]))
        )
      end
    end
  else
    if ensemble.is_named then
      take_own_shares(shares, inference.fits[1], ensemble.folds.seed)
    end
    for group = 1, #names do
      put_in_order(shares, group)
    end
    add_interactions(shares, ensemble, inference.joint)
  end
  limit_shapley(shares)
  shares.forecast = forecast(drawn, shares, ensemble.held_out.q2)
  return shares
end
