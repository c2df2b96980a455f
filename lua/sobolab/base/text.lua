-- Text for a terminal: safe strings, widths, numbers, bars and aligned tables.
local system = require "sobolab.bind.system"

local text = {}

---Whether the locale can show characters beyond ASCII.
text.unicode = system.cell_width(0x2588) == 1

---The size of the terminal on a descriptor; nil if it is none, or cannot move its cursor.
---@param descriptor integer 1 or 2
---@return integer? columns
---@return integer? rows
function text.terminal_width(descriptor)
  if (os.getenv("TERM") or "dumb") == "dumb" then
    return nil
  end
  return system.terminal_size(descriptor)
end

local STYLES = { bold = 1, dim = 2, red = 31, green = 32, cyan = 36 }

---Text in a style, if the descriptor is a terminal and NO_COLOR is not set.
---@param safe string
---@param style "bold"|"dim"|"red"|"green"|"cyan"
---@param descriptor integer 1 or 2
---@return string
function text.styled(safe, style, descriptor)
  local plain = (os.getenv("NO_COLOR") or "") ~= "" or not text.terminal_width(descriptor)
  return plain and safe or ("\27[%dm%s\27[0m"):format(STYLES[style], safe)
end

local function is_control(code)
  return code < 0x20
    or code >= 0x7f and code < 0xa0
    or code >= 0x2028 and code <= 0x202e
    or code >= 0x2066 and code <= 0x2069
end

---A user's text with control characters and broken bytes spelt out, so that it stays text.
---@param value any
---@return string
function text.safe(value)
  local raw = tostring(value)
  if not raw:find("[^ -~]") then
    return raw
  end
  return (
    raw:gsub("[^ -~][\x80-\xbf]*", function(character)
      if utf8.len(character) == 1 and not is_control(utf8.codepoint(character)) then
        return character
      end
      return (
        character:gsub(".", function(byte)
          return ("\\x%02x"):format(byte:byte())
        end)
      )
    end)
  )
end

local function cells(code)
  local width = system.cell_width(code)
  return width < 0 and 1 or width
end

---The cells that safe text takes, styles aside.
---@param safe string
---@return integer
function text.width(safe)
  if not safe:find("[^ -~]") then
    return #safe
  end
  local width = 0
  for _, code in utf8.codes((safe:gsub("\27%[[%d;]*m", ""))) do
    width = width + cells(code)
  end
  return width
end

---Safe, unstyled text cut to a width, with a mark where it was cut.
---@param safe string
---@param width integer
---@return string
function text.cut(safe, width)
  if text.width(safe) <= width then
    return safe
  end
  local used = 1
  for position, code in utf8.codes(safe) do
    used = used + cells(code)
    if used > width then
      return width < 1 and "" or safe:sub(1, position - 1) .. (text.unicode and "…" or "~")
    end
  end
end

---@param safe string
---@param width integer
---@param right? boolean align to the right
---@return string
function text.pad(safe, width, right)
  local spaces = (" "):rep(width - text.width(safe))
  return right and spaces .. safe or safe .. spaces
end

---Breaks safe text into lines at spaces.
---@param safe string
---@param width integer
---@return string[]
function text.wrap(safe, width)
  local lines = {}
  for word in safe:gmatch("[^ ]+") do
    local last = lines[#lines]
    if last and text.width(last) + 1 + text.width(word) <= width then
      lines[#lines] = last .. " " .. word
    else
      lines[#lines + 1] = word
    end
  end
  return lines
end

---Adds any text to `lines`, wrapped to the right of a label.
---@param lines string[]
---@param label string ASCII
---@param sentence string
---@param width integer
function text.add_wrapped(lines, label, sentence, width)
  for position, line in ipairs(text.wrap(text.safe(sentence), width - #label)) do
    lines[#lines + 1] = (position == 1 and label or (" "):rep(#label)) .. line
  end
end

---@param value number
---@param digits? integer significant digits, 4 by default
---@return string
function text.number(value, digits)
  if value ~= value then
    return "nan"
  elseif value == math.floor(value) and math.abs(value) < 1e9 then
    return ("%.0f"):format(value + 0.0 == 0 and 0 or value)
  end
  return (("%." .. (digits or 4) .. "g"):format(value):gsub("e%+?(%-?)0*", "e%1"))
end

---A number that reads back as itself: 15 digits if they do, or else 17.
---@param value number
---@return string
function text.exact_number(value)
  local short = ("%.15g"):format(value)
  return tonumber(short) == value and short or ("%.17g"):format(value)
end

---A count with thousands separators, and with its noun if one is given.
---@param count integer
---@param noun? string singular
---@return string
function text.count(count, noun)
  local digits = ("%.0f"):format(count):reverse()
  digits = digits:gsub("%d%d%d", "%0,"):reverse():gsub("^(%-?),", "%1")
  return noun and ("%s %s%s"):format(digits, noun, count == 1 and "" or "s") or digits
end

---@param seconds number
---@return string
function text.duration(seconds)
  if seconds < 90 then
    return ("%.0f s"):format(seconds)
  end
  return seconds < 5400 and ("%.0f min"):format(seconds / 60) or ("%.1f h"):format(seconds / 3600)
end

---"a, b and c", with "N more" past `most` words.
---@param words string[]
---@param most? integer
---@return string
function text.join(words, most)
  if #words > (most or #words) + 1 then
    return ("%s and %d more"):format(table.concat(words, ", ", 1, most), #words - most)
  elseif #words < 2 then
    return words[1] or ""
  end
  return table.concat(words, ", ", 1, #words - 1) .. " and " .. words[#words]
end

---A bar that is solid up to `solid` and shaded up to `shaded`, both from 0 to 1.
---@param solid number
---@param shaded number
---@param width integer
---@return string
function text.bar(solid, shaded, width)
  local function length(fraction)
    return fraction > 0 and math.floor(math.min(fraction, 1) * width + 0.5) or 0
  end
  local full, light = text.unicode and "█" or "#", text.unicode and "░" or "-"
  return full:rep(length(solid)) .. light:rep(length(shaded) - length(solid))
end

---Aligns rows of safe cells. The first column goes left and the rest right, except those in `left`.
---@param rows string[][]
---@param left? table<integer, boolean>
---@return string[] lines
function text.align(rows, left)
  local widths, lines = {}, {}
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      widths[column] = math.max(widths[column] or 0, text.width(cell))
    end
  end
  for position, row in ipairs(rows) do
    local padded = {}
    for column, cell in ipairs(row) do
      padded[column] = text.pad(cell, widths[column], column > 1 and not (left and left[column]))
    end
    lines[position] = table.concat(padded, "  "):match("^.*%S") or ""
  end
  return lines
end

return text
