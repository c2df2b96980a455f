-- What takes the keys for a moment: a line editor, a picker and an alert. A dialog has
-- `draw(whole)` and `press(key, x, y)`, which returns true when the dialog is over.
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local pane = require "sobolab.ui.screen.pane"
local text = require "sobolab.base.text"

local dialogs = {}

---@alias Dialog {draw: fun(whole: Pane), press: function, passes_keys?: boolean, footer?: Spans}

local function characters_of(line)
  local characters = {}
  for character in line:gmatch(utf8.charpattern) do
    characters[#characters + 1] = character
  end
  return characters
end

local function printable(key)
  return key == "space" and " " or utf8.len(key) == 1 and key or nil
end

local function word_start(characters, cursor)
  return #characters_of(table.concat(characters, "", 1, cursor):match("^(.-)[%w_.]*[^%w_.]*$"))
end

-- For each key, the new cursor and the characters that it removes; the cursor counts those before.
local EDITS = {
  left = function(_, cursor)
    return cursor - 1
  end,
  right = function(_, cursor)
    return cursor + 1
  end,
  home = function()
    return 0
  end,
  ["end"] = function(characters)
    return #characters
  end,
  backspace = function(_, cursor)
    return cursor - 1, math.min(cursor, 1)
  end,
  delete = function(_, cursor)
    return cursor, 1
  end,
  ["ctrl-u"] = function(_, cursor)
    return 0, cursor
  end,
  ["ctrl-k"] = function(characters, cursor)
    return cursor, #characters - cursor
  end,
  ["ctrl-w"] = function(characters, cursor)
    return word_start(characters, cursor), cursor - word_start(characters, cursor)
  end,
}
for alias, key in pairs { a = "home", e = "end", b = "left", f = "right", d = "delete" } do
  EDITS["ctrl-" .. alias] = EDITS[key]
end

---A line editor. If `accept` raises an error, the message is shown and the editing goes on.
---@param options {title: string, text?: string, hint?: string, accept: fun(line: string)}
---@return Dialog
function dialogs.editor(options)
  local characters, dialog, problem = characters_of(options.text or ""), {}, nil
  local cursor = #characters
  dialog.footer = { { "enter", "accent" }, " accept  ", { "esc", "accent" }, " cancel" }

  function dialog.press(key)
    problem = nil
    if key == "enter" then
      local accepted, caught = failure.try(options.accept, table.concat(characters))
      problem = not accepted and caught.message:gsub("^[^\n:]+:%d+: ", "") or nil
      return accepted
    elseif printable(key) then
      cursor = cursor + 1
      table.insert(characters, cursor, printable(key))
    elseif EDITS[key] then
      local moved, removed = EDITS[key](characters, cursor)
      cursor = clamp(moved, 0, #characters)
      table.move(characters, cursor + 1 + (removed or 0), #characters + (removed or 0), cursor + 1)
    end
    return key == "esc"
  end

  function dialog.draw(whole)
    local inside = whole:window(76, 6, options.title)
    local first, used = cursor + 1, 4
    while first > 1 and used + pane.measure(characters[first - 1]) < inside.width do
      first, used = first - 1, used + pane.measure(characters[first - 1])
    end
    inside:write(0, 0, {
      { "> ", "accent" },
      table.concat(characters, "", first, cursor),
      { characters[cursor + 1] or " ", "selected" },
      table.concat(characters, "", cursor + 2),
    })
    inside:paragraphs(
      problem and 1 or 2,
      problem or options.hint or "",
      problem and "bad" or "muted"
    )
  end

  return dialog
end

---A list to choose from. Typing narrows it, and so j and k move only before anything is typed and
---where no choice starts with them.
---@param options {title: string, choices: {name: string, about?: string}[], current?: string,
---accept: fun(choice: table)}
---@return Dialog
function dialogs.picker(options)
  local dialog, typed, shown, at, top, list = {}, "", options.choices, 1, 0, nil
  local width, initials = 0, {}
  for position, choice in ipairs(options.choices) do
    at = choice.name == options.current and position or at
    width, initials[choice.name:sub(1, 1)] = math.max(width, pane.measure(choice.name)), true
  end

  local function narrow(wanted)
    local matching = {}
    for _, anywhere in ipairs { false, true } do
      for _, choice in ipairs(options.choices) do
        local found = choice.name:lower():find(wanted:lower(), 1, true)
        matching[#matching + 1] = found and found > 1 == anywhere and choice or nil
      end
    end
    typed, shown, at = wanted, matching, 1
  end

  function dialog.press(key, x, y)
    local vi = typed == "" and not initials[key] and ({ j = "down", k = "up" })[key]
    local step = ({ up = -1, down = 1, pgup = -10, pgdn = 10, tab = 1 })[vi or key:gsub(
      "^wheel%-",
      ""
    )]
    if key == "click" then
      at = list and list:holds(x, y) and top + y - list.y + 1 or 0
    end
    if (key == "enter" or key == "click") and shown[at] then
      options.accept(shown[at])
      return true
    elseif step then
      at = math.max(math.min(at + step, #shown), 1)
    elseif printable(key) or key == "backspace" then
      narrow(
        key == "backspace" and typed:sub(1, (utf8.offset(typed, -1) or 1) - 1)
          or typed .. printable(key)
      )
    end
    return key == "esc" or key == "click"
  end

  function dialog.draw(whole)
    local note = { typed == "" and { "type to narrow", "muted" } or { typed, "accent" } }
    list = whole:window(70, #options.choices + 2, options.title, note)
    top = math.max(math.min(top, at - 1), at - list.height)
    for row = 1, math.min(#shown - top, list.height) do
      local choice, here = shown[top + row], top + row == at
      local name = text.pad(text.safe(choice.name), width + 1)
      list:write(0, row - 1, {
        { here and "▸" or " ", "accent" },
        { " " .. name, here and "selected" or "plain" },
        { "  " .. (choice.about or ""), "muted" },
      })
    end
    if not shown[1] then
      list:notice("nothing matches")
    end
  end

  return dialog
end

---A message that any key dismisses. That key then has its usual meaning too.
---@param title string
---@param message string
---@return Dialog
function dialogs.alert(title, message)
  local dialog = { passes_keys = true }

  function dialog.press()
    return true
  end

  function dialog.draw(whole)
    local height = #text.wrap(text.safe(message), math.min(72, whole.width) - 4) + 2
    whole:window(72, height, { { title, "bad" } }):paragraphs(0, (message:gsub("\n", " ")))
  end

  return dialog
end

return dialogs
