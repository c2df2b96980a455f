-- The progress line on standard error: shown on a terminal, once work has lasted a moment.
local events = require "sobolab.bind.events"
local text = require "sobolab.text"

local progress = { enabled = true }

local DELAY, PERIOD = 0.5, 0.1
local drawn_at

---Removes the line, so that something else can be printed.
function progress.erase()
  if drawn_at then
    io.stderr:write("\r\27[K")
    drawn_at = nil
  end
end

local Stage = {}

function Stage.__close(stage)
  for position = #stage.stages, 1, -1 do
    if stage.stages[position] == stage then
      table.remove(stage.stages, position)
    end
  end
  if not stage.stages[1] then
    progress.erase()
  end
end

---@param stages table[]
---@param label string
---@return table stage
function progress.begin(stages, label)
  local stage = { label = label, fraction = 0, started = events.now(), stages = stages }
  stages[#stages + 1] = stage
  return setmetatable(stage, Stage)
end

---@param stages table[] outermost first
function progress.draw(stages)
  local outer, now = stages[1], events.now()
  if not (outer and progress.enabled) or now - outer.started < DELAY then
    return
  end
  local width = now - (drawn_at or 0) >= PERIOD and text.terminal_width(2)
  if not width then
    return
  end
  local elapsed, fraction = now - outer.started, math.min(outer.fraction, 1)
  local line = outer.label .. "  " .. text.duration(elapsed)
  if fraction > 0 then
    local bar = text.bar(fraction, 1, 20)
    local left = text.duration(elapsed * (1 - fraction) / fraction)
    line = ("%s  %s %3.0f%%  %s left"):format(outer.label, bar, 100 * fraction, left)
  end
  if #stages > 1 then
    line = line .. "  (" .. stages[#stages].label .. ")"
  end
  io.stderr:write("\r", text.cut(text.safe(line), width - 1), "\27[K")
  drawn_at = now
end

return progress
