-- The files that cases read, which a fingerprint cannot see beforehand.
local digest = require "sobolab.bind.digest"
local public = require("sobolab.base.environment").public
local system = require "sobolab.bind.system"

local sources = {}

local open = io.open

---The digest of a file; nil if there is none, or it is empty or a device.
---@param path string
---@return string?
function sources.digest(path)
  local file <close> = (system.file_size(path) or 0) > 0 and open(path, "rb") or nil
  if not file then
    return nil
  end
  local state = 0
  for bytes in file:lines(1 << 20) do
    state = digest.add(state, bytes)
  end
  return ("%016x"):format(state)
end

local function intercept(holder, key, before)
  local original = holder[key]
  rawset(holder, key, function(...)
    before(...)
    return original(...)
  end)
end

---From now on, calls `note(path, digest)` when a file is first read, unless this process wrote it
---first. Only a worker calls this.
---@param note fun(path: string, digest: string)
function sources.watch(note)
  local known = {}
  local function use(path, mode)
    if type(path) == "string" and not known[path] then
      known[path] = true
      local found = not (type(mode) == "string" and mode:find("^[wa]")) and sources.digest(path)
      if found and utf8.len(path) then
        note(path, found)
      end
    end
  end
  local function read(path)
    use(path)
  end
  intercept(io, "open", use)
  intercept(io, "lines", read)
  intercept(io, "input", read)
  intercept(_G, "dofile", read)
  intercept(_G, "loadfile", read)
  intercept(public.data, "read", read)
  intercept(_G, "require", function(module)
    if type(module) == "string" and not module:find("^sobolab%f[.\0]") then
      read((package.searchpath(module, package.path)))
    end
  end)
end

return sources
