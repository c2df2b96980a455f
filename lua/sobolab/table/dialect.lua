-- How a file writes its cells: the separator and the decimal mark, judged from its first records.
local bind = require "sobolab.bind.reader"
local failure = require "sobolab.failure"
local job = require "sobolab.job"

local dialect = {}

---@class Record the cells of one row of a file, as a list
---@field line integer
---@field last_line integer
---@field quoted table<integer, true> by position
---@field raw string its first line
---@field kinds string a letter a cell: e empty, m missing, w word, n number; p a number only if the
---decimal mark is a point, c only if it is a comma, a a number that depends on which it is

dialect.NUMBER = "[npca]"

local SEPARATORS = { "\t", ";", ",", "|", " " }

---@param record Record
---@param pattern string
---@return integer cells whose kind matches
function dialect.count(record, pattern)
  return select(2, record.kinds:gsub(pattern, ""))
end

---Whether the record starts with a comment sign. A label such as "#12" before numbers is none.
---@param record Record
---@param separator string
---@return boolean
function dialect.is_comment(record, separator)
  if record.raw:find("^%s*#") then
    local labelled = record[1]:find("^#%w+$") and record.kinds:find(dialect.NUMBER)
    return record.kinds:sub(1, 1) == "w" and not labelled
  end
  return record.raw:find(separator == " " and "^%s*[%%!]" or "^%%eval_id") ~= nil
end

---The records that look like rows: those of the commonest width among the ones with a number.
---@param records Record[]
---@param separator string
---@return Record[]
function dialect.body(records, separator)
  for _, pattern in ipairs { dialect.NUMBER, "[^e]" } do
    local by_width, best = {}, {}
    for _, record in ipairs(records) do
      if record.kinds:find(pattern) and not dialect.is_comment(record, separator) then
        local same = by_width[#record] or {}
        by_width[#record], same[#same + 1] = same, record
        best = (#same > #best or #same == #best and #record > #best[1]) and same or best
      end
    end
    if best[1] then
      return best
    end
  end
  return {}
end

-- The share of the cells that are not words with the look of several cells run together.
local function cleanness(record)
  local merged = 0
  for position in record.kinds:gmatch("()w") do
    local cell = record[position]
    local is_merged = cell:find("[,;|\t]") or cell:find("^[-%d.]+ +[-%d.]+")
    merged = merged + (is_merged and (#record == 1 or not record.quoted[position]) and 1 or 0)
  end
  return 1 - merged / #record
end

-- The right separator gives many rows of one width, with numbers, and a header to match.
local function score(records, separator)
  local body, total = dialect.body(records, separator), 0
  for _, record in ipairs(body) do
    total = total + cleanness(record)
  end
  if not (body[1] and body[1].kinds:find(dialect.NUMBER)) then
    local is_divided = body[1] and #body[1] > 1 and separator ~= " " and 2 * #body > #records
    return (is_divided and 1 or 0) * total / 1e6, body
  end
  for position, record in ipairs(records) do
    if records[position + 1] == body[1] and #record == #body[1] then
      total = #record == 1 and cleanness(record) == 0 and total / 2 or total + cleanness(record)
    end
  end
  return total / #records, body
end

---@param source table
---@param separator? string the user's choice
---@return string separator a space stands for any run of spaces and tabs
---@return Record[] sample
function dialect.separator(source, separator)
  local records = bind.sample(source, separator or "\t", 1)
  local stated = records[1] and records[1].raw:match('^"?[Ss][Ee][Pp]=([,;|\t ])')
  if separator or stated then
    separator = separator or stated
    return separator, bind.sample(source, separator, stated and records[1].line + 1 or 1)
  end
  local lines = {}
  for position, record in ipairs(records) do
    lines[position] = record.raw
  end
  local head, best = table.concat(lines), nil
  for _, candidate in ipairs(SEPARATORS) do
    if head:find(candidate == " " and "[ \t]" or candidate) or not best then
      local sample = best and bind.sample(source, candidate, 1) or records
      local merit, body = score(sample, candidate)
      local is_divided = body[1] and #body[1] > 1
      if
        not best
        or merit > best.merit
        or merit == best.merit and is_divided and not best.is_divided
      then
        best = { merit = merit, is_divided = is_divided, separator = candidate, sample = sample }
      end
      job.checkpoint()
    end
  end
  return best.separator, best.sample
end

local function mark_from(points, commas)
  return points > commas and "." or commas > points and "," or nil
end

-- If no number settles it, 1.234 and 1,234 are read as the separator suggests, or not at all.
local function usual_mark(doubtful, separator, name)
  local written = doubtful and doubtful.cell:match("[.,]") or "."
  if written == (separator == ";" and "," or ".") or not doubtful then
    return doubtful and written or separator == ";" and "," or "."
  end
  failure.usage(
    "%s, line %d, column %d: %s may hold a decimal mark or a thousands separator; "
      .. "say which with --decimal point or --decimal comma",
    name,
    doubtful.line,
    doubtful.column,
    doubtful.cell
  )
end

---Each column's decimal mark: the one that its own numbers show, or else the rest of the table's.
---@param rows Record[]
---@param width integer
---@param separator string
---@param name string the file's
---@return string marks one character a column
function dialect.marks(rows, width, separator, name)
  local votes, doubtful = { p = { all = 0 }, c = { all = 0 } }, nil
  for _, row in ipairs(rows) do
    for column, kind in row.kinds:gmatch("()([pca])") do
      local tally = votes[kind]
      if tally then
        tally[column], tally.all = (tally[column] or 0) + 1, tally.all + 1
      else
        doubtful = doubtful or { line = row.line, column = column, cell = row[column] }
      end
    end
  end
  local common = mark_from(votes.p.all, votes.c.all) or usual_mark(doubtful, separator, name)
  local marks = {}
  for column = 1, width do
    marks[column] = mark_from(votes.p[column] or 0, votes.c[column] or 0) or common
  end
  return table.concat(marks)
end

return dialect
