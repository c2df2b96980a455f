-- The folder of some runs: their record, and the locks that keep two processes off one run. The
-- record's entries are outcomes; {again = RUN}, which cancels a failure; {size = N}, a size that
-- the design has had; {chosen = RUN, rows = ...}, rows that take the design's place from that run
-- on; and those of versions.lua and table_file.lua.
local bind = require "sobolab.bind.record"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local layout = require "sobolab.run.simulator.layout"
local lists = require "sobolab.base.lists"
local record = require "sobolab.run.record"
local text = require "sobolab.base.text"
local versions = require "sobolab.run.simulator.versions"

local ledger = {}

---@class Ledger
---@field folder string
---@field record Record
---@field outcomes table<integer, RunOutcome> by run
---@field names? string[] the outputs that most runs gave
---@field sizes integer[] increasing
---@field chosen table<integer, (number|string)[]> by run
---@field chosen_at? number the probability that was estimated when the last were chosen
---@field versions Versions
---@field tables table<string, true> the digests of those that were written from it
---@field options LedgerOptions
---@field earlier? string where the runs that it held on opening were set aside
local Ledger = {}
Ledger.__index = Ledger

local TURN, IN_USE = 0, 1 << 60 -- bytes of the lock file; each run has one between them

---@class LedgerOptions
---@field if_changed? "keep"|"restart" what becomes of the runs of another version of the program
---@field retry? boolean
---@field on_node? boolean
---@field spell fun(answer: string): string how the user gives `if_changed`
---@field ask fun(format: string, ...) raises a question

local function lock(self, byte, how)
  return record.lock(self.locks, self.folder, byte, how)
end

local function await_lock(self, byte, how)
  while not lock(self, byte, how) do
    job.raise_interrupt()
    job.wait(0.02)
  end
end

---Opens or makes the folder, but reads nothing yet; admission.lua does the rest.
---@param folder string
---@param options LedgerOptions
---@return Ledger
function ledger.new(folder, options)
  layout.make(folder)
  layout.refuse_foreign(folder)
  local locks, problem = io.open(folder .. "/locks", "a+b")
  if not (locks and bind.prepare(locks)) then
    failure.raise("cannot open %s", problem or folder .. "/locks")
  end
  return setmetatable({ folder = folder, locks = locks, options = options }, Ledger)
end

---Marks the folder as in use.
---@return boolean alone no other process has it, nor can until `share`
function Ledger:enter()
  local alone = lock(self, IN_USE, "own")
  if not alone then
    self:share()
  end
  return alone
end

function Ledger:share()
  await_lock(self, IN_USE, "share")
end

---Reads the record afresh, whatever work it is of.
---@param program Program
---@param about string identifies the work of a new record
---@param explain fun(about: string): string describes other work that was joined to it
function Ledger:load(program, about, explain)
  local options = { about = about, adopt = true, explain = explain }
  self.record = record.open(layout.record_path(self.folder), "run", options)
  self.outcomes, self.sizes, self.votes, self.tables = {}, {}, {}, {}
  self.names, self.signature, self.chosen, self.chosen_at = nil, nil, {}, nil
  self.versions = versions.new(self.record, program.watched)
  self:refresh(true)
  self.versions:look(self.options.on_node)
end

---@return integer failures
---@return integer finished
function Ledger:count_failures()
  local count, failures = 0, 0
  for run in pairs(self.outcomes) do
    count, failures = count + 1, failures + (self:failure(run) and 1 or 0)
  end
  return failures, count
end

