-- Running a study. Workers append each case to the record as it ends, and this process learns of
-- it by reading there, so a fresh result and a resumed one take the same path.
local crews = require "sobolab.bind.crew"
local failure = require "sobolab.base.failure"
local fingerprint = require "sobolab.run.study.fingerprint"
local grid = require "sobolab.run.study.grid"
local job = require "sobolab.base.job"
local json = require "sobolab.base.json"
local record = require "sobolab.run.record"
local rows = require "sobolab.run.study.rows"
local sources = require "sobolab.run.study.sources"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"
local worker = require "sobolab.run.study.worker"

local study = {}

local POLL = 0.1 -- seconds; the end of a worker also wakes this process
local ASKS_TO_STOP = { [1] = true, [2] = true, [15] = true } -- SIGHUP, SIGINT and SIGTERM
local SIGKILL = 9
local ROWS_KEYS = { "batch", "case", "replicate", "rows" }
local FAILURE_KEYS = { "batch", "case", "replicate", "failure" }

---@class Study a grid, a function and their record
---@field grid Grid
---@field numbers integer[] the cases of this shard
---@field outcomes table<integer, table[]|string> each finished case's rows, or why it failed
---@field finished integer how many of `numbers` have an outcome
---@field silent? boolean whether what the cases print is dropped
---@field batch string the fingerprint, then what tells this run from others in the record
local Study = {}
Study.__index = Study

local function unidentified()
  return ""
end

local function unique_word()
  local noise <close> = assert(io.open("/dev/urandom", "rb"))
  return ("%08x"):format((("I4"):unpack(noise:read(4))))
end

