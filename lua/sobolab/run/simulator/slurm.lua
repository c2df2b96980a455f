-- Runs as a Slurm job array. Each task is `sobolab run --task`, which adds to the same record. The
-- array is named after the folder, so a later command finds it in the queue.
local contents = require "sobolab.base.contents"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local keeper = require "sobolab.bind.keeper"
local layout = require "sobolab.run.simulator.layout"
local lists = require "sobolab.base.lists"
local queue = require "sobolab.run.simulator.queue"
local record = require "sobolab.run.record"
local shell_words = require "sobolab.base.shell_words"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local slurm = {}

---@class SlurmOptions
---@field words string[] the arguments of a task, but for its rows
---@field sbatch? string[] more arguments of sbatch
---@field tasks? integer the most in an array
---@field jobs? integer the most at a time
---@field detach? boolean

local MOST_TASKS = 1000 -- Slurm's usual limit
local MOST_MEGABYTES = 100 -- of the rows
local LOOK, LONGEST_PAUSE = 0.2, 30 -- seconds between looks at the record, and at the queue

-- Where the last array went; nil if none has been submitted.
local function cluster_of(self)
  local path = self.logs .. "/cluster"
  return system.file_size(path) and contents.head(path, system.file_size(path)):match("[^\n]*")
end

-- The rows go in a file, a line for each task, since an argument and a script have limits of size.
local function write_script(self, runs, tasks)
  local lines = {}
  for task = 1, tasks do
    local rows = {}
    for position = task, #runs, tasks do
      rows[#rows + 1] = runs[position]
    end
    lines[task] = table.concat(rows, ",") .. "\n"
  end
  files.write(self.logs .. "/rows", table.concat(lines))
  local words = lists.concat({ assert(keeper.real_path("/proc/self/exe")) }, self.options.words)
  local script = '#!/bin/sh\nexec %s --jobs 1 --task "$SLURM_ARRAY_TASK_ID"\n'
  files.write(self.logs .. "/array.sh", script:format(shell_words.join(words)))
end

local function submit_as(self, runs, tasks)
  local options, logs = self.options, self.logs
  write_script(self, runs, tasks)
  local defaults = { "--output=" .. logs:gsub("%%", "%%%%") .. "/%A_%a.log" }
  return queue.submit(lists.concat(defaults, options.sbatch or {}, {
    "--job-name=" .. self.name,
    "--chdir=" .. self.campaign.batch.program.here,
    "--array=1-" .. tasks .. (options.jobs and "%" .. options.jobs or ""),
    logs .. "/array.sh",
  }))
end

local function submit(self, runs)
  local wanted = math.min(#runs, self.options.tasks or MOST_TASKS)
  layout.make(self.logs)
  local tasks, id, reply = wanted, submit_as(self, runs, wanted)
  while not id and tasks > 1 and queue.wants_fewer_tasks(reply) do
    tasks = tasks // 2
    id, reply = submit_as(self, runs, tasks)
  end
  if not id then
    failure.raise("Slurm refused the job: %s", reply)
  end
  files.write(self.logs .. "/cluster", reply .. "\n")
  self.campaign.say(("Submitted %s as Slurm job %s."):format(text.count(#runs, "run"), id))
  if tasks < wanted then
    local note = "To fit Slurm's limits it has %s, of up to %s each; --time must allow for that."
    self.campaign.say(note:format(text.count(tasks, "task"), text.count(-(-#runs // tasks), "run")))
  end
  return id
end

-- A queue that does not answer is taken to hold the array still.
local function wait_for(self, runs)
  local batch, pause = self.campaign.batch, 1
  local ask_at = job.now() + pause
  while runs[1] do
    job.raise_interrupt()
    job.wait(LOOK)
    local gone = false
    if job.now() >= ask_at then
      gone, pause =
        queue.find(self.name, cluster_of(self)) == false, math.min(1.3 * pause, LONGEST_PAUSE)
      ask_at = job.now() + pause
    end
    batch.ledger:refresh()
    runs = batch:unfinished(runs)
    if gone then
      return
    end
  end
end

-- Gives whether it submitted them, or nil if there is nothing left to run.
local function join_or_submit(self, runs)
  local batch = self.campaign.batch
  local _ <close> = batch.ledger:turn()
  local id, problem = queue.find(self.name, cluster_of(self))
  if id == nil then
    failure.raise("cannot read Slurm's queue: %s", problem)
  end
  batch.ledger:refresh()
  runs = batch:unfinished(runs)
  if id and id ~= self.id then
    self.campaign.say(("Slurm job %s is still at work."):format(id))
  end
  self.id = id or runs[1] and submit(self, runs)
  return not id
end

local function execute(self, runs)
  local batch = self.campaign.batch
  while batch:unfinished(runs)[1] do
    local submitted = join_or_submit(self, runs)
    if self.id and not self.advised then
      local advice = "You can log out: the same command collects the runs. To stop them: %s"
      local cancel = lists.concat({ "scancel" }, queue.address(cluster_of(self)), { self.id })
      self.advised = true
      self.campaign.say(advice:format(shell_words.join(cancel)))
    end
    if self.options.detach then
      return
    end
    wait_for(self, batch:unfinished(runs))
    local left = #batch:unfinished(runs)
    if submitted and left > 0 then
      batch.ledger.versions:look() -- the tasks may have stopped because the program changed
      batch.ledger:refuse_mixture()
      failure.raise(
        "Slurm job %s ended with %s not done (see %s); the same command submits them again",
        self.id,
        text.count(left, "run"),
        self.logs
      )
    end
  end
end

---The rows of one task of the last array, between commas.
---@param folder string of the runs
---@param task integer
---@return string
function slurm.rows_of(folder, task)
  local path, number = layout.slurm_folder(folder) .. "/rows", 0
  for line in files.read(path, MOST_MEGABYTES):gmatch("[^\n]+") do
    number = number + 1
    if number == task then
      return line
    end
  end
  return failure.raise("%s has no task %d", path, task)
end

---Makes the campaign do its runs on Slurm.
---@param campaign Campaign
---@param options SlurmOptions
function slurm.attach(campaign, options)
  local folder = assert(keeper.real_path(campaign.ledger.folder))
  local self = { campaign = campaign, options = options, logs = layout.slurm_folder(folder) }
  self.name = "sobolab-" .. record.digest(folder)
  function campaign.execute(runs)
    execute(self, runs)
  end
end

return slurm
