-- Finding one output, when the user has named none. Its name or the last place stands unless the
-- rows speak against it; and if they do so short of proof, the user is asked.
local block = require "sobolab.analysis.interpret.roles.block"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local lists = require "sobolab.base.lists"
local names = require "sobolab.analysis.interpret.names"
local probe = require "sobolab.analysis.interpret.roles.probe"
local shape = require "sobolab.analysis.interpret.roles.shape"

---@class FirstOutput
---@field column ProbedColumn
---@field rivals? ProbedColumn[] it is one of these, and the user must say which
---@field guessed? boolean the others do not explain it, so it is only the usual one

---@class OutputSearch
---@field sample Probe
---@field is_input table<ProbedColumn, true>
---@field largest Block of all the columns

local DECISIVE = 6 -- twice the log of a likelihood ratio of 20
local MOSTLY, DETERMINED = 2 / 3, 0.99
local WELL_EXPLAINED, TWIN, MOST_TRIED = 0.8, 0.95, 6

---The independent block, if a column is the output.
---@param search OutputSearch
---@param column ProbedColumn
---@return ProbedColumn[]
local function inputs_for(search, column)
  return block.largest(block.without(search.sample.columns, column), search.is_input).members
end

---Whether it depends on two columns that are independent of each other, as only an effect can.
---@param search OutputSearch
---@param column ProbedColumn
---@return boolean
local function is_common_effect(search, column)
  local inputs = inputs_for(search, column)
  return #inputs >= #search.largest.members and #probe.partners(column, inputs) > 1
end

---Which of two columns is more like the output. Each witness speaks only when it is sure: how much
---each goes with the rest, how evenly each is spread, and which is a function of the others.
---@param search OutputSearch
---@param a ProbedColumn
---@param b ProbedColumn
---@return ProbedColumn? nil if none speaks, or they disagree
local function likelier(search, a, b)
  local rest = block.largest(block.without(search.sample.columns, a, b), search.is_input).members
  local votes = {}
  local lead = probe.connection(a, rest) - probe.connection(b, rest)
  if math.abs(lead) >= DECISIVE + math.sqrt(2 * #rest) then
    votes[lead > 0 and a or b] = true
  end
  local rest_are_even = #lists.filter(rest, function(column)
    return column.shape.uneven
  end) == 0
  if rest_are_even and a.shape.uneven and b.shape.even then
    votes[a] = true
  elseif rest_are_even and b.shape.uneven and a.shape.even then
    votes[b] = true
  end
  if not next(votes) then
    local of_a = search.sample:predict(a, lists.concat(rest, { b })).q2
    local of_b = search.sample:predict(b, lists.concat(rest, { a })).q2
    if math.abs(of_a - of_b) > 0.3 then
      votes[of_a > of_b and a or b] = true
    end
  end
  if votes[a] ~= votes[b] then
    return votes[a] and a or b
  end
end

---@param ... ProbedColumn
---@return FirstOutput
local function ask(...)
  return { column = ..., rivals = { ... } }
end

