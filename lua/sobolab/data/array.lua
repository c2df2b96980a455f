-- Arrays, with all their methods.
require "sobolab.data.array.arithmetic"
require "sobolab.data.array.functions"
require "sobolab.data.array.statistics"

return (require "sobolab.data.array.core")
