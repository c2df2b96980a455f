-- Colours and characters, and what the terminal can show of them.
local check = require "sobolab.base.check"
local text = require "sobolab.base.text"

local style = {}

-- On paper these are Okabe and Ito's colours, which colour-blind eyes can tell apart. On a screen
-- they are moved to middle lightness, so that they show on a light background and on a dark one.
local COLORS = {
  blue = { paper = 0x0072b2, screen = 0x0087d7 },
  orange = { paper = 0xe69f00, screen = 0xd78700 },
  green = { paper = 0x009e73, screen = 0x00af87 },
  pink = { paper = 0xcc79a7, screen = 0xd75faf },
  sky = { paper = 0x56b4e9, screen = 0x5fafd7 },
  red = { paper = 0xd55e00, screen = 0xd75f00 },
  purple = { paper = 0x6f4c9b, screen = 0x875fd7 },
  grey = { paper = 0x777777, screen = 0x808080 },
  black = { paper = 0x222222 }, -- the terminal's own foreground
}

---The order in which series take colours.
style.cycle = { "blue", "orange", "green", "pink", "sky", "red", "purple", "grey" }

local named_color = check.choice { "black", table.unpack(style.cycle) }

---A checker for a colour's name or "#rrggbb".
---@type Checker
function style.check_color(value, label)
  return type(value) == "string" and value:match("^#%x%x%x%x%x%x$") or named_color(value, label)
end

---@param color string
---@param medium "paper"|"screen"
---@return integer? rgb
function style.rgb(color, medium)
  if COLORS[color] then
    return COLORS[color][medium]
  end
  return tonumber(color:sub(2), 16)
end

local VIRIDIS = { 0x440154, 0x46327e, 0x365c8d, 0x277f8e, 0x1fa187, 0x4ac16d, 0xa0da39, 0xfde725 }
local BLUES = { 0xf2f4f6, 0xc6dbef, 0x6baed6, 0x2171b5, 0x08306b }

---The colour of a heat map at `share` of its range.
---@param share number
---@param fading? boolean the low end fades into white paper
---@return integer rgb
function style.heat(share, fading)
  local ramp = fading and BLUES or VIRIDIS
  local place = share * (#ramp - 1)
  local below, rgb = math.min(math.floor(place), #ramp - 2), 0
  for shift = 0, 16, 8 do
    local from, to = ramp[below + 1] >> shift & 255, ramp[below + 2] >> shift & 255
    rgb = rgb | math.floor(from + (to - from) * (place - below) + 0.5) << shift
  end
  return rgb
end

---Pens for the text of a screen.
style.pens = {
  plain = {},
  strong = { bold = true },
  muted = { color = COLORS.grey.screen },
  accent = { color = COLORS.blue.screen, bold = true },
  good = { color = COLORS.green.screen, bold = true },
  warning = { color = COLORS.orange.screen, bold = true },
  bad = { color = COLORS.red.screen, bold = true },
  selected = { reverse = true },
}

style.glyph_sets = { "braille", "block", "ascii" }
style.check_glyphs = check.choice(style.glyph_sets)

---The finest drawing that the terminal has, unless SOBOLAB_GLYPHS names another.
---@return "braille"|"block"|"ascii"
function style.glyphs()
  local wanted = os.getenv("SOBOLAB_GLYPHS") or ""
  if not text.unicode then
    return "ascii"
  end
  return wanted ~= "" and style.check_glyphs(wanted, "SOBOLAB_GLYPHS")
    or os.getenv("TERM") == "linux" and "block"
    or "braille"
end

---Whether standard output should be in colour.
---@return boolean
function style.colored()
  return (os.getenv("NO_COLOR") or "") == "" and text.terminal_width(1) ~= nil
end

local ASCII = {}
for plain, characters in pairs {
  ["-"] = "─╌–",
  ["|"] = "│┃",
  ["+"] = "┌┐└┘╭╮╰╯┤├┬┼",
  ["#"] = "█▉▊▋▌▇▆▅▄━",
  ["%"] = "▓",
  ["="] = "▒",
  [":"] = "░",
  ["."] = "·┈▁▂▃",
  [" "] = "▏▎▍",
  [">"] = "▸→",
  ["<"] = "←",
  ["^"] = "↑",
  ["v"] = "↓",
  ["o"] = "●",
  ["x"] = "■×",
  ["*"] = "◆",
  ["~"] = "…±↕",
  ["2"] = "²",
  ["b"] = "β",
  ["p"] = "π",
  ["u"] = "μ",
  ["s"] = "σ",
} do
  for character in characters:gmatch(utf8.charpattern) do
    ASCII[character] = plain
  end
end
ASCII["▲"] = "+"

---Text with its drawing characters replaced by ASCII, one for one.
---@param safe string
---@return string
function style.to_ascii(safe)
  return (safe:gsub("[\xc2-\xf4][\x80-\xbf]*", ASCII))
end

return style
