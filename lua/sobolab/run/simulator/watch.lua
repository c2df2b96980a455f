-- Noticing that a program's files change. It costs one `stat` a file until one does.
local contents = require "sobolab.base.contents"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local watch = {}

---@class WatchedFile: NamedFile
---@field stamp? string nil while it is absent
---@field size integer
---@field head string
---@field digest? string nil while it is absent, and for a log
---@field is_log? boolean the runs append to it

local HEAD = 4096 -- bytes; a log may be long, so only its start is compared

---@param file WatchedFile
local function look(file)
  file.stamp, file.size = select(2, system.file_stamp(file.path)), system.file_size(file.path) or 0
  file.head = file.shared and contents.head(file.path, HEAD) or ""
  file.digest = not file.is_log and contents.digest(file.path, file.size) or nil
end

---@param file WatchedFile
---@return boolean
local function is_touched(file)
  return select(2, system.file_stamp(file.path)) ~= file.stamp
end

---@param files NamedFile[]
---@return WatchedFile[]
function watch.new(files)
  local watched = {}
  for position, file in ipairs(files) do
    local name = text.safe(file.name)
    watched[position] = { name = name, path = file.path, shared = file.shared, size = 0, head = "" }
  end
  return watched
end

---@param files WatchedFile[]
---@param logs table<string, true> the names of those that runs have appended to
---@return table<string, string> digests of the others, by name
function watch.digests(files, logs)
  local digests = {}
  for _, file in ipairs(files) do
    file.is_log = file.shared and logs[file.name]
    if is_touched(file) then
      look(file)
    end
    digests[file.name] = not file.is_log and file.digest or nil
  end
  return digests
end

---@param file WatchedFile
---@return "same"|"appended"|"changed"
local function compare(file)
  local size, head, digest = file.size, file.head, file.digest
  look(file)
  if file.is_log then
    return file.size >= size and file.head:sub(1, #head) == head and "same" or "changed"
  elseif file.digest == digest then
    return "same"
  elseif file.shared and (not digest or contents.digest(file.path, size) == digest) then
    return "appended"
  end
  return "changed"
end

---@param files WatchedFile[]
---@param on_log fun(name: string) hears of a shared file that turns out to be a log
---@return WatchedFile? file one that has changed since the last look
function watch.changed(files, on_log)
  for _, file in ipairs(files) do
    local change = is_touched(file) and compare(file)
    if change == "changed" then
      return file
    elseif change == "appended" then
      file.is_log = true
      on_log(file.name)
    end
  end
end

return watch
