-- Finding the line that names the columns, among titles, comments and units.
local bind = require "sobolab.bind.reader"
local dialect = require "sobolab.data.table.dialect"
local lists = require "sobolab.base.lists"

local header = {}

---@class Shape what the rows of a sample have in common
---@field separator string
---@field body Cells[]
---@field width integer their cells
---@field filled integer up to the last that any row fills
---@field numeric boolean[] by column

local UNITS = {}
for unit in
  ([[% ° °c degc deg rad m mm cm km um µm nm in ft m2 m3 m² m³ kg g mg t lb s ms sec min h hr yr
    k c pa kpa mpa gpa bar psi n kn j kj w kw mw kwh v hz rpm l ml mol ppm usd eur $ € unit units
    unitless dimensionless float float64 double int int64 real]]):gmatch("%S+")
do
  UNITS[unit] = true
end

---@param cell string
---@return any
function header.is_unit(cell)
  return UNITS[cell:lower()]
    or cell:find("^[[(].*[])]$")
    or cell:find("^%a%a?%a?[/*^]%w")
    or cell:find("^[-=:_]+$")
end

---How many of a record's cells in the columns of numbers have a kind that matches.
---@param record Cells
---@param shape Shape
---@param pattern string
---@return integer
function header.among_numbers(record, shape, pattern)
  local count = 0
  for column in record.kinds:gmatch("()" .. pattern) do
    count = count + (shape.numeric[column] and 1 or 0)
  end
  return count
end

local function with_cells(record, cells)
  local kinds = {}
  for position, cell in ipairs(cells) do
    kinds[position] = cell == "" and "e" or bind.number(cell, ".") and "n" or "w"
  end
  cells.kinds, cells.commented = table.concat(kinds), record.commented
  cells.line, cells.last_line, cells.raw = record.line, record.last_line, record.raw
  return cells
end

local function without_comment_sign(record, separator)
  local cells = lists.copy(record)
  cells[1] = cells[1]:match("^[#%%!]*%s*(.*)$"):gsub('^"(.*)"$', "%1")
  if cells[1] == "" and separator == " " then
    table.remove(cells, 1)
  end
  record.commented = true
  return with_cells(record, cells)
end

