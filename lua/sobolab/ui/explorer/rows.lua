-- The rows behind the analysis in view, by their numbers in the file, and the cursor among them.
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local rows = {}

---@class Misfit
---@field row integer
---@field value number
---@field expected number by a fit that did not see the row
---@field size number the residual, over the usual one
---@field is_gross boolean it is far beyond the usual one, and large for the output too

local MOST_MISFITS = 200
local ROUNDING = 1e-6 -- of the output's sd
local GROSS, NOTABLE = 15, 0.2 -- usual residuals (ten sds of normal ones); usual deviations

---@type table<Indices, Misfit[]>
local misfits = setmetatable({}, { __mode = "k" })

---@param found Indices
---@return Misfit[]
local function find_misfits(found)
  local y, numbers, list, seen = found.data.y, found.data.marks.numbers, {}, {}
  local sizes = (y - found.held_out):abs() ---@type Array
  local rounding = ROUNDING * y:sd()
  local usual = math.max(sizes:median(), rounding)
  local gross = math.max(GROSS * usual, NOTABLE * (y - y:median()):abs():median())
  local count = math.min(MOST_MISFITS, #sizes:gt(rounding):which())
  local order = (-sizes):order():slice(1, count)
  for _, place in ipairs(order:list()) do
    local row = math.tointeger(numbers[place])
    if row and not seen[row] then -- weights may have repeated it
      seen[row] = true
      local misfit = { row = row, value = y[place], expected = found.held_out[place] }
      misfit.size, misfit.is_gross = sizes[place] / usual, sizes[place] >= gross
      table.insert(list, misfit)
    end
  end
  return list
end

---@param state Exploration
---@return Misfit[] misfits worst first
function rows.worst(state)
  local found = state:analysis()
  if not (found and found.held_out and found.data.marks.numbers) then
    return {}
  end
  misfits[found] = misfits[found] or find_misfits(found)
  return misfits[found]
end

---Until it is moved, the cursor is on the worst row that is still in use.
---@param state Exploration
---@return integer? row
function rows.cursor(state)
  if state.row then
    return state.row
  end
  local is_dropped = lists.set(state.attempt.plan.dropped)
  for _, misfit in ipairs(rows.worst(state)) do
    if not is_dropped[misfit.row] then
      return misfit.row
    end
  end
end

---@class Cloud two columns of the rows in view
---@field x Array
---@field y Array
---@field numbers Array
---@field names string[]

---@param state Exploration
---@param across string an input
---@param up? string another; by default the output
---@return Cloud?
function rows.cloud(state, across, up)
  local found, reading = state:analysis(), state:reading()
  local data = found and found.data
  if data and data.marks.numbers then
    local position_of = lists.positions(data.inputs.names)
    local cloud = { x = data.x[position_of[across]], y = up and data.x[position_of[up]] or data.y }
    cloud.numbers, cloud.names = data.marks.numbers, { across, up or data.name }
    return cloud
  end
  up = up or found and found.output or state:title()
  if not (reading and up and reading.runs.positions[up]) then
    return nil
  end
  local runs = found and found.by and reading.runs:where(found.by.values) or reading.runs
  local cloud = { x = runs:column(across), y = runs:column(up), names = { across, up } }
  cloud.numbers = runs.row_numbers
  return cloud
end

---@param value number|string
---@param digits? integer
---@return string
function rows.cell(value, digits)
  if value ~= value then
    return "NA"
  elseif type(value) == "string" then
    return text.safe(value)
  end
  local is_large = math.abs(value) >= 10 ^ ((digits or 4) - 1) and math.abs(value) < 1e6
  return is_large and ("%.0f"):format(value) or text.number(value, digits)
end

return rows
