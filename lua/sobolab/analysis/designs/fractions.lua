-- Fractional factorials and other orthogonal arrays. They have too few runs for a surrogate, and
-- need none: each main effect is a contrast of the runs. But an interaction may pass for one.
local arrays = require "sobolab.bind.array"
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local measure = require "sobolab.measures.measure"
local quantiles = require "sobolab.bind.quantiles"
local result = require "sobolab.measures.result"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"
local verdict = require "sobolab.result.verdict"

local fractions = {}

---@class Factor
---@field levels Array each row's, from 1
---@field count integer
---@field aliases integer[][] the pairs of factors whose interaction it cannot be told from

---@class Fraction
---@field factors Factor[] one for each input
---@field rows Array those of the array, without any centre points

local MOST_LEVELS, MOST_POINTS, MOST_FACTORS, FEWEST_TO_FIT = 5, 128, 64, 10
local ROUNDING, MOST_LISTED = 1e-9, 8

---Whether every combination of the factors' levels occurs equally often.
---@param ... Factor
---@return boolean
local function are_crossed(...)
  local columns, combinations = {}, 1
  for position, factor in ipairs { ... } do
    columns[position], combinations = factor.levels, combinations * factor.count
  end
  local cells, count = units.number(columns)
  local _, sizes = units.means(cells, cells)
  return count == combinations and sizes:min() == sizes:max()
end

---The rows, less those with every input midway between two levels.
---@param x Array[]
---@return Array
local function without_centre_points(x)
  local all, inner = arrays.steps(#x[1], 1, 1), nil
  for _, column in ipairs(x) do
    if not column:levels() and column:min() < column:max() then
      local own = column:gt(column:min()) & column:lt(column:max())
      if inner and own:ne(inner):sum() > 0 then
        return all
      end
      inner = own
    end
  end
  return inner and inner:mean() < 0.5 and all:filter(1 - inner) or all
end

---@param factors Factor[]
local function add_aliases(factors)
  for c = 3, #factors do
    for b = 2, c - 1 do
      for a = 1, b - 1 do
        if not are_crossed(factors[a], factors[b], factors[c]) then
          table.insert(factors[a].aliases, { b, c })
          table.insert(factors[b].aliases, { a, c })
          table.insert(factors[c].aliases, { a, b })
        end
      end
    end
    job.checkpoint()
  end
end

---@param x Array[]
---@return Fraction? nil unless the rows are a small orthogonal array
function fractions.find(x)
  local head_levels = select(2, units.number { x[1]:slice(1, 8 * MOST_POINTS) })
  if #x < 2 or #x > MOST_FACTORS or head_levels > MOST_LEVELS or arrays.complete_rows(x) then
    return nil
  end
  local rows, factors, combinations = without_centre_points(x), {}, 1.0
  for position, column in ipairs(x) do
    local levels, count = units.number { column:take(rows) }
    factors[position], combinations =
      { levels = levels, count = count, aliases = {} }, combinations * count
    for other = 1, position - 1 do
      if count > MOST_LEVELS or not are_crossed(factors[other], factors[position]) then
        return nil
      end
    end
  end
  local _, points = units.number(lists.map(factors, function(factor)
    return factor.levels
  end))
  if points > MOST_POINTS or points < 4 or points == combinations and #rows >= FEWEST_TO_FIT then
    return nil
  end
  add_aliases(factors)
  return { factors = factors, rows = rows }
end

---@param design Fraction
---@param names string[]
---@return string[] sentences
local function describe_aliases(design, names)
  local listed = {}
  for position, factor in ipairs(design.factors) do
    local pairs_listed = lists.map(
      lists.copy(factor.aliases, math.min(#factor.aliases, 3)),
      function(pair)
        return names[pair[1]] .. "*" .. names[pair[2]]
      end
    )
    if pairs_listed[1] then
      local more = #factor.aliases > 3 and " = ..." or ""
      table.insert(
        listed,
        ("%s = %s%s"):format(names[position], table.concat(pairs_listed, " = "), more)
      )
    end
  end
  if not listed[1] then
    return {
      "The rows are a factorial design whose main effects are clear of all interactions of \z
      two inputs. Interactions of three or more are taken to be absent.",
    }
  end
  return {
    "The rows are a fractional factorial with aliases: a main effect may be an interaction of \z
      other inputs in disguise, wholly or in part. More runs, such as the design's mirror image, \z
      would tell.",
    ("The aliases are %s."):format(text.join(listed, MOST_LISTED)),
  }
end

---What a surrogate may not claim of such a design, when a failed run has spoilt its contrasts.
---@param design Fraction
---@param names string[]
---@return Limit
function fractions.limit(design, names)
  return {
    no_lower_bounds = true,
    all_may_reach = 1,
    sentence = "The rows are a small factorial design, which needs every run to tell its \z
      effects apart.",
    notes = { describe_aliases(design, names)[2] },
  }
end

---The variance of the interactions that could hide in the main effects aliased with them.
---@param design Fraction
---@param shares number[]
---@return number[] for each factor
local function hidden_in_aliases(design, shares)
  return lists.map(design.factors, function(factor)
    local sum, seen = 0, {}
    for _, pair in ipairs(factor.aliases) do
      for _, other in ipairs(pair) do
        sum, seen[other] = sum + (seen[other] and 0 or shares[other]), true
      end
    end
    return sum
  end)
end

---A contrast's standard error takes all that the main effects leave as noise. A total may gain all
---of that, as interactions, and the main effects of its aliases.
---@param design Fraction
---@param runs Table with no output missing
---@param output string
---@param level number
---@return Indices
function fractions.analyse(design, runs, output, level)
  local names, y = runs.declared.x, runs:column(output):take(design.rows)
  if y:min() == y:max() then
    failure.raise("the output %s is constant, so it has no variance to share out", output)
  end
  local centred, rest, freedom = y - y:mean(), 1, #y - 1
  local variance = (centred ^ 2):mean()
  local shares = lists.map(design.factors, function(factor)
    local share = (units.means(centred, factor.levels) ^ 2):mean() / variance
    rest, freedom = rest - share, freedom - (factor.count - 1)
    return share
  end)
  rest = rest > ROUNDING and rest or 0
  local margin = freedom > 0 and quantiles.student(level, freedom) * math.sqrt(rest / freedom) or 1
  local hidden = hidden_in_aliases(design, shares)
  local first = measure.collect(#names, function(position)
    local factor, size = design.factors[position], math.sqrt(shares[position])
    local own = margin * math.sqrt(factor.count - 1)
    local low = factor.aliases[1] and 0 or math.max(size - own, 0) ^ 2
    return shares[position],
      math.min(low, shares[position]),
      clamp((size + own) ^ 2, shares[position], 1)
  end)
  local total = measure.collect(#names, function(position)
    local varies = design.factors[position].count > 1
    local high = math.min(first.high[position] + (varies and rest or 0) + hidden[position], 1)
    return shares[position], first.low[position], high
  end)
  local found = result.new({
    names = names,
    title = output,
    output = output,
    rows = #y,
    level = level,
    method = "contrasts of a factorial design",
    mean = y:mean(),
    variance = variance,
    unexplained = rest,
    dependent = false,
    tied = {},
    informative = true,
    notes = { #y < #runs and "The centre points are not used." or nil },
  }, { first = first, total = total })
  local caveats = describe_aliases(design, names)
  table.insert(
    caveats,
    rest == 0 and "The main effects account for all of the variance."
      or ("The main effects leave %.1f%% of the variance, to interactions or noise."):format(
        100 * rest
      )
  )
  verdict.add(found, caveats)
  return found
end

return fractions
