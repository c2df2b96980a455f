-- `analyze` as Lua calls it.
local analyze = require "sobolab.analysis.analyze"
local check = require "sobolab.base.check"
local declaring = require "sobolab.data.table.declaring"
local maps = require "sobolab.base.maps"
local question = require "sobolab.analysis.interpret.question"
local reader = require "sobolab.data.table.reader"
local tables = require "sobolab.data.table"

local checkers = maps.update(maps.copy(analyze.options), declaring.options)
local for_files = maps.update(maps.copy(checkers), reader.options)

---@param source Table|string
---@param given? table the options
---@return Indices|Results|nil
return function(source, given)
  local is_file = type(source) == "string"
  local options = check.options(given, is_file and for_files or checkers, "analyze")
  local runs = type(source) == "string" and reader.read(source, options)
    or declaring.apply(tables.check(source, "analyze: the first argument"), options)
  local all, asked = analyze.table(runs, options)
  if not all then
    return question.raise(asked)
  end
  return analyze.for_lua(all)
end
