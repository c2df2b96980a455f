-- What the panels that are lists share: keys that move, and a window that follows.
local clamp = require "sobolab.base.clamp"
local text = require "sobolab.base.text"

local listing = {}

local STEPS = { -1, 1, -1, 1, -1, 1, -10, 10, -math.huge, math.huge }

---@param noun string what the list holds
---@param place fun(state: Exploration): integer?, integer the cursor's place, and the list's length
---@param go fun(state: Exploration, place: integer)
---@return Binding
function listing.keys(noun, place, go)
  local names = { "up", "down", "k", "j", "wheel-up", "wheel-down", "pgup", "pgdn", "home", "end" }
  local binding = { shown = "↑↓ k j", help = "select the next " .. noun, footer = noun }
  ---@param app App
  ---@param which integer
  function binding.action(app, which)
    local at, count = place(app.state)
    if count > 0 then
      go(app.state, math.floor(clamp((at or 0) + STEPS[which], 1, count)))
    end
  end
  return table.move(names, 1, #names, 1, binding)
end

---Keeps the cursor in sight, and says on the border if the list is longer.
---@param view {top?: integer} the panel's own
---@param at? integer
---@param count integer
---@param room integer
---@param outer? Pane
---@return integer first
---@return integer last
function listing.window(view, at, count, room, outer)
  local top = view.top or 0
  top = at and math.max(math.min(top, at - 1), at - room) or top
  view.top = math.max(math.min(top, count - room), 0)
  local first, last = view.top + 1, math.min(view.top + room, count)
  if outer and count > room then
    local shown = ("%s-%s of %s"):format(text.count(first), text.count(last), text.count(count))
    outer:note { { shown, "muted" } }
  end
  return first, last
end

---@param is_selected boolean
---@return {[1]: string, [2]: string}
function listing.pointer(is_selected)
  return { is_selected and "▸" or " ", "accent" }
end

---@param names string[]
---@return integer cells of the widest
function listing.widest(names)
  local width = 0
  for _, name in ipairs(names) do
    width = math.max(width, text.width(text.safe(name)))
  end
  return width
end

---Why a panel has nothing to show.
---@param state Exploration
---@param otherwise string for when there is an analysis
---@return string
function listing.absence(state, otherwise)
  local found, _, problem = state:analysis()
  return found and otherwise or problem and "not analysed" or "fitting"
end

return listing
