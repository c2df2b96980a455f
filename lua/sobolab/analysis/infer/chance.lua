-- The random numbers behind draws. Each odd draw and the next mirror each other, so that chance
-- does not move the middle of the draws.
local arrays = require "sobolab.bind.array"
local distribution = require "sobolab.data.distribution"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local seed = require "sobolab.base.seed"
local sum_of = require "sobolab.models.sum_of"

---@class Chance
---@field count integer how many draws; an even number
---@field private seed integer
local Chance = {}
Chance.__index = Chance

local MOST_KEPT = 1000 -- columns
local recent, kept = {}, 0 -- the outputs of a table use the same numbers

---@param width integer
---@return Array[] columns each with a standard normal number for each draw
function Chance:normals(width)
  self.seed = seed.derive(self.seed, width)
  local key = ("%d %d %d"):format(self.seed, self.count, width)
  local columns = recent[key]
  if not columns then
    local twice = arrays.steps(self.count, 1, 0.5):floor()
    local signs = 1 - arrays.steps(self.count, 0, 1) % 2 * 2
    local normal = inputs.numbered(width, distribution.continuous("normal", {}, 0, 1))
    local halves = normal:sample(self.count // 2, { design = "lhs", seed = self.seed }).columns
    columns = lists.map(halves, function(half)
      return half:take(twice) * signs
    end)
    if kept > MOST_KEPT then
      recent, kept = {}, 0
    end
    recent[key], kept = columns, kept + width
  end
  return columns
end

---With these weights, a sum of `width` independent estimates varies as their mean's error does:
---sum of (g_k - mean g) estimate_k / sqrt(width (width - 1)), for standard normal g.
---@param width integer
---@return Array[] weights of each estimate, for each draw
function Chance:contrasts(width)
  local normals = self:normals(width)
  local mean = sum_of(normals) / width
  return lists.map(normals, function(column)
    return (column - mean) / math.sqrt(width * (width - 1))
  end)
end

---The factor that turns a normal error into Student's t, when its variance was estimated.
---@param freedom integer degrees of freedom
---@return Array
function Chance:studentising(freedom)
  local squares = lists.map(self:normals(freedom), function(column)
    return column ^ 2
  end)
  return (freedom / sum_of(squares)):sqrt()
end

---Random shares between 0 and 1, whose log odds are normal.
---@param median number|Array
---@param normal Array the log odds less those of the median
---@return Array
function Chance.shares(median, normal)
  local odds = median / (1 - median) * normal:exp()
  return odds / (1 + odds)
end

---@param count integer
---@param start integer the seed
---@return Chance
return function(count, start)
  return setmetatable({ count = count, seed = start }, Chance)
end
