-- sobolab explore TABLE, or just sobolab TABLE: the explorer, and then the prompt.
local analyze = require "sobolab.ui.commands.analyze"
local app = require "sobolab.ui.screen.app"
local lists = require "sobolab.base.lists"
local outcome = require "sobolab.ui.explorer.outcome"
local system = require "sobolab.bind.system"

---@param options table
---@param operands string[]
---@return integer? status
local function run(options, operands)
  if not app.available() then
    return analyze.run(options, operands)
  end
  local state, words = analyze.start(options, operands, "explore")
  require("sobolab.ui.explorer").show(state)
  local is_wanted = state.attempt.results or options.save or options.plot or options.report
  local results = is_wanted and analyze.conclude(state, options, words) or nil
  if system.terminal_size(0) then
    print("\n" .. outcome.publish(state, results))
    print("explore(d) goes back, help() lists everything, and Ctrl-D leaves.")
    return require("sobolab.ui.prompt").run(true)
  end
end

---@type Command
return {
  summary = "look at a table, mend it and analyse it, live",
  operands = "TABLE",
  details = [[
Opens a table on a full screen: its columns and rows, the indices, the effects
and the rows that fit worst. ? explains what is in view. The file is never
changed. `sobolab TABLE` does the same. Off a terminal, this is `analyze`.]],
  options = lists.filter(analyze.options, function(option)
    return option[1] ~= "--live"
  end),
  run = run,
}