---Asks what to do if some of the outputs came from another version of the program.
function Ledger:refuse_mixture()
  local changed = self.versions:changed()
  if not changed[1] or self.versions.lenient then
    return
  end
  local failures, count = self:count_failures()
  local spell, held = self.options.spell, text.count(count, "run")
  local answers = {
    { "  " .. spell "keep", "keeps those runs, if the change does not alter their results" },
    { "  " .. spell "restart", "sets them aside, and starts anew" },
  }
  if failures > 0 then
    held = ("%s, %s failed"):format(held, text.count(failures))
  end
  self.options.ask(
    "%s changed since the runs in %s began (%s). Go on with one of:\n%s",
    text.join(changed, 6),
    self.folder,
    held,
    table.concat(text.align(answers, { true, true }), "\n")
  )
end

local function signature(names)
  return table.concat(names, "\0")
end

local function count_vote(self, names)
  local key, votes = signature(names), self.votes
  votes[key] = (votes[key] or 0) + 1
  local lead = votes[key] - (votes[self.signature] or 0)
  if lead > 0 or lead == 0 and key < self.signature then
    self.names, self.signature = names, key
  end
end

-- A good outcome's values in the order of `names`; nil if it gave other outputs.
local function in_order(self, outcome)
  if signature(outcome.names) == self.signature then
    return outcome.y
  end
  local positions, values = lists.positions(outcome.names), {}
  for position, name in ipairs(self.names) do
    if #outcome.names ~= #self.names or not positions[name] then
      return nil
    end
    values[position] = outcome.y[positions[name]]
  end
  return values
end

---@param run integer
---@return number[]? values as in `names`; nil if the run failed, or has not finished
function Ledger:outputs(run)
  local outcome = self.outcomes[run]
  return outcome and outcome.names and in_order(self, outcome)
end

---Why a run has no outputs; nil if it has them, or has not finished.
---@param run integer
---@return string?
function Ledger:failure(run)
  local outcome = self.outcomes[run]
  if outcome and outcome.names and not in_order(self, outcome) then
    local given, usual = text.join(outcome.names, 4), text.join(self.names, 4)
    return text.safe(("gave %s, where most runs gave %s"):format(given, usual))
  end
  return outcome and outcome.failure
end

local function note(self, entry)
  self.versions:note(entry)
  if entry.table then
    self.tables[entry.table] = true
  elseif entry.again then
    self.outcomes[entry.again] = not self:failure(entry.again) and self.outcomes[entry.again] or nil
  elseif entry.chosen and not self.chosen[entry.chosen] then
    table.move(entry.rows, 1, #entry.rows, entry.chosen, self.chosen)
    self.chosen_at = entry.probability
  elseif entry.size then
    self.sizes[#self.sizes + 1] = entry.size > (self.sizes[#self.sizes] or 0) and entry.size or nil
  elseif entry.run and entry.x and (not self.outcomes[entry.run] or self:failure(entry.run)) then
    self.outcomes[entry.run] = entry
    if entry.names then
      count_vote(self, entry.names)
    end
    if self.on_outcome then
      self.on_outcome(entry)
    end
  end
end

---Takes in what any process has recorded since the last call.
---@param interruptible? boolean
function Ledger:refresh(interruptible)
  self.record:read(function(entry)
    note(self, entry)
  end, interruptible)
end

---Makes the failures among these runs unfinished again.
---@param runs integer[]
function Ledger:retry(runs)
  for _, run in ipairs(runs) do
    if self:failure(run) then
      self.record:append { again = run }
    end
  end
  self:refresh()
end

---Takes a run for this process, until it is released or the process ends.
---@param run integer
---@return boolean taken false if another has it
function Ledger:claim(run)
  return lock(self, run, "own")
end

---@param run integer
function Ledger:release(run)
  lock(self, run, "free")
end

---Waits until no other process has the turn, and keeps it until the result is closed.
---@return table guard
function Ledger:turn()
  await_lock(self, TURN, "own")
  return setmetatable({}, {
    __close = function()
      self:release(TURN)
    end,
  })
end

---@param run integer
---@return string
function Ledger:folder_of(run)
  return self.folder .. "/" .. run
end

function Ledger:__close()
  if self.record then
    self.record:close()
  end
  self.locks:close()
end

return ledger
