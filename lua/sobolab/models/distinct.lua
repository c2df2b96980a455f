local units = require "sobolab.bind.units"

---The different values of an array, ascending.
---@param values Array
---@return Array
return function(values)
  return values:take(units.first_rows((units.number { values }))):sorted()
end
