-- What is where in a folder of runs. Nothing in it is deleted to make room; it is set aside.
local directory = require "sobolab.bind.directory"
local failure = require "sobolab.base.failure"
local keeper = require "sobolab.bind.keeper"
local overwrite = require "sobolab.base.overwrite"
local system = require "sobolab.bind.system"

local layout = {}

---Where Slurm's scripts and logs go. It exists once runs have been submitted.
---@param folder string
---@return string path
function layout.slurm_folder(folder)
  return folder .. "/slurm"
end

---@param folder string
---@return string path
function layout.record_path(folder)
  return folder .. "/record.jsonl"
end

---@param path string
function layout.make(path)
  local made, problem = directory.make(path)
  if not made then
    failure.raise("cannot make the folder %s", problem)
  end
end

---@param folder string
---@return string[] names that the folders of runs would have
local function run_names(folder)
  local names = {}
  for _, path in ipairs(system.glob(folder:gsub("[][*?\\~]", "\\%0") .. "/[1-9]*")) do
    local name = path:match("([^/]*)/?$")
    if name:find("^%d+$") or name:find("^%d+%.earlier%-%d+$") then
      table.insert(names, name)
    end
  end
  return names
end

---Raises an error if there is no record to show that the names we use are ours.
---@param folder string
function layout.refuse_foreign(folder)
  if system.file_size(layout.record_path(folder)) then
    return
  end
  local taken = run_names(folder)[1] or keeper.real_path(layout.slurm_folder(folder)) and "slurm"
  if taken and not system.file_size(layout.record_path(folder)) then -- a rival may have just begun
    local advice = "move it, or choose another name"
    failure.raise("%s/%s is in the way, and has no record of runs; %s", folder, taken, advice)
  end
end

---Gives a run an empty folder. What an earlier attempt or the user left there stays beside it.
---@param path string
function layout.fresh_folder(path)
  if keeper.real_path(path) and not (keeper.real_path(path .. "/") and os.remove(path .. "/")) then
    overwrite.set_aside(path)
  end
  layout.make(path)
end

---Moves the record and the runs' folders to a new folder inside. The record goes last, so that an
---interruption leaves no run's folder without one.
---@param folder string
---@return string place
function layout.set_aside(folder)
  local place = overwrite.free_name(folder .. "/runs")
  layout.make(place)
  for _, name in ipairs(run_names(folder)) do
    overwrite.set_aside(folder .. "/" .. name, place .. "/" .. name)
  end
  overwrite.set_aside(layout.record_path(folder), layout.record_path(place))
  return place
end

return layout
