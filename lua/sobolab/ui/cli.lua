-- The executable: a command from commands/, a script, or the prompt.
local arguments = require "sobolab.base.arguments"
local check = require "sobolab.base.check"
local chunks = require "sobolab.base.chunks"
local contents = require "sobolab.base.contents"
local failure = require "sobolab.base.failure"
local folder = require "sobolab.base.folder"
local job = require "sobolab.base.job"
local maps = require "sobolab.base.maps"
local output = require "sobolab.base.output"
local overwrite = require "sobolab.base.overwrite"
local public = require("sobolab.base.environment").public
local seed = require "sobolab.base.seed"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local cli = {}

---@class Command what a file in commands/ returns
---@field summary string
---@field operands string for the usage line
---@field options Option[]
---@field details? string more help
---@field words? fun(): string[] the operands that Tab offers; by default, file names
---@field run fun(options: table, operands: string[]): integer? gives the exit status, 0 by default

local commands = folder.open("sobolab.ui.commands")
local command_names = getmetatable(commands).names

local function overview()
  local rows = {
    { "  sobolab", "the Lua prompt" },
    { "  sobolab TABLE", "explore a table of runs" },
    { "  sobolab FILE.lua [ARGS]", "run a script" },
  }
  for _, name in ipairs(command_names) do
    rows[#rows + 1] =
      { "  sobolab " .. name .. " " .. commands[name].operands, commands[name].summary }
  end
  return table.concat({
    "Sobolab: which inputs drive this output, and how sure can I be?\n",
    table.concat(text.align(rows, { true, true }), "\n"),
    "\nOptions:\n" .. arguments.describe(arguments.script),
  }, "\n")
end

local function print_help(name)
  local command = commands[name]
  if command then
    print(("Usage: sobolab %s %s [OPTIONS]\n"):format(name, command.operands))
    print(command.details or command.summary:gsub("^%l", string.upper) .. ".")
    print("\nOptions:\n" .. arguments.describe(command.options))
  else
    print(overview())
  end
  print("\nCommon options:\n" .. arguments.describe(arguments.common))
end

-- These options may also follow a script's name, as they do a command's. "--" ends them.
local function take_late_options(options, operands)
  local late, kept, position = {}, { operands[1] }, 2
  while operands[position] and operands[position] ~= "--" do
    local word = operands[position]
    local flag, joined = word:match("^%-%-(%l+)(=?)")
    local is_common = (flag == "seed" or flag == "threads" or flag == "shard")
      and (joined == "=" or word == "--" .. flag)
    local last = position + (is_common and joined == "" and 1 or 0)
    local list = is_common and late or kept
    table.move(operands, position, last, #list + 1, list)
    position = last + 1
  end
  maps.update(options, (arguments.parse(late, {})))
  return table.move(operands, position + 1, #operands, #kept + 1, kept)
end

---@param path string
---@return boolean whether its name or its first line says so
local function may_be_script(path)
  local is_file = system.file_size(path) ~= nil
  return path:find("%.lua$") ~= nil or is_file and contents.head(path, 2) == "#!"
end

---A file that Lua can compile is a script, whatever its name. A pipe cannot be read twice.
---@param path? string
---@return boolean
local function is_table(path)
  if not path or path == "-" or may_be_script(path) then
    return false
  elseif (system.file_size(path) or 0) == 0 then
    return path:lower():find("%.[ct]sv$") ~= nil or path:lower():find("%.xlsx$") ~= nil
  end
  return loadfile(path, "t") == nil
end

local function run_script(options, operands)
  local path = operands[1]
  rawset(_G, "arg", table.move(operands, 1, #operands, 0, {}))
  for _, code in ipairs(options.e or {}) do
    local chunk, problem = chunks.load(code, "=-e")
    chunk = chunk or failure.raise("%s", problem)
    chunk()
  end
  if path then
    local chunk, problem = loadfile(path ~= "-" and path or nil, "t")
    if not chunk and problem:find("^cannot open") and not path:find("[./]") then
      failure.usage(
        "there is no command or script called %s%s",
        path,
        check.hint(path, command_names)
      )
    elseif not chunk and not may_be_script(path) and not problem:find("^cannot ") then
      failure.usage("%s is not a Lua script; for a table of runs: sobolab explore %s", path, path)
    end
    chunk = chunk or failure.raise("%s", problem)
    chunk(table.unpack(operands, 2))
  end
end

-- Prints a failure, and returns its exit status.
local function report(caught)
  output.fresh_line()
  if caught.kind ~= "stop" then
    io.stderr:write("sobolab: ", (caught.message:gsub("[^\n]+", text.safe)), "\n")
  end
  return caught.status
end

local function run_prompt(options, operands)
  local transcript = require "sobolab.ui.prompt.transcript"
  if options.seed then
    transcript.add(("math.randomseed(%d)"):format(options.seed))
  end
  local finished, caught = failure.try(run_script, options, operands)
  if not finished then
    report(caught)
  end
  transcript.add_start(options.e or {}, operands)
  return require("sobolab.ui.prompt").run(options.e or operands[1])
end

local function dispatch(words)
  local options, operands = arguments.parse(words, arguments.script, true)
  local name = not options.e and operands[1]
  if name and not (commands[name] or options.i) and is_table(name) then
    name, operands = "explore", { "explore", table.unpack(operands) }
  end
  local command = commands[name]
  if command then
    local before = options
    options, operands = arguments.parse(table.move(operands, 2, #operands, 1, {}), command.options)
    for key, value in pairs(before) do
      options[key] = options[key] or value
    end
  else
    operands = take_late_options(options, operands)
  end
  if options.version then
    print("sobolab " .. system.version)
    return 0
  elseif options.help then
    print_help(name)
    return 0
  end
  arguments.apply_common(options)
  if command then
    overwrite.protect_named(command.options, options, operands)
    return command.run(options, operands)
  elseif not options.i and (options.e or operands[1]) then
    return run_script(options, operands)
  end
  return run_prompt(options, operands)
end

local function run_to_the_end(words)
  local status = dispatch(words)
  job.raise_interrupt()
  output.finish()
  return status or 0
end

---@param words string[]
---@return integer status
function cli.main(words)
  setmetatable(_G, { __index = public })
  job.catch_signals()
  output.install()
  seed.install()
  local finished, outcome = failure.try(run_to_the_end, words)
  return finished and outcome or report(outcome)
end

return cli
