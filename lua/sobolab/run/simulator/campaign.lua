-- What `sobolab run` carries out: a design's runs, to the end or until the intervals are narrow.
local aiming = require "sobolab.run.simulator.aiming"
local analyze = require "sobolab.analysis.call"
local batch = require "sobolab.run.simulator.batch"
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local replicates = require "sobolab.run.simulator.replicates"
local result_type = require "sobolab.measures.result"
local text = require "sobolab.base.text"

local campaign = {}

---@class Campaign
---@field batch Batch
---@field ledger Ledger
---@field runs integer[] the rows that are wanted: all, a shard's, or those that proved enough
---@field finished integer how many of them have an outcome
---@field reused integer how many had one at the start
---@field tolerance? number
---@field aim? Aim the event for which runs are chosen
---@field width? number of the widest interval, when the runs were last judged
---@field unanalysed? string[] the outputs that had no intervals then
---@field seed integer of the analyses
---@field execute fun(runs: integer[]) returns once these have outcomes
---@field say fun(line: string)
local Campaign = {}
Campaign.__index = Campaign

local FIRST_JUDGED, JUDGED_AN_INPUT = 32, 4
local RUNS_A_JOB = 4 -- at least so many between judgements, so that few jobs wait for the last

-- A Latin hypercube depends on each size that it has had.
local function latin_rows(design, ledger, last)
  if last > (ledger.sizes[#ledger.sizes] or 0) then
    ledger.record:append { size = last }
    ledger:refresh()
  end
  local rows = design:rows(0, ledger.sizes[1])
  for position = 2, #ledger.sizes do
    rows = rows:append(design:after(rows, ledger.sizes[position]))
  end
  return rows
end

local function differ(old, new)
  if math.type(old) and math.type(new) then
    return math.abs(old - new) > 1e-9 * math.abs(new) + 1e-12
  end
  return old ~= new
end

local function check_rows(rows, ledger)
  for run, outcome in pairs(ledger.outcomes) do
    local is_of_design = run <= #rows and not ledger.chosen[run]
    for position, column in ipairs(is_of_design and rows.columns or {}) do
      if differ(outcome.x[position], column[run]) then
        failure.raise("%s holds a run %d that is not this design's", ledger.record.name, run)
      end
    end
  end
end

---@param program Program
---@param ledger Ledger
---@param design Design
---@param options {n: integer, jobs?: integer, seed: integer, clean?: boolean, retry?: boolean,
---tolerance?: number, aim?: Aim, shard?: table, only?: table<integer, true>}
---@return Campaign
function campaign.new(program, ledger, design, options)
  local rows = design.replicates and replicates.rows(design, options.n)
    or design.kind == "lhs" and latin_rows(design, ledger, options.n)
    or design:rows(0, options.n)
  check_rows(rows, ledger)
  local self = { ledger = ledger, tolerance = options.tolerance, seed = options.seed }
  self.block_size, self.all, self.aim =
    design.replicates or design.block_size, lists.up_to(options.n), options.aim
  self.batch = batch.new {
    program = program,
    ledger = ledger,
    rows = rows,
    jobs = options.jobs,
    clean = options.clean,
  }
  local shard, only = options.shard or { part = 1, parts = 1 }, options.only
  self.runs = lists.filter(self.all, function(run)
    return (run - 1) % shard.parts == shard.part - 1 and (not only or only[run])
  end)
  if options.retry then
    ledger:retry(self.runs)
  end
  self.reused = #self.runs - #self.batch:unfinished(self.runs)
  self.finished, self.failures, self.started = self.reused, #self.batch:failed(self.runs), job.now()
  function self.execute(runs)
    self.batch:finish(runs)
  end
  function self.say(line)
    io.stderr:write((line:gsub("[^\n]+", text.safe)), "\n")
  end
  return setmetatable(self, Campaign)
end

---"run 7 exited with status 1: its last words".
---@param run integer
---@return string
function Campaign:describe_failure(run)
  local why = self.ledger:failure(run)
  return ("run %d %s"):format(run, why) .. batch.last_words(self.ledger.outcomes[run], ": ")
end

---The table of the first `count` runs, once they have all finished.
---@param count integer
---@return Table?
function Campaign:prefix(count)
  local runs = lists.up_to(count)
  return not self.batch:unfinished(runs)[1] and self.batch:table(runs) or nil
end

---The outputs to analyse: those asked for, or else those with a value in some of these runs.
---@param runs Table
---@return string[]
function Campaign:outputs(runs)
  return lists.filter(self.ledger.names or {}, function(name)
    return self.batch.program.outputs or runs.columns[runs.positions[name]]:count() > 0
  end)
end

-- Infinite unless every output can be analysed: one that has not varied yet may do so later.
local function widest_interval(self, runs)
  local names = self:outputs(runs)
  local known, found = pcall(analyze, runs, { y = names, seed = self.seed })
  job.raise_interrupt()
  local widest, analysed = 0, {}
  for _, result in ipairs(not known and {} or #names > 1 and found or { found }) do
    local width = result_type.widest_interval(result, "first", "total")
    widest, analysed[result.output] = math.max(widest, width), true
  end
  self.unanalysed = lists.filter(names, function(name)
    return not analysed[name]
  end)
  return (self.unanalysed[1] or not names[1]) and math.huge or widest
end

-- 32, 48, 64, 96, ... in whole blocks. They do not depend on the jobs, so neither does the table.
local function judged_sizes(self)
  local sizes, size = {}, FIRST_JUDGED
  while size < #self.all do
    local whole = size - size % self.block_size
    local useful = whole >= JUDGED_AN_INPUT * #self.batch.program.inputs
    sizes[#sizes + 1] = useful and whole > (sizes[#sizes] or 0) and whole or nil
    size = size & size - 1 == 0 and size // 2 * 3 or size // 3 * 4
  end
  sizes[#sizes + 1] = #self.all
  return sizes
end

---Makes the first `size` runs, which have finished, the whole campaign.
---@param size integer
function Campaign:stop_at(size)
  self.all = lists.up_to(size)
  self.runs, self.finished = self.all, size
  self.reused, self.failures = math.min(self.reused, size), #self.batch:failed(self.all)
end

local function run_to_tolerance(self)
  local before = 0
  for _, size in ipairs(judged_sizes(self)) do
    if not self:prefix(size) then
      local ahead = clamp(size, before + RUNS_A_JOB * self.batch.jobs, #self.all)
      self.execute(lists.up_to(ahead))
    end
    self.width, before = widest_interval(self, self:prefix(size)), size
    if self.width <= self.tolerance then
      return self:stop_at(size)
    end
  end
end

---Does the runs. The first failure is mentioned at once, since the command may be wrong.
function Campaign:run()
  local stage <close> = job.stage("running")
  local wanted, mentioned = lists.set(self.runs), false
  function self.ledger.on_outcome(outcome)
    if wanted[outcome.run] then
      self.finished, self.latest = self.finished + 1, outcome
      self.failures = self.failures + (outcome.failure and 1 or 0)
      stage.fraction = (self.finished - self.reused) / (#self.runs - self.reused)
      stage.label = self:summary()
      wanted[outcome.run] = nil
      if outcome.failure and not mentioned then
        mentioned = true
        self.say("sobolab: " .. self:describe_failure(outcome.run))
      end
    end
  end
  if self.aim then
    aiming.run(self, self.aim)
  elseif self.tolerance then
    run_to_tolerance(self)
  else
    self.execute(self.runs)
  end
end

---"120 of 500 runs, 2 failed".
---@return string
function Campaign:summary()
  local failed = self.failures > 0 and (", %s failed"):format(text.count(self.failures)) or ""
  return ("%s of %s%s"):format(text.count(self.finished), text.count(#self.runs, "run"), failed)
end

---Writes all the runs that have finished. Runners take turns, so the last leaves the fullest table.
---@param path string
---@return Table
function Campaign:save(path)
  local _ <close> = self.ledger:turn()
  self.ledger.on_outcome = nil
  self.ledger:refresh()
  self.finished = #self.runs - #self.batch:unfinished(self.runs)
  self.failures = #self.batch:failed(self.runs)
  self.ledger:refuse_mixture()
  local runs = self.batch:table(self.all)
  return self.ledger.names and runs:save(path) or runs
end

return campaign
