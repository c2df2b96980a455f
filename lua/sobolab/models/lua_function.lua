-- Running a user's Lua function as a model, a row or a block at a time.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local statistics = require "sobolab.bind.array_statistics"

local lua_function = {}

local LARGEST_CHUNK = 4096 -- rows; the arrays of a block function then stay in the cache
local CHUNK_SECONDS = 0.01
local ROWS_COMPARED = 32

local function report(f, columns, row, caught)
  if failure.is_interrupt(caught) then
    error(caught, 0)
  end
  model.fail(f, model.row(columns, row), "failed", tostring(caught))
end

local function by_row(f, eval, params, columns)
  local values, outputs, arguments, width = {}, {}, {}, #columns
  for position, column in ipairs(columns) do
    values[position] = column:list()
  end
  local unpack, last = table.unpack, params and width + 1 or width
  local finished, outcome = pcall(function()
    arguments[width + 1] = params
    for row = 1, #columns[1] do
      for position = 1, width do
        arguments[position] = values[position][row]
      end
      local output = eval(unpack(arguments, 1, last))
      if type(output) ~= "number" then
        return check.show(output)
      end
      outputs[row] = output
    end
  end)
  if not finished then
    report(f, columns, #outputs + 1, outcome)
  elseif outcome then
    model.fail(f, model.row(columns, #outputs + 1), "returned " .. outcome, "that is no number")
  end
  return arrays.new(outputs)
end

local function slices(columns, first, last)
  local parts = {}
  for position, column in ipairs(columns) do
    parts[position] = column:slice(first, last)
  end
  return parts
end

local function try(eval, params, values)
  local arguments = lists.copy(values)
  arguments[#arguments + 1] = params
  return pcall(eval, table.unpack(arguments))
end

-- A block that fails is halved down to a row that fails on its own, if there is one.
local function report_block(f, eval, params, columns, caught)
  local count = #columns[1]
  if count == 1 or failure.is_interrupt(caught) then
    report(f, columns, 1, caught)
  end
  for _, half in ipairs { slices(columns, 1, count // 2), slices(columns, count // 2 + 1) } do
    local finished, outcome = try(eval, params, half)
    if not finished then
      report_block(f, eval, params, half, outcome)
    end
  end
  local problem = ("failed on a block of %d rows that starts"):format(count)
  model.fail(f, model.row(columns, 1), problem, tostring(caught))
end

local function by_block(f, eval, params, columns)
  local finished, outputs = try(eval, params, columns)
  if not finished then
    report_block(f, eval, params, columns, outputs)
  end
  outputs = array.numbers(outputs, f.title .. ": with block = true, the result")
  if #outputs ~= #columns[1] then
    failure.raise("%s returned %d values for %d rows", f.title, #outputs, #columns[1])
  end
  return outputs
end

-- `x == "oak"` is simply false for an array, and Lua lets nothing trap it. But the same code then
-- gives another result on single values, where it runs on those at all.
local function check_against_rows(f, eval, params, columns, outputs)
  for row = 1, math.min(#outputs, ROWS_COMPARED) do
    local values = model.row(columns, row)
    local finished, single = try(eval, params, values)
    if failure.is_interrupt(single) then
      error(single, 0)
    elseif not (finished and math.type(single)) then
      return
    end
    local differs = math.abs(single - outputs[row])
      > 1e-6 * math.max(math.abs(single), outputs:sd())
    if differs and select(2, try(eval, params, values)) == single then
      local advice = "== and if do not work on arrays; write where(x:eq(value), a, b)"
      model.fail(f, values, "gives one result in a block and another alone", advice)
    end
  end
end

local function has_discrete_input(f)
  for _, law in ipairs(f.inputs.dists) do
    if law.atom_count then
      return true
    end
  end
  return false
end

local function with_levels(f, columns)
  local named = {}
  for position, column in ipairs(columns) do
    local levels = f.inputs.dists[position].levels
    named[position] = levels and arrays.recode(column, arrays.steps(#levels, 0, 1):list(), levels)
      or column
  end
  return named
end

-- The outputs of the complete rows, put back among NaNs for the others.
local function spread_out(outputs, rows, count)
  local all = arrays.steps(count, 0 / 0, 0):list()
  for position, row in ipairs(rows) do
    all[row] = outputs[position]
  end
  return arrays.new(all)
end

---The `evaluate` of a model that is a Lua function. It never sees a missing value. Rows go in
---chunks that grow while they are quick, so even a slow function lets the screen through.
---@param f Model
---@param eval function
---@param block? boolean
---@return fun(columns: Array[]): Array
function lua_function.evaluator(f, eval, block)
  local run, params = block and by_block or by_row, next(f.params) and f.params
  local smallest = block and 256 or 1
  local chunk, unchecked = smallest, block and has_discrete_input(f)

  local function evaluate(columns)
    local stage <close> = job.stage("running " .. f.title)
    local count, first, parts = #columns[1], 1, { arrays.new {} }
    while first <= count do
      local started, whole = job.now(), first == 1 and count <= chunk
      local part =
        run(f, eval, params, whole and columns or slices(columns, first, first + chunk - 1))
      parts[#parts + 1], first = part, first + #part
      if job.now() - started > CHUNK_SECONDS then
        chunk = math.max(chunk // 2, smallest)
      elseif #part == chunk then
        chunk = math.min(2 * chunk, LARGEST_CHUNK)
      end
      stage.fraction = (first - 1) / count
      job.checkpoint()
    end
    local outputs = statistics.concat(parts)
    if unchecked then
      check_against_rows(f, eval, params, columns, outputs)
      unchecked = count < ROWS_COMPARED
    end
    return outputs
  end

  return function(columns)
    local count, complete = #columns[1], arrays.complete_rows(columns)
    columns = with_levels(f, columns)
    for position, column in ipairs(complete and columns or {}) do
      columns[position] = column:take(complete)
    end
    return complete and spread_out(evaluate(columns), complete, count) or evaluate(columns)
  end
end

return lua_function
