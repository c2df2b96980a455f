-- Rows that `run --above` chose for what they would tell. They teach the fit, but are no sample
-- of the inputs, so nothing about the inputs' distributions may be taken from them.
local arrays = require "sobolab.bind.array"
local columns = require "sobolab.data.table.columns"
local declared = require "sobolab.analysis.interpret.declared"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local chosen_rows = {}

chosen_rows.COLUMN = "sampling"
local LEVELS = { "design", "chosen" }

---@param marks number[] 1 for each chosen row, and else 0
---@return Array column
function chosen_rows.column(marks)
  return arrays.new(marks, LEVELS)
end

---@param runs Table
---@return Array? marks 1 for each chosen row; nil if the table has no such column
function chosen_rows.marks(runs)
  local column = runs.positions[chosen_rows.COLUMN] and runs:column(chosen_rows.COLUMN)
  local levels = column and column:levels() or {}
  local is_ours = lists.find(levels, LEVELS[2])
    and not lists.any(levels, function(level)
      return not lists.find(LEVELS, level)
    end)
  return is_ours and column and column:eq(LEVELS[2]) or nil
end

---Without declared inputs, only the design's rows can be analysed. The inputs are the columns
---before the marks, as `run` writes them.
---@param runs Table
---@return Table runs
---@return string? note nil if no row was chosen
function chosen_rows.usable(runs)
  local marks = chosen_rows.marks(runs)
  if not marks then
    return runs
  end
  local count = text.count(marks:eq(1):sum(), "row")
  if not runs.inputs then
    local note = "Left out: %s chosen near a threshold, which are no sample of the inputs. With \z
      --inputs they are used."
    local before = lists.copy(runs.names, runs.positions[chosen_rows.COLUMN] - 1)
    local x = runs.declared.x or columns.without(before, runs.declared.y, runs.declared.skip)
    return runs:filter(marks:eq(0)):declare { x = x[1] and x }, note:format(count)
  elseif runs.inputs.correlation then
    failure.raise("%s were chosen near a threshold, so they cannot show a correlation", count)
  end
  local note = "The fit also uses %s chosen near a threshold. The answers are for the declared \z
    inputs."
  return runs, note:format(count)
end

---Raises an error if the design's own rows contradict the declared distributions.
---@param data Training
function chosen_rows.check_declared(data)
  local sampled = data.marks.chosen:eq(0):which()
  if #sampled > 0 then
    local own = data:take(sampled)
    local laws = distribution.of_columns(own.x)
    local rows = { data = own, laws = laws, cluster_count = own.rows, notes = {}, scatter = 0 }
    rows.clusters = arrays.steps(own.rows, 1, 1)
    declared.weights(rows)
  end
end

return chosen_rows
