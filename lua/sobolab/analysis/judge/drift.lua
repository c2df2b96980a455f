-- An output that changes with the order of the runs, beyond what the inputs explain.
local arrays = require "sobolab.bind.array"
local job = require "sobolab.base.job"
local units = require "sobolab.bind.units"

local STANDARD_ERRORS, LEAST_SHARE, MOST_ROWS = 5, 0.02, 20000
local SORTED = 0.5 -- a rank correlation

---@param column Array
---@param ranks Array
---@return number
local function rank_correlation(column, ranks)
  local values = column:levels() and units.number { column } or column
  return math.abs(values:ranks():correlation(ranks))
end

---The held-out residuals are smoothed against the counter, or the rows' positions. In a table that
---is sorted by an input, or by the output, their order says nothing more.
---@param problem Problem
---@param analysis Analysis
---@return number? share of the variance
return function(problem, analysis)
  local data, rows = problem.data, problem.rows
  local counter = data.marks.counter or data.kept or arrays.steps(data.rows, 1, 1)
  local residuals = data.y - analysis.held_out
  local used = arrays.complete_rows { residuals, counter } or arrays.steps(data.rows, 1, 1)
  if analysis.unexplained < LEAST_SHARE or data.table_rows or data.marks.chosen or #used < 20 then
    return nil
  end
  used = used:take(
    arrays.steps(math.min(#used, MOST_ROWS), 0, 1) * #used // math.min(#used, MOST_ROWS) + 1
  )
  local clusters = rows.of_original and rows.clusters:take(rows.of_original) or rows.clusters
  local smoothing = units.smooth(
    { counter:take(used) },
    residuals:take(used),
    (units.number { clusters:take(used) })
  )
  local found = job.run(smoothing)[1]
  local share = found.variance / data.y:variance()
  if share < LEAST_SHARE or found.variance < STANDARD_ERRORS * found.null_error then
    return nil
  end
  local ranks = counter:take(used):ranks()
  for _, column in ipairs(data.x) do
    if rank_correlation(column:take(used), ranks) > SORTED then
      return nil
    end
  end
  local is_sorted_by_output = rank_correlation(data.y:take(used), ranks) > 0.99999
  local may_be_an_input = data.counter and not data.counter.is_named and analysis.q2 < 0.1
  return (may_be_an_input or not is_sorted_by_output) and math.min(share, 1) or nil
end
