-- The progress line on standard error: shown on a terminal, once work has lasted a moment.
local events = require "sobolab.bind.events"
local output = require "sobolab.base.output"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local progress = { enabled = true }

local DELAY, PERIOD = 0.5, 0.1
local drawn_at = 0

---Removes the line, so that something else can be printed.
local function erase()
  output.erase_status()
end

local Stage = {}

function Stage.__close(stage)
  for position = #stage.stages, 1, -1 do
    if stage.stages[position] == stage then
      table.remove(stage.stages, position)
    end
  end
  if not stage.stages[1] and progress.enabled then
    erase()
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
  if now - drawn_at < PERIOD then
    return
  end
  drawn_at = now
  local width = text.terminal_width(2)
  if not (width and system.in_foreground(2)) then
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
  output.show_status(text.cut(text.safe(line), width - 1))
end

return progress
