-- A program as a model. Its rows follow no one design, so a run is numbered by a digest of its row.
local admission = require "sobolab.run.simulator.admission"
local arrays = require "sobolab.bind.array"
local batches = require "sobolab.run.simulator.batch"
local carry_partial = require "sobolab.base.partial"
local check = require "sobolab.base.check"
local digest = require "sobolab.bind.digest"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local json = require "sobolab.base.json"
local keeper = require "sobolab.bind.keeper"
local model = require "sobolab.models.model"
local programs = require "sobolab.run.simulator.program"
local shell_words = require "sobolab.base.shell_words"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

-- A repeat of a row is a run of its own, since the program may be random.
local function number_runs(rows)
  local runs, row_of, repeats = {}, {}, {}
  for row = 1, #rows do
    local values = json.encode(model.row(rows.columns, row))
    repeats[values] = (repeats[values] or 0) + 1
    runs[row] = (digest.add(repeats[values], values) >> 12) + 1 -- JSON keeps 53 bits
    row_of[runs[row]] = row
    job.checkpoint()
  end
  return runs, row_of
end

local function scratch_folder()
  local path, problem = keeper.temporary_folder((os.getenv("TMPDIR") or "/tmp") .. "/sobolab-")
  return setmetatable({ path = path or failure.raise("cannot make a folder: %s", problem) }, {
    __close = function()
      keeper.remove_folder(path)
    end,
  })
end

-- Jobs give categories as bare codes.
local function as_table(given, columns)
  local named = {}
  for position, column in ipairs(columns) do
    local levels = not column:levels() and given.dists[position].levels
    named[position] = levels and arrays.new(column:list(), levels) or column
  end
  return tables.new(given.names, named, { inputs = given })
end

local function spell(answer)
  return ("if_changed = %q"):format(answer)
end

-- With `tolerant`, a failure is an error only if no run succeeds.
local function run_rows(self, rows, tolerant)
  local options, stage <close> = self.options, job.stage("running " .. self.title)
  local scratch <close> = not options.folder and scratch_folder()
  local ledger <close> = admission.open(options.folder or scratch.path, self.program, nil, {
    if_changed = options.if_changed,
    retry = options.retry,
    spell = spell,
    ask = failure.raise,
  })
  local runs, row_of = number_runs(rows)
  local batch = batches.new {
    program = self.program,
    ledger = ledger,
    rows = rows,
    row_of = row_of,
    jobs = options.jobs,
  }
  if options.retry then
    ledger:retry(runs)
  end
  local share = 1 / #batch:unfinished(runs)
  function ledger.on_outcome()
    stage.fraction = stage.fraction + share
  end
  local _ <close> = carry_partial(function()
    ledger:refresh()
    return tolerant and batch:table(runs) or nil
  end)
  batch:finish(runs)
  ledger:refuse_mixture()
  local failed = batch:failed(runs)
  if failed[1] and (not tolerant or #failed == #runs) then
    local outcome = ledger.outcomes[failed[1]]
    local cause = batches.last_words(outcome, "")
    model.fail(self, outcome.x, ledger:failure(failed[1]), cause ~= "" and cause or nil)
  end
  self.output = ledger.names and ledger.names[1] or self.output
  return batch:table(runs)
end

model.define_kind("command", {
  tabulate = function(self, rows)
    return run_rows(self, rows, true)
  end,
  sample = function(self, n, options)
    options = check.options(options, inputs.sample_options, "sample")
    return model.check(self, "sample: self"):tabulate(self.inputs:sample(n, options))
  end,
  truth = function(self)
    failure.raise("the true indices of %s are not known; analyse a sample of it", self.title)
  end,
  describe = function(self)
    return { "  " .. text.safe(shell_words.join(self.program.words)) }
  end,
})

---@param options table those of fn.command, checked
---@return Model
return function(options)
  local program = programs.new(options.inputs, options)
  local self = model.new {
    kind = "command",
    title = options.title or program.words[1]:match("[^/]*$"),
    inputs = options.inputs,
    output = program.outputs and program.outputs[1] or program.is_input.y and "output" or "y",
    program = program,
    options = options,
  }
  function self.evaluate(columns)
    local runs = run_rows(self, as_table(self.inputs, columns))
    return runs.columns[#columns + 1] or arrays.new {}
  end
  return self
end
