-- What an analysis knows of its surrogate's error. With it, the surrogate answers with intervals.
local draws = require "sobolab.models.draws"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local spaced = require "sobolab.models.spaced"

local uncertainty = {}

---@class OutputValues what the rows' outputs are like
---@field low number
---@field high number
---@field sd number
---@field is_binary boolean they are all `low` or `high`
---@field is_whole boolean

---@class Uncertainty
---@field draws Draws of the mean response, as functions of the surrogate's inputs
---@field varying string[] the inputs that were not constant
---@field spread Array for each draw, the sd of a run about it
---@field gains Array for each draw, the factor on its excess beyond `bulk`
---@field bulk number[] the range of the predictions at all rows but the few most extreme
---@field missed number the mean square of the held-out residuals
---@field freedom number the draws' spread is itself an estimate, with this many degrees of freedom
---@field calibration number scales the errors of single predictions
---@field level number of the intervals
---@field scatter Scatter
---@field values OutputValues
---@field domain Domain
---@field clusters integer how many independent rows there were
---@field sample_sizes number[] the rows behind each input's distribution; infinite if it is known
---@field joint table<integer, Array> the rows of the inputs whose dependence only they describe
local Uncertainty = { __name = "uncertainty" }
Uncertainty.__index = Uncertainty

local NEARLY_NONE = 1e-3 -- of the least output in the rows
local TOGETHER = 4 -- successive draws mirror each other, and share most of their work

---@param fields table
---@return Uncertainty
function uncertainty.new(fields)
  return setmetatable(fields, Uncertainty)
end

---The same with fewer draws, for work that takes many rows.
---@param count integer a multiple of 4
---@return Uncertainty
function Uncertainty:thinned(count)
  local list, kept = self.draws.list, {}
  if #list <= count then
    return self
  end
  for _, block in ipairs(spaced(#list // TOGETHER, count // TOGETHER):list()) do
    for draw = (block - 1) * TOGETHER + 1, block * TOGETHER do
      table.insert(kept, math.tointeger(draw))
    end
  end
  local fewer = maps.copy(self)
  fewer.spread, fewer.gains = self.spread:take(kept), self.gains:take(kept)
  fewer.draws = draws.new(
    self.draws.inputs,
    lists.map(kept, function(draw)
      return list[draw]
    end)
  )
  return uncertainty.new(fewer)
end

---Holds estimates within what the output can be: between no and yes, or positive if every row was.
---An interval wholly below 0 stands, among the rows: a margin may be positive in all of them.
---@param found {value: Array, low: Array, high: Array, outside?: Array} changed in place
---@return table found
function Uncertainty:bounded(found)
  local values = self.values
  local stands = found.high:lt(0) * (1 - (found.outside or 0))
  for _, key in ipairs { "value", "low", "high" } do
    if values.is_binary then
      found[key] = found[key]:max(values.low):min(values.high)
    elseif values.low >= 0 then
      found[key] = stands:where(found[key], found[key]:max(NEARLY_NONE * values.low))
    end
  end
  return found
end

return uncertainty
