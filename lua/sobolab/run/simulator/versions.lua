-- Which version of a program made each run. A version is the digests of the program's files. In a
-- record, {version = ID, files = ...} defines one, and an outcome's `by` names one. {keep = ID,
-- as = ID} lets the runs of one stand for another's; {log = NAME} marks a file that runs append to.
local failure = require "sobolab.base.failure"
local records = require "sobolab.run.record"
local watch = require "sobolab.run.simulator.watch"

local versions = {}

---@alias Digests table<string, string> by the file's name

---@class Versions
---@field record Record
---@field watched WatchedFile[]
---@field files table<string, Digests> by version
---@field first? string the version of outcomes that name none, as in a record from 0.1.0
---@field latest? string
---@field used table<string, true> the versions that gave outputs
---@field kept table<string, string[]>
---@field logs table<string, true>
---@field present Digests
---@field id string of the present version
---@field lenient? boolean the user keeps the runs whatever changes
local Versions = {}
Versions.__index = Versions

local UNNAMED, UNSTEADY = "", "changed during the run"

---@param record Record
---@param watched WatchedFile[]
---@return Versions
function versions.new(record, watched)
  local self = { record = record, watched = watched, files = {}, used = {}, kept = {}, logs = {} }
  return setmetatable(self, Versions)
end

---@param entry table any of the record's
function Versions:note(entry)
  if entry.names then
    self.used[entry.by or UNNAMED] = true
  elseif type(entry.version) == "string" and type(entry.files) == "table" then
    self.files[entry.version], self.latest = entry.files, entry.version
    self.first = self.first or entry.version
  elseif entry.keep and entry.as then
    self.kept[entry.keep] = self.kept[entry.keep] or {}
    table.insert(self.kept[entry.keep], entry.as)
  elseif entry.log then
    self.logs[entry.log] = true
  end
end

---Finds the present version.
---@param on_node? boolean a cluster's nodes may have other builds of the system's own programs
function Versions:look(on_node)
  self.present = watch.digests(self.watched, self.logs)
  local submitted = on_node and self.files[self.latest]
  for _, file in ipairs(submitted and self.watched or {}) do
    if file.path:find("^/bin/") or file.path:find("^/usr/bin/") then
      self.present[file.name] = assert(submitted)[file.name]
    end
  end
  self.id = records.digest(self.present)
end

---@param self Versions
---@param id string
---@return string[] names of its files that differ now; one that came or went is likely an output
local function differences(self, id)
  local names = {}
  for name, old in pairs(self.files[id == UNNAMED and self.first or id] or {}) do
    if old == UNSTEADY or (self.present[name] or old) ~= old and not self.logs[name] then
      table.insert(names, name)
    end
  end
  return names
end

---@param self Versions
---@param id string
---@return boolean
local function is_kept(self, id)
  for _, successor in ipairs(self.kept[id] or {}) do
    if not differences(self, successor)[1] then
      return true
    end
  end
  return false
end

---The files that have changed since runs that gave outputs, unless the user has kept those.
---@return string[] names in order
function Versions:changed()
  local names, seen = {}, {}
  for id in pairs(self.used) do
    for _, name in ipairs(is_kept(self, id) and {} or differences(self, id)) do
      if not seen[name] then
        seen[name] = true
        table.insert(names, name)
      end
    end
  end
  table.sort(names)
  return names
end

---Records the present version, before any run of it.
function Versions:declare()
  if not self.files[self.id] then
    self.record:append { version = self.id, files = self.present }
  end
end

---Records that the runs so far stand for runs of the present version.
function Versions:keep()
  for id in pairs(self.used) do
    if differences(self, id)[1] and not is_kept(self, id) then
      self.record:append { keep = id, as = self.id }
    end
  end
end

---Records an outcome with its version. If a file changed meanwhile, it is of no one version, and
---no more runs may follow.
---@param outcome RunOutcome
---@param sync boolean
function Versions:append(outcome, sync)
  local changed = not self.lenient
    and watch.changed(self.watched, function(name)
      self.record:append { log = name }
    end)
  outcome.by = self.id
  if changed then
    local files = { [changed.name] = UNSTEADY }
    outcome.by = records.digest(files)
    self.record:append { version = outcome.by, files = files }
  end
  self.record:append(outcome, sync)
  if changed then
    local advice = "; if the runs write to it, name it without a folder, and each has its own"
    failure.raise("%s changed during the runs%s", changed.name, changed.shared and advice or "")
  end
end

return versions
