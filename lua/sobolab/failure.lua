-- Errors. An ordinary failure is a string: one line that names the cause and the place. A wrong
-- call of a command and an interrupt are objects, since they end with other exit statuses.
local system = require "sobolab.bind.system"

local failure = {}

local Failure = { __name = "failure" }

function Failure.__tostring(self)
  return self.message
end

---Raises an ordinary failure.
---@param format string as for string.format
---@param ... any
function failure.raise(format, ...)
  error(format:format(...), 0)
end

---Raises a wrong or ambiguous call, which exits with status 2.
---@param format string
---@param ... any
function failure.usage(format, ...)
  error(setmetatable({ kind = "usage", status = 2, message = format:format(...) }, Failure))
end

---Raises an interrupt.
---@param signal integer
---@param partial? any what the work had found so far
function failure.interrupt(signal, partial)
  local fields = { kind = "interrupt", status = 128 + signal, message = "interrupted" }
  fields.signal, fields.partial = signal, partial
  error(setmetatable(fields, Failure))
end

---@param caught any what pcall caught
---@return boolean
function failure.is_interrupt(caught)
  return getmetatable(caught) == Failure and caught.kind == "interrupt"
end

local library = "@" .. system.root .. "/lua/"

---The message handler for xpcall: places an error at the user's line instead of the library's.
---@param caught any
---@return {kind: string, status: integer, message: string, partial: any}
function failure.locate(caught)
  if getmetatable(caught) == Failure then
    return caught
  end
  local message = tostring(caught)
  if os.getenv("SOBOLAB_TRACE") then
    message = debug.traceback(message, 2)
  end
  message = message:gsub("^[^\n:]*/sobolab/[%w_/]+%.lua:%d+: ", "")
  for level = 2, 200 do
    local frame = debug.getinfo(level, "Sl")
    if not frame or message:find("^[^\n:]+:%d+: ") then
      break
    elseif frame.currentline > 0 and frame.source:sub(1, #library) ~= library then
      message = ("%s:%d: %s"):format(frame.short_src, frame.currentline, message)
    end
  end
  return setmetatable({ kind = "error", status = 1, message = message }, Failure)
end

return failure
