-- Tables of runs, with all their methods.
require "sobolab.data.table.editing"
require "sobolab.data.table.grouping"
require "sobolab.data.table.matching"

return (require "sobolab.data.table.core")
