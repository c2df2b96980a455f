-- Least squares of many outputs on a few components, which are added one at a time (modified
-- Gram-Schmidt). Everything is standardised, so a mean square is a share of the variance.
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"

---@class Projection one output on the components
---@field residuals Array
---@field coordinates number[] along the orthogonal directions

---@class Span
---@field projections table<any, Projection> by the caller's keys
---@field private directions Array[] each with mean square 1
---@field private triangle number[][] each component's coordinates
local Span = {}
Span.__index = Span

local INDEPENDENT = 1e-12 -- the least share of a component that must lie outside the span

---@param projection Projection
---@param direction Array
local function take_out(projection, direction)
  local coordinate = (projection.residuals * direction):mean()
  projection.residuals = projection.residuals - coordinate * direction
  table.insert(projection.coordinates, coordinate)
end

---@param values Array a component's, about 0
---@return boolean is_new false if the others span it, and it is left out
function Span:add(values)
  local own = { residuals = values - values:mean(), coordinates = {} }
  for _, direction in ipairs(self.directions) do
    take_out(own, direction)
  end
  local square = (own.residuals ^ 2):mean()
  if square <= INDEPENDENT then
    return false
  end
  local direction = own.residuals / math.sqrt(square)
  table.insert(self.directions, direction)
  table.insert(self.triangle, lists.concat(own.coordinates, { math.sqrt(square) }))
  for _, projection in pairs(self.projections) do
    job.checkpoint()
    take_out(projection, direction)
  end
  return true
end

---@param key any
---@return number[] weights of the components
function Span:weights(key)
  local weights = lists.copy(self.projections[key].coordinates)
  for last = #weights, 1, -1 do
    weights[last] = weights[last] / self.triangle[last][last]
    for earlier = 1, last - 1 do
      weights[earlier] = weights[earlier] - weights[last] * self.triangle[last][earlier]
    end
  end
  return weights
end

---@param outputs table<any, Array> each with mean 0
---@return Span
return function(outputs)
  local projections = {}
  for key, values in pairs(outputs) do
    projections[key] = { residuals = values, coordinates = {} }
  end
  return setmetatable({ projections = projections, directions = {}, triangle = {} }, Span)
end