-- Between spaces, a name may hold spaces too: "load (kN)", or names set two spaces apart.
local function respaced(record, width)
  local joined, apart = {}, {}
  for _, cell in ipairs(record) do
    local follows = joined[1] and (cell:find("^[[({]") or joined[#joined]:find("[[({][^])}]*$"))
    joined[#joined + (follows and 0 or 1)] = follows and joined[#joined] .. " " .. cell or cell
  end
  for cell in record.raw:gsub("^%s*[#%%!]", ""):gsub("%s%s+", "\t"):gmatch("[^\t]+") do
    apart[#apart + 1] = cell:match("^ ?(.-) ?$")
  end
  return #joined == width and with_cells(record, joined)
    or #apart == width and with_cells(record, apart)
    or record
end

local function starts_with_row_names(shape)
  local seen = {}
  for _, row in ipairs(shape.body) do
    if seen[row[1]] or not row.kinds:find("^[nw]") then
      return false
    end
    seen[row[1]] = true
  end
  return true
end

-- The record with one cell a column, if it can be the header.
local function fitted(record, shape)
  if dialect.is_comment(record, shape.separator) then
    record = without_comment_sign(record, shape.separator)
  end
  if shape.separator == " " and #record > shape.width then
    record = respaced(record, shape.width)
  end
  if #record == shape.filled - 1 and (#record > 1 or record.raw:find('^"')) then
    local cells = table.move(record, 1, #record, 2, { "" })
    return starts_with_row_names(shape) and with_cells(record, cells) or nil
  end
  local is_full = 2 * dialect.count(record, "[^e]") >= shape.filled + (record[1] ~= "" and 1 or 0)
  local overhang = #record.kinds:gsub("e+$", "") - shape.width
  local fits = #record >= shape.filled
    and (
      overhang <= 0
      or shape.separator ~= " " and not record.commented and not record.kinds:find("[^w]")
    )
  return is_full and fits and record or nil
end

-- Numbers among the names are steps of a series, and so rise; or else this is a row with a typo.
local function has_plausible_numbers(record, shape)
  local last, is_brief = -math.huge, dialect.count(record, dialect.NUMBER) < 3
  for column in record.kinds:gmatch("()" .. dialect.NUMBER) do
    local value = bind.number(record[column], ".") or bind.number(record[column], ",")
    if value <= last or is_brief and record[column]:find("[.,]%d%d%d%d") then
      return header.among_numbers(record, shape, "w") > 1
    end
    last = value
  end
  return true
end

local function merit(record, shape)
  local seen, total = {}, 0
  for column in record.kinds:gmatch("()w") do
    local cell = record[column]
    if shape.numeric[column] and not seen[cell] then
      total = total + (header.is_unit(cell) and 0.4 or cell:find(":$") and 0.2 or 1)
    end
    seen[cell] = true
  end
  total = #record.kinds:gsub("e+$", "") > shape.width and total / 3 or total
  return total > 0 and has_plausible_numbers(record, shape) and total or 0
end

---The best header among the records above the first plain row. Of equals, the first in the last
---run of lines wins; but between spaces any title can pass for names, so there the last does.
---@param above Cells[]
---@param shape Shape
---@return Cells?
function header.choose(above, shape)
  local best, most = nil, 0
  for _, record in ipairs(above) do
    local candidate = fitted(record, shape)
    local value = candidate and merit(candidate, shape) or 0
    value = candidate and candidate.commented and value / (3 * shape.width) or value
    local supersedes = best
      and (shape.separator == " " or best.commented or record.line > best.last_line + 1)
    if value > most or value == most and supersedes then
      best, most = candidate, value
    end
  end
  return best
end

local function progression(record, shape)
  local values = {}
  for column in record.kinds:gmatch("()" .. dialect.NUMBER) do
    values[#values + 1] = shape.numeric[column]
        and (bind.number(record[column], ".") or bind.number(record[column], ","))
      or nil
  end
  local step = #values > 1 and values[2] - values[1] or 0
  for position = 3, #values do
    if math.abs(values[position] - values[position - 1] - step) > 1e-6 * step then
      return false
    end
  end
  return step > 0 and (#values > 2 or values[1] == 0 and step == 1 and record[1] == "")
end

---Whether a first row of numbers is a header: they go up in equal steps, as few other rows do, and
---one of them is written unlike most of its column.
---@param shape Shape
---@return boolean
function header.is_numeric(shape)
  local first, others = shape.body[1], table.move(shape.body, 2, #shape.body, 1, {})
  local alike = progression(first, shape)
    and lists.filter(others, function(row)
      return progression(row, shape)
    end)
  for column = 1, alike and 20 * #alike < #others and shape.width or 0 do
    local function is_like(row)
      local same_kind = row.kinds:byte(column) == first.kinds:byte(column)
      return same_kind and #row[column] <= #first[column] + 1 and #row[column] >= #first[column] - 1
    end
    local function is_same(row)
      return row[column] == first[column]
    end
    local is_unlike = 2 * #lists.filter(others, is_like) < #others
      and not lists.filter(others, is_same)[1]
    if shape.numeric[column] and #others > 3 and is_unlike then
      return true
    end
  end
  return false
end

---A distinct name for each column.
---@param record? Cells the header
---@param width integer
---@param stem string names the columns of a table without one
---@param verbatim? boolean keeps the spaces as they are
---@return string[] names
---@return table<string, true> unnamed those that the file does not give
function header.names(record, width, stem, verbatim)
  local names, unnamed, taken, written = {}, {}, {}, lists.set(record)
  for column = 1, width do
    local given = record and (record[column] or "")
    if given and not verbatim then
      given = given:gsub("\u{feff}", ""):gsub("\u{a0}", " "):gsub("%s+", " "):match("^ ?(.-) ?$")
    end
    local base = not record and stem .. (width == 1 and "" or column)
      or given == "" and (column == 1 and "row" or "column" .. column)
      or given
    local name = base
    while taken[name] or name ~= given and written[name] do
      taken[base] = (taken[base] or 1) + 1
      name = base .. "_" .. taken[base]
    end
    names[column], taken[name], unnamed[name] = name, 1, (given or "") == "" or nil
  end
  return names, unnamed
end

return header
