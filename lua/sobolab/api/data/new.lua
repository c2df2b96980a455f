local from_columns = require "sobolab.data.table.from_columns"

---Makes a table from columns: a list of {name, values}, or values by name, which are then put in
---the order of their names. `y` names the outputs, `x` the inputs and `skip` what is neither; by
---default they are found from the values. `inputs` declares the inputs' distributions.
---@param columns table<string, Array|any[]>|{[1]: string, [2]: Array|any[]}[]
---@param options? {y?: Columns, x?: Columns, skip?: Columns, inputs?: Inputs|string}
---@return Table
---@usage data.new{{"load", {1, 2, 3}}, {"alloy", {"a", "b", "a"}}}
---@usage data.new({load = {1, 2, 3}, stress = {2, 4, 7}}, {y = "stress"})
return function(columns, options)
  return from_columns(columns, options)
end
