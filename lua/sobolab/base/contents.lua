-- Comparing what files hold, without holding it all.
local digest = require "sobolab.bind.digest"
local system = require "sobolab.bind.system"

local contents = {}

local PIECE = 1 << 20 -- bytes; records hold these digests, so it must not change

---@param path string
---@return file*? file nil unless it is a regular file that can be read
local function open(path)
  return system.file_size(path) and io.open(path, "rb") or nil
end

---@param path string
---@param length? integer only so many bytes from its start
---@return string? digest nil unless it is a regular file that can be read
function contents.digest(path, length)
  local file <close> = open(path)
  if not file then
    return nil
  end
  local state, left = 0, length or math.maxinteger
  while left > 0 do
    local piece = file:read(math.min(left, PIECE))
    if not piece then
      break
    end
    state, left = digest.add(state, piece), left - #piece
  end
  return ("%016x"):format(state)
end

---@param path string
---@param length integer
---@return string bytes its first; none if it cannot be read
function contents.head(path, length)
  local file <close> = open(path)
  return file and file:read(length) or ""
end

return contents
