-- How a file writes its cells: the separator and the decimal mark, judged from its first records.
local bind = require "sobolab.bind.reader"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local option = require "sobolab.data.table.option"

local dialect = {}

---@class Cells the cells of one row of a file, as a list
---@field line integer
---@field last_line integer
---@field quoted? table<integer, true> by position
---@field raw string its first line
---@field kinds string a letter a cell: e empty, m missing, w word, n number; p a number only if the
---decimal mark is a point, c only if it is a comma, a a number that depends on which it is

dialect.NUMBER = "[npca]"

local SEPARATORS = { "\t", ";", ",", "|", " " }
local PERCENT = ("%"):byte()

---@param record Cells
---@param pattern string
---@return integer cells whose kind matches
function dialect.count(record, pattern)
  return select(2, record.kinds:gsub(pattern, ""))
end

---Whether the record starts with a comment sign. A label such as "#12" before numbers is none.
---@param record Cells
---@param separator string
---@return boolean
function dialect.is_comment(record, separator)
  local start = record.raw:byte() or 0
  if start > PERCENT then -- the other signs and all white space sort before it
    return false
  elseif record.raw:find("^%s*#") then
    local labelled = record[1]:find("^#%w+$") and record.kinds:find(dialect.NUMBER)
    return record.kinds:sub(1, 1) == "w" and not labelled
  end
  return record.raw:find(separator == " " and "^%s*[%%!]" or "^%%eval_id") ~= nil
end

---How many of the records have each string of kinds. Most rows share a few.
---@param records Cells[]
---@param first? integer where to start
---@return table<string, integer>
function dialect.tally(records, first)
  local counts = {}
  for position = first or 1, #records do
    local kinds = records[position].kinds
    counts[kinds] = (counts[kinds] or 0) + 1
  end
  return counts
end

-- The records that look like rows: those of the commonest width among the ones with a number.
local function body_of(records, separator)
  for _, pattern in ipairs { dialect.NUMBER, "[^e]" } do
    local by_width, best, matches = {}, {}, {}
    for kinds in pairs(dialect.tally(records)) do
      matches[kinds] = kinds:find(pattern)
    end
    for _, record in ipairs(records) do
      if matches[record.kinds] and not dialect.is_comment(record, separator) then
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
  if not record.kinds:find("w", 1, true) then
    return 1
  end
  local merged, quoted = 0, record.quoted or {}
  for position in record.kinds:gmatch("()w") do
    local cell = record[position]
    local is_merged = cell:find("[,;|\t]") or cell:find("^[-%d.]+ +[-%d.]+")
    merged = merged + (is_merged and (#record == 1 or not quoted[position]) and 1 or 0)
  end
  return 1 - merged / #record
end

-- The right separator gives many rows of one width, with numbers, and a header to match.
local function score(records, separator)
  local body, total = body_of(records, separator), 0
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

local function occurs(separator, text)
  return text:find(separator == " " and "[ \t]" or separator)
end

local function try(source, separator)
  local sample = bind.sample(source, separator, 1)
  local merit, body = score(sample, separator)
  job.checkpoint()
  local is_divided = body[1] and #body[1] > 1
  return {
    separator = separator,
    sample = sample,
    body = body,
    merit = merit,
    is_divided = is_divided,
  }
end

-- A separator that fits every record cannot be beaten, and shows in the first; so those go first.
local function best_trial(source, first)
  local trials = {}
  for _, separator in ipairs(SEPARATORS) do
    local trial = first and occurs(separator, first.raw) and try(source, separator)
    if trial and trial.merit == 1 and trial.is_divided then
      return trial
    end
    trials[separator] = trial
  end
  local best, lines = trials["\t"] or try(source, "\t"), {}
  for position, record in ipairs(best.sample) do
    lines[position] = record.raw
  end
  local head = table.concat(lines)
  for _, separator in ipairs(SEPARATORS) do
    local trial = trials[separator] or occurs(separator, head) and try(source, separator) or best
    local divides_better = trial.is_divided and not best.is_divided
    best = (trial.merit > best.merit or trial.merit == best.merit and divides_better) and trial
      or best
  end
  return best
end

---@param source table
---@param separator? string the user's choice
---@return string separator a space stands for any run of spaces and tabs
---@return Cells[] sample
---@return Cells[] body those of the sample that look like rows
function dialect.separator(source, separator)
  local first = bind.sample(source, separator or "\t", 1, 1)[1]
  local stated = first and first.raw:match('^"?[Ss][Ee][Pp]=([,;|\t ])')
  if separator or stated then
    separator = separator or stated
    local sample = bind.sample(source, separator, stated and first.line + 1 or 1)
    return separator, sample, body_of(sample, separator)
  end
  local best = best_trial(source, first)
  return best.separator, best.sample, best.body
end

local function mark_from(points, commas)
  return points > commas and "." or commas > points and "," or nil
end

-- If no number settles it, 1.234 and 1,234 are read as the separator suggests, or not at all.
local function usual_mark(rows, separator, name)
  local doubtful
  for _, row in ipairs(rows) do
    local column = not doubtful and row.kinds:find("a", 1, true)
    doubtful = doubtful or column and { line = row.line, column = column, cell = row[column] }
  end
  local written = doubtful and doubtful.cell:match("[.,]") or "."
  if written == (separator == ";" and "," or ".") or not doubtful then
    return doubtful and written or separator == ";" and "," or "."
  end
  failure.usage(
    "%s, line %d, column %d: %s may hold a decimal mark or a thousands separator; "
      .. "say which with %s or %s",
    name,
    doubtful.line,
    doubtful.column,
    doubtful.cell,
    option.spell("decimal", "point"),
    option.spell("decimal", "comma")
  )
end

---A sheet's own numbers say nothing of the decimal mark in its text, which is quoted.
---@param rows Cells[]
---@return Cells[]
function dialect.only_text(rows)
  return lists.map(rows, function(row)
    local copy = maps.copy(row)
    copy.kinds = row.kinds:gsub("()[pa]", function(column)
      return not (row.quoted and row.quoted[column]) and "n"
    end)
    return copy
  end)
end

---Each column's decimal mark: the one that its own numbers show, or else the rest of the table's.
---@param rows Cells[]
---@param width integer
---@param separator string
---@param name string the file's
---@return string marks one character a column
function dialect.marks(rows, width, separator, name)
  local votes = { p = { all = 0 }, c = { all = 0 } }
  for kinds, count in pairs(dialect.tally(rows)) do
    for column, kind in kinds:gmatch("()([pc])") do
      local tally = votes[kind]
      tally[column], tally.all = (tally[column] or 0) + count, tally.all + count
    end
  end
  local common = mark_from(votes.p.all, votes.c.all) or usual_mark(rows, separator, name)
  local marks = {}
  for column = 1, width do
    marks[column] = mark_from(votes.p[column] or 0, votes.c[column] or 0) or common
  end
  return table.concat(marks)
end

return dialect
