-- `make install` into a scratch folder: the copy, its manual page and its completion.
local arguments = require "sobolab.base.arguments"
local folder = require "sobolab.base.folder"
local system = require "sobolab.bind.system"
local t = require "support.test"

local commands = folder.open("sobolab.ui.commands")
local stage = t.path("a stage")
local prefix = stage .. "/opt/lab"

local function shell(command, ...)
  local words = { ... }
  for position, word in ipairs(words) do
    words[position] = t.quote(word)
  end
  local outcome = t.shell(command:format(table.unpack(words)))
  t.equal(outcome.status, 0, command .. ": " .. outcome.stderr)
  return outcome.stdout
end

local function make(target)
  local places = "DESTDIR=%s prefix=/opt/lab libdir=/opt/lab/lib"
  shell("MAKEFLAGS= make -s -C %s %s " .. places, system.root, target, stage)
end

-- What Tab offers after a line, or which of bash's own completions it asks for.
local function complete(line)
  local script = [=[
    source "$1"; read -ra COMP_WORDS <<<"$2"; [[ $2 != *' ' ]] || COMP_WORDS+=('')
    COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); compopt() { echo -n "<$2>"; }
    _sobolab sobolab "${COMP_WORDS[-1]}"; echo -n "${COMPREPLY[*]}"]=]
  local file = prefix .. "/share/bash-completion/completions/sobolab"
  return shell("cd %s && bash -c %s bash %s %s", stage, script, file, line)
end

make("install")

t.test("an installed copy runs through a link, from its own files, even when moved", function()
  local moved = t.path("moved")
  shell("cp -a %s %s && ln -s moved/bin/sobolab %s", prefix, moved, t.path("link"))
  local function run(words)
    return shell("cd %s && ./link " .. words, t.path(""))
  end
  local files = run([[-e 'io.write(require("sobolab.bind.system").root)']])
  local inside = shell("realpath %s", moved):match("[^\n]*")
  t.equal(
    shell("realpath %s/lua %s/scripts", files, files),
    ("%s/share/sobolab/lua\n%s/share/sobolab/scripts\n"):format(inside, inside)
  )
  local rows = { "load,span,sag" }
  for row = 2, 60 do
    local load, span = math.random(), math.random()
    rows[row] = ("%f,%f,%f"):format(load, span, load + 3 * span ^ 2)
  end
  t.write("runs.csv", table.concat(rows, "\n"))
  t.contains(run("analyze runs.csv -y sag --model mars"), "span")
  t.contains(run("paper --list"), "4.2")
  t.contains(run("learn --plain"), "shares")
  shell("test -x %s/scripts/examples/cooling/simulate", files)
  t.equal(run("--help"), t.sobolab({ "--help" }).stdout)
end)

if not t.sanitized then
  t.test("the stock interpreter can require an installed copy", function()
    local code = "print(#require('sobolab').fn.ishigami().inputs)"
    t.equal(shell("LUA_CPATH=%s lua5.4 -e %s", prefix .. "/lib/lua/5.4/?.so", code), "3\n")
  end)
end

t.test("the manual page and the completion know every command and option", function()
  local page = t.read(prefix .. "/share/man/man1/sobolab.1"):gsub("\\%-", "-")
  for name, command in pairs(commands) do
    local section = assert(page:match("\n%.SS " .. name .. ":(.-)\n%.S[SH] "), name)
    local offered = complete("sobolab " .. name .. " -") .. " "
    t.contains(complete("sobolab "), name)
    for _, option in ipairs(command.options) do
      t.contains(section, "\\fB" .. option[1] .. "\\fR", name)
      t.contains(offered, option[1] .. " ", name)
    end
  end
  for _, option in ipairs(arguments.common) do
    t.contains(page, "\\fB" .. option[1] .. "\\fR")
  end
end)

t.test("the completion offers what fits the place", function()
  for line, offered in pairs {
    ["sobolab an"] = "analyze",
    ["sobolab --seed 3 an"] = "analyze",
    ["sobolab --format "] = "table csv json",
    ["sobolab analyze --model = fo"] = "forest",
    ["sobolab analyze --degree "] = "",
    ["sobolab run --sbatch "] = "",
    ["sobolab analyze --live "] = "<default>",
    ["sobolab analyze --plot "] = "<default>",
    ["sobolab paper -o "] = "<dirnames>",
    ["sobolab demo --model mars ish"] = "ishigami",
    ["sobolab ./my"] = "<default>",
    ["sobolab mine.lua "] = "<default>",
  } do
    t.equal(complete(line), offered, line)
  end
end)

t.test("the licences are installed, and make uninstall leaves nothing of ours", function()
  t.contains(t.read(prefix .. "/share/doc/sobolab/NOTICE"), "Frances Y. Kuo and Stephen Joe")
  t.contains(t.read(prefix .. "/share/doc/sobolab/COPYING"), "GNU GENERAL PUBLIC LICENSE")
  make("uninstall")
  t.equal(shell("find %s ! -type d -o -name 'sobolab*'", stage), "")
end)
