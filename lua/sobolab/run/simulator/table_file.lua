-- The table that `run` writes. The record has the digest of each one, as {table = DIGEST}.
local array = require "sobolab.data.array"
local contents = require "sobolab.base.contents"
local csv = require "sobolab.data.csv"
local failure = require "sobolab.base.failure"
local layout = require "sobolab.run.simulator.layout"
local lists = require "sobolab.base.lists"
local overwrite = require "sobolab.base.overwrite"
local system = require "sobolab.bind.system"

local table_file = {}

---Raises an error if a file has the table's name, and no record could show that it is ours.
---@param path string
---@param folder string
function table_file.refuse_foreign(path, folder)
  csv.check_name(path)
  if (system.file_size(path) or 0) > 0 and not system.file_size(layout.record_path(folder)) then
    failure.raise("%s is in the way, and has no record of runs; move it or change -o", path)
  end
end

---@param ledger Ledger
---@param names string[] of the table's columns
---@param separator string
---@return table<string, true> lines each run's, with its outputs and with them empty
local function recorded_lines(ledger, names, separator)
  local rows, columns, lines = {}, {}, {}
  for run, outcome in pairs(ledger.outcomes) do
    table.insert(rows, outcome.x)
    table.insert(rows, lists.concat(outcome.x, ledger:outputs(run)))
  end
  for position, name in ipairs(names) do
    local values = lists.map(rows, function(row)
      return row[position] or (0 / 0)
    end)
    columns[position] = array.check(values, name)
  end
  csv.rows(columns, function(piece)
    for line in piece:gmatch("[^\n]+") do
      lines[line] = true
    end
  end, separator)
  return lines
end

---A record from 0.1.0 has no digests, but it gives every line of a table that is unchanged.
---@param path string
---@param ledger Ledger
---@param inputs string[]
---@return boolean
local function follows_from_record(path, ledger, inputs)
  local names, separator = lists.concat(inputs, ledger.names), csv.separator(path)
  local header, body = contents.head(path, system.file_size(path)):match("^(.-\n)(.*)$")
  if not header or header:gsub("'", "") ~= csv.header(names, separator):gsub("'", "") then
    return false
  end
  local lines = recorded_lines(ledger, names, separator)
  for line in body:gmatch("[^\n]+") do
    if not lines[line] then
      return false
    end
  end
  return true
end

---Raises an error, now and whenever the table is saved, if that would lose a file or an edit.
---@param path string
---@param ledger Ledger
---@param inputs string[] their names
function table_file.protect(path, ledger, inputs)
  ---@param digest string
  ---@return boolean
  local function has(digest)
    return ledger.tables[digest] == true
  end
  ---@param digest string
  local function add(digest)
    if not has(digest) then
      ledger.record:append({ table = digest }, true)
      ledger.tables[digest] = true
    end
  end
  local _ <close> = ledger:turn()
  ledger:refresh()
  local digest = ledger.names and not next(ledger.tables) and contents.digest(path)
  if digest and follows_from_record(path, ledger, inputs) then
    add(digest)
  end
  overwrite.protect(path, {
    authorship = { has = has, add = add },
    refusal = "is not the table that these runs wrote, or has been edited since; "
      .. "rename it, and the same command writes the table again from the record",
  })
  overwrite.make_way(path)
end

return table_file
