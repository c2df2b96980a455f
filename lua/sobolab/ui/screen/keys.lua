-- One table of keys gives the actions, the footer and the help.
local lists = require "sobolab.base.lists"
local pane = require "sobolab.ui.screen.pane"

local keys = {}

---@class Binding its list part names the keys, as src/term/screen.c does
---@field help string a few words for the list of keys
---@field action fun(app: App, which: integer) `which` is the key's position in the list
---@field footer? string|fun(app: App): string? a word for the footer
---@field short? string how to write the keys in the footer, if not as the first
---@field shown? string how to write the keys, if not by their names
---@field refusal? fun(app: App): string? why it does nothing now; it is then not listed

local SYMBOLS = { up = "↑", down = "↓", left = "←", right = "→" }

local function spelling(binding)
  local names = {}
  for position, name in ipairs(binding) do
    names[position] = SYMBOLS[name] or name
  end
  return binding.shown or table.concat(names, " ")
end

local function for_panels(app)
  return #app.slots == 1 and "" or nil
end

---The keys of every app. An app's own come first, and so may replace these.
---@type Binding[]
keys.standard = {
  {
    "1",
    "2",
    "3",
    "4",
    "5",
    "6",
    "7",
    "8",
    "9",
    shown = "1-9",
    help = "enlarge a panel, and back",
    refusal = for_panels,
    action = function(app, which)
      app:enlarge(app.enlarged ~= which and which or nil)
    end,
  },
  {
    "0",
    "esc",
    help = "show all panels",
    refusal = function(app)
      return not app.enlarged and "" or nil
    end,
    action = function(app)
      app:enlarge(nil)
    end,
  },
  {
    "tab",
    "shift-tab",
    shown = "tab",
    help = "the next panels",
    refusal = function(app)
      return app.pages == 1 and not (app.enlarged and app.slots[2]) and "" or nil
    end,
    footer = function(app)
      return app.pages > 1 and "more" or nil
    end,
    action = function(app, which)
      app:turn_page(which == 1 and 1 or -1)
    end,
  },
  {
    "b",
    help = "braille, blocks or ASCII",
    action = function(app)
      app:next_glyphs()
    end,
  },
  {
    "ctrl-l",
    help = "repaint; ctrl-z suspends",
    action = function(app)
      app.afresh = true
    end,
  },
  {
    "?",
    help = "this help",
    footer = "help",
    action = function(app)
      app:show_help()
    end,
  },
  {
    "q",
    help = "leave",
    footer = "quit",
    action = function(app)
      app:quit()
    end,
  },
}

---@param bindings Binding[]
---@param key string
---@return Binding?
---@return integer? which
function keys.find(bindings, key)
  for _, binding in ipairs(bindings) do
    for which, name in ipairs(binding) do
      if name == key then
        return binding, which
      end
    end
  end
end

---The app's own bindings, then the standard ones that they leave.
---@param own Binding[]
---@return Binding[]
function keys.with_standard(own)
  local all = lists.copy(own)
  for _, binding in ipairs(keys.standard) do
    all[#all + 1] = not keys.find(own, binding[1]) and binding or nil
  end
  return all
end

local function works(binding, app)
  return not (binding.refusal and binding.refusal(app))
end

---@param bindings Binding[]
---@param app App
---@return string[][] rows the keys that work, and what they do
function keys.help(bindings, app)
  local rows = {}
  for _, binding in ipairs(bindings) do
    if works(binding, app) then
      rows[#rows + 1] = { spelling(binding), binding.help }
    end
  end
  return rows
end

---Draws as many entries as fit, always with the last three.
---@param row Pane
---@param bindings Binding[]
---@param app App
---@return {area: Pane, key: string}[] buttons
function keys.draw_footer(row, bindings, app)
  local entries, width, buttons = {}, 0, {}
  for _, binding in ipairs(bindings) do
    local word = works(binding, app) and binding.footer
    if type(word) == "function" then
      word = word(app)
    end
    if word then
      local spans = { { binding.short or spelling(binding):match("%S+"), "accent" }, " " .. word }
      entries[#entries + 1] = { spans = spans, key = binding[1], width = pane.measure(spans) }
      width = width + entries[#entries].width + 2
    end
  end
  while width > row.width and #entries > 3 do
    width = width - table.remove(entries, #entries - 3).width - 2
  end
  local x = 1
  for position, entry in ipairs(entries) do
    buttons[position] = { area = row:part(x, 0, entry.width, 1), key = entry.key }
    x = row:write(x, 0, entry.spans) + 2
  end
  return buttons
end

return keys
