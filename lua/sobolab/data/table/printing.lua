-- A table of runs as text, cut to the screen.
local text = require "sobolab.base.text"

local printing = {}

local WIDEST_CELL, MOST_ROWS, GAP = 28, 60, 2

-- The rows to show; false stands for those between.
local function shown_rows(count, most)
  local rows = {}
  local head = count <= most and count or most * 2 // 3
  for row = 1, head do
    rows[row] = row
  end
  if head < count then
    rows[head + 1] = false
    for row = count - (most - head - 2), count do
      rows[#rows + 1] = row
    end
  end
  return rows
end

-- One format for a column, so that its points line up: four digits of its spread or of its size.
local function number_format(values)
  local low, high, size, least, whole = math.huge, -math.huge, 0, math.huge, true
  for _, value in ipairs(values) do
    if math.type(value) and value - value == 0 then
      low, high, size = math.min(low, value), math.max(high, value), math.max(size, math.abs(value))
      least = value ~= 0 and math.min(least, math.abs(value)) or least
      whole = whole and value % 1 == 0
    end
  end
  if whole and size < 1e15 then
    return "%.0f"
  end
  local scale = high > low and math.min(high - low, size) or size
  local decimals = math.max(3 - math.floor(math.log(scale, 10)), 0)
  if
    size >= 1e12
    or size < 1e-3
    or decimals > 12
    or least * 10 ^ decimals < 1 and least * 1e5 < size
  then
    return "%.3e"
  end
  decimals = math.max(decimals, math.min(1 - math.floor(math.log(least, 10)), decimals + 2))
  local function is_exact(places)
    for _, value in ipairs(values) do
      if
        math.type(value)
        and math.abs(value * 10 ^ places - math.floor(value * 10 ^ places + 0.5)) > 1e-9
      then
        return false
      end
    end
    return true
  end
  while decimals > 1 and is_exact(decimals - 1) do
    decimals = decimals - 1
  end
  return "%." .. decimals .. "f"
end

local function column_cells(name, column, rows, dots)
  local values, is_text = {}, false
  for place, row in ipairs(rows) do
    values[place] = row and column[row] or dots
    is_text = is_text or row and type(values[place]) == "string"
  end
  local format, cells = number_format(values), { text.cut(text.safe(name), WIDEST_CELL) }
  local width = text.width(cells[1])
  for place, value in ipairs(values) do
    cells[place + 1] = value ~= value and "NA"
      or math.type(value) and format:format(value + 0.0)
      or text.cut(text.safe(value), WIDEST_CELL)
    width = math.max(width, text.width(cells[place + 1]))
  end
  return { cells = cells, width = width, is_text = is_text }
end

printing.column_cells = column_cells

-- As many of the first columns as fit, and the last, which is so often the output.
local function fitting_columns(runs, rows, room, dots)
  local shown, count = {}, #runs.names
  local last = count > 0 and column_cells(runs.names[count], runs.columns[count], rows, dots) or nil
  room = room - (last and last.width + GAP or 0)
  for position = 1, count - 1 do
    local column = column_cells(runs.names[position], runs.columns[position], rows, dots)
    room = room - column.width - GAP
    if room < (position < count - 1 and text.width(dots) + GAP or 0) then
      local filler = setmetatable({}, {
        __index = function()
          return dots
        end,
      })
      shown[position], shown[position + 1] = { cells = filler }, last
      return shown, table.move(runs.names, position, count - 1, 1, {})
    end
    shown[position] = column
  end
  shown[#shown + 1] = last
  return shown, {}
end

---@param runs Table
---@return string
function printing.text(runs)
  local width, height = text.terminal_width(1)
  local dots = text.unicode and "…" or "..."
  local rows =
    shown_rows(#runs, height and math.max(math.min(height - 5, MOST_ROWS), 7) or MOST_ROWS)
  local shown, hidden = fitting_columns(runs, rows, (width or 200) - #tostring(#runs) - 3, dots)
  local lines, left = {}, {}
  for place = 0, #rows do
    local line = {
      place == 0 and ""
        or rows[place] and text.pad(tostring(rows[place]), #tostring(#runs), true)
        or "",
    }
    for position, column in ipairs(shown) do
      line[position + 1], left[position + 1] = column.cells[place + 1], column.is_text
    end
    lines[place + 1] = line
  end
  lines = text.align(lines, left)
  lines[1] = text.styled(lines[1], "bold", 1)
  local size = ("%s, %s"):format(text.count(#runs, "row"), text.count(#runs.names, "column"))
  size = size .. (runs.declared.y and "; output " .. text.join(runs.declared.y, 3) or "")
  size = size .. (hidden[1] and "; not shown: " .. text.join(hidden, 4) or "")
  lines[#lines + 1] = text.styled(text.cut(text.safe(size), width or 200), "dim", 1)
  return table.concat(lines, "\n")
end

return printing
