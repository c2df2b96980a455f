-- Runs as a Slurm job array. Each task is `sobolab run --only ROWS`, which adds to the same record.
-- The array is named after the folder, so a later command finds it in the queue.
local directory = require "sobolab.bind.directory"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local keeper = require "sobolab.bind.keeper"
local ledgers = require "sobolab.run.simulator.ledger"
local lists = require "sobolab.base.lists"
local shell_words = require "sobolab.base.shell_words"
local text = require "sobolab.base.text"

local slurm = {}

---@class SlurmOptions
---@field words string[] the arguments of a task, but for its rows
---@field sbatch? string[] more arguments of sbatch
---@field tasks? integer the most in an array
---@field jobs? integer the most at a time
---@field detach? boolean

local MOST_TASKS = 1000 -- Slurm's usual limit
local LOOK, LONGEST_PAUSE = 0.2, 30 -- seconds between looks at the record, and at the queue
local NOT_FOUND = 127

-- Gives what it printed, or nil and its complaint.
local function call(words)
  local pipe = assert(io.popen(shell_words.join(words) .. " 2>&1 </dev/null"))
  local printed = pipe:read("a") or ""
  local succeeded, _, status = pipe:close()
  job.raise_interrupt()
  if status == NOT_FOUND then
    failure.raise("--slurm needs Slurm's %s, which is not on the PATH", words[1])
  end
  return succeeded and printed or nil, printed:gsub("%s+$", "")
end

-- The id of an array of ours that is still queued or running, or false; nil if Slurm is silent.
local function queued(name)
  local printed, problem = call { "squeue", "--all", "--noheader", "--name", name, "--format=%F" }
  return printed and (("\n" .. printed):match("\n(%d+)\n") or false), problem
end

local function script(options, runs, tasks)
  local lines = { "#!/bin/sh", "case $SLURM_ARRAY_TASK_ID in" }
  for task = 1, tasks do
    local rows = {}
    for position = task, #runs, tasks do
      rows[#rows + 1] = runs[position]
    end
    lines[#lines + 1] = ("%d) rows=%s ;;"):format(task, table.concat(rows, ","))
  end
  local words = lists.concat({ assert(keeper.real_path("/proc/self/exe")) }, options.words)
  lines[#lines + 1] = ('esac\nexec %s --jobs 1 --only "$rows"\n'):format(shell_words.join(words))
  return table.concat(lines, "\n")
end

local function submit(self, runs)
  local options, logs = self.options, self.logs
  local tasks = math.min(#runs, options.tasks or MOST_TASKS)
  assert(directory.make(logs))
  files.write(logs .. "/array.sh", script(options, runs, tasks))
  local defaults = { "sbatch", "--output=" .. logs:gsub("%%", "%%%%") .. "/%A_%a.log" }
  local printed, problem = call(lists.concat(defaults, options.sbatch or {}, {
    "--parsable",
    "--job-name=" .. self.name,
    "--chdir=" .. self.campaign.batch.program.here,
    "--array=1-" .. tasks .. (options.jobs and "%" .. options.jobs or ""),
    logs .. "/array.sh",
  }))
  local id = printed and ("\n" .. printed):match("\n(%d+)[;\n]")
    or failure.raise("Slurm refused the job: %s", problem)
  self.campaign.say(("Submitted %s as Slurm job %s."):format(text.count(#runs, "run"), id))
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
      gone, pause = queued(self.name) == false, math.min(1.3 * pause, LONGEST_PAUSE)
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
  local id, problem = queued(self.name)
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
      local advice = "You can log out: the same command collects the runs. To stop them: scancel %s"
      self.advised = true
      self.campaign.say(advice:format(self.id))
    end
    if self.options.detach then
      return
    end
    wait_for(self, batch:unfinished(runs))
    local left = #batch:unfinished(runs)
    if submitted and left > 0 then
      failure.raise(
        "Slurm job %s ended with %s not done (see %s); the same command submits them again",
        self.id,
        text.count(left, "run"),
        self.logs
      )
    end
  end
end

---Makes the campaign do its runs on Slurm.
---@param campaign Campaign
---@param options SlurmOptions
function slurm.attach(campaign, options)
  local folder = assert(keeper.real_path(campaign.ledger.folder))
  local self = { campaign = campaign, options = options, logs = ledgers.slurm_folder(folder) }
  self.name = "sobolab-" .. ledgers.digest(folder)
  function campaign.execute(runs)
    execute(self, runs)
  end
end

return slurm
