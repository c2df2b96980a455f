-- Where a fit had rows: each input's range and, for dependent inputs, the range of what each
-- leaves over after a line in the others. Beyond that a fit has only its habits to go by.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local distinct = require "sobolab.models.distinct"
local lists = require "sobolab.base.lists"
local orthogonalise = require "sobolab.data.orthogonalise"
local weighted_sum = require("sobolab.bind.array_statistics").weighted_sum

local domain = {}

---@class Extent the range of a weighted sum of inputs over the rows
---@field inputs integer[] their positions
---@field coefficients number[]
---@field low number
---@field high number
---@field margin number how far beyond it a further row of the same kind might well lie
---@field absent? number[] the codes of an input's categories that are in no row

---@alias Domain Extent[] first one for each input, in order

local GAPS, WIDEST_MARGIN = 8, 0.15 -- mean gaps between rows; a share of the range
local ROUNDING = 1e-6
local FURTHEST = 100

---@param extent {inputs: integer[], coefficients: number[]}
---@param x Array[]
---@return Array sum
local function combine(extent, x)
  local columns = lists.map(extent.inputs, function(input)
    return x[input]
  end)
  return weighted_sum(columns, extent.coefficients)
end

---@param x Array[]
---@return Array[] numbers with categories as their codes
local function as_numbers(x)
  return lists.map(x, array.codes)
end

---@param codes Array
---@param count integer of the categories
---@return number[] codes of those that do not occur
local function absent_from(codes, count)
  local is_present = lists.set(distinct(codes):list())
  return lists.filter(arrays.steps(count, 0, 1):list(), function(code)
    return not is_present[code]
  end)
end

---@param x Array[] the rows
---@param sets integer[][] of numeric inputs that depend on each other
---@return Domain
function domain.of_rows(x, sets)
  local numbers, extents = as_numbers(x), {}
  for input = 1, #x do
    extents[input] = { inputs = { input }, coefficients = { 1 } }
    local levels = x[input]:levels()
    extents[input].absent = levels and absent_from(numbers[input], #levels)
  end
  for _, set in ipairs(sets) do
    local residuals = orthogonalise(lists.map(set, function(input)
      return numbers[input]
    end))
    for last = 2, #set do
      local coefficients = residuals[last].coefficients
      table.insert(extents, { inputs = lists.copy(set, last), coefficients = coefficients })
    end
  end
  for _, extent in ipairs(extents) do
    local sum, size = combine(extent, numbers), 0
    extent.low, extent.high = sum:min(), sum:max()
    for place, input in ipairs(extent.inputs) do -- of its largest term
      local range = extents[input].high - extents[input].low
      size = math.max(size, math.abs(extent.coefficients[place]) * range)
    end
    local share = #extent.inputs > 1 and WIDEST_MARGIN or math.min(GAPS / #sum, WIDEST_MARGIN)
    extent.margin = share * (extent.high - extent.low) + ROUNDING * size
  end
  return extents
end

---How far each row lies outside, in ranges: 0 within the margins, and at most FURTHEST an extent.
---A category that no row has lies at least one range away.
---@param extents Domain
---@param x Array[]
---@param is_strict? boolean there are no margins
---@return Array distance
---@return integer[] inputs those that take some row outside
function domain.distance(extents, x, is_strict)
  local numbers, distance, blamed = as_numbers(x), arrays.steps(#x[1], 0, 0), {}
  for _, extent in ipairs(extents) do
    local sum = combine(extent, numbers)
    local margin = is_strict and #extent.inputs == 1 and 0 or extent.margin
    local beyond = ((extent.low - sum):max(sum - extent.high) - margin):max(0)
    beyond = (beyond / (extent.high - extent.low + 1e-300)):min(FURTHEST)
    for _, code in ipairs(extent.absent or {}) do
      beyond = beyond:max(sum:eq(code))
    end
    if beyond:max() > 0 then
      distance = distance + beyond
      local last = extent.inputs[#extent.inputs]
      lists.extend(blamed, lists.find(blamed, last) and {} or { last })
    end
  end
  return distance, blamed
end

---The categories that a model can speak of: for a fit, those that were in its rows.
---@param f Model
---@param input integer
---@return Array codes ascending
function domain.categories(f, input)
  local law = f.inputs.dists[input]
  local codes = arrays.steps(#law.levels, 0, 1)
  if f.uncertainty then
    for _, code in ipairs(f.uncertainty.domain[input].absent or {}) do
      codes = codes:filter(codes:ne(code))
    end
  elseif f.rows then
    codes = codes:filter((law:cdf(codes) - law:cdf(codes - 0.5)):gt(0))
  end
  return codes
end

return domain
