-- The keys that choose the inputs of the plots.
local lists = require "sobolab.base.lists"

local choosing = {}

---@param names string[]
---@param name any one of them; after anything else comes the first
---@param which integer 1 for the next, and 2 for the one before
---@return string?
function choosing.after(names, name, which)
  local at = lists.find(names, name) or 0
  return names[1] and names[(at - 1 + (which == 1 and 1 or -1)) % #names + 1]
end

---@type Binding
choosing.input = {
  "n",
  "N",
  help = "the next input, and back",
  footer = "input",
  action = function(app, which)
    local state = app.state ---@type Exploration
    state.input = choosing.after(state:inputs(), (state:pair()), which)
  end,
}

---@type Binding
choosing.partner = {
  "p",
  "P",
  help = "its next partner, and back",
  footer = "partner",
  action = function(app, which)
    local state = app.state ---@type Exploration
    local input, partner = state:pair()
    local others = lists.filter(state:inputs(), function(name)
      return name ~= input
    end)
    state.partner = choosing.after(others, partner, which)
  end,
}

return choosing
