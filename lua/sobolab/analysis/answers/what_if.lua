-- The output when some inputs are fixed, or kept within narrower ranges.
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local domain = require "sobolab.models.domain"
local event = require "sobolab.analysis.answers.event"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local moments = require "sobolab.analysis.answers.moments"
local named = require "sobolab.data.named"
local population = require "sobolab.analysis.answers.population"
local text = require "sobolab.base.text"

local what_if = {}

---@alias Setting number|string|number[] a value, or the ends of a range

---@class Change
---@field input string
---@field value? number|string
---@field low? number
---@field high? number

---@class WhatIf: Moments the output under changed inputs; with a threshold, `event` too
---@field output string
---@field changes Change[]
---@field level number
---@field event? Probability

local FEWEST_ROWS, COPULA_ROWS = 10, 65536

---@param f Model
---@param input integer
---@param value number
local function refuse_beyond_rows(f, input, value)
  local law = f.inputs.dists[input]
  local extent = f.uncertainty and f.uncertainty.domain[input]
  if not extent and f.rows then -- a surrogate that knows only its inputs' distributions
    local unseen = 1 / (f.rows + 1)
    local low = law.low > -math.huge and law.low or law:quantile(unseen) --[[@as number]]
    local high = law.high < math.huge and law.high or law:quantile(1 - unseen) --[[@as number]]
    extent = { low = low, high = high, margin = (high - low) * unseen }
  end
  if extent and (value < extent.low - extent.margin or value > extent.high + extent.margin) then
    failure.raise(
      "what if: the rows have %s from %s to %s, so they cannot tell what happens at %s",
      f.inputs.names[input],
      text.number(extent.low),
      text.number(extent.high),
      text.number(value)
    )
  end
end

---@param f Model
---@param input integer
---@param setting any
---@return Change
local function change_of(f, input, setting)
  local name, levels = f.inputs.names[input], f.inputs.dists[input].levels
  local label = "what if: " .. name
  if levels then
    local code = lists.find(levels, check.choice(levels)(setting, label)) - 1
    if domain.categories(f, input):eq(code):sum() == 0 then
      failure.raise("%s is %s in no row, so the rows cannot tell what happens then", label, setting)
    end
    return { input = name, value = setting }
  end
  local ends = type(setting) == "table" and setting or { setting, setting }
  if type(setting) == "string" then
    local low, high = setting:match("^([^:]*):([^:]*)$")
    ends[1] = low == "" and -math.huge or tonumber(low or setting)
    ends[2] = high == "" and math.huge or tonumber(high or setting)
  end
  local low, high = ends[1], ends[2]
  local is_range = math.type(low) and math.type(high) and #ends == 2 and low <= high
  if not is_range or low == math.huge or high == -math.huge then
    check.reject(setting, label, "a number, or a range from low to high")
  end
  for _, value in ipairs(ends) do
    if math.abs(value) < math.huge then
      refuse_beyond_rows(f, input, value)
    end
  end
  return low == high and { input = name, value = low } or { input = name, low = low, high = high }
end

---A declared correlation becomes rows, among which some can then be chosen.
---@param runs Population
---@param start integer the seed
local function make_joint(runs, start)
  local x = runs:draw(COPULA_ROWS, start).x
  for input, column in ipairs(x) do
    runs.joint[input] = runs:is_dependent(input) and column or nil
  end
  runs.joint_size = COPULA_ROWS
end

---An input that depends on others takes them along: only the rows within its range are kept.
---@param runs Population
---@param input integer
---@param change Change
local function keep_rows(runs, input, change)
  local column, law = runs.joint[input], runs.inputs.dists[input]
  local value = change.value
  if law.levels and not column:levels() then
    value = lists.find(law.levels, value) - 1
  end
  local kept = value and column:eq(value) or column:ge(change.low) & column:le(change.high)
  runs.joint_size = runs.joint_size * kept:mean()
  if runs.joint_size < FEWEST_ROWS then
    failure.raise(
      "what if: %s depends on other inputs, which move with it, and too few rows lie there to \z
        show how; give it a wider range",
      change.input
    )
  end
  for other, values in pairs(runs.joint) do
    runs.joint[other] = values:filter(kept)
  end
end

---@param law Distribution
---@param change Change
---@return Distribution changed
---@return number kept the share of the rows behind it that still count
local function changed_law(law, change)
  if change.value then
    local code = law.levels and lists.find(law.levels, change.value) - 1 or change.value
    return distribution.discrete("choice", arrays.new({ code }, law.levels)), math.huge
  end
  local made, narrowed = failure.try(law.truncate, law, change.low, change.high)
  if not made then
    failure.raise("what if: %s is %s, and so never in that range", change.input, tostring(law))
  end
  return narrowed, law.atom_count and narrowed.atom_count / law.atom_count or 1
end

---@param f Model
---@param settings table<string, Setting>
---@param start integer the seed
---@return Population
---@return Change[] changes in the order of the inputs
local function changed_population(f, settings, start)
  local runs, by_input, changes = population.of(f), {}, {}
  local dists = lists.copy(f.inputs.dists)
  runs.joint, runs.sample_sizes = maps.copy(runs.joint), lists.copy(runs.sample_sizes)
  for name, setting in pairs(settings) do
    by_input[named.position(f.inputs.names, name, "what if")] = setting
  end
  for input = 1, #dists do
    local change = by_input[input] ~= nil and change_of(f, input, by_input[input])
    if change and runs:is_dependent(input) then
      if not runs.joint[input] then
        make_joint(runs, start)
      end
      keep_rows(runs, input, change)
    elseif change then
      local law, kept = changed_law(dists[input], change)
      dists[input], runs.sample_sizes[input] = law, runs.sample_sizes[input] * kept
    end
    lists.extend(changes, { change or nil })
  end
  runs.inputs = inputs.new(f.inputs.names, dists, f.inputs)
  return runs, changes
end

---@param f Model
---@param settings table<string, Setting>
---@param asked Thresholds
---@param asking Asking
---@return WhatIf
function what_if.answer(f, settings, asked, asking)
  local runs, changes = changed_population(f, settings, asking.seed)
  local answer = moments(f, runs, asking) --[[@as WhatIf]]
  answer.output, answer.changes, answer.level = f.output, changes, asking.level
  answer.event = event.is_asked(asked) and event.probability(f, runs, asked, asking) or nil
  return answer
end

return what_if