---@param options table those of `study`, checked and with their defaults
---@return Study
function study.new(options)
  local identify = options.file and fingerprint.of or unidentified
  local self = setmetatable({ numbers = {}, outcomes = {}, finished = 0 }, Study)
  self.run, self.seed, self.file, self.workers =
    options.run, options.seed, options.file, options.workers
  self.shard = options.shard or { part = 1, parts = 1 }
  self.grid = grid.new(options.over, options.replicates, identify)
  for number = self.shard.part, self.grid.count, self.shard.parts do
    self.numbers[#self.numbers + 1] = number
  end
  self.identity = identify({ system.version, options.seed, options.run }, "run")
  self.batch = self.identity .. "-" .. unique_word()
  self.record = record.open(options.file, "study")
  self:resume(options.retry)
  return self
end

function Study:append(number, outcome)
  local cell, replicate = self.grid:locate(number)
  local entry = { batch = self.batch, case = self.grid.keys[cell], replicate = replicate }
  local failed = type(outcome) == "string"
  entry[failed and "failure" or "rows"] = outcome
  self.record:append(json.object(failed and FAILURE_KEYS or ROWS_KEYS, entry))
end

local function outcome_of(entry)
  if type(entry.rows) ~= "table" then
    return type(entry.failure) == "string" and entry.failure or nil
  end
  for _, row in ipairs(entry.rows) do
    if type(row) ~= "table" then
      return nil
    end
  end
  return entry.rows
end

-- A result replaces a failure, but nothing replaces a result.
function Study:settle(number, outcome)
  local earlier = self.outcomes[number]
  if
    outcome
    and (number - self.shard.part) % self.shard.parts == 0
    and type(earlier) ~= "table"
  then
    self.outcomes[number], self.finished = outcome, self.finished + (earlier and 0 or 1)
  end
end

-- Takes the cases of earlier runs of the same function, unless a file that they read has changed.
function Study:resume(retry)
  local usable, reads, scratch = {}, {}, {}
  self.record:read(function(entry)
    if type(entry.batch) ~= "string" or entry.batch:match("%x*") ~= self.identity then
      return
    elseif type(entry.read) == "string" and entry.digest == sources.SCRATCH then
      scratch[entry.batch .. entry.read] = true
    elseif type(entry.read) == "string" then
      table.insert(reads, entry)
    elseif not (retry and entry.failure) then
      usable[#usable + 1] = self.grid:find(entry.case, entry.replicate) and entry or nil
    end
  end, true)
  local stale, states = {}, {}
  for _, entry in ipairs(reads) do
    if not scratch[entry.batch .. entry.read] then
      states[entry.read] = states[entry.read] or sources.state(entry.read)
      stale[entry.batch] = stale[entry.batch] or states[entry.read] ~= entry.digest
    end
  end
  for _, entry in ipairs(usable) do
    self:settle(
      self.grid:find(entry.case, entry.replicate),
      not stale[entry.batch] and outcome_of(entry)
    )
  end
end

function Study:catch_up()
  self.record:read(function(entry)
    local number = entry.batch == self.batch and self.grid:find(entry.case, entry.replicate)
    if number then
      self:settle(number, outcome_of(entry))
    end
  end)
end

---"3 of 40 cases"
---@param count integer
---@return string
function Study:share(count)
  return ("%s of %s"):format(text.count(count), text.count(#self.numbers, "case"))
end

---The cases that have finished.
---@return Table
function Study:table()
  return rows.table(self.grid, self.numbers, self.outcomes)
end

-- One replicate of every cell comes first, so that an unfinished study is already of use.
function Study:queue()
  local queue, shard, replicates = {}, self.shard, self.grid.replicates
  for replicate = 1, replicates do
    for number = replicate, self.grid.count, replicates do
      local wanted = (number - shard.part) % shard.parts == 0 and not self.outcomes[number]
      queue[#queue + 1] = wanted and number or nil
    end
  end
  return queue
end

-- A kill comes from outside, for want of memory or of time, so it is not held against the case.
function Study:note_departure(departure, number)
  if departure.problem then
    failure.raise("study: %s", departure.problem)
  elseif ASKS_TO_STOP[departure.signal] then
    failure.interrupt(departure.signal, self:table())
  elseif not number or self.outcomes[number] then
    return
  elseif departure.signal == SIGKILL then
    self:settle(number, "the worker was killed")
  else
    local cause = departure.cause or ("exit status %d"):format(departure.status)
    self:append(number, "the worker died: " .. cause)
  end
end

function Study:run_queue(queue, stage)
  local size, before = math.min(self.workers, #queue), self.finished
  local crew <close> = crews.new(size)
  local function serve(member)
    worker.serve(self, crew, member, queue)
  end
  local function partial()
    self:catch_up()
    return self.finished > 0 and self:table() or nil
  end
  collectgarbage() -- or each worker would finalise its own copy of the garbage
  for member = 1, size do
    crews.start(crew, member, self.silent, serve)
  end
  local running = size
  while running > 0 do
    job.wait(POLL)
    job.raise_interrupt(partial)
    for member = 1, size do
      local departure = crews.reap(crew, member)
      if departure then
        self:catch_up()
        self:note_departure(departure, queue[departure.task])
        if queue[departure.task] then
          crews.start(crew, member, self.silent, serve)
        else
          running = running - 1
        end
      end
    end
    self:catch_up()
    stage.fraction = (self.finished - before) / #queue
    stage.label = "study: " .. self:share(self.finished)
  end
end

---Runs every case that has not finished.
function Study:finish()
  local stage <close> = job.stage("study")
  while self.finished < #self.numbers do
    local before = self.finished
    self:run_queue(self:queue(), stage)
    if self.finished == before then
      failure.raise("study: the workers ended without recording a case in %s", self.record.name)
    end
  end
end

---How many cases failed, and a line about the first.
---@return integer
---@return string?
function Study:failures()
  local count, first = 0, nil
  for _, number in ipairs(self.numbers) do
    if type(self.outcomes[number]) == "string" then
      count, first = count + 1, first or number
    end
  end
  if not first then
    return 0
  end
  local cell, replicate = self.grid:locate(first)
  local words = self.grid:join(cell, "word"):gsub(".$", "%0 ")
  return count, ("%sreplicate=%d: %s"):format(words, replicate, text.safe(self.outcomes[first]))
end

function Study:__close()
  self.record:close()
end

return study
