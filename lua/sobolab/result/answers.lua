-- The output's distribution, the inputs' directions, an event and a what-if, in plain words.
local lists = require "sobolab.base.lists"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local answers = {}

local MOST_NAMES = 8
local MOVES = { up = "rises with", down = "falls with", mixed = "goes both ways with" }

---Enough digits to show a step of this size, and at least three.
---@param value number
---@param step number
---@return string
local function rounded(value, step)
  if math.abs(value) < step / 20 then
    return "0"
  end
  local digits = math.log(math.abs(value) / step + 1e-300, 10) // 1 + 2
  digits = digits == digits and math.max(math.min(digits, 12), 3) or 3
  local short = tonumber(("%." .. math.floor(digits) .. "g"):format(value))
  return text.number(short or value, 12)
end

---"9.5 (9.41 to 9.58)"
---@param holder table
---@param key string
---@param scale? number differences under a thousandth of it are not shown
---@return string
local function estimate(holder, key, scale)
  local low, high = holder[key .. "_lo"], holder[key .. "_hi"]
  local step = math.max(high - low, (scale or 0) / 100)
  if not scale then
    step = math.min(step, 10 * (holder[key] > 0 and holder[key] or step), low > 0 and low * 10 or 1)
  end
  return ("%s (%s to %s)"):format(
    rounded(holder[key], step),
    rounded(low, step),
    rounded(high, step)
  )
end

answers.estimate = estimate

---@param found Moments|Indices
---@return string
local function moments(found)
  local first, last = found.quantiles[1], found.quantiles[#found.quantiles]
  return ("mean %s and sd %s; %.0f%% of runs give %s to %s"):format(
    estimate(found, "mean", found.sd),
    rounded(found.sd, found.sd),
    100 * (last.probability - first.probability),
    rounded(first.value, found.sd / 2),
    rounded(last.value, found.sd / 2)
  )
end

---"y > 3"
---@param output string
---@param asked Thresholds|Indices
---@return string
function answers.event_name(output, asked)
  local above = asked.above and text.number(asked.above, 12)
  local below = asked.below and text.number(asked.below, 12)
  if above and below then
    return ("%s < %s < %s"):format(above, output, below)
  end
  return ("%s %s %s"):format(output, above and ">" or "<", above or below)
end

---@param output string
---@param found Probability|Indices
---@return string
function answers.probability(output, found)
  local p, odds = found.probability, ""
  if p > 0 and p < 0.05 then
    odds = ", or about 1 in " .. text.count(tonumber(("%.2g"):format(1 / p)) --[[@as integer]])
  end
  local name = answers.event_name(output, found)
  return ("The probability that %s is %s%s."):format(name, estimate(found, "probability"), odds)
end

---@param change Change
---@return string
local function condition(change)
  local value = change.value
  if value then
    return ("%s is %s"):format(
      change.input,
      math.type(value) and text.number(value --[[@as number]], 12) or value
    )
  end
  local low, high = text.number(change.low, 12), text.number(change.high, 12)
  local range = change.low == -math.huge and "at most " .. high
    or change.high == math.huge and "at least " .. low
    or ("from %s to %s"):format(low, high)
  return ("%s is %s"):format(change.input, range)
end

---@param found WhatIf
---@return string[] sentences
function answers.what_if(found)
  local conditions = text.join(lists.map(found.changes, condition))
  local lead = found.changes[1] and ("If %s, then "):format(conditions) or ""
  local said = { ("%s%s has %s."):format(lead, found.output, moments(found)) }
  if found.event then
    table.insert(said, answers.probability(found.output, found.event))
    lists.extend(said, found.event.notes)
  end
  return said
end

---@param found Indices
---@return string? sentence
local function directions(found)
  local phrases = {}
  for _, direction in ipairs { "up", "down", "mixed" } do
    local names = {}
    for _, position in ipairs(found:ranking()) do
      if found.direction[position] == direction then
        table.insert(names, found.names[position])
      end
    end
    if names[1] then
      table.insert(phrases, ("%s %s"):format(MOVES[direction], text.join(names, MOST_NAMES)))
    end
  end
  return phrases[1] and ("It %s."):format(table.concat(phrases, "; it "))
end

---@param shares Indices
---@param is_shown fun(position: integer): boolean
---@return string "x1 (61%) and x2 (30%)", or nothing
local function largest(shares, is_shown)
  local leading = result.leading(shares)
  local named = lists.map(lists.filter(shares:ranking(), is_shown), function(position)
    return ("%s (%.0f%%)"):format(shares.names[position], 100 * leading.value[position])
  end)
  return text.join(named, MOST_NAMES)
end

---For a stochastic simulator: what drives its mean response, and what its noise.
---@param found Indices
---@return string[] sentences
function answers.noise(found)
  local said, drivers = {}, found.noise_drivers
  local of_mean = found.mean_response
    and largest(found.mean_response, function(position)
      return found.status[position] == "matters"
    end)
  if of_mean and of_mean ~= "" then
    table.insert(said, ("The mean response is driven by %s."):format(of_mean))
  end
  if drivers then
    local of_noise = largest(drivers, function(position)
      return drivers.status[position] == "matters"
    end)
    table.insert(
      said,
      of_noise == "" and "No input is seen to change the size of the noise."
        or ("The size of the noise is driven by %s."):format(of_noise)
    )
  end
  return said
end

---What the output is like, and which way the inputs move it.
---@param found Indices
---@return string[] sentences none, unless it is an analysis
function answers.outline(found)
  if not found.quantiles then
    return {}
  end
  return { ("%s has %s."):format(found.output, moments(found)), directions(found) }
end

---What was asked for by an option: a paragraph for the event, and one for the what-if.
---@param found Indices
---@return string? event
---@return string? what_if
function answers.asked(found)
  local event, changed = found.event, found.what_if
  return event and table.concat(
    { answers.probability(found.output, event), table.unpack(event.notes) },
    " "
  ),
    changed and table.concat(answers.what_if(changed), " ")
end

---The same in one paragraph, which names the group of rows.
---@param found Indices
---@return string? paragraph
function answers.in_brief(found)
  local event, what_if = answers.asked(found)
  local said = lists.concat({ event }, { what_if })
  local lead = found.by and ("Where %s: "):format(found.by.text) or ""
  return said[1] and lead .. table.concat(said, " ")
end

return answers
