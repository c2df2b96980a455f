-- Prints the manual page, from the commands' own tables.
local arguments = require "sobolab.base.arguments"
local folder = require "sobolab.base.folder"
local system = require "sobolab.bind.system"

local commands = folder.open("sobolab.ui.commands")
local names = getmetatable(commands).names

local ESCAPES = { ["\\"] = "\\e", ["-"] = "\\-", ["'"] = "\\(aq", ['"'] = "\\(dq" }

local function escape(words)
  return (words:gsub(".", ESCAPES):gsub("%f[^\n\0]%.", "\\&."))
end

local function bold(words)
  return "\\fB" .. escape(words) .. "\\fR"
end

-- What stands in capitals is for the user to fill in.
local function placeholders(words)
  return (escape(words):gsub("%u+", "\\fI%0\\fR"))
end

local function sentence(words)
  return words:gsub("^%l", string.upper) .. "."
end

local function entry(term, description)
  print(".TP\n" .. term .. "\n" .. description)
end

local function list(options)
  for _, option in ipairs(options) do
    entry(
      (option.short and bold(option.short) .. ", " or "")
        .. bold(option[1])
        .. (option.value and " " .. placeholders(option.value) or ""),
      escape(option[2]) .. (option.many and " (may be repeated)" or "")
    )
  end
end

local function usage(name)
  return bold("sobolab " .. name) .. " " .. placeholders(commands[name].operands .. " [OPTIONS]")
end

print(([[
.TH SOBOLAB 1 "" "Sobolab %s" "User Commands"
.nh
.ad l
.SH NAME
sobolab \- find which inputs drive an output, and how sure that is
.SH SYNOPSIS
.nf]]):format(system.version))
print(bold("sobolab") .. placeholders(" [OPTIONS] [FILE.lua [ARGS]]"))
for _, name in ipairs(names) do
  print(usage(name))
end
print([[
.fi
.SH DESCRIPTION
Sobolab is a workbench for global sensitivity analysis.
It estimates Sobol\(aq indices, with intervals, from a table of runs, a formula or a simulator.
.PP
Without a command it runs a Lua script or, without one, opens a Lua prompt, where \fBhelp()\fR
lists every function.]])
list(arguments.script)

print(".SH COMMANDS")
for _, name in ipairs(names) do
  local command = commands[name]
  print((".SS %s: %s\n%s\n.PP"):format(name, escape(command.summary), usage(name)))
  print(escape(command.details or sentence(command.summary)))
  list(command.options)
end

print(".SH COMMON OPTIONS")
list(arguments.common)

print(".SH EXIT STATUS")
entry("0", "success")
entry("1", "a failure")
entry("2", "a wrong or ambiguous call")
entry("128 + \\fIN\\fR", "stopped by signal \\fIN\\fR; 130 for Ctrl\\-C")

print(".SH ENVIRONMENT")
entry(bold("NO_COLOR"), "turns colour off")
entry(bold("OMP_NUM_THREADS"), "the default for " .. bold("--threads"))
entry(bold("SOBOLAB_GLYPHS"), "block or ascii, for a font without braille")
entry(bold("SOBOLAB_HISTORY"), "the history file, \\(ti/.sobolab_history by default")
entry(bold("SOBOLAB_TRACE"), "adds the internal traceback to errors")

print([[
.SH EXAMPLES
.EX
sobolab demo ishigami
sobolab analyze runs.csv \-y yield \-\-report yield.html
sobolab \-e \(aqprint(sobol(fn.ishigami()))\(aq
.EE
.SH SEE ALSO
.nh
.BR lua5.4 (1),
and the full manual in \fIPREFIX\fR/share/doc/sobolab/manual.]])
