-- Telling outputs from inputs. That the others predict a column is not enough: a linear output
-- predicts its inputs just as well, and tied inputs predict each other. So first comes the core,
-- the largest set of columns with no links between them, which is where inputs are; outputs are
-- looked for outside it, and names and places settle what the numbers leave open.
local arrays = require "sobolab.bind.array"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local columns = require "sobolab.data.table.columns"
local lists = require "sobolab.base.lists"
local probe = require "sobolab.analysis.interpret.probe"

local outputs = {}

local DETERMINED, WELL_EXPLAINED, EXPLAINED, BARELY_EXPLAINED = 0.99, 0.8, 0.3, 0.1
local LUCK = 20 -- from n values, a held-out Q2 below LUCK / n can come by chance
local DECISIVE = 6 -- twice the log of a likelihood ratio of 20
local UNEVEN = 0.6 -- n uniform values seldom have an unevenness above UNEVEN / n
local SHORTLIST, MOST_PREDICTORS, MOST_TIED_PREDICTORS = 8, 30, 12

-- Added to a column's held-out Q2. Near 1, each further nine of that counts too.
local BONUS = {
  named = 0.7,
  last = 0.05,
  first = 0.02,
  a_nine = 0.04,
  in_core = -0.15,
  coarse = -0.3,
  one_partner = -0.25,
}

local function sorted_by(positions, key)
  local keys, order = {}, lists.concat(positions)
  for _, position in ipairs(order) do
    keys[position] = key(position)
  end
  table.sort(order, function(a, b)
    return keys[a] < keys[b] or keys[a] == keys[b] and a < b
  end)
  return order
end

local function is_named(sample, position)
  return bookkeeping.sounds_like_output(sample.names[position])
end

local function by_place(position)
  return position
end

