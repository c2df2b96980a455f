-- Errors. An ordinary failure is a string: one line that names the cause and the place. A wrong
-- call of a command and an interrupt are objects, since they end with other exit statuses.
local extensions = require "sobolab.base.extensions"
local system = require "sobolab.bind.system"

local failure = {}

local Failure = { __name = "failure" }

function Failure.__tostring(self)
  return self.message
end

local last_raised

---Raises an ordinary failure.
---@param format string as for string.format
---@param ... any
function failure.raise(format, ...)
  last_raised = format:format(...)
  error(last_raised, 0)
end

---Whether an error just caught is an ordinary failure, and so was worded for the user. A fault in
---the library and a lack of memory are strings too, but did not come from `raise`.
---@param caught any
---@return boolean
function failure.is_ordinary(caught)
  return caught ~= nil and caught == last_raised
end

---Raises a wrong or ambiguous call, which exits with status 2.
---@param format string
---@param ... any
function failure.usage(format, ...)
  error(setmetatable({ kind = "usage", status = 2, message = format:format(...) }, Failure))
end

---Ends a script that has nothing more to do, with status 0.
function failure.stop()
  error(setmetatable({ kind = "stop", status = 0, message = "stopped" }, Failure))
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

---Whether an error tells nothing about the work itself: an interrupt, or a lack of memory. Code
---that catches errors to reword them or to try another way passes these on.
---@param caught any
---@return boolean
function failure.is_external(caught)
  return failure.is_interrupt(caught)
    or type(caught) == "string" and caught:find("not enough memory$") ~= nil
end

local library = "@" .. system.root .. "/lua/"

local function describe(caught)
  local meta = debug.getmetatable(caught)
  if type(caught) == "table" and not (meta and meta.__tostring) then
    return require("sobolab.base.pretty").format(caught, 200)
  end
  return extensions.find("Failure", "add_hint")(tostring(caught))
end

---The message handler for xpcall: places an error at the user's line instead of the library's.
---@param caught any
---@return {kind: string, status: integer, message: string, partial: any}
function failure.locate(caught)
  if getmetatable(caught) == Failure then
    return caught
  end
  local message = describe(caught)
  if os.getenv("SOBOLAB_TRACE") then
    message = debug.traceback(message, 2)
  end
  message = message:gsub("^[^\n:]*/lua/sobolab/[%w_/]+%.lua:%d+: ", "")
  for level = 2, 400 do
    local frame = debug.getinfo(level, "Sl")
    if not frame or message:find("^[^\n:]+:%d+: ") then
      break
    elseif frame.currentline > 0 and frame.source:sub(1, #library) ~= library then
      message = ("%s:%d: %s"):format(frame.short_src, frame.currentline, message)
    end
  end
  return setmetatable({ kind = "error", status = 1, message = message }, Failure)
end

local function settle(finished, ...)
  if finished then
    return true, ...
  end
  return false, failure.locate((...)) -- Lua calls no handler when memory has run out
end

---Calls `work`, and gives true and its results, or false and what failure.locate gives.
---@param work function
---@param ... any
---@return boolean finished
---@return any ...
function failure.try(work, ...)
  return settle(xpcall(work, failure.locate, ...))
end

return failure
