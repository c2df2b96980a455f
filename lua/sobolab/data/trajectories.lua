-- The rows of a Morris design.
local bind = require "sobolab.bind.morris"
local check = require "sobolab.base.check"
local job = require "sobolab.base.job"

local trajectories = {}

trajectories.levels = check.that(function(value)
  return type(value) == "number" and value >= 2 and value <= 1024 and value % 2 == 0
end, "an even number from 2 to 1024")

---The rows of `count` trajectories, after the first `plan.skip`.
---@param given Inputs
---@param groups Groups
---@param count integer
---@param plan {seed: integer, skip: integer, levels?: integer, step?: number}
---@return Array[] columns
---@return Array[] moves
function trajectories.rows(given, groups, count, plan)
  local drawing = bind.draw(given, groups.of_input, count, plan)
  local moves, columns = job.run(drawing, { label = "drawing trajectories" })
  return columns, moves
end

return trajectories
