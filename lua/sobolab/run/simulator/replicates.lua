-- A design whose every point is run several times, each with a random seed of its own.
local arrays = require "sobolab.bind.array"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local seed = require "sobolab.base.seed"

local replicates = {}

replicates.COLUMN = "seed"

-- Run r has the seed (a r + b) mod PRIME. So all differ, and fit a signed 32-bit integer.
local PRIME, MULTIPLIER = 2147483647, 506952113

---@param design Design gains its replicates
---@param times integer
---@param budget integer runs in all
---@return integer count of the runs that make whole points
function replicates.attach(design, times, budget)
  if design.kind ~= "sobol" and design.kind ~= "random" then
    failure.raise("--replicates needs a sobol or a random design, not %s", design.kind)
  elseif lists.find(design.inputs.names, replicates.COLUMN) then
    failure.raise("--replicates gives each run a seed, so no input may be called seed")
  elseif budget < times then
    failure.raise("-n counts all the runs, so it must be at least the %d replicates", times)
  end
  design.replicates = times
  return budget - budget % times
end

---The first `count` runs: each point's replicates in turn, with their seeds in a last column.
---@param design Design
---@param count integer a multiple of its replicates
---@return Table
function replicates.rows(design, count)
  local times, offset, seeds = design.replicates, seed.derive(design.seed, 1) % PRIME, {}
  for run = 1, count do
    seeds[run] = (MULTIPLIER * run + offset) % PRIME
  end
  local points = design:rows(0, count // times):take(arrays.steps(count, 0, 1) // times + 1)
  return points:with { [replicates.COLUMN] = arrays.new(seeds) }
end

return replicates
