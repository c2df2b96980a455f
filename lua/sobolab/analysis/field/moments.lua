-- The variances of a weighted sum of components, from their joint moments. Any partial variance Q
-- is a quadratic form, so with q(a, b) = Q(a + b) - Q(a) - Q(b),
--   Q(sum of w_k g_k) = sum of w_k^2 Q(g_k) + sum over k < l of w_k w_l q(g_k, g_l).
-- The sums of two components are measured once, and every point then costs one weighted sum.
local arrays = require "sobolab.bind.array"
local blend = require("sobolab.bind.model").blend
local draws = require "sobolab.models.draws"
local exact = require "sobolab.measures.exact"
local lists = require "sobolab.base.lists"
local mix = require("sobolab.bind.draws").mix
local model = require "sobolab.models.model"
local sampled = require "sobolab.analysis.measure.sampled"
local side_by_side = require "sobolab.base.side_by_side"

local moments = {}

---@class Basis the components, and what has been measured of them
---@field components Component[]
---@field inputs Inputs
---@field couples integer[][] each component alone, and then each two
---@field known table<any, table>

---@class JointMoments of one point. Its fit is the sum of the weights times the standardised
---components' fits, and it has the deviations of one component's draws about that.
---@field basis Basis
---@field weights number[]
---@field nearest integer that component
---@field deviation number their factor
local Joint = {}
Joint.__index = Joint

local LEAST_PAIR = 1e-6 -- a share

---@param components Component[]
---@param given Inputs
---@return Basis
function moments.basis(components, given)
  local couples = lists.map(components, function(_, k)
    return { k }
  end)
  for l = 2, #components do
    for k = 1, l - 1 do
      table.insert(couples, { k, l })
    end
  end
  return { components = components, inputs = given, couples = couples, known = {} }
end

---@param fields {basis: Basis, weights: number[], nearest: integer, deviation: number}
---@return JointMoments
function moments.of_point(fields)
  return setmetatable(fields, Joint) --[[@as JointMoments]]
end

---@param basis Basis
---@param weights number[]
---@return number[] factors of each couple's Q
local function of_couples(basis, weights)
  local sum = 0
  for _, weight in ipairs(weights) do
    sum = sum + weight
  end
  return lists.map(basis.couples, function(couple)
    local w = weights[couple[1]]
    return couple[2] and w * weights[couple[2]] or w * (2 * w - sum)
  end)
end

---@param component Component
---@param draw? Draw of its output; its fit by default
---@return Draw
local function standardised(component, draw)
  draw = draw or draws.of_model(component.fit)
  return draws.sum({ draw }, { 1 / component.sd }, -component.mean / component.sd)
end

---@param basis Basis
---@return Draw[] sums one for each couple
local function summed_fits(basis)
  return lists.map(basis.couples, function(couple)
    return draws.sum(
      lists.map(couple, function(k)
        return standardised(basis.components[k])
      end),
      { 1, 1 }
    )
  end)
end

---@param key any
---@param measure fun(): Parts, ...
---@param factors number[] of its slices
---@return Parts
---@return any ... what else `measure` gave
function Joint:mixed(key, measure, factors)
  local known, weights = self.basis.known, arrays.new(factors)
  known[key] = known[key] or { measure() }
  local parts = sampled.map(known[key][1], function(values)
    return mix(values, weights)
  end)
  parts.variance = parts.variance:max(0)
  return parts, table.unpack(known[key], 2)
end

---@param parts Parts
---@param places Array
---@return Parts
local function reordered(parts, places)
  return sampled.map(parts, function(values)
    return values:take(places)
  end)
end

