local check = require "sobolab.base.check"
local files = require "sobolab.base.files"
local inputs = require "sobolab.data.inputs"
local program = require "sobolab.run.simulator.program"
local program_model = require "sobolab.run.simulator.model"

local checkers = {
  inputs = inputs.check,
  jobs = check.integer(1, 1024),
  folder = files.path,
  retry = check.boolean,
  title = check.string,
}
for key, checker in pairs(program.options) do
  checkers[key] = checker
end

---A model that runs a program once a row, each time in a folder of its own. `command` is a line or
---a list of words, in which `{name}` becomes that one of the `inputs`; no shell is involved.
---`template` names files that are filled in likewise, in the run's folder.
---
---The outputs are at the end of what the program prints, or of the file that `read` names.
---`outputs` names them; by default they are found from the text. The first is the model's, and
---a sample keeps them all, with failed runs as missing values. Elsewhere a failure is an error.
---
---`jobs` run at a time (one a core), each for at most `timeout` seconds (no limit). With a
---`folder`, runs are recorded there and never repeated, unless they failed and `retry` is true
---(false). Once the program or a file that it is given has changed, using those runs is an error,
---unless `if_changed` is "keep", or "restart", which sets them aside. `title` is for headings.
---@param options {inputs: Inputs, command: string|string[], template?: string|string[],
---read?: string, outputs?: string|string[], jobs?: integer, timeout?: number, folder?: string,
---retry?: boolean, if_changed?: string, title?: string}
---@return Model
---@usage local given = inputs{{"r", dist.uniform(1, 2)}}
---@usage fn.command{inputs = given, command = "awk 'BEGIN { print {r}^2 }'"}:sample(5)
return function(options)
  options = check.options(options, checkers, "fn.command")
  inputs.check(options.inputs, "fn.command: inputs")
  options.command = checkers.command(options.command, "fn.command: command")
  return program_model(options)
end
