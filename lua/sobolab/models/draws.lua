-- Many functions of the same inputs, which are evaluated together.
local bind = require "sobolab.bind.draws"
local job = require "sobolab.base.job"

local draws = {}

---@class DrawTerm
---@field source Model|userdata a compiled model, or paths from a posterior
---@field path? integer which of those; the first by default
---@field weight number

---@class Draw one function: a constant plus a weighted sum
---@field constant number
---@field terms DrawTerm[]

---@class Draws
---@field inputs Inputs among which each source finds its own by name
---@field list Draw[]
---@field handle userdata an sl_draws, for C
local Draws = {}
Draws.__index = Draws

---@param given Inputs
---@param list Draw[]
---@return Draws
function draws.new(given, list)
  local sources, offsets, path_count = {}, {}, 0
  local constants, starts, paths, weights = {}, { 0 }, {}, {}
  for position, draw in ipairs(list) do
    for _, term in ipairs(draw.terms) do
      if not offsets[term.source] then
        local source, count = bind.paths(term.source)
        table.insert(sources, source)
        offsets[term.source], path_count = path_count, path_count + count
      end
      table.insert(paths, offsets[term.source] + (term.path or 1) - 1)
      table.insert(weights, term.weight)
    end
    constants[position], starts[position + 1] = draw.constant, #paths
  end
  local handle = bind.new(given, sources, constants, starts, paths, weights)
  return setmetatable({ inputs = given, list = list, handle = handle }, Draws)
end

---Draws that are listed only if more than their inputs is wanted.
---@param given Inputs
---@param list_them fun(): Draw[]
---@return Draws
function draws.on_demand(given, list_them)
  local meta = {}
  ---@param self table
  ---@param key string
  ---@return any
  function meta.__index(self, key)
    local made = draws.new(given, list_them())
    self.list, self.handle = made.list, made.handle
    return setmetatable(self, Draws)[key]
  end
  return setmetatable({ inputs = given }, meta)
end

---@param fitted Model
---@return Draw
function draws.of_model(fitted)
  return { constant = 0, terms = { { source = fitted, weight = 1 } } }
end

---@param list Draw[]
---@param weights number[] one for each
---@param constant? number
---@return Draw
function draws.sum(list, weights, constant)
  local sum = { constant = constant or 0, terms = {} }
  for position, draw in ipairs(list) do
    sum.constant = sum.constant + weights[position] * draw.constant
    for _, term in ipairs(draw.terms) do
      local weight = weights[position] * term.weight
      table.insert(sum.terms, { source = term.source, path = term.path, weight = weight })
    end
  end
  return sum
end

---@param columns Array[] one for each input
---@return Array[] outputs one for each draw
function Draws:evaluate(columns)
  return job.run(bind.evaluate(self, columns), { label = "predicting" })
end

return draws
