-- Where the table lies in a file: its header, its first row and its last.
local bind = require "sobolab.bind.reader"
local check = require "sobolab.base.check"
local dialect = require "sobolab.data.table.dialect"
local failure = require "sobolab.base.failure"
local header = require "sobolab.data.table.header"
local lists = require "sobolab.base.lists"
local option = require "sobolab.data.table.option"
local text = require "sobolab.base.text"

local layout = {}

local TAIL_LINES = 30
local SUMMARIES = lists.set {
  "total",
  "totals",
  "grand total",
  "sum",
  "mean",
  "average",
  "avg",
  "median",
  "min",
  "max",
  "minimum",
  "maximum",
  "count",
  "sd",
  "std",
  "stdev",
  "std dev",
  "variance",
  "summe",
  "mittelwert",
  "moyenne",
}

local function filled(record)
  return #record.kinds:gsub("e+$", "")
end

local function shape_of(body, separator)
  local shape = { separator = separator, body = body, numeric = {}, filled = 0 }
  shape.width = body[1] and #body[1] or 0
  local balance = {}
  for kinds, count in pairs(dialect.tally(body, #body // 4 + 1)) do
    shape.filled = math.max(shape.filled, filled { kinds = kinds })
    for column, kind in kinds:gmatch("()([npcaw])") do
      balance[column] = (balance[column] or 0) + (kind == "w" and -count or count)
    end
  end
  for column = 1, shape.width do
    shape.numeric[column] = (balance[column] or 0) >= 0
  end
  return shape
end

local function is_plain_row(record, shape)
  return #record >= shape.filled
    and 2 * dialect.count(record, "[^e]") > shape.filled
    and header.among_numbers(record, shape, dialect.NUMBER) > 0
    and header.among_numbers(record, shape, "w") == 0
    and not dialect.is_comment(record, shape.separator)
end

-- Units, descriptions or a rule under the header, rather than a run that failed. A unit may be "1".
local function is_annotation(record, shape)
  for column in record.kinds:gmatch("()" .. dialect.NUMBER) do
    if record[column] ~= "1" then
      return dialect.is_comment(record, shape.separator)
    end
  end
  local descriptions = {}
  for column in record.kinds:gmatch("()w") do
    if shape.numeric[column] and header.is_unit(record[column]) then
      return true
    end
    descriptions[record[column]] = shape.numeric[column] or nil
  end
  local is_varied = next(descriptions, (next(descriptions)))
    and not record.kinds:find(dialect.NUMBER)
  return is_varied or not record.raw:find("%w") or filled(record) == 1 and shape.filled > 2
end

local function refuse_misfit(record, shape, name)
  local looks_like_names = #record > 1 and not record.kinds:find("[^w]")
  if looks_like_names and not dialect.is_comment(record, shape.separator) then
    failure.raise(
      "%s, line %d: there are %d names, but line %d has %s; make them agree, or use %s",
      name,
      record.line,
      #record,
      shape.body[1].line,
      text.count(shape.filled, "field"),
      option.spell("header", false)
    )
  end
end

local function find_header(records, shape, wanted, name, notes)
  local above = {}
  for _, record in ipairs(records) do
    if is_plain_row(record, shape) then
      break
    end
    above[#above + 1] = record
  end
  local has_numbers = shape.body[1].kinds:find(dialect.NUMBER)
  local found = has_numbers and header.choose(above, shape)
  if found then
    return found
  elseif wanted or not has_numbers then
    return shape.body[1]
  elseif header.is_numeric(shape) then
    local note = "Line %d was taken for the header; if it is a run, use %s."
    notes[#notes + 1] = note:format(shape.body[1].line, option.spell("header", false))
    return shape.body[1]
  end
  for position, record in ipairs(above) do
    if records[position + 1] == shape.body[1] then
      refuse_misfit(record, shape, name)
    end
  end
end

local function first_row(records, shape, names_record)
  for _, record in ipairs(records) do
    if names_record then
      if record.line > names_record.line and not is_annotation(record, shape) then
        return record.line
      end
    elseif
      record.line >= shape.body[1].line
      or not record.kinds:find("w")
        and record.kinds:find("[^e]")
        and (#record > 1 or shape.width == 1)
    then
      return record.line
    end
  end
  return records[#records].last_line + 1
end

local function is_summary(record, shape)
  local label = record[record.kinds:find("[^e]")]
  return SUMMARIES[label:lower():gsub("[:.]$", "")]
    and not lists.filter(shape.body, function(row)
      return row.line < record.line and lists.set(row)[label]
    end)[1]
end

-- Why a record at the end of the file is no row, or nil if it is one.
local function footer_reason(record, shape, is_unfinished)
  if is_summary(record, shape) then
    return "sums up the others"
  elseif is_unfinished and #record < shape.filled and not record.kinds:find("^w") then
    return "is cut short"
  end
  local is_prose = header.among_numbers(record, shape, "w") > 0 or not record.kinds:find("[npcam]")
  local has_numbers = shape.body[1].kinds:find(dialect.NUMBER)
  return has_numbers
      and record.kinds:find("^w")
      and is_prose
      and filled(record) ~= shape.filled
      and "is not a run"
    or nil
end

local function last_row(source, shape, first_line, notes)
  local tail, last_line = {}, source.lines
  local line = math.max(first_line, source.lines - TAIL_LINES)
  repeat
    local more = bind.sample(source, shape.separator, line)
    lists.extend(tail, more)
    line = more[1] and more[#more].last_line + 1
  until not line or line > source.lines
  for position = #tail, 1, -1 do
    local record = tail[position]
    if record.kinds:find("[^e]") and not record.raw:find("^%s*#") then
      local reason =
        footer_reason(record, shape, source.unfinished and record.last_line == source.lines)
      if not reason then
        break
      end
      last_line = record.line - 1
      notes[#notes + 1] = ("Line %d, which starts %s, %s and was left out."):format(
        record.line,
        text.safe(check.show(record[record.kinds:find("[^e]")])),
        reason
      )
    end
  end
  return last_line
end

local function refuse_broken_text(record, source, name)
  for column, cell in ipairs(record) do
    if not utf8.len(cell) then
      failure.raise("%s, line %d, column %d: %s", name, record.line, column, source.not_utf8)
    end
  end
end

---A spreadsheet that opens a file with the wrong separator puts each line in one cell, and then
---saves it in quotes.
---@param records Cells[]
---@param source Source
---@param name string
local function refuse_whole_lines(records, source, name)
  local whole = lists.filter(records, function(record)
    return filled(record) == 1
      and (record.quoted or source.grid) ~= nil
      and record.kinds:find("^w") ~= nil
      and record[1]:find('%d"?[,;\t]["%s]*[-+.%d]') ~= nil
  end)
  if 2 * #whole > #records then
    failure.raise(
      "%s, line %d: %s; split the first column with a spreadsheet's Text to Columns, or use the "
        .. "file as it was before a spreadsheet opened it",
      name,
      whole[1].line,
      source.grid and "each whole row is in one cell" or "each whole line is quoted"
    )
  end
end

---@param width integer
---@param line integer
---@param name string
local function refuse_width(width, line, name)
  if width > bind.most_columns then
    local limit = text.count(bind.most_columns, "column")
    failure.raise("%s, line %d: there are over %s, the limit", name, line, limit)
  end
end

---@param source Source
---@param name string
---@param stem string names the columns if the header leaves them all empty
---@return Layout
local function verbatim_layout(source, name, stem)
  local record = bind.sample(source, ",", 1, 1)[1] or failure.raise("%s has no rows", name)
  refuse_width(#record, record.line, name)
  refuse_broken_text(record, source, name)
  local found = { verbatim = true, separator = ",", header = "", numeric = {}, notes = {} }
  found.headerless, found.marks = not record.kinds:find("[^e]"), ("."):rep(#record)
  found.names, found.unnamed =
    header.names(not found.headerless and record or nil, #record, stem, true)
  found.first_line, found.last_line = record.last_line + 1, source.lines
  return found
end

---@class Layout what the parser needs to know; see src/io/table/parse.h
---@field names string[]
---@field unnamed table<string, true>
---@field headerless boolean
---@field notes string[]
---@field first_line integer
---@field last_line integer

---@param source Source
---@param name string the file's
---@param options {separator?: string, decimal?: string, header?: boolean, stem?: string,
---verbatim?: boolean}
---@return Layout
function layout.find(source, name, options)
  if options.verbatim and not source.grid then
    return verbatim_layout(source, name, options.stem or "x")
  end
  local separator, records, body =
    dialect.separator(source, source.grid and "," or options.separator)
  local shape, found = shape_of(body, separator), { separator = separator, notes = source.notes }
  if shape.width == 0 then
    failure.raise("%s has no rows", name)
  end
  refuse_width(shape.width, shape.body[1].line, name)
  refuse_whole_lines(records, source, name)
  local wants_header = options.header
  if wants_header == nil and source.grid and source.grid.headerless then
    wants_header = false
  end
  local names_record = wants_header ~= false
      and find_header(records, shape, wants_header, name, found.notes)
    or nil
  refuse_broken_text(names_record or {}, source, name)
  local width = math.max(shape.width, names_record and filled(names_record) or 0)
  found.names, found.unnamed = header.names(names_record, width, options.stem or "x")
  found.headerless, found.header =
    not names_record, names_record and names_record.kinds:find("w") and names_record.raw or ""
  found.first_line = first_row(records, shape, names_record)
  found.last_line = last_row(source, shape, found.first_line, found.notes)
  local rows = lists.filter(shape.body, function(row)
    return row.line >= found.first_line
  end)
  found.marks = options.decimal and options.decimal:rep(#found.names)
    or dialect.marks(source.grid and dialect.only_text(rows) or rows, #found.names, separator, name)
  found.numeric = shape.numeric
  return found
end

return layout
