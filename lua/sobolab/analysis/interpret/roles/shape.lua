-- The shape of a column's values. Inputs are mostly drawn from simple distributions, and above all
-- from even ones; outputs seldom turn out so.
local arrays = require "sobolab.bind.array"
local families = require "sobolab.data.families"
local lists = require "sobolab.base.lists"
local units = require "sobolab.bind.units"

local shape = {}

---@class Shape with few rows, a column may be neither even nor uneven
---@field even boolean typical of a uniform or log-uniform sample, or of equally likely levels
---@field uneven boolean plainly not such a sample
---@field bell boolean it could be a normal or log-normal sample
---@field balanced boolean a few levels, used equally often: only a design does that

local FEW_VALUES = 12
local TYPICAL, PLAINLY_NOT = 2, 3.2 -- standard deviations

---The distance from a uniform sample, in standard deviations: by the spread within the range, or by
---the Cramer-von Mises statistic, whose tail falls as exp(-pi^2 w / 2).
---@param sorted Array
---@param worth number how many independent values they are
---@return number
local function distance_from_uniform(sorted, worth)
  local n = #sorted
  local scaled = (sorted - sorted[1]) / (sorted[n] - sorted[1]) * (worth - 1) / (worth + 1)
  local spread = math.abs(scaled:sd() * math.sqrt(12) - 1) * math.sqrt(5 * worth)
  local gaps = scaled + 1 / (worth + 1) - arrays.steps(n, 0.5, 1) / n
  return math.max(spread, math.pi * math.sqrt((gaps * gaps):mean() * worth))
end

local scores_of = setmetatable({}, { __mode = "v" })

---By the Shapiro-Francia statistic, whose 1% point is near 4 / n.
---@param sorted Array
---@param worth number
---@return boolean
local function could_be_normal(sorted, worth)
  local n = #sorted
  local scores = scores_of[n]
    or families.continuous.normal(0, 1):quantile(arrays.steps(n, 0.625, 1) / (n + 0.25))
  scores_of[n] = scores
  return worth * (
      1 - sorted:correlation(scores --[[@as Array]]) ^ 2
    ) < 4.5
end

---@param counts Array of each level
---@return Shape
local function of_levels(counts)
  local expected, freedom = counts:mean(), #counts - 1
  local chi_squared = ((counts - expected) ^ 2):sum() / expected
  local distance = math.sqrt(2 * chi_squared) - math.sqrt(2 * freedom - 1) -- Fisher's
  return {
    even = distance < TYPICAL,
    uneven = distance > PLAINLY_NOT,
    bell = false,
    balanced = counts:min() > 1 and counts:max() - counts:min() <= (#counts > 2 and 1 or 0),
  }
end

---@param values Array numbers, none missing, and not all equal
---@param worth number how many independent rows they are
---@return Shape
function shape.of(values, worth)
  local numbers, distinct = units.number { values }
  if distinct <= FEW_VALUES and 2 * distinct <= #values or 3 * distinct <= worth then
    local levels = of_levels(select(2, units.means(values, numbers)))
    if distinct <= FEW_VALUES or levels.even then
      return levels
    end
  end
  local sorted = values:sorted()
  local distance, bell = distance_from_uniform(sorted, worth), could_be_normal(sorted, worth)
  if sorted[1] > 0 and distance > TYPICAL then
    local logs = sorted:log()
    bell = bell or could_be_normal(logs, worth)
    if sorted[#sorted] > 8 * sorted[1] then
      distance = math.min(distance, distance_from_uniform(logs, worth))
    end
  end
  return {
    even = distance < TYPICAL,
    uneven = distance > PLAINLY_NOT,
    bell = bell,
    balanced = false,
  }
end

---Whether nearly all of several columns are evenly spread, as a study's inputs most often are.
---@param columns ProbedColumn[]
---@return boolean
function shape.are_even(columns)
  local even = lists.filter(columns, function(column)
    return column.shape.even
  end)
  return #even > 2 and #even >= 0.8 * #columns
end

return shape
