-- Runs the ```lua and ```sh blocks of a page, in order:  sobolab tests/support/page.lua PAGE.md
local source = require "sobolab.ui.prompt.source"

local assert, error, ipairs, load = assert, error, ipairs, load -- an example may reuse these names

local path = arg[1]
local file <close> = assert(io.open(path))
local page = file:read("a")

-- A block is a script, or else what would be typed at the prompt.
local function run_lua(code, line)
  local inputs = load(code) and { code } or source.split(code)
  for _, input in ipairs(inputs) do
    local is_expression = #inputs > 1 and source.classify(input) == "expression" or not load(input)
    input = is_expression and "return " .. input or source.keep_locals(input)
    assert(load(("\n"):rep(line) .. input, "@" .. path))()
  end
end

-- As for a reader, a block starts in the folder where the last one ended.
local SHELL = [[
  place=$PWD/.folder; test ! -e "$place" || cd "$(cat "$place")"; trap 'pwd >"$place"' EXIT
]]

local function run_shell(code, line)
  local quoted = require("sobolab.base.shell_words").quote(SHELL .. code)
  if not os.execute("PATH=$PWD/bin:$PATH bash -e -o pipefail -c " .. quoted) then
    error(("%s:%d: the commands failed"):format(path, line), 0)
  end
end

local runners = { lua = run_lua, sh = run_shell }
for position, language, code in page:gmatch("\n()```(%a*)\n(.-\n)```") do
  local _, breaks = page:sub(1, position):gsub("\n", "")
  if runners[language] then
    runners[language](code, breaks + 1)
  end
end
