-- Opening a file of any format that the reader takes, as UTF-8 text.
local bind = require "sobolab.bind.reader"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local option = require "sobolab.data.table.option"
local text = require "sobolab.base.text"

local source = {}

---@class CellGrid what is known of an array or a sheet; see src/io/table/feed.h
---@field headerless boolean
---@field first_uncomputed integer
---@field last_uncomputed integer
---@field sheet? string
---@field sheets string[]

---@class Source
---@field lines integer
---@field unfinished boolean the last line has no end
---@field converted boolean the file itself is not this text
---@field not_utf8 string what to say of text that is not
---@field grid? CellGrid
---@field notes string[]

---@class SourceOptions
---@field sheet? string
---@field sheet_option? string what the user calls `sheet`; none if there is no such option
---@field encoding? string

local MOST_LISTED = 12

---@param names string[]
---@return string
local function listed(names)
  return text.safe(text.join(lists.map(names, check.show), MOST_LISTED))
end

---@param opened Source
---@param name string
---@param options SourceOptions
local function check_sheet(opened, name, options)
  local grid, key = opened.grid or { sheets = {} }, options.sheet_option
  local cure = key and "name one with " .. option.spell(key, "NAME") or "keep just one"
  if grid.sheet and grid.sheets[1] then
    local note = "Read the sheet %s of %s; there is no table in %s."
    table.insert(opened.notes, note:format(listed { grid.sheet }, name, listed(grid.sheets)))
  elseif grid.sheets[1] and options.sheet then
    local wanted = listed { options.sheet }
    failure.usage("%s has no sheet called %s; it has %s", name, wanted, listed(grid.sheets))
  elseif grid.sheets[1] then
    failure.usage("%s has the sheets %s; %s", name, listed(grid.sheets), cure)
  elseif key and options.sheet and not grid.sheet then
    failure.usage("%s is no workbook; leave out %s", name, option.spell(key, options.sheet))
  end
end

---@param path string "-" is standard input
---@param name string for messages
---@param options SourceOptions
---@return Source opened to be closed
function source.open(path, name, options)
  local not_utf8 = "this is not UTF-8 text; save the file as UTF-8"
  if options.encoding then
    not_utf8 = ("this is not %s text; name its real encoding"):format(options.encoding)
  elseif options.sheet_option then
    not_utf8 = ("%s, or name its encoding, as in %s or %s"):format(
      not_utf8,
      option.spell("encoding", "windows-1252"),
      option.spell("encoding", "UTF-16")
    )
  end
  local how =
    { name = name, sheet = options.sheet, encoding = options.encoding, not_utf8 = not_utf8 }
  local opened = job.run(bind.open(path, how), { label = "reading" })
  opened.notes = {}
  check_sheet(setmetatable(opened, { __close = bind.close }), name, options)
  return opened
end

---A title or a total may lack its value, but no run may.
---@param opened Source
---@param name string
---@param first_line integer
---@param last_line integer
function source.refuse_uncomputed(opened, name, first_line, last_line)
  local grid = opened.grid
  if grid and grid.last_uncomputed >= first_line and grid.first_uncomputed <= last_line then
    failure.raise(
      "%s, row %d: a formula's value is not stored; open the workbook in a spreadsheet, "
        .. "recalculate it and save it",
      name,
      grid.first_uncomputed >= first_line and grid.first_uncomputed or grid.last_uncomputed
    )
  end
end

return source
