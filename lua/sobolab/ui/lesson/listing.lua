-- A step's words and its Lua, as rows of coloured spans.
local lesson = require "sobolab.ui.lesson"
local public = require("sobolab.base.environment").public
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local listing = {}

local PENS = { public = "blue", string = "green", keyword = "pink" }
for role, color in pairs(PENS) do
  PENS[role] = { color = style.rgb(color, "screen") }
end

local PEN_OF = {}
for word in
  ("and do else elseif end for function if in local not or return then while"):gmatch("%a+")
do
  PEN_OF[word] = PENS.keyword
end
for _, name in ipairs(getmetatable(public).names) do
  PEN_OF[name] = PENS.public
end

---The step's paragraphs, wrapped. What stands between backticks is coloured as a knob is.
---@param step Step
---@param width integer
---@param spaced boolean with a blank row between paragraphs
---@return Spans[]
function listing.words(step, width, spaced)
  local rows = {}
  for _, paragraph in ipairs(spaced and step.text or { table.concat(step.text, " ") }) do
    local quoted = false
    rows[#rows + 1] = rows[1] and ""
    for _, line in ipairs(text.wrap(text.safe(paragraph), width)) do
      local spans = {}
      for words, tick in line:gmatch("([^`]*)(`?)") do
        spans[#spans + 1] = { words, quoted and "warning" or nil }
        quoted = quoted ~= (tick == "`")
      end
      rows[#rows + 1] = spans
    end
  end
  return rows
end

local function next_token(rest, knobs, after_dot)
  local word = rest:match("^[%w_]+")
  if word then
    return word, not after_dot and (knobs[word] and "warning" or PEN_OF[word]) or nil
  elseif rest:find("^%-%-") then
    return rest, "muted"
  end
  local quoted = rest:match('^%b""') or rest:match("^%b''")
  return quoted or rest:match(utf8.charpattern), quoted and PENS.string
end

---The step's script. A line that is too long goes on in the next row.
---@param step Step
---@param width integer
---@return Spans[]
function listing.code(step, width)
  local rows, knobs = {}, {}
  for _, knob in ipairs(step.knobs) do
    knobs[knob.name] = true
  end
  for line in (lesson.script(step) .. "\n"):gmatch("(.-)\n") do
    local rest, used, last = text.safe(line), 0, nil
    rows[#rows + 1] = {}
    while rest ~= "" do
      local token, pen = next_token(rest, knobs, last == "." or last == ":")
      if used > 0 and used + text.width(token) > width then
        rows[#rows + 1], used = { "    " }, 4
      end
      local row = rows[#rows]
      if not pen and type(row[#row]) == "string" then
        row[#row] = row[#row] .. token
      else
        row[#row + 1] = pen and { token, pen } or token
      end
      rest, used, last = rest:sub(#token + 1), used + text.width(token), token
    end
  end
  return rows
end

return listing
