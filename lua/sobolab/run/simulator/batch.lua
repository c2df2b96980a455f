-- Rows of inputs, the program that runs them, and the ledger of what has finished. Forked keepers
-- do the runs and record them, so the death of this process loses nothing that has ended.
local array = require "sobolab.data.array"
local chosen_rows = require "sobolab.analysis.interpret.chosen_rows"
local crews = require "sobolab.bind.crew"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local keeper = require "sobolab.bind.keeper"
local lists = require "sobolab.base.lists"
local model = require "sobolab.models.model"
local settings = require "sobolab.base.settings"
local sources = require "sobolab.run.study.sources"
local system = require "sobolab.bind.system"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local batch = {}

---@class Batch
---@field program Program
---@field ledger Ledger
---@field rows Table the inputs
---@field row_of? table<integer, integer> each run's row; by default, a run is numbered as its row
---@field jobs integer
---@field clean? boolean remove the folders of good runs, even if they hold files
local Batch = {}
Batch.__index = Batch

local LOOK = 0.1 -- seconds between looks at the record
local WORTH_SYNCING = 0.1 -- seconds; a quicker run is cheaper to repeat after a power cut
local ENTRY_BYTES, VALUE_BYTES = 288, 40
local MOST_JOBS = 1024

---@param fields table those of a Batch; `jobs` is by default --threads, or else one a core
---@return Batch
function batch.new(fields)
  fields.jobs = fields.jobs or settings.threads or math.min(system.cores(), MOST_JOBS)
  return setmetatable(fields, Batch)
end

---The last line of a failed run's stderr after `lead`, or "" if there is none.
---@param outcome RunOutcome
---@param lead string
---@return string
function batch.last_words(outcome, lead)
  local line = (outcome.stderr or ""):match("([^\n]*%S)%s*$")
  return line and lead .. text.cut(line, 200) or ""
end

---@param run integer
---@return integer row of `rows` that holds its inputs
function Batch:row(run)
  return self.row_of and self.row_of[run] or run
end

---@param runs integer[]
---@return integer[] those with no outcome yet
function Batch:unfinished(runs)
  return lists.filter(runs, function(run)
    return not self.ledger.outcomes[run]
  end)
end

---@param runs integer[]
---@return integer[]
function Batch:failed(runs)
  return lists.filter(runs, function(run)
    return self.ledger:failure(run)
  end)
end

-- Room for the outcome is set aside first, so a full disk stops a run before it starts.
local function run_one(self, run)
  local ledger, folder = self.ledger, self.ledger:folder_of(run)
  local values = #self.rows.names + #(ledger.names or {})
  ledger.record:reserve(self.jobs * (ENTRY_BYTES + VALUE_BYTES * values))
  local x = ledger.chosen[run] or model.row(self.rows.columns, self:row(run))
  local outcome = self.program:run(run, x, folder)
  if outcome then
    ledger.versions:append(outcome, outcome.seconds > WORTH_SYNCING)
  end
  if outcome and outcome.names then
    local remove = self.clean and keeper.remove_folder or os.remove -- which spares one with files
    remove(folder)
  end
end

local function keep(self, crew, member, runs)
  local ledger = self.ledger
  keeper.begin()
  sources.stop_watching()
  ledger.on_outcome = nil
  while not keeper.dismissed() do
    local run = runs[crews.claim(crew, member)]
    if not run then
      return
    elseif ledger:claim(run) then
      ledger:refresh()
      if not ledger.outcomes[run] then
        run_one(self, run)
      end
      ledger:release(run)
    end
  end
  error("a worker was told to stop", 0)
end

-- After one keeper's problem the others finish what they can, since their runs may be dear.
local function run_crew(self, runs)
  local size, problem = math.min(self.jobs, #runs), nil
  local crew <close> = crews.new(size, true)
  for member = 1, size do
    crews.start(crew, member, true, function()
      keep(self, crew, member, runs)
    end)
  end
  local working = size
  while working > 0 do
    job.raise_interrupt()
    job.wait(LOOK)
    for member = 1, size do
      local departure = crews.reap(crew, member)
      if departure then
        working = working - 1
        problem = problem or departure.problem
        problem = problem or departure.cause and "a worker was killed: " .. departure.cause
      end
    end
    self.ledger:refresh()
  end
  job.raise_interrupt()
  if problem then
    failure.raise("%s", problem)
  end
end

local function any_free(ledger, runs)
  for _, run in ipairs(runs) do
    if ledger:claim(run) then
      ledger:release(run)
      return true
    end
  end
end

---Returns once each of the runs has an outcome, from this process or from another.
---@param runs integer[]
function Batch:finish(runs)
  runs = self:unfinished(runs)
  while runs[1] do
    job.raise_interrupt()
    if any_free(self.ledger, runs) then
      run_crew(self, runs)
    else
      job.wait(LOOK)
    end
    self.ledger:refresh()
    runs = self:unfinished(runs)
  end
end

---@param self Batch
---@param runs integer[] that have finished
---@return Array[] columns their inputs
---@return Array? marks which of them were chosen; nil if none was
local function inputs_of(self, runs)
  local chosen = self.ledger.chosen
  local marks = lists.map(runs, function(run)
    return chosen[run] and 1 or 0
  end)
  local columns = self.rows:take(lists.map(runs, function(run)
    return self:row(run)
  end)).columns
  if not lists.find(marks, 1) then
    return columns
  end
  return lists.map(self.rows.names, function(name, position)
    local values = lists.map(runs, function(run, row)
      return chosen[run] and chosen[run][position] or columns[position][row]
    end)
    return array.check(values, name)
  end),
    chosen_rows.column(marks)
end

---Those of the runs that have finished, with their outputs; a failed run's are missing.
---@param runs integer[]
---@return Table
function Batch:table(runs)
  local ledger, rows, values = self.ledger, {}, {}
  local names = ledger.names or self.program.outputs or {}
  for position = 1, #names do
    values[position] = {}
  end
  for _, run in ipairs(runs) do
    if ledger.outcomes[run] then
      local y = ledger:outputs(run)
      rows[#rows + 1] = run
      for position, column in ipairs(values) do
        column[#rows] = y and y[position] or 0 / 0
      end
    end
  end
  for position, column in ipairs(values) do
    values[position] = array.check(column, names[position])
  end
  local x, marks = inputs_of(self, rows)
  return tables.new(
    lists.concat(self.rows.names, { marks and chosen_rows.COLUMN }, names),
    lists.concat(x, { marks }, values),
    { inputs = self.program.inputs, x = self.program.inputs.names, y = names[1] and names }
  )
end

return batch
