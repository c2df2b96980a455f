-- `run --above`: a few of the design's runs, then batches that are chosen for an event. Each batch
-- is recorded before it starts, so any process finds the same rows.
local analyze = require "sobolab.analysis.call"
local event = require "sobolab.analysis.answers.event"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local next_runs = require "sobolab.analysis.answers.next_runs"
local population = require "sobolab.analysis.answers.population"
local seed = require "sobolab.base.seed"

local aiming = {}

---@class Aim: Thresholds
---@field jobs? integer as the user gave it
---@field found? Probability when the runs were last judged
---@field output? string whose it is
---@field problem? string why there was none
---@field is_met? boolean the tolerance

local SAMPLED, EXPLORING, EXPLORING_AN_INPUT = 16, 8, 3 -- runs
local LEAST_BATCH, MOST_BATCH, GROWTH = 5, 64, 20 -- a batch is at least the runs so far over GROWTH

---@param campaign Campaign
---@return integer last the highest run that has been chosen or has finished
local function last_run(campaign)
  local last = SAMPLED
  for _, taken in ipairs { campaign.ledger.chosen, campaign.ledger.outcomes } do
    for run in pairs(taken) do
      last = math.max(last, run)
    end
  end
  return last
end

---@param campaign Campaign
---@param aim Aim gains what was found
---@param count integer of the runs, which have finished
---@return RareSide? rare nil if these runs allow no analysis
local function judge(campaign, aim, count)
  local runs = assert(campaign:prefix(count))
  aim.output, aim.found = campaign:outputs(runs)[1], nil
  if not aim.output then
    return nil
  end
  local done, found = failure.try(analyze, runs, { y = aim.output, seed = campaign.seed })
  job.raise_interrupt()
  if not (done and found.surrogate) then
    aim.problem = found.message or "no surrogate can be fitted"
    return nil
  end
  local f, asking = found.surrogate, { seed = campaign.seed, level = found.level }
  local probability, rare = event.probability(f, population.of(f), aim, asking)
  aim.found = probability
  return rare
end

---The interval's width over the probability, or over its complement if that is less.
---@param found Probability
---@return number
function aiming.relative_width(found)
  local rarer = math.min(found.probability, 1 - found.probability)
  return rarer > 0 and (found.probability_hi - found.probability_lo) / rarer or math.huge
end

---One narrow interval may be luck, so the last batch must also have left the estimate within it.
---@param campaign Campaign
---@param found? Probability
---@return boolean
local function is_met(campaign, found)
  local before, tolerance = campaign.ledger.chosen_at, campaign.tolerance
  if not (found and before and tolerance) then
    return false
  end
  local rarer = math.min(found.probability, 1 - found.probability)
  return aiming.relative_width(found) <= tolerance
    and math.abs(found.probability - before) <= tolerance / 2 * rarer
end

---Of two processes that choose at once, the first to be recorded stands.
---@param campaign Campaign
---@param aim Aim
---@param rare? RareSide
---@param count integer of the runs so far
---@param room integer for more
local function choose(campaign, aim, rare, count, room)
  local given, ledger = campaign.batch.program.inputs, campaign.ledger
  local size = math.min(math.max(LEAST_BATCH, count // GROWTH, aim.jobs or 0), MOST_BATCH, room)
  local rows = rare and next_runs.in_doubt(given, rare, size) or {}
  if not rows[1] then
    size = math.min(EXPLORING + EXPLORING_AN_INPUT * #given, room)
    rows = next_runs.exploring(given, size, seed.derive(campaign.seed, count))
  end
  local probability = aim.found and aim.found.probability
  ledger.record:append({ chosen = count + 1, rows = rows, probability = probability }, true)
  ledger:refresh()
end

---Runs until the tolerance is met, or there are as many as the campaign allows.
---@param campaign Campaign
---@param aim Aim
function aiming.run(campaign, aim)
  local most = #campaign.all
  while true do
    local count = math.min(last_run(campaign), most)
    campaign.execute(lists.up_to(count))
    if not campaign:prefix(count) then -- they were submitted, and not waited for
      return
    end
    local rare = next(campaign.ledger.chosen) and judge(campaign, aim, count) or nil
    aim.is_met = is_met(campaign, aim.found)
    if aim.is_met or count == most or not campaign.ledger.names then
      campaign:stop_at(count)
      return
    end
    choose(campaign, aim, rare, count, most - count)
  end
end

return aiming
