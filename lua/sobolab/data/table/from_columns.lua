-- A table from a user's columns.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local declaring = require "sobolab.data.table.declaring"
local failure = require "sobolab.base.failure"
local tables = require "sobolab.data.table"

---@param columns table<string,
---@param options? table
---@return Table
return function(columns, options)
  options = check.options(options, declaring.options, "data.new")
  local names, arrays = {}, {}
  for position, entry in ipairs(tables.entries(columns, "data.new: the columns")) do
    names[position], arrays[position] = entry[1], array.check(entry[2], "data.new: " .. entry[1])
    if #arrays[position] ~= #arrays[1] then
      local lengths = "data.new: %s has %d values, but %s has %d"
      failure.raise(lengths, entry[1], #arrays[position], names[1], #arrays[1])
    end
  end
  return declaring.apply(tables.new(names, arrays), options)
end
