-- Captures a real screen in tmux, for the README and the manual:
--   scripts/run scripts/capture.lua explorer|dashboard OUTPUT.svg [WIDTH HEIGHT [KEY ...]]
-- The keys, by their tmux names, are pressed at the start. The plain text goes to standard output.
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local markup = require "sobolab.base.markup"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local SCENES = {
  dashboard = { command = "demo --paused", keys = { "End" } },
  explorer = { command = "pump.csv", keys = { "Enter", "d", "d", "d" } },
}
local RESTING = { paused = true, finished = true, asking = true, done = true }
local USAGE = "usage: capture.lua explorer|dashboard OUTPUT.svg [WIDTH HEIGHT [KEY ...]]"

local scene, path = SCENES[arg[1]] or error(USAGE, 0), arg[2] or error(USAGE, 0)
local columns, rows = tonumber(arg[3] or 80), tonumber(arg[4] or 24)
local WIDTH, HEIGHT, MARGIN, INK, PAPER = 9, 18, 10, "#d8dee9", "#14171c"

local quote = require("sobolab.base.shell_words").quote

local socket = os.tmpname()
local function tmux(command)
  local pipe <close> =
    assert(io.popen(("tmux -u -f /dev/null -S %s %s"):format(quote(socket), command)))
  return pipe:read("a")
end

-- Waits until the top line says that nothing is under way, and the screen has stopped changing.
local function settle()
  local before, deadline = nil, job.now() + 120
  repeat
    os.execute("sleep 1")
    local shown = tmux("capture-pane -p")
    local status = shown:match("^[^\n]- (%a+)\n")
    local still = shown == before and RESTING[status]
    before = shown
    assert(job.now() < deadline, "the screen never came to rest")
  until still
end

local function capture()
  local folder = socket .. ".d"
  local _ <close> = setmetatable({}, {
    __close = function()
      tmux("kill-server")
      os.execute(("rm -r %s %s"):format(quote(socket), quote(folder)))
    end,
  })
  local program = quote(system.root .. "/sobolab")
  local steps = {
    "mkdir " .. quote(folder),
    "cd " .. quote(folder),
    program .. " " .. quote(system.root .. "/scripts/examples/pump_runs.lua") .. " >pump.csv",
    "exec env -u NO_COLOR TERM=screen-256color " .. program .. " " .. scene.command,
  }
  tmux(("new-session -d -x %d -y %d %s"):format(columns, rows, quote(table.concat(steps, " && "))))
  settle()
  for _, key in ipairs(arg[5] and { table.unpack(arg, 5) } or scene.keys) do
    tmux("send-keys -- " .. quote(key))
    settle()
  end
  return tmux("capture-pane -p"), tmux("capture-pane -pe")
end