-- Takes columns in turn unless they are linked to one already taken; tries several orders.
local function find_core(sample, positions, preferred)
  local keys = {
    preferred,
    by_place,
    function(position)
      return -position
    end,
    function(position)
      return sample.links[position]:sum()
    end,
  }
  local best, best_order
  for _, key in ipairs(keys) do
    local order = sorted_by(positions, function(position)
      return key(position)
        + (sample.is_setting[position] and -1e6 or is_named(sample, position) and 1e6 or 0)
    end)
    local core, linked = {}, arrays.steps(#sample.names, 0, 0)
    for _, position in ipairs(order) do
      if linked[position] == 0 or sample.is_setting[position] then
        core[#core + 1], linked = position, linked + sample.links[position]
      end
    end
    if not best or #core > #best then
      best, best_order = core, order
    end
  end
  return best, best_order
end

-- Columns whose sum is constant predict each other exactly, and that says nothing.
local function question(sample, column, from)
  local total = sample.total_of[column]
  from = lists.filter(from, function(other)
    return other ~= column and not (total and sample.total_of[other] == total)
  end)
  if #from > MOST_PREDICTORS then
    local strongest = sorted_by(from, function(other)
      return -sample.links[column][other]
    end)
    from = lists.copy(strongest, MOST_PREDICTORS)
  end
  return { column = column, from = from }
end

-- The columns that are explained about as well as the best, and leave as large a core: a relation
-- can be solved for any of them. Each comes with the size of that core.
local function contenders(sample, questions, best)
  local positions, close, core_without = lists.up_to(#sample.names), {}, {}
  for _, asked in ipairs(questions) do
    local is_close = asked.q2 >= EXPLAINED and 1 - asked.q2 <= 2 * (1 - best.q2) + 1 / sample.rows
    close[#close + 1] = (asked == best or is_close) and asked.column or nil
  end
  for _, column in ipairs(close) do
    core_without[column] = close[2]
        and #find_core(sample, columns.without(positions, { column }), by_place)
      or 0
  end
  return lists.filter(close, function(column)
    return core_without[column] >= core_without[best.column]
  end),
    core_without
end

-- Of those, the output is the one without which the rest are nearest to independent. Where that
-- is not clear, the last place settles it, or else the user must.
local function settle(sample, questions, best, last)
  local close, core_without = contenders(sample, questions, best)
  if not close[2] then
    local may_be_luck = best.column ~= last
      and best.q2 < math.min(2 * LUCK / sample.rows, WELL_EXPLAINED)
    return best.column, may_be_luck and { last } or {}
  end
  local order = sorted_by(close, function(column)
    return -sample:connection(column)
  end)
  local top = order[1]
  local rivals = lists.filter(order, function(column)
    return column ~= top and sample:connection(top) - sample:connection(column) < DECISIVE
  end)
  local frees_the_rest = core_without[top] == #sample.names - 1
  if not rivals[1] and (frees_the_rest or top == best.column) then
    return top, {}
  end
  local has_one_partner = sample.links[last]:gt(0):sum() <= 1
  local is_outdone = has_one_partner
    and sample:connection(top) - sample:connection(last) >= DECISIVE
  if top == last or best.column == last and not is_outdone then
    return last, {}
  end
  return top, lists.concat(rivals, { best.column })
end

-- When nothing is explained, the last column is the usual output; but not beside columns whose
-- values are less evenly spread, since inputs are more often uniform than outputs are.
local function more_uneven(sample, candidates, last)
  local least = math.max(sample:unevenness(last), UNEVEN / sample.rows)
  return lists.filter(candidates, function(column)
    return sample:unevenness(column) > least
  end)
end

---The likeliest output.
---@param sample Probe
---@param allowed table<string, true>
---@return string? name nil if the others explain no column
---@return string[] rivals the columns that the numbers cannot rule out in its place
function outputs.likeliest(sample, allowed)
  local positions = lists.up_to(#sample.names)
  local in_core = lists.set(find_core(sample, positions, by_place))
  local candidates = lists.filter(positions, function(position)
    return allowed[sample.names[position]] and not sample.is_setting[position]
  end)
  local function bonus(position)
    local is_coordinate = in_core[position] and sample.links[position]:sum() > 0
    return (is_named(sample, position) and not is_coordinate and BONUS.named or 0)
      + (position == candidates[#candidates] and BONUS.last or position == 1 and BONUS.first or 0)
      + (sample:is_coarse(position) and position ~= candidates[#candidates] and BONUS.coarse or 0)
  end
  local questions = {}
  for rank, position in
    ipairs(sorted_by(candidates, function(position)
      return -1e6 * bonus(position) - sample.links[position]:sum()
    end))
  do
    questions[rank] = rank <= SHORTLIST and question(sample, position, positions) or nil
  end
  sample:ask(questions)
  local best, most = nil, -math.huge
  for _, asked in ipairs(questions) do
    local position = asked.column
    local merit = asked.q2 + bonus(position) + (in_core[position] and BONUS.in_core or 0)
    merit = merit - BONUS.a_nine * math.log(math.max(1 - asked.q2, 1e-4), 10)
    if asked.q2 < DETERMINED and probe.largest_share(asked) > 0.97 then
      merit = merit + BONUS.one_partner
    end
    -- It takes more than luck to displace a column at either end, or with an output's name.
    local least =
      math.max(BARELY_EXPLAINED, math.min(LUCK / sample.distinct[position], WELL_EXPLAINED))
    if merit > most and (asked.q2 >= least or bonus(position) >= BONUS.first) then
      best, most = asked, merit
    end
  end
  if not best or is_named(sample, best.column) then
    return best and sample.names[best.column], {}
  end
  local last = candidates[#candidates]
  local column, rivals
  if best.q2 < BARELY_EXPLAINED then
    rivals = more_uneven(sample, candidates, last)
  elseif best.column == last and best.q2 < math.min(LUCK / sample.rows, EXPLAINED) then
    column, rivals = last, more_uneven(sample, candidates, last)
  else
    column, rivals = settle(sample, questions, best, last)
  end
  local names = {}
  for place, rival in ipairs(rivals) do
    names[place] = sample.names[rival]
  end
  return sample.names[column], names
end

-- Short of being determined by the inputs, a column needs an output's name, or a place beside the
-- outputs and a pattern that tied inputs do not have: several unlinked causes, not merely linear.
local function is_output(sample, asked, core, neighbour)
  local name = sample.names[asked.column]
  local is_next_step = bookkeeping.are_siblings(name, sample.names[neighbour])
    and not bookkeeping.are_siblings(name, sample.names[core[1]])
  if
    asked.q2 >= DETERMINED
    or asked.q2 >= EXPLAINED and (is_next_step or is_named(sample, asked.column))
  then
    return true
  elseif
    not neighbour
    or sample:is_coarse(asked.column)
    or asked.q2 < math.max(EXPLAINED, LUCK / sample.distinct[asked.column])
  then
    return false
  end
  local from_core = question(sample, asked.column, core)
  sample:ask { from_core }
  local is_curved = from_core.q2 >= EXPLAINED
    and from_core.q2 > sample:linear_share(from_core) + 0.1
  return (from_core.q2 >= WELL_EXPLAINED or is_curved) and probe.largest_share(from_core) < 0.95
end

-- Each column outside the core is predicted from it, and from those outside that came before.
local function questions_for(sample, core, order)
  local in_core, earlier, questions = lists.set(core), {}, {}
  for _, position in ipairs(order) do
    if not in_core[position] then
      local recent =
        table.move(earlier, math.max(#earlier - MOST_TIED_PREDICTORS + 1, 1), #earlier, 1, {})
      questions[#questions + 1] = question(sample, position, lists.concat(core, recent))
      earlier[#earlier + 1] = position
    end
  end
  return questions
end

---The other columns that are outputs too, in order.
---@param sample Probe
---@param known table<string, true> the outputs so far
---@return string[]
function outputs.further(sample, known)
  local found, rest, distance = {}, {}, {}
  for position, name in ipairs(sample.names) do
    found[position], rest[#rest + 1] = known[name], not known[name] and position or nil
    distance[position] = known[name] and 0 or (distance[position - 1] or #sample.names) + 1
  end
  for position = #sample.names - 1, 1, -1 do
    distance[position] = math.min(distance[position], distance[position + 1] + 1)
  end
  local core, order = find_core(sample, rest, function(position)
    return -distance[position]
  end)
  local questions, asked_of = questions_for(sample, core, order), {}
  sample:ask(questions)
  for _, asked in ipairs(questions) do
    asked_of[asked.column] = asked
  end
  for _, position in
    ipairs(sorted_by(rest, function(position)
      return distance[position]
    end))
  do
    local neighbour = found[position - 1] and position - 1 or found[position + 1] and position + 1
    local asked = asked_of[position]
    if
      not asked
      and not sample.is_setting[position]
      and (neighbour or is_named(sample, position))
    then
      asked = question(sample, position, core)
      sample:ask { asked }
    end
    found[position] = asked and is_output(sample, asked, core, neighbour) or nil
    core = found[position] and columns.without(core, { position }) or core
  end
  local names = {}
  for _, position in ipairs(rest) do
    names[#names + 1] = found[position] and sample.names[position] or nil
  end
  return names
end

return outputs
