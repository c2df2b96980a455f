-- Writing CSV. Numbers keep every digit, and text that a spreadsheet would take for a formula goes
-- behind an apostrophe, which the reader removes.
local bind = require "sobolab.bind.csv"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"

local csv = {}

local CELLS_A_PIECE = 50000
local OTHER_FORMATS = lists.set { "xlsx", "xlsm", "npy", "gz", "bz2", "xz", "zst", "zip" }

---Refuses the name of a format that is read but not written.
---@param path string
function csv.check_name(path)
  if OTHER_FORMATS[path:lower():match("%.(%w+)$")] then
    failure.raise("tables are written as CSV, which %s would not hold; end the name in .csv", path)
  end
end

---@param path string
---@return string separator a tab for a .tsv file, and otherwise a comma
function csv.separator(path)
  csv.check_name(path)
  return path:lower():find("%.tsv$") and "\t" or ","
end

---A name such as inf or NA stays bare, for other programs to find, provided that another name shows
---the line to be a header.
---@param names string[]
---@param separator? string a comma by default
---@return string line with its end
function csv.header(names, separator)
  local fields, has_word = {}, false
  for _, name in ipairs(names) do
    has_word = has_word or bind.field(name) == bind.field(name, true)
  end
  for position, name in ipairs(names) do
    fields[position] = bind.field(name, has_word and name:find("^%a"))
  end
  return table.concat(fields, separator or ",") .. "\n"
end

---Passes the rows to `write`, a piece at a time.
---@param columns Array[]
---@param write fun(piece: string)
---@param separator? string a comma by default
function csv.rows(columns, write, separator)
  local count = columns[1] and #columns[1] or 0
  local step = CELLS_A_PIECE // math.max(#columns, 1) + 1
  local stage <close> = job.stage("writing")
  for first = 1, count, step do
    write(bind.rows(columns, first, math.min(step, count - first + 1), separator or ","))
    stage.fraction = first / count
    job.checkpoint()
  end
end

return csv
