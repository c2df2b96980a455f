local analyze = require "sobolab.analysis.analyze"
local app = require "sobolab.ui.screen.app"
local check = require "sobolab.base.check"
local columns = require "sobolab.data.table.columns"
local explorer = require "sobolab.ui.explorer"
local files = require "sobolab.base.files"
local maps = require "sobolab.base.maps"
local outcome = require "sobolab.ui.explorer.outcome"
local question = require "sobolab.analysis.interpret.question"
local reader = require "sobolab.data.table.reader"
local session = require "sobolab.ui.explorer.session"

-- Only what a script can spell out.
local ROLES = { x = columns.spec, y = columns.spec, skip = columns.spec, inputs = files.path }
local FOR_TABLES = maps.update(maps.copy(analyze.options), ROLES)
local FOR_FILES = maps.update(maps.copy(reader.options), FOR_TABLES)

---The explorer: a table's columns, rows, indices and effects on a full screen, where keys change
---the roles, drop rows and write a report. In it, ? explains and q leaves. It takes the options of
---`analyze`, with `y` as names and `inputs` as a file, and off a terminal it only analyses. It
---returns the analysis, or nil if that was left unfinished, and the rows in use.
---@param runs Table|string
---@param options? table
---@return Indices|Results|nil
---@return Table
---@usage explore(fn.ishigami():sample(60))
return function(runs, options)
  local checkers = type(runs) == "string" and FOR_FILES or FOR_TABLES
  local state = session.open(runs, check.options(options, checkers, "explore"))
  if app.available() then
    explorer.show(state)
  else
    state.attempt:finish()
    if state.attempt.question then
      question.raise(state.attempt.question)
    end
  end
  return state.attempt.results and analyze.for_lua(outcome.results(state)), state.attempt.runs
end
