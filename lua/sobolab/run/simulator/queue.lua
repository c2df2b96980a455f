-- Slurm's own commands: submitting an array, and finding it in the queue.
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local shell_words = require "sobolab.base.shell_words"

local queue = {}

local NOT_FOUND = 127

-- squeue(1) takes these as options, and most could hide a job that is alive.
local SQUEUE_SETTINGS = "SQUEUE_ACCOUNT SQUEUE_ARRAY SQUEUE_FORMAT SQUEUE_FORMAT2 SQUEUE_LICENSES"
  .. " SQUEUE_LOCAL SQUEUE_NAMES SQUEUE_PARTITION SQUEUE_PRIORITY SQUEUE_QOS SQUEUE_SORT"
  .. " SQUEUE_STATES SQUEUE_USERS"

-- How sbatch words a refusal for MaxArraySize, and for MaxSubmitJobs and its kin.
local TOO_MANY = { "Invalid job array specification", "MaxSubmit", "job submit limit" }

---@param words string[]
---@param unset string the variables that it must not see
---@return string? printed nil if it failed
---@return string complaint
local function call(words, unset)
  local line = ("unset %s; %s 2>&1 </dev/null"):format(unset, shell_words.join(words))
  local pipe = assert(io.popen(line))
  local printed = pipe:read("a") or ""
  local succeeded, _, status = pipe:close()
  if status == NOT_FOUND then
    failure.raise("--slurm needs Slurm's %s, which is not on the PATH", words[1])
  elseif not succeeded then
    job.raise_interrupt()
  end
  return succeeded and printed or nil, (printed:gsub("%s+$", ""))
end

---@param cluster? string
---@return string[] words that address it
function queue.address(cluster)
  return cluster and cluster ~= "" and { "--clusters=" .. cluster } or {}
end

---@param name string
---@param cluster? string where it was submitted: "" for the local one, nil if that is not known
---@return string|false|nil id of such an array that has not ended, or false; nil if Slurm is silent
---@return string complaint
function queue.find(name, cluster)
  local words = { "squeue", "--all", "--noheader", "--name", name, "--format=%F" }
  local unset = SQUEUE_SETTINGS .. (cluster and " SLURM_CLUSTERS" or "")
  local printed, complaint = call(lists.concat(words, queue.address(cluster)), unset)
  return printed and (("\n" .. printed):match("\n(%d+)\n") or false), complaint
end

---@param words string[] the arguments of sbatch
---@return string? id nil if it was refused
---@return string cluster "" for the local one; or else Slurm's complaint
function queue.submit(words)
  local printed, complaint = call(lists.concat({ "sbatch", "--parsable" }, words), "SBATCH_WAIT")
  local id, cluster = ("\n" .. (printed or "") .. "\n"):match("\n(%d+)%f[;\n];?([^\n]*)")
  return id, cluster or complaint
end

---@param complaint string
---@return boolean
function queue.wants_fewer_tasks(complaint)
  for _, words in ipairs(TOO_MANY) do
    if complaint:find(words, 1, true) then
      return true
    end
  end
  return false
end

return queue