---A column named like an output, such as y, may be a coordinate that drives the true output.
---@param search OutputSearch
---@param named ProbedColumn
---@param candidates ProbedColumn[]
---@return FirstOutput? nil if it is an input
local function by_name(search, named, candidates)
  if #inputs_for(search, named) >= #search.largest.members then
    return { column = named }
  end
  for _, other in ipairs(probe.partners(named, candidates)) do
    if is_common_effect(search, other) then
      local is_clear = named ~= candidates[#candidates]
        and not names.is_surely_output(named.name, search.sample.named)
      return not is_clear and ask(other, named) or nil
    end
  end
  return { column = named }
end

---No two columns are linked: there are many weak inputs, few rows, or much noise.
---@param search OutputSearch
---@param candidates ProbedColumn[]
---@return FirstOutput
local function among_unlinked(search, candidates)
  local sample, first, last = search.sample, candidates[1], candidates[#candidates]
  local odd = lists.filter(candidates, function(column)
    return column.shape.uneven
  end)
  local rival = #odd == 1 and odd[1] ~= last and odd[1] or first
  local winner = rival ~= last and likelier(search, rival, last)
  local is_explained = sample:predict(winner or last, sample.columns).q2 > 0
  if winner == rival then
    return is_explained and rival == first and { column = rival } or ask(rival, last)
  elseif
    not winner
    and (#odd ~= 1 or odd[1] ~= last)
    and (rival == odd[1] and #odd == 1 or not is_explained)
  then
    return ask(last, rival)
  end
  return { column = last, guessed = not is_explained }
end

---A column that the others all but determine, and that depends on the last and on another.
---@param search OutputSearch
---@param last ProbedColumn
---@param candidates ProbedColumn[]
---@return ProbedColumn?
local function determined_effect(search, last, candidates)
  local sample = search.sample
  for rank, column in ipairs(probe.partners(last, candidates)) do
    if
      rank <= MOST_TRIED
      and is_common_effect(search, column)
      and column.links[last.position] < TWIN
      and sample:predict(column, sample.columns).q2 >= TWIN
      and not column.total
    then
      return column
    end
  end
end

---The last column can be left out of the block at no loss. If it has one partner there, the two
---could change places.
---@param search OutputSearch
---@param last ProbedColumn
---@param candidates ProbedColumn[]
---@return FirstOutput
local function last_or_its_partner(search, last, candidates)
  local partners = probe.partners(last, inputs_for(search, last))
  local partner, first = partners[1], candidates[1]
  local effect = #partners < 2 and determined_effect(search, last, candidates)
  if effect then
    return { column = effect }
  elseif #partners < 2 and first ~= partner and is_common_effect(search, first) then
    return last.shape.even and first.shape.uneven and { column = first } or ask(first, last)
  end
  if
    #partners ~= 1
    or not lists.find(candidates, partner)
    or likelier(search, partner, last) ~= partner
  then
    return { column = last }
  end
  return partner == candidates[1]
      and last.shape.even
      and partner.shape.uneven
      and { column = partner }
    or ask(partner, last)
end

---The last column is in every largest block, so it is an input, or an output that nothing explains.
---@param search OutputSearch
---@param candidates ProbedColumn[]
---@return FirstOutput
local function elsewhere(search, candidates)
  local sample, first, last = search.sample, candidates[1], candidates[#candidates]
  local linked = lists.sorted_by(candidates, function(column)
    return column == first and -math.huge or -column.links:sum()
  end)
  local possible = lists.filter(linked, function(column, rank)
    return rank <= MOST_TRIED and #inputs_for(search, column) >= #search.largest.members
  end)
  local column = possible[1] or first
  local inputs = inputs_for(search, column)
  local partners = probe.partners(column, inputs)
  local rivals = { column }
  if #partners == 1 and lists.find(candidates, partners[1]) then
    local winner = likelier(search, column, partners[1])
    rivals = winner and { winner } or { column, partners[1] }
  end
  column = rivals[1]
  local drives_it = column.links[last.position] > 0
  local is_placed = column == first or last.shape.even and column.shape.uneven
  if not (drives_it or is_placed and last.shape.even or column == first and #partners > 1) then
    local q2 = sample:predict(column, inputs_for(search, column)).q2
    local others_explain_last = sample:predict(last, sample.columns).q2 > q2
    if q2 < WELL_EXPLAINED or others_explain_last or column ~= first and #partners < 2 then
      table.insert(rivals, last)
    end
  end
  if
    column.links[last.position] > TWIN
    and not last.shape.even
    and not lists.find(rivals, last)
  then
    table.insert(rivals, last)
  end
  return rivals[2] and ask(table.unpack(rivals)) or { column = column }
end

---The columns with other names, if this one is named as a family of inputs is.
---@param column ProbedColumn
---@param inputs ProbedColumn[]
---@param candidates ProbedColumn[]
---@return ProbedColumn[]
local function outside_its_family(column, inputs, candidates)
  ---@param other ProbedColumn
  ---@return boolean
  local function is_alike(other)
    return names.are_alike(column.name, other.name)
  end
  local family = lists.filter(inputs, is_alike)
  local is_of_inputs = #family > 1 and 2 * #family >= #inputs
  return lists.filter(is_of_inputs and candidates or {}, function(other)
    return not is_alike(other)
  end)
end

---Links alone can mislead: a chain hides some, and observed inputs have many. So unless the block
---explains the column, or was plainly drawn as it was not, the table's ends and its closest partner
---are its rivals.
---@param search OutputSearch
---@param found FirstOutput
---@param candidates ProbedColumn[]
---@return FirstOutput
local function confirmed(search, found, candidates)
  local sample, column = search.sample, found.column
  local inputs = inputs_for(search, column)
  local outsiders = outside_its_family(column, inputs, candidates)
  if column.shape.uneven and shape.are_even(inputs) then
    return found
  elseif outsiders[1] then
    return ask(column, table.unpack(outsiders))
  elseif inputs[2] and sample:predict(column, inputs).q2 >= WELL_EXPLAINED then
    return found
  end
  local first, last = candidates[1], candidates[#candidates]
  local ends = block.without({ last, first }, column)
  local is_web = #inputs < MOSTLY * (#sample.columns - 1)
  local own = sample:predict(column, sample.columns).q2
  if column == last and own >= DETERMINED then
    return found
  end
  local nearest = probe.partners(column, block.without(candidates, first, last))[1]
  local rivals = lists.concat(ends, { nearest })
  local is_rivalled = lists.any(rivals, function(rival)
    local theirs = sample:predict(rival, sample.columns).q2
    return theirs > own or theirs == own and rival == last
  end)
  return (is_web or is_rivalled) and ask(column, table.unpack(rivals)) or found
end

---The rivals are only the likeliest. A question offers all that could be outputs: the columns
---outside the block or, if it is a design's levels or a minority, those in it too.
---@param search OutputSearch
---@param rivals ProbedColumn[]
---@param candidates ProbedColumn[]
---@return ProbedColumn[]
local function all_possible(search, rivals, candidates)
  local members, is_rival = lists.set(search.largest.members), lists.set(rivals)
  local settings = lists.filter(search.sample.columns, function(column)
    return column.is_setting
  end)
  local is_any = settings[2] or 2 * #search.largest.members < #search.sample.columns
  return lists.filter(candidates, function(column)
    return is_rival[column] or not search.is_input[column] and (is_any or not members[column])
  end)
end

---@param sample Probe
---@param candidates ProbedColumn[] those that may be outputs, in order
---@param is_input table<ProbedColumn, true>
---@return FirstOutput
return function(sample, candidates, is_input)
  local search =
    { sample = sample, is_input = is_input, largest = block.largest(sample.columns, is_input) }
  local named = lists.filter(candidates, function(column)
    return bookkeeping.sounds_like_output(column.name)
  end)
  local found = named[1] and by_name(search, named[#named], candidates)
  local free = lists.filter(candidates, function(column)
    return not is_input[column]
  end)
  local noisy = lists.filter(free, function(column)
    return column.varies_at_a_point
  end)
  local whole = lists.filter(free, function(column)
    return not column.total
  end)
  if
    whole[1]
    and #whole < #free
    and lists.any(whole, function(column)
      return is_common_effect(search, column) and sample:predict(column, sample.columns).q2 >= TWIN
    end)
  then
    free = whole -- parts of a constant sum, which drive another column
  end
  if noisy[1] and not found then
    return { column = noisy[#noisy] }
  end
  local last = free[#free]
    or lists.sorted_by(candidates, function(column)
      return column.distinct
    end)[#candidates]
  if found or #free < 2 then
    return found or { column = last }
  elseif #search.largest.members == #sample.columns then
    found = among_unlinked(search, free)
  elseif #inputs_for(search, last) >= #search.largest.members then
    found = last_or_its_partner(search, last, free)
  else
    found = elsewhere(search, free)
  end
  found = found.rivals and found or confirmed(search, found, free)
  found.rivals = found.rivals and all_possible(search, found.rivals, free)
  return found
end