local function xterm_color(index)
  local function level(step)
    return index >= 232 and 8 + 10 * (index - 232) or step > 0 and 55 + 40 * step or 0
  end
  return ("#%02x%02x%02x"):format(
    level((index - 16) // 36),
    level((index - 16) // 6 % 6),
    level((index - 16) % 6)
  )
end

local function restyle(look, codes)
  codes = codes:gsub("([34])8;5;(%d+)", "%1%1%1.%2")
  for code, index in codes:gmatch("(%d+)%.?(%d*)") do
    look = code == "0" and {} or look
    look.bold = code == "1" or code ~= "22" and look.bold
    look.faint = code == "2" or code ~= "22" and look.faint
    look.reverse = code == "7" or code ~= "27" and look.reverse
    look.ink = code == "333" and xterm_color(tonumber(index)) or code ~= "39" and look.ink
    look.paper = code == "444" and xterm_color(tonumber(index)) or code ~= "49" and look.paper
  end
  return look
end

-- Fonts leave gaps between lines and blocks, and few have braille, so those are drawn as paths.
local ARMS = {
  ["─"] = "lr",
  ["━"] = "lr",
  ["│"] = "ud",
  ["╭"] = "rd",
  ["╮"] = "ld",
  ["╰"] = "ur",
  ["╯"] = "ul",
  ["└"] = "ur",
  ["┤"] = "udl",
  ["├"] = "udr",
  ["┬"] = "lrd",
}
local REACH = { l = "h-4.5", r = "h4.5", u = "v-9", d = "v9" }
local DOTS = { { 0, 0 }, { 0, 1 }, { 0, 2 }, { 1, 0 }, { 1, 1 }, { 1, 2 }, { 0, 3 }, { 1, 3 } }
local paths, order, letters = {}, {}, {}

local function add(attributes, format, ...)
  if not paths[attributes] then
    paths[attributes], order[#order + 1] = {}, attributes
  end
  table.insert(paths[attributes], format:format(...))
end

local function block(color, opacity, x, y, across, up)
  local attributes = ('fill="%s" opacity="%g"'):format(color, opacity)
  add(attributes, "M%g %gh%gv%gh%gz", x, y + HEIGHT, across * WIDTH, -up * HEIGHT, -across * WIDTH)
end

local function draw(character, x, y, look)
  local code, ink, paper = utf8.codepoint(character), look.ink or INK, look.paper
  if look.reverse then
    ink, paper = paper or PAPER, ink
  end
  if paper then
    block(paper, 1, x, y, 1, 1)
  end
  local stroke = ('stroke="%s" opacity="%g"'):format(ink, look.faint and 0.5 or 1)
  if code >= 0x2800 and code <= 0x28ff then
    for bit, dot in ipairs(DOTS) do
      local pen = stroke .. ' stroke-width="2.6" stroke-linecap="round"'
      add(
        pen,
        code >> bit - 1 & 1 == 1 and "M%g %gh0" or "",
        x + 2.25 + 4.5 * dot[1],
        y + 2.25 + 4.5 * dot[2]
      )
    end
  elseif ARMS[character] then
    for arm in ARMS[character]:gmatch(".") do
      add(stroke, "M%g %g%s", x + WIDTH / 2, y + HEIGHT / 2, REACH[arm])
    end
  elseif code >= 0x2581 and code <= 0x258f then
    block(ink, 1, x, y, math.min(0x2590 - code, 8) / 8, math.min(code - 0x2580, 8) / 8)
  elseif code >= 0x2591 and code <= 0x2593 then
    block(ink, 0.1 + (code - 0x2590) / 4, x, y, 1, 1)
  elseif character ~= " " then
    local weight = look.bold and ' font-weight="bold"' or ""
    letters[#letters + 1] = ('<text x="%g" y="%g" fill="%s"%s>%s</text>'):format(
      x,
      y + 14,
      ink,
      weight,
      markup.escape(character)
    )
  end
end

local plain, styled = capture()
local look, row = {}, 0
for line in styled:gmatch("(.-)\n") do
  local column = 0
  for codes, run in ("\27[m" .. line):gmatch("\27%[([%d;]*)m([^\27]*)") do
    look = restyle(look, codes)
    for character in run:gmatch(utf8.charpattern) do
      draw(character, MARGIN + column * WIDTH, MARGIN + row * HEIGHT, look)
      column = column + text.width(character)
    end
  end
  row = row + 1
end

table.sort(order) -- fills, then strokes
local size = ('width="%d" height="%d"'):format(
  columns * WIDTH + 2 * MARGIN,
  rows * HEIGHT + 2 * MARGIN
)
local parts = {
  ('<svg xmlns="http://www.w3.org/2000/svg" %s font-size="15" font-family="%s">'):format(
    size,
    "DejaVu Sans Mono, Menlo, Consolas, monospace"
  ),
  ('<rect %s rx="8" fill="%s"/>'):format(size, PAPER),
}
for _, attributes in ipairs(order) do
  parts[#parts + 1] = ('<path %s d="%s"/>'):format(attributes, table.concat(paths[attributes]))
end
files.write(path, table.concat(parts, "\n") .. table.concat(letters) .. "</svg>\n")
io.write(plain)
