-- Which rows are not independent of each other. Such rows are held out together, and count once.
local arrays = require "sobolab.bind.array"
local lists = require "sobolab.base.lists"
local recognise = require "sobolab.data.recognise"
local sequence = require "sobolab.analysis.interpret.sequence"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local clusters = {}

---@class Clusters
---@field of_row Array from 1
---@field count integer
---@field in_sequence? boolean
---@field note? string
---@field limit? Limit

clusters.FEWEST = 10

local FEW_VALUES = 12
local MEMORIES_A_STRETCH = 3 -- so that neighbouring stretches are nearly independent
local NOT_SMALL = 0.1 -- a total index

---Numbers the distinct points of the columns with over `levels` values. Nothing, if all rows differ
---or the columns have so few combinations that fresh rows would repeat them as well.
---@param data Training
---@param own Distribution[] each column's own distribution
---@param levels integer
---@return Clusters?
function clusters.of_points(data, own, levels)
  local columns, combinations = {}, 1.0
  for position, marginal in ipairs(own) do
    if marginal.atom_count >= data.rows then
      return nil
    elseif marginal.atom_count > levels then
      table.insert(columns, data.x[position])
      combinations = combinations * marginal.atom_count
    end
  end
  if combinations > 2 * data.rows then
    local numbers, count = units.number(columns)
    if count < data.rows and combinations > 4 * count then
      return { of_row = numbers, count = count }
    end
  end
end

---@param data Training
---@return Clusters?
local function of_design(data)
  local design = recognise(data)
  if not design or design.blocks < clusters.FEWEST then
    return nil
  end
  local numbers, count = units.number { design.block }
  local note = ("The rows are a %s design, so each of its %s was held out whole."):format(
    design.kind == "morris" and "Morris" or "Saltelli",
    text.count(design.blocks, "block")
  )
  return { of_row = numbers, count = count, note = note }
end

---Base points, each followed by rows that move one input from it, as for finite differences.
---@param data Training
---@return Clusters?
local function of_stars(data)
  local numbers, count = units.stars(data.x)
  if #data.x < 2 or count < clusters.FEWEST or 2.5 * count > data.rows then
    return nil
  end
  local moving = lists.filter(data.x, function(column)
    return select(2, units.number { numbers, column }) > 1.5 * count
  end)
  local note = "The rows move one input at a time from %s, and each was held out whole."
  return #moving > 1
      and { of_row = numbers, count = count, note = note:format(text.count(count, "base point")) }
    or nil
end

---Two inputs that always change together, and seldom, were drawn once for several rows.
---@param data Training
---@param own Distribution[]
---@return Clusters?
local function of_shared_draws(data, own)
  local first_with, best = {}, nil
  for position, marginal in ipairs(own) do
    local count = marginal.atom_count or 0
    local other = count >= clusters.FEWEST and 2 * count <= data.rows and first_with[count]
    if other and (not best or count < best.count) then
      local numbers, together = units.number { other, data.x[position] }
      best = together == count and { of_row = numbers, count = count } or best
    end
    first_with[count] = data.x[position]
  end
  return best
end

---Any two columns that wander from row to row seem related. Stretches
---longer than their memory are about independent.
---@param data Training
---@return Clusters?
local function of_sequence(data)
  local memories = data:once("memories", function()
    return lists.sorted_by(lists.map(data.x, sequence.memory), function(memory)
      return -memory
    end)
  end)
  local of_output = memories[1] > 1 and sequence.memory(data.y) or 1
  local memory = math.max(math.min(of_output, memories[1]), memories[2] or 1)
  if memory == 1 then
    return nil
  end
  local wanted = math.floor(data.rows / memory / MEMORIES_A_STRETCH)
  local count = math.max(wanted, clusters.FEWEST)
  local found = { of_row = sequence.stretches(data.rows, count), count = count, in_sequence = true }
  found.note = ("The rows run in sequence, each like the last, and are worth about %s. They were \z
    held out in %d stretches."):format(
    text.count(math.ceil(data.rows / memory), "independent row"),
    count
  )
  if data.rows / math.min(memory, of_output) / MEMORIES_A_STRETCH < clusters.FEWEST then
    found.limit = {
      no_lower_bounds = true,
      all_may_reach = NOT_SMALL,
      unless_q2 = 0.98,
      sentence = "There are too few independent rows to tell an effect from a chance resemblance.",
    }
  end
  return found
end

---@param data Training distinct points
---@param own Distribution[]
---@return Clusters
function clusters.find(data, own)
  if data.marks.clusters then
    local numbers, count = units.number { data.marks.clusters }
    local note = ("Each of the %s was held out whole."):format(text.count(count, "run"))
    return { of_row = numbers, count = count, note = count < data.rows and note or nil }
  elseif data.marks.chosen then -- they gather and follow each other, but each is a run of its own
    return { of_row = arrays.steps(data.rows, 1, 1), count = data.rows }
  end
  local by_inputs = data:once("clusters", function()
    return of_design(data)
      or of_stars(data)
      or clusters.of_points(data, own, FEW_VALUES)
      or of_shared_draws(data, own)
  end)
  return by_inputs
    or of_sequence(data)
    or { of_row = arrays.steps(data.rows, 1, 1), count = data.rows }
end

return clusters
