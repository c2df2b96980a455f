-- Finding a Saltelli or a Morris design in a table's rows.
local bind = require "sobolab.bind.designs"
local job = require "sobolab.base.job"
local read_sections = require "sobolab.data.sections"

---@class Structure the design that some rows follow
---@field kind "saltelli"|"morris"
---@field layout "interleaved"|"stacked"|"trajectories"
---@field second boolean whether a Saltelli design has the second-order runs
---@field groups Groups in the design's order; `of_input` is 0 for an input in `constants`
---@field constants string[] inputs that the design never varies
---@field block Array each row's block or trajectory, from 1; a stray row has one of its own
---@field blocks integer
---@field block_size integer the rows of a whole block
---@field strays integer rows in no block
---@field positions? Array of a Saltelli design: the rows of A, B, each A[B] and each B[A], or NaN
---@field pair_positions? Array the rows of A, B, and A with each pair of inputs from B

-- The label that these inputs, and no others, were declared with.
local function declared_label(members, labels)
  local label, count = labels[members[1]], 0
  for _, other in pairs(labels) do
    count = count + (other == label and 1 or 0)
  end
  for _, input in ipairs(members) do
    label = labels[input] == label and label or nil
  end
  return count == #members and label or nil
end

-- Trajectories move their groups in any order, so these take the order of the columns.
local function renumber(of_input)
  local numbers, count = { [0] = 0 }, 0
  for input, group in ipairs(of_input) do
    count = count + (numbers[group] and 0 or 1)
    numbers[group] = numbers[group] or count
    of_input[input] = numbers[group]
  end
end

local function name_groups(of_input, names, labels)
  local members, constants, groups = {}, {}, { names = {}, of_input = of_input }
  for input, group in ipairs(of_input) do
    members[group] = members[group] or {}
    table.insert(members[group], input)
    constants[#constants + 1] = group == 0 and names[input] or nil
  end
  for group, inputs in ipairs(members) do
    local listed = {}
    for position, input in ipairs(inputs) do
      listed[position] = names[input]
    end
    groups.names[group] = labels[inputs[1]] and declared_label(inputs, labels)
      or table.concat(listed, "+")
  end
  return groups, constants
end

---The design that the rows follow, or nil for ordinary rows. Failed runs may have been dropped,
---though a large stacked design is surer to be found with them left in.
---@param source Training|Array[] training data, or one array an input
---@param declared? {names: string[], labels?: table<integer, string>} the inputs of such arrays
---@return Structure?
return function(source, declared)
  local columns = source.x or source
  local found, of_input = read_sections(columns)
  if not found then
    found, of_input = job.run(bind.recognise(columns), { label = "looking for a design" })
  end
  if not found then
    return nil
  end
  declared = declared or source.inputs or require("sobolab.data.inputs").numbered(#columns)
  found.kind = found.layout == "trajectories" and "morris" or "saltelli"
  if found.kind == "morris" then
    renumber(of_input)
  end
  found.groups, found.constants = name_groups(of_input, declared.names, declared.labels or {})
  return found
end