---@param purpose string
---@param sampler Sampler
---@return Parts variances of the point's fit, in each of the sampler's batches
---@return any ...
function Joint:of_fit(purpose, sampler)
  local basis = self.basis
  return self:mixed(purpose, function()
    local found = { sampler(draws.new(basis.inputs, summed_fits(basis))) }
    local all, count = arrays.steps(#found[1].variance, 0, 1), #basis.couples
    local batches = #all // count
    return reordered(found[1], all % batches * count + all // batches + 1), table.unpack(found, 2)
  end, of_couples(basis, self.weights))
end

---With g the nearest component's draw and s the deviation, the point's is s g + sum of v_k g_k,
---where v is the weights less s for that component.
---@param sampler Sampler with one batch
---@return Parts variances of the point's draws, and then of its fit
function Joint:of_draws(sampler)
  local basis, s = self.basis, self.deviation
  local nearest, rest, sum = basis.components[self.nearest], lists.copy(self.weights), 0
  rest[self.nearest] = rest[self.nearest] - s
  local factors = of_couples(basis, rest)
  for k, weight in ipairs(rest) do
    factors[k], sum = factors[k] - s * weight, sum + weight
    table.insert(factors, s * weight)
  end
  table.insert(factors, s * (s - sum))
  return (
    self:mixed(nearest, function()
      local own = lists.map(nearest.solution.inference.draws.list, function(draw)
        return standardised(nearest, draw)
      end)
      table.insert(own, standardised(nearest))
      local list = summed_fits(basis)
      for k in ipairs(basis.components) do
        for _, draw in ipairs(own) do
          table.insert(list, draws.sum({ draw, list[k] }, { 1, 1 }))
        end
      end
      lists.extend(list, own)
      local count = #basis.couples
      local repeated = arrays.steps(count * #own, 0, 1) // #own + 1
      local places = repeated:concat(arrays.steps(#list - count, count + 1, 1))
      return reordered(sampler(draws.new(basis.inputs, list)), places)
    end, factors)
  )
end

---@return Array values that the sums of two components lie between
function Joint:range()
  local most = 0
  for _, component in ipairs(self.basis.components) do
    local y = component.solution.problem.rows.data.y
    most = math.max(most, (y - component.mean):abs():max() / component.sd)
  end
  return arrays.new { -2 * most, 2 * most }
end

---@param basis Basis
---@param couple integer[]
---@return Indices
local function exact_couple(basis, couple)
  local models, weights = {}, {}
  for place, k in ipairs(couple) do
    models[place], weights[place] = basis.components[k].reference, 1 / basis.components[k].sd
  end
  local handle = blend(basis.inputs, 0, models, weights)
  return exact.indices(
    model.new { kind = "blend", title = "", inputs = basis.inputs, handle = handle }
  )
end

---@param basis Basis
---@return {values: Array, pairs?: string[][], rounding: number} found for each couple in turn: the
---variance, then the first, total and Shapley variances of each group, then those of the pairs
local function exact_couples(basis)
  local names, values, rounding = basis.inputs.groups.names, {}, 0
  local position_of, listed, place_of = lists.positions(names), {}, {}
  local all = {}
  side_by_side(lists.up_to(#basis.couples), function(couple)
    all[couple] = exact_couple(basis, basis.couples[couple])
  end)
  ---@param pair {names: string[]}
  ---@return integer
  local function key_of(pair)
    return position_of[pair.names[1]] * #names + position_of[pair.names[2]]
  end
  for _, found in ipairs(all) do
    for _, pair in ipairs(found.pairs or {}) do
      if pair.second > LEAST_PAIR and not place_of[key_of(pair)] then
        table.insert(listed, pair.names)
        place_of[key_of(pair)] = #listed
      end
    end
  end
  for couple, found in ipairs(all) do
    local seconds = arrays.steps(#listed, 0, 0):list()
    for _, pair in ipairs(found.pairs or {}) do
      seconds[place_of[key_of(pair)] or 0] = pair.second
    end
    local shares = lists.concat({ 1 }, found.first, found.total, found.shapley, seconds)
    values[couple] = found.variance > 0 and found.variance * arrays.new(shares)
      or arrays.steps(#shares, 0, 0)
    rounding = math.max(rounding, found.rounding)
  end
  local joined = values[1]:concat(table.unpack(values, 2))
  return { values = joined, pairs = all[1].pairs and listed, rounding = rounding }
end

---The exact indices of the same sum of the components' reference fits.
---@return table found with the fields of a result
function Joint:reference()
  local basis, names = self.basis, self.basis.inputs.groups.names
  basis.known.exact = basis.known.exact or exact_couples(basis)
  local couples = basis.known.exact
  local variances = mix(couples.values, arrays.new(of_couples(basis, self.weights)))
  local found = { names = names, variance = math.max(variances[1], 0) }
  local shares = variances:slice(2) / math.max(found.variance, 1e-300)
  for position, key in ipairs { "first", "total", "shapley" } do
    found[key] = shares:slice((position - 1) * #names + 1, position * #names):max(0):list()
  end
  found.pairs = couples.pairs and {}
  for place, pair in ipairs(couples.pairs or {}) do
    local second = shares[3 * #names + place]
    lists.extend(found.pairs, { second > LEAST_PAIR and { names = pair, second = second } or nil })
  end
  return found
end

---@return table? found as `reference` gives it, if that is the point's own fit and can be trusted
function Joint:exact()
  for _, component in ipairs(self.basis.components) do
    if component.reference ~= component.fit then
      return nil
    end
  end
  local found = self:reference()
  return self.basis.known.exact.rounding <= exact.MOST_ROUNDING and found or nil
end

return moments
