-- The folder of some runs: their record, the locks that keep two processes off one run, and a
-- folder for each. The record's entries are outcomes, {again = RUN}, which cancels a failure, and
-- {size = N}, a size that the design has had.
local bind = require "sobolab.bind.record"
local digest = require "sobolab.bind.digest"
local directory = require "sobolab.bind.directory"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local json = require "sobolab.base.json"
local keeper = require "sobolab.bind.keeper"
local record = require "sobolab.run.record"
local shell_words = require "sobolab.base.shell_words"
local text = require "sobolab.base.text"

local ledger = {}

---@class Ledger
---@field folder string
---@field record Record
---@field outcomes table<integer, RunOutcome> by run
---@field names? string[] the outputs that most runs gave
---@field sizes integer[] increasing
local Ledger = {}
Ledger.__index = Ledger

local TURN, IN_USE = 0, 1 << 60 -- bytes of the lock file; each run has one between them

---Where Slurm's scripts and logs go. It exists once runs have been submitted.
---@param folder string
---@return string path
function ledger.slurm_folder(folder)
  return folder .. "/slurm"
end

---@param folder string
---@return string path
function ledger.record_path(folder)
  return folder .. "/record.jsonl"
end

---@param value any for json.encode
---@return string
function ledger.digest(value)
  return ("%016x"):format(digest.add(0, type(value) == "string" and value or json.encode(value)))
end

-- What decides a run's outputs. The program's own bytes are left out, so that it can be mended.
local function identity(program, design)
  local templates = {}
  for position, template in ipairs(program.templates) do
    templates[position] = ledger.digest(template.name .. "\0" .. template.content)
  end
  local outputs = { program.read or "", table.unpack(program.outputs or {}) }
  local parts = {
    "command=" .. ledger.digest(table.concat(program.words, "\0")),
    "templates=" .. ledger.digest(templates),
    "outputs=" .. ledger.digest(table.concat(outputs, "\0")),
    "inputs=" .. ledger.digest(require("sobolab.models.saved.inputs").export(program.inputs)),
    "design=" .. ledger.digest { design.kind or "", design.second or false, design.levels or 0 },
    "seed=" .. (design.seed or ""),
  }
  return table.concat(parts, " ")
end

local function explainer(about, folder)
  return function(recorded)
    local differing = {}
    for part, name in about:gmatch("((%a+)=%S*)") do
      local same = (" " .. recorded .. " "):find(" " .. part .. " ", 1, true)
      differing[#differing + 1] = not same and name or nil
    end
    return ("runs that differ in their %s; choose another name, or discard them: rm -r %s"):format(
      text.join(differing),
      shell_words.join { folder }
    )
  end
end

-- While a command is being got right, its failures must not block the next attempt.
local function discard_if_fruitless(folder, about)
  local path, recorded, fruitful = ledger.record_path(folder), nil, false
  local opened, own = pcall(record.open, path, "run", {
    about = about,
    explain = function(other)
      recorded = other
    end,
  })
  local old <close> = opened and own or recorded and record.open(path, "run", { about = recorded })
  if recorded and not keeper.real_path(ledger.slurm_folder(folder)) then
    old:read(function(entry)
      fruitful = fruitful or entry.names ~= nil
    end, true)
    if not fruitful then
      os.remove(path)
    end
  end
end

local function await_lock(self, byte, how)
  while not bind.lock(self.locks, byte, how) do
    job.raise_interrupt()
    job.wait(0.02)
  end
end

---Opens or makes the folder. One that holds the results of other work is refused.
---@param folder string
---@param program Program
---@param design? Design
---@return Ledger
function ledger.open(folder, program, design)
  local made, problem = directory.make(folder)
  if not made then
    failure.raise("cannot make the folder %s", problem)
  end
  local self = setmetatable({ folder = folder, outcomes = {}, sizes = {}, votes = {} }, Ledger)
  self.locks, problem = io.open(folder .. "/locks", "a+b")
  if not (self.locks and bind.prepare(self.locks)) then
    failure.raise("cannot open %s", problem or folder .. "/locks")
  end
  local about = identity(program, design or {})
  if bind.lock(self.locks, IN_USE, "own") then
    discard_if_fruitless(folder, about)
  end
  await_lock(self, IN_USE, "share")
  local options = { about = about, explain = explainer(about, folder) }
  self.record = record.open(ledger.record_path(folder), "run", options)
  self:refresh(true)
  return self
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

---Why a run has no outputs; nil if it has them, or has not finished.
---@param run integer
---@return string?
function Ledger:failure(run)
  local outcome = self.outcomes[run]
  if outcome and outcome.names and signature(outcome.names) ~= self.signature then
    local given, usual = text.join(outcome.names, 4), text.join(self.names, 4)
    return text.safe(("gave %s, where most runs gave %s"):format(given, usual))
  end
  return outcome and outcome.failure
end

local function note(self, entry)
  if entry.again then
    self.outcomes[entry.again] = not self:failure(entry.again) and self.outcomes[entry.again] or nil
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
  return bind.lock(self.locks, run, "own")
end

---@param run integer
function Ledger:release(run)
  bind.lock(self.locks, run, "free")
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
  self.record:close()
  self.locks:close()
end

return ledger
