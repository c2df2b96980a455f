-- One round of an app's loop: tasks take their turns, and then all wait together.
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"

local rounds = {}

local Round = {}
Round.__index = Round

local BUDGET = 0.008 -- seconds after which a list's other tasks wait for the next round
local LONGEST_SHARED_WAIT = 0.1

---@param descriptor integer the keyboard's
---@return table round
function rounds.new(descriptor)
  return setmetatable({ descriptors = { descriptor }, timeout = math.huge, count = 0 }, Round)
end

---Resumes tasks, the longest neglected first, and notes what they then wait for.
---@param tasks Task[]
function Round:resume(tasks)
  table.sort(tasks, function(a, b)
    return (a.resumed or 0) < (b.resumed or 0)
  end)
  local deadline = job.now() + BUDGET
  for position, task in ipairs(tasks) do
    local skipped = position > 1 and job.now() > deadline
    local idle = not skipped and not task:resume() and task.waiting
    local own = idle and task.descriptors or {}
    lists.extend(self.descriptors, own)
    self.timeout = math.min(self.timeout, not idle and 0 or task.timeout or math.huge)
    job.raise_interrupt()
  end
  self.count = self.count + #tasks
end

---Sleeps until a key, a signal, a task's event or the end of `timeout`.
---@param timeout number
function Round:wait(timeout)
  -- A task that polls descriptors of its own may have taken the wake-up meant for another.
  local shared = #self.descriptors > 1 and self.count > 1
  job.wait(
    math.min(self.timeout, timeout, shared and LONGEST_SHARED_WAIT or timeout),
    self.descriptors
  )
end

return rounds
