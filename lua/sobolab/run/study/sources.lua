-- The files that cases read or look for, which a fingerprint cannot see beforehand.
local contents = require "sobolab.base.contents"
local reader = require "sobolab.bind.reader"
local system = require "sobolab.bind.system"

local sources = {}

local ABSENT, EMPTY = "absent", "empty"

---The state of a file that a case made or removed itself, and so does not depend on.
sources.SCRATCH = "scratch"

---@type fun(path: string, state: string)?
local note
---@type table<string, string> the state of each file when this process first used it
local known = {}
---@type string[] the files that the present case was the first to read
local fresh = {}

---What must stay the same of a file. Those of /proc have no size, and so count as empty.
---@param path string
---@return string
function sources.state(path)
  if system.file_size(path) == 0 then
    return EMPTY
  end
  return contents.digest(path) or ABSENT
end

---@param path any
---@param mode? any as for io.open
local function use(path, mode)
  if not note or type(path) ~= "string" or not utf8.len(path) then
    return
  end
  local writes = type(mode) == "string" and mode:find("^[wa]")
  if writes and known[path] == ABSENT then
    note(path, sources.SCRATCH)
  end
  if writes or known[path] then
    known[path] = writes and sources.SCRATCH or known[path]
    return
  end
  known[path] = sources.SCRATCH -- first, since finding its state opens it
  known[path] = sources.state(path)
  note(path, known[path])
  table.insert(fresh, path)
end

---@param path any
local function read(path)
  use(path)
end

---@param path any
local function write(path)
  use(path, "w")
end

---@param module any
local function search(module)
  if type(module) ~= "string" or module:find("^sobolab%f[.\0]") then
    return
  end
  for template in package.path:gmatch("[^;]+") do
    local path = template:gsub("%?", { ["?"] = module:gsub("%.", "/") })
    use(path)
    if system.file_size(path) then
      return
    end
  end
end

---@param holder table
---@param key string
---@param before function
local function intercept(holder, key, before)
  local original = holder[key]
  rawset(holder, key, function(...)
    before(...)
    return original(...)
  end)
end

---From now on, tells `listener` when a file is first read or looked for, unless this process wrote
---it first. Only a worker calls this. The library itself reads through `io` and the reader alone.
---@param listener fun(path: string, state: string)
function sources.watch(listener)
  note = listener
  intercept(io, "open", use)
  intercept(io, "lines", read)
  intercept(io, "input", read)
  intercept(io, "output", write)
  intercept(_G, "dofile", read)
  intercept(_G, "loadfile", read)
  intercept(_G, "require", search)
  intercept(reader, "open", read)
  local tmpname = os.tmpname
  rawset(os, "tmpname", function()
    local path = tmpname()
    write(path)
    return path
  end)
end

---For a worker's own child, whose files are not the case's.
function sources.stop_watching()
  note = nil
end

---Call when a case ends: a file that it read and that is now gone was its own.
function sources.end_case()
  for _, path in ipairs(fresh) do
    if note and known[path] ~= ABSENT and not system.file_size(path) then
      note(path, sources.SCRATCH)
    end
  end
  fresh = {}
end

return sources
