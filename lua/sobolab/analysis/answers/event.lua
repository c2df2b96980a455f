-- The probability that the output lies above a threshold, below one, or between two.
local check = require "sobolab.base.check"
local domain = require "sobolab.models.domain"
local failure = require "sobolab.base.failure"
local importance = require "sobolab.analysis.answers.importance"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local outputs = require "sobolab.analysis.answers.outputs"
local simulation = require "sobolab.analysis.answers.simulation"

local event = {}

---@class Thresholds
---@field above? number
---@field below? number

---@class Probability: Thresholds
---@field probability number
---@field probability_lo number
---@field probability_hi number
---@field notes string[]

---@class RareSide the event or its complement, whichever is rarer, as it was simulated
---@field margin fun(values: Array): Array above 0 within it
---@field simulation Simulation

local WORK = { seconds = 0.1, least = 512, most = 4096 }
local AIMING = { seconds = 0.015, draws = 16, least = 512, most = 2048 }
local PILOT = 256
local MOSTLY = 0.5

---Checkers.
event.options = { above = check.number(), below = check.number() }

---@param asked Thresholds
---@return boolean whether they ask for an event
function event.is_asked(asked)
  if asked.above and asked.below and asked.above >= asked.below then
    failure.usage("with both, the event lies between above and below, so above must be the lesser")
  end
  return (asked.above or asked.below) ~= nil
end

---A smooth function stands for a count, so that is cut halfway between two whole numbers.
---@param asked Thresholds
---@param is_whole? boolean
---@return fun(values: Array): Array margin above 0 in the event
function event.margin(asked, is_whole)
  local above, below = asked.above or -math.huge, asked.below or math.huge
  if is_whole then
    above, below =
      asked.above and above // 1 + 0.5 or above, asked.below and -(-below // 1) - 0.5 or below
  end
  return function(values)
    return (values - above):min(below - values)
  end
end

---@param f Model
---@param runs Population
---@param asked Thresholds
---@param asking Asking
---@return RareSide
---@return boolean is_complement
local function simulate(f, runs, asked, asking)
  local known = f.uncertainty and f.uncertainty:thinned(AIMING.draws)
  local inside = event.margin(asked, known and known.values.is_whole)
  local pilot = outputs.at(f, runs:draw(math.min(asking.n or PILOT, PILOT), asking.seed))
  local is_complement = inside(pilot):gt(0):mean() > 0.5
  ---@param values Array
  ---@return Array
  local function margin(values)
    return is_complement and 1e-300 - inside(values) or inside(values)
  end
  local count = asking.n and math.max(asking.n // 8, 16)
    or outputs.affordable(known and known.draws or f, AIMING.seconds, AIMING.least, AIMING.most)
  local mixture = importance.aim(runs, function(points)
    local own, drawn = outputs.at(f, points, known)
    return lists.map(lists.concat({ own }, drawn), margin)
  end, count, asking.seed)
  local found = simulation.run(f, function(size, start)
    return importance.draw(runs, mixture, size, start)
  end, asking, WORK)
  return { margin = margin, simulation = found }, is_complement
end

---What no row shows cannot be ruled out: a region of probability q escapes n rows with chance
---exp(-n q).
---@param f Model
---@param runs Population
---@param rare RareSide
---@param estimate Quantity of the rare side, whose interval may widen
---@return string[] notes
local function allow_for_unseen(f, runs, rare, estimate)
  local known, found = f.uncertainty, rare.simulation
  local surprise = -math.log(1 - found.level)
  if not known then
    estimate.high = estimate.high > 0 and estimate.high or surprise / #found.own
    return {}
  end
  local mass = rare.margin(found.own):gt(0) * (found.points.weights or 1)
  local is_never_crossed = mass:sum() == 0
  if is_never_crossed and known.clusters < runs:sample_size() then
    estimate.high = math.max(estimate.high, surprise / known.clusters)
  end
  if estimate.high < surprise / runs:sample_size() then
    estimate.high = surprise / runs:sample_size()
    return {
      "The inputs' distributions come from the rows, which cannot show their far tails. \z
        Declaring them would narrow the probability's interval.",
    }
  end
  local beyond = (mass * domain.distance(known.domain, found.points.x):gt(0)):sum()
  if is_never_crossed then
    return { "The fit never crosses the threshold, but it cannot see where no row fell." }
  elseif beyond > MOSTLY * mass:sum() then
    return {
      "The threshold is mostly crossed beyond the range of the rows, so the probability rests on \z
        extrapolation. Runs there would test it.",
    }
  end
  return {}
end

---@param f Model
---@param runs Population
---@param asked Thresholds
---@param asking Asking
---@return Probability
---@return RareSide
function event.probability(f, runs, asked, asking)
  local rare, is_complement = simulate(f, runs, asked, asking)
  local found = rare.simulation
  local drawn = found:on_draws(function(values, weights)
    return { (rare.margin(values):gt(0) * (weights or 1)):mean() }
  end)[1]
  if runs:sample_size() < math.huge then
    local hits = rare.margin(found.own):gt(0)
    local own = (hits * (found.points.weights or 1)):mean() + 1e-300
    local relative = math.min(runs:sampling_errors(found.points, { hits })[1] / own, 1)
    drawn = drawn * (relative * found.chance:normals(1)[1]):exp()
  end
  local estimate = found:quantity(drawn, 0, 1)
  local notes = allow_for_unseen(f, runs, rare, estimate)
  estimate.high = math.min(estimate.high, 1)
  if is_complement then
    estimate = { value = 1 - estimate.value, low = 1 - estimate.high, high = 1 - estimate.low }
  end
  local answer = { above = asked.above, below = asked.below, notes = notes }
  return measure.write(answer, "probability", estimate), rare
end

return event
