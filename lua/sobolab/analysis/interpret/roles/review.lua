-- Each column's role was judged alone, as if the inputs were an independent block. This looks at
-- the reading as a whole, and puts in doubt whatever it leaves unsupported.
local block = require "sobolab.analysis.interpret.roles.block"
local lists = require "sobolab.base.lists"
local probe = require "sobolab.analysis.interpret.roles.probe"
local shape = require "sobolab.analysis.interpret.roles.shape"

local NEARLY_DETERMINED, WELL_EXPLAINED = 0.95, 0.8 -- values of Q2
local COPY = 0.95 -- the strength of a link

---@param search RoleSearch
---@param role Role
---@return ProbedColumn[]
local function with_role(search, role)
  return lists.filter(search.sample.columns, function(column)
    return search.roles[column] == role
  end)
end

---@param column ProbedColumn
---@param others ProbedColumn[]
---@return ProbedColumn?
local function copy_among(column, others)
  local nearest = probe.partners(column, others)[1]
  return nearest and column.links[nearest.position] > COPY and nearest or nil
end

---A column that only goes with the inputs may be their effect, or one more of them: observed inputs
---all go with each other. So it is left out only if it cannot matter, since they determine it or
---the output, or if they were plainly drawn and it was not.
---@param search RoleSearch
---@param known ProbedColumn[]
local function doubt_outputs(search, known)
  local sample, inputs = search.sample, with_role(search, "input")
  local suspects = lists.filter(with_role(search, "output"), function(column)
    return not (search.is_settled[column] or copy_among(column, known))
  end)
  local independent = block.largest(inputs, {}).members
  if not suspects[1] or sample:predict(known[1], independent).q2 >= NEARLY_DETERMINED then
    return
  end
  local are_independent = inputs[2] and #independent == #inputs
  for _, column in ipairs(suspects) do
    local is_unlike = not column.shape.even and shape.are_even(inputs)
    local needed = are_independent and WELL_EXPLAINED or NEARLY_DETERMINED
    if not is_unlike and sample:predict(column, inputs).q2 < needed then
      search.roles[column] = "doubt"
    end
  end
end

---Outputs stand together, and a study seldom has the same input twice.
---@param search RoleSearch
local function doubt_inputs(search)
  local columns, inputs = search.sample.columns, with_role(search, "input")
  local outputs = with_role(search, "output")
  local first, last = outputs[1].position, outputs[#outputs].position
  for _, column in ipairs(inputs) do
    local position = column.position
    local is_beside = position == first - 1 or position == last + 1
    if
      not search.is_settled[column]
      and (first < position and position < last or is_beside and copy_among(column, inputs))
    then
      search.roles[columns[position]] = "doubt"
    end
  end
end

---@param search RoleSearch with a role for every column
---@param known ProbedColumn[] the outputs that it started from
return function(search, known)
  doubt_outputs(search, known)
  doubt_inputs(search)
end
