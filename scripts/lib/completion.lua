-- Prints the bash completion: completion.bash, and what it asks about the commands' own tables.
local arguments = require "sobolab.base.arguments"
local folder = require "sobolab.base.folder"

local commands = folder.open("sobolab.ui.commands")
local names = getmetatable(commands).names

local PATHS = { FILE = "@file", TABLE = "@file", DIR = "@folder" }

local function values_of(option)
  local path = PATHS[option.value:match("^%u*")]
  if option.words or path then
    return option.words and option.words() or { path }
  end
  local accepted = {}
  local has_choices = option.check and not pcall(option.check, "anything", "")
  for word in option[2]:gmatch("%a[%w_-]*") do
    accepted[#accepted + 1] = has_choices and pcall(option.check, word, "") and word or nil
  end
  return accepted
end

local function answer(question, words)
  print(("  '%s') echo '%s' ;;"):format(question, table.concat(words, " ")))
end

local function describe(name, options, operands)
  local flags = {}
  for _, list in ipairs { options, arguments.common } do
    for _, option in ipairs(list) do
      for _, flag in ipairs { option[1], option.short } do
        flags[#flags + 1] = flag
        if option.value then
          answer(name .. " " .. flag, values_of(option))
        end
      end
    end
  end
  answer(name .. " flags", flags)
  answer(name .. " operands", operands)
end

local logic <close> = assert(io.open((arg[0]:gsub("lua$", "bash"))))
print(logic:read("a"))
print('_sobolab_words() {\n  case "$1 $2" in')
describe("sobolab", arguments.script, names)
for _, name in ipairs(names) do
  local command = commands[name]
  describe(name, command.options, command.words and command.words() or { "@file" })
end
print("  *) return 1 ;;\n  esac\n}")
