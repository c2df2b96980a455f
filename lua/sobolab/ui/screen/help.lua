-- The dialog behind `?`: what the panels in view mean, and the keys that work.
local clamp = require "sobolab.base.clamp"
local lists = require "sobolab.base.lists"
local pane = require "sobolab.ui.screen.pane"
local text = require "sobolab.base.text"

---@alias Topic {title: Spans, about: string}

local READABLE = 76 -- cells
local STEPS = { up = -1, k = -1, ["wheel-up"] = -1, down = 1, j = 1, ["wheel-down"] = 1 }
local PAGES = { pgup = -1, pgdn = 1, space = 1, ["?"] = 1 }

---@param topics Topic[]
---@param width integer
---@return Spans[]
local function explanations(topics, width)
  local lines = {}
  for _, topic in ipairs(topics) do
    table.insert(lines, { { pane.plain(topic.title), "strong" } })
    for paragraph in topic.about:gmatch("[^\n]+") do
      lists.extend(lines, text.wrap(text.safe(paragraph), width))
    end
    table.insert(lines, "")
  end
  return lines
end

---@param rows string[][]
---@return integer keys the width of the widest
---@return integer words likewise
local function widths(rows)
  local keys, words = 0, 0
  for _, row in ipairs(rows) do
    keys, words = math.max(keys, pane.measure(row[1])), math.max(words, pane.measure(row[2]))
  end
  return keys, words
end

---@param rows string[][]
---@param columns integer
---@return Spans[]
local function key_lines(rows, columns)
  local lines, height, keys, words = {}, math.ceil(#rows / columns), widths(rows)
  for position, row in ipairs(rows) do
    local line = (position - 1) % height + 1
    lines[line] = lists.concat(lines[line], {
      { text.pad(row[1], keys + (position > height and 1 or 0), true), "accent" },
      "  " .. text.pad(row[2], words),
    })
  end
  return lines
end

---@param rows string[][] the keys, and what they do
---@param topics Topic[]
---@param title? string
---@return Dialog
return function(rows, topics, title)
  local dialog, top, room, hidden = {}, 0, 1, 0
  local keys, words = widths(rows)
  title = title or topics[1] and "What this shows, and the keys" or "Keys"
  local column = keys + words + 3

  ---@param key string
  ---@return boolean is_over
  function dialog.press(key)
    local step = STEPS[key] or PAGES[key] and PAGES[key] * room
    if not step or hidden == 0 or PAGES[key] == 1 and top == hidden then
      return true
    end
    top = clamp(top + step, 0, hidden)
    return false
  end

  ---@param whole Pane
  function dialog.draw(whole)
    local is_long = topics[1] or #rows > whole.height - 4
    local columns = is_long and whole.width >= 2 * column + 3 and 2 or 1
    local width = math.max(columns * column - 1, topics[1] and READABLE or 0)
    local lines = explanations(topics, math.min(width, whole.width - 4))
    lines[#lines] = rows[1] and lines[#lines] or nil
    lists.extend(lines, key_lines(rows, columns))
    room = math.min(#lines, whole.height - 4)
    hidden = #lines - room
    top = math.min(top, hidden)
    local note = top < hidden and "space shows more, esc closes"
      or hidden > 0 and "↑ goes back, esc closes"
      or "any key closes"
    local inside = whole:window(width + 4, room + 2, title, { { note, "muted" } })
    for y = 1, room do
      inside:write(0, y - 1, lines[top + y])
    end
  end

  return dialog
end
