-- Picking a table's rows by their values.
local check = require "sobolab.base.check"
local tables = require "sobolab.data.table.core"

local Table = tables.methods

---The rows that have all the given values, such as one cell of a study.
---@param values table<string, number|string> by column
---@return Table
---@usage data.new{n = {1, 1, 2}, model = {"a", "b", "a"}}:where{n = 1, model = "b"}
function Table:where(values)
  local rows = tables.check(self, "where: self")
  for _, entry in ipairs(tables.entries(values, "where: the values")) do
    local column, label = rows:column(entry[1]), "where: " .. entry[1]
    local checker = column:levels() and check.string or check.number()
    rows = rows:filter(column:eq(checker(entry[2], label)))
  end
  return rows
end
