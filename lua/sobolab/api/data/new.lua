local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local tables = require "sobolab.data.table"

---Makes a table from columns: a list of {name, values}, or values by name, which are then put in
---the order of their names. `y` names the outputs, `x` the inputs and `skip` what is neither; by
---default they are found from the values. `inputs` declares the inputs' distributions.
---@param columns table<string, Array|any[]>|{[1]: string, [2]: Array|any[]}[]
---@param options? {y?: Columns, x?: Columns, skip?: Columns, inputs?: Inputs|string}
---@return Table
---@usage data.new{{"load", {1, 2, 3}}, {"alloy", {"a", "b", "a"}}}
---@usage data.new({load = {1, 2, 3}, stress = {2, 4, 7}}, {y = "stress"})
return function(columns, options)
  options = check.options(options, tables.role_options, "data.new")
  local names, arrays = {}, {}
  for position, entry in ipairs(tables.entries(columns, "data.new: the columns")) do
    names[position], arrays[position] = entry[1], array.check(entry[2], "data.new: " .. entry[1])
    if #arrays[position] ~= #arrays[1] then
      local lengths = "data.new: %s has %d values, but %s has %d"
      failure.raise(lengths, entry[1], #arrays[position], names[1], #arrays[1])
    end
  end
  return tables.declare(tables.new(names, arrays), options)
end
