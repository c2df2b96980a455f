-- Decides whether an analysis must take its inputs as dependent, and which are tied to which.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.dependence"
local dist = require("sobolab.data.families").continuous
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local recognise = require "sobolab.data.recognise"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

local ties = {}

---@class Ties
---@field sets integer[][] the groups of each set; the sets are independent of each other
---@field dependent boolean false when all the dependence lies inside declared groups
---@field assumed? boolean the user said so, and the rows do not show it

local FEW_VALUES, STEPS_APART = 12, 2
local MOST_INPUTS, BLOCK = 2000, 500 -- the tests' memory grows as the square of the inputs
local DECLARED_CAUTION = 200 -- it takes this much more evidence to overrule a declaration
local FALSE_ALARM, LEAST_GAP = 1e-4, 0.1 -- in testing a declared correlation

-- `leaders` has a name for each group's set.
local function as_sets(leaders)
  local sets, by_leader = {}, {}
  for group, leader in ipairs(leaders) do
    sets[#sets + 1] = not by_leader[leader] and {} or nil
    by_leader[leader] = by_leader[leader] or sets[#sets]
    table.insert(by_leader[leader], group)
  end
  return sets
end

-- A chain has few independent rows, but its steps show which inputs move together.
local function steps_of(rows)
  local data = rows.data
  local before = arrays.steps((data.rows - 1) // STEPS_APART, 1, STEPS_APART)
  local x = lists.map(data.x, function(column)
    local later = column:take(before + 1)
    return column:levels() and later or later - column:take(before)
  end)
  local steps = training.new(data.inputs, x, data.y:take(before))
  return { data = steps, clusters = arrays.steps(#before, 1, 1) }
end

local function search(rows, of_input, searches)
  rows = rows.in_sequence and steps_of(rows) or rows
  local caution = (rows.data.declared and DECLARED_CAUTION or 1) * (searches or 1)
  return job.run(
    bind.ties(rows.data, rows.clusters, of_input, caution),
    { label = "testing for dependence" }
  )
end

-- The same points, run under many settings of other inputs, look tied only because each counts
-- many times. Such a set is tested again on its distinct points.
local function retest_recurring(rows, leaders)
  for _, set in ipairs(as_sets(leaders)) do
    local points = 0
    for _, input in ipairs(#set > 1 and set or {}) do
      points = math.max(points, rows.laws[input].levels and 0 or rows.laws[input].atom_count)
    end
    if points > FEW_VALUES and 2 * points <= rows.cluster_count then
      local own = rows.data:select(set)
      local numbers, count = units.number(own.x)
      local again = count == points and search { data = own, clusters = numbers } or {}
      for place, leader in ipairs(again) do
        leaders[set[place]] = set[leader]
      end
    end
  end
  return leaders
end

-- Refuses a declared correlation that the rows plainly lack. Normal scores cannot show that of an
-- input with few values.
local function check_correlations(rows)
  local given, normal, scores, n = rows.data.inputs, dist.normal(0, 1), {}, rows.cluster_count
  local limit = normal:quantile(1 - FALSE_ALARM / (#given * #given)) / math.sqrt(n - 3)
  local function fisher(r)
    return math.log((1 + 0.999 * r) / (1 - 0.999 * r)) / 2
  end
  for a, column in ipairs(rows.data.x) do
    scores[a] = rows.laws[a].atom_count > math.min(n / 2, 10000)
      and normal:quantile((column:ranks() - 0.5) / #column)
    for b = 1, scores[a] and a - 1 or 0 do
      local said = given.correlation[a][b]
      local seen = scores[b] and scores[a]:correlation(scores[b]) or said
      if math.abs(seen - said) > LEAST_GAP and math.abs(fisher(seen) - fisher(said)) > limit then
        failure.raise(
          "%s and %s are declared with a correlation of %g, but in the rows it is %.2f: mend the \z
            declaration, or leave it out",
          given.names[b],
          given.names[a],
          said,
          seen
        )
      end
    end
    job.checkpoint()
  end
end

local function join(leaders, given, a, b)
  local of_input = given.groups.of_input or {}
  local one, other = leaders[of_input[a] or a], leaders[of_input[b] or b]
  for group = 1, #leaders do
    leaders[group] = leaders[group] == one and other or leaders[group]
  end
end

local function join_declared(leaders, given)
  for a, row in ipairs(given.correlation) do
    for b = 1, a - 1 do
      if row[b] ~= 0 then
        join(leaders, given, a, b)
      end
    end
  end
end

---What the rows and their declaration show: nil for independent inputs.
---@param rows Rows
---@param known? string[][] pairs that are dependent, whatever the rows show
---@return Ties?
function ties.find(rows, known)
  local given = rows.data.inputs
  local each_alone = retest_recurring(rows, search(rows))
  local found = #as_sets(each_alone) < #given
  local leaders = given.groups.of_input and search(rows, given.groups.of_input) or each_alone
  if given.correlation then
    check_correlations(rows)
    join_declared(leaders, given)
  end
  for _, pair in ipairs(known or {}) do
    join(leaders, given, lists.find(given.names, pair[1]), lists.find(given.names, pair[2]))
  end
  local sets = as_sets(leaders)
  if given.correlation or known and known[1] or found and not recognise(rows.data) then
    return { sets = sets, dependent = #sets < #leaders }
  end
end

local function names_of(found, groups)
  local names = {}
  for _, set in ipairs(found.sets) do
    for _, group in ipairs(#set > 1 and set or {}) do
      names[#names + 1] = groups.names[group]
    end
  end
  return #names > 0 and text.join(names, 8) or "the inputs of a group"
end

local function all_tied(groups)
  return { sets = { lists.up_to(#groups.names) }, dependent = true, assumed = true }
end

---A wider table is tested in blocks of neighbouring inputs, and must be independent.
---@param rows Rows its notes grow
---@param wanted? boolean|"auto"
local function check_wide(rows, wanted)
  local count = #rows.data.x
  local tied = wanted ~= false
    and rows.data:once("ties in blocks", function()
      for first = 0, count - 1, BLOCK do
        local own =
          rows.data:select((arrays.steps(math.min(BLOCK, count - first), first + 1, 1)):list())
        local block = { data = own, clusters = rows.clusters, in_sequence = rows.in_sequence }
        local sets = as_sets(search(block, nil, count / BLOCK))
        if #sets < #own.x then
          return names_of({ sets = sets }, { names = own.inputs.names })
        end
      end
    end)
  if tied or wanted == true or rows.data.inputs.correlation then
    failure.raise(
      "%s are dependent, and at most %s can be analysed so: choose some with -x, or give \z
        --dependent no",
      tied or "the inputs",
      text.count(MOST_INPUTS, "input")
    )
  elseif wanted ~= false then
    local note = "Dependence was looked for only within blocks of %d neighbouring inputs."
    table.insert(rows.notes, note:format(BLOCK))
  end
end

---@param rows Rows its notes may grow
---@param wanted? boolean|"auto" the user's word
---@param reweighted boolean whether the rows contradict an input's declared distribution
---@param known? string[][] as for ties.find
---@return Ties? nil to take the inputs as independent
function ties.decide(rows, wanted, reweighted, known)
  local given = rows.data.inputs
  if #given > MOST_INPUTS then
    rows.may_be_dependent = wanted == false
    return check_wide(rows, wanted)
  end
  local found = rows.data:once(("ties in %d clusters"):format(rows.cluster_count), function()
    return ties.find(rows, known)
  end)
  local function note(format, ...)
    rows.notes[#rows.notes + 1] = format:format(...)
  end
  if wanted == false then
    if given.correlation then
      failure.raise("the inputs are declared with correlations, so they cannot be independent")
    elseif found then
      rows.may_be_dependent = true
      note(
        "In these rows %s are dependent. As asked, the indices are for independent inputs, so \z
          they rest on the surrogate where it saw no rows, which the intervals do not allow for.",
        names_of(found, given.groups)
      )
    end
    return nil
  elseif wanted == true and not (found and found.dependent) and #given.groups.names > 1 then
    note("The rows show no dependence. As asked, every input is taken as tied to every other.")
    found = all_tied(given.groups)
  elseif found and rows.data.declared and not given.correlation then
    note(
      "The inputs are declared independent, but in these rows %s are not. The indices are for \z
        the rows' own joint distribution.",
      names_of(found, given.groups)
    )
  end
  if found and reweighted then
    failure.raise(
      "the inputs are dependent, and do not follow their declared distributions, so the rows \z
        cannot be reweighted to those: leave the declaration out"
    )
  end
  return found
end

return ties
