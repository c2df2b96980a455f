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

---@param fitted Model
---@return Draw
function draws.of_model(fitted)
  return { constant = 0, terms = { { source = fitted, weight = 1 } } }
end

---@param columns Array[] one for each input
---@return Array[] outputs one for each draw
function Draws:evaluate(columns)
  return job.run(bind.evaluate(self, columns), { label = "predicting" })
end

return draws
