-- An analysis in plain words.
local lists = require "sobolab.base.lists"
local named = require "sobolab.data.named"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local verdict = {}

local MATTERS, SMALL = 0.01, 0.05 -- total indices
local MOST_DRAWN = 4000 -- with more rows, conditional draws set much of the width
verdict.MATTERS = MATTERS
local STATUS = { matter = "matters", fixable = "negligible" }
local MOST_NAMES, MOST_SETS = 8, 4

local function percent(share)
  return (share < 0.0995 and "%.1f%%" or "%.0f%%"):format(100 * share)
end

local function verb(names, one, several)
  return text.join(names, MOST_NAMES) .. " " .. (#names == 1 and one or several)
end

-- A tied input may have T = 0 and still matter, so it is never fixable: its set is judged whole.
-- But a tie that only lost runs made shows no effect.
local function sort_inputs(a, order, has_false_ties)
  local sorted = { matter = {}, fixable = {}, small = {}, open = {}, positions = {}, cost = 0 }
  sorted.status, sorted.constant = {}, {}
  local tied, is_constant = {}, lists.set(a.constant or {})
  for _, set in ipairs(a.tied) do
    for _, name in ipairs(set.names) do
      tied[name] = set
    end
  end
  for _, position in ipairs(order) do
    local set = tied[a.names[position]]
    local judged = result.measure(a, set and "shapley" or "total")
    local low, high = judged.low[position], judged.high[position]
    low = has_false_ties and math.min(low, a.total_lo[position]) or low
    local class = is_constant[a.names[position]] and "constant"
      or low >= MATTERS and "matter"
      or high < MATTERS and not set and "fixable"
      or high < SMALL and "small"
      or "open"
    sorted[class][#sorted[class] + 1] = not (set and set.total_hi < MATTERS) and a.names[position]
      or nil
    sorted.positions[#sorted.positions + 1] = class == "matter" and position or nil
    sorted.status[position] = set and set.total_hi < MATTERS and "negligible"
      or STATUS[class]
      or "unknown"
    sorted.cost = sorted.cost + (class == "fixable" and high or 0)
  end
  return sorted
end

local function at_most(share)
  return percent(math.ceil(share * 1000 + 1e-9) / 1000)
end

---A fit that explains nothing gives arbitrary estimates, so none is quoted.
---@param set {total: number, total_lo: number, total_hi: number}
---@param informative boolean
---@return string
local function judged_together(set, informative)
  if set.total_hi < MATTERS then
    return ("and can be fixed together, at a cost of under %s"):format(at_most(set.total_hi))
  elseif not informative then
    return "so judge them together"
  end
  return ("so judge them together: their joint total index is %s (%s to %s)"):format(
    percent(set.total),
    percent(set.total_lo),
    percent(set.total_hi)
  )
end

local function add_tied_sets(said, a)
  for position, set in ipairs(a.tied) do
    if position > MOST_SETS then
      said[#said + 1] = ("The result's `tied` lists %s."):format(
        text.count(#a.tied - MOST_SETS, "more tied set")
      )
      break
    end
    said[#said + 1] = ("%s are tied to each other, %s."):format(
      text.join(set.names, MOST_NAMES),
      judged_together(set, a.informative)
    )
  end
  said[#said + 1] = "With dependent inputs, first counts all that an input tells, also through \z
    those tied to it, and total only what no other input tells. So first may exceed total, and a \z
    small total does not make a tied input safe to fix. Shapley effects share the variance out, \z
    and rank the inputs."
end

---"x1 > x2 ~ x3": a rank is settled where every interval above it clears every one below.
---@param names string[]
---@param positions integer[] most important first
---@param low number[]
---@param high number[]
---@return string
function verdict.ranks(names, positions, low, high)
  local chain, floor, open = names[positions[1]], math.huge, false
  for rank = 2, math.min(#positions, MOST_NAMES) do
    floor = math.min(floor, low[positions[rank - 1]])
    local ceiling = 0
    for below = rank, #positions do
      ceiling = math.max(ceiling, high[positions[below]])
    end
    open = open or floor <= ceiling
    chain = chain .. (floor > ceiling and " > " or " ~ ") .. names[positions[rank]]
  end
  chain = chain .. (#positions > MOST_NAMES and " ..." or "")
  return open and ("Ranking: %s, where ~ is too close to call."):format(chain)
    or ("The ranking is settled: %s."):format(chain)
end

local function interactions(a)
  local listed, alone, most_joint = {}, 0, 0
  for position, share in ipairs(a.first) do
    alone, most_joint = alone + share, math.max(most_joint, a.total[position] - share)
  end
  for _, pair in ipairs(a.pairs or {}) do
    local strong = pair.second >= math.max(0.01, 0.1 * a.unexplained) and #listed < 3
    listed[#listed + 1] = strong
        and ("%s with %s (%s)"):format(pair.names[1], pair.names[2], percent(pair.second))
      or nil
  end
  local joint = math.max(1 - a.unexplained - alone, most_joint)
  if joint < 0.02 then
    return a.unexplained < 0.1 and "The inputs hardly interact." or "No interaction stands out."
  end
  return ("Interactions make up about %s of the variance%s."):format(
    percent(joint),
    #listed > 0 and ", led by " .. text.join(listed) or ""
  )
end

---Noise that repeats have shown is no fault of the fit.
---@param a Indices
---@return number share of the variance that could be explained, and is
local function explained(a)
  return a.stochastic and math.min(a.q2 / math.max(1 - a.noise, 1e-12), 1) or a.q2
end

---How good the fit is.
---@param a Indices
---@return string
function verdict.fit(a)
  local share = explained(a)
  local quality = share >= 0.99 and "excellent"
    or share >= 0.9 and "good"
    or share >= 0.6 and "fair"
    or "poor"
  if a.stochastic then
    local noise = ("Noise makes up %s of the variance (%s to %s)."):format(
      percent(a.noise),
      percent(a.noise_lo),
      percent(a.noise_hi)
    )
    local fit = " The fit is %s: it explains %s of the rest."
    return noise .. (a.informative and fit:format(quality, percent(math.max(share, 0))) or "")
  elseif a.unexplained < 0.0005 then
    return "The fit is excellent: it misses under 0.1% of the variance on held-out rows."
  end
  return ("The fit is %s: %s of the variance is unexplained, as noise or as effects too fine for \z
    these rows."):format(quality, percent(a.unexplained))
end

local function more_rows(a)
  local widest = result.widest_interval(a, "total")
  if widest < 0.002 then
    return nil
  end
  local rows = a:rows_for(widest / 2)
  local sentence = rows
      and ("About %s would halve the intervals: -n %d, to run or sample."):format(
        text.count(rows, "row"),
        rows
      )
    or "More rows alone would not halve the intervals: repeat some runs, to tell noise from misfit."
  if not a.dependent and a.forecast.columns > a.forecast.sampling + a.forecast.model then
    return sentence
      .. " Most of their width comes from taking the inputs' distributions from the rows, so \z
        declaring them would do more."
  end
  return sentence
end

local function drift_sentence(a)
  return ("%s drifts with %s, which accounts for about %s of its variance. That is no noise: \z
    something that is not among the inputs changed from run to run."):format(
    a.output,
    a.drift.with,
    percent(a.drift.share)
  )
end

---Gives a result its `verdict`, which begins with its `warnings`, and each input its `status`.
---@param a Indices an analysis, or the contrasts of a design
---@param caveats string[] what the rows cannot show; these come first
---@param has_false_ties? boolean
function verdict.add(a, caveats, has_false_ties)
  local sorted = sort_inputs(a, a:ranking(), has_false_ties)
  local said, informative = lists.copy(caveats), a.informative
  a.verdict, a.status = said, named.new(a.names, sorted.status)
  if a.drift then
    table.insert(said, drift_sentence(a))
  elseif #sorted.matter == 0 and #sorted.open > 0 and not said[1] then
    said[1] = ("These rows cannot tell which inputs drive %s: %s."):format(
      a.output,
      informative and "no input's effect stands clear of chance"
        or "on held-out rows no surrogate does clearly better than the mean"
    )
  elseif a.q2 and explained(a) < 0.5 and #sorted.open > 0 and #sorted.matter > 0 then
    said[#said + 1] = ("These rows tell only part of the story: most of the variance of %s is \z
      unexplained."):format(a.output)
  end
  a.warnings = lists.copy(said)
  if #sorted.matter > 0 then
    said[#said + 1] = verb(sorted.matter, "matters.", "matter.")
    local leading = result.leading(a)
    said[#said + 1] = #sorted.matter > 1
        and verdict.ranks(a.names, sorted.positions, leading.low, leading.high)
      or nil
  end
  if #sorted.fixable > 0 then
    said[#said + 1] = ("%s can safely be fixed, at a cost of under %s of the variance."):format(
      text.join(sorted.fixable, MOST_NAMES),
      at_most(sorted.cost)
    )
  end
  said[#said + 1] = #sorted.small > 0
      and verb(sorted.small, "is small: under 5%.", "are small: under 5% each.")
    or nil
  said[#said + 1] = #sorted.constant > 0
      and verb(
        sorted.constant,
        "never varies in these rows, so what it does is unknown.",
        "never vary in these rows, so what they do is unknown."
      )
    or nil
  if #sorted.matter > 0 then
    said[#said + 1] = #sorted.open > 0
        and verb(sorted.open, "may or may not matter.", "may or may not matter.")
      or nil
    said[#said + 1] = a.q2 and #a.names > 1 and not (a.dependent or a.drift) and interactions(a)
      or nil
  end
  if a.dependent then
    add_tied_sets(said, a)
  end
  if a.q2 and not a.drift then
    table.insert(said, verdict.fit(a))
  end
  local is_limited = caveats[1] or a.drift or a.dependent and a.rows > MOST_DRAWN
  if a.q2 and informative and not (is_limited or a.data and a.data.marks.chosen) then
    lists.extend(said, { more_rows(a) })
  end
end

return verdict
