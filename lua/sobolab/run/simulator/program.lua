-- A user's program: its command and templates with their placeholders, and one run of it.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local keeper = require "sobolab.bind.keeper"
local layout = require "sobolab.run.simulator.layout"
local lists = require "sobolab.base.lists"
local outputs = require "sobolab.run.simulator.outputs"
local overwrite = require "sobolab.base.overwrite"
local placement = require "sobolab.run.simulator.placement"
local shell_words = require "sobolab.base.shell_words"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"
local watch = require "sobolab.run.simulator.watch"

local program = {}

---@class Program
---@field inputs Inputs
---@field words string[] the command as it was given
---@field templates {name: string, path: string, content: string}[]
---@field read? string the file that holds the outputs
---@field outputs? string[]
---@field timeout? number
---@field columns string[] the names of a run's values: the inputs, and any seed
---@field here string the folder that the user started in
---@field placed Placement
---@field watched WatchedFile[]
---@field unused string[] the columns that no placeholder names
local Program = {}
Program.__index = Program

local PLACEHOLDER = "(%$?){([^{}\n]+)}"
local BUILT_IN = { run = true, here = true }
local TEMPLATE_ENDINGS = { template = "", tmpl = "", tpl = "" }
local MOST_TEMPLATE_MEGABYTES = 256
local STDERR_RECORDED = 1000 -- bytes; the run's folder has more

local check_word = check.that(function(value)
  return type(value) == "string" and not value:find("\0", 1, true)
end, "text")

local function one_or_more(entry)
  return function(value, label)
    return check.list(entry)(type(value) == "table" and value or { value }, label)
  end
end

program.options = {
  command = function(value, label)
    local words = type(value) == "table" and check.list(check_word)(value, label)
      or shell_words.split(check_word(value, label), label)
    return words[1] and words or failure.raise("%s is empty", label)
  end,
  template = one_or_more(files.path),
  read = check.that(function(value)
    return type(value) == "string" and value:find("^[^/\0][^\0]*$") and not value:find("^%.%./")
  end, "the name of a file inside the run's folder"),
  outputs = one_or_more(check.that(function(value)
    return type(value) == "string" and value ~= "" and utf8.len(value)
  end, "a name")),
  timeout = check.positive,
  if_changed = check.choice { "keep", "restart" },
}

local function must(done, problem)
  return done or failure.raise("%s", problem)
end

local function load_templates(paths)
  local templates, seen = {}, {}
  for position, path in ipairs(paths or {}) do
    local content = files.read(path, MOST_TEMPLATE_MEGABYTES)
    local name = path:match("[^/]*$"):gsub("%f[.]%.(%a+)$", TEMPLATE_ENDINGS)
    if seen[name] then
      failure.raise("two templates would both be written as %s", name)
    end
    templates[position], seen[name] = { name = name, path = path, content = content }, true
  end
  return templates
end

-- Other braces, as in JSON or awk, are left alone, unless they look like a slip for an input.
local function find_unused(self)
  local sources, used, strangers = lists.copy(self.words), {}, {}
  for _, template in ipairs(self.templates) do
    sources[#sources + 1] = template.content
  end
  for dollar, name in table.concat(sources, "\n"):gmatch(PLACEHOLDER) do
    if dollar == "" and not used[name] then
      used[name] = true
      strangers[#strangers + 1] = not (self.is_input[name] or BUILT_IN[name]) and name or nil
    end
  end
  local unused = lists.filter(self.columns, function(name)
    return not used[name]
  end)
  for _, name in ipairs(strangers) do
    local hint = check.hint(name, unused)
    if hint:find("did you mean") then
      failure.raise("{%s} is not an input%s", name, hint)
    end
  end
  if unused[#self.inputs] == self.inputs.names[#self.inputs] then
    local advice = "no input reaches the program; write {%s} in the command or in a template"
    failure.raise(advice, unused[1])
  end
  return unused
end

---@param given Inputs
---@param options table checked by program.options
---@return Program
function program.new(given, options)
  local self = {
    inputs = given,
    words = options.command,
    columns = lists.concat(given.names, { options.seed_column }),
  }
  self.is_input = lists.set(self.columns)
  self.read, self.timeout = options.read, options.timeout
  self.outputs = options.outputs and options.outputs[1] and options.outputs
  self.here, self.templates = must(keeper.real_path(".")), load_templates(options.template)
  local taken = lists.set(self.columns)
  for _, name in ipairs(self.outputs or {}) do
    taken[name] = not taken[name]
      or failure.raise("%s cannot name an output, as that name is taken", name)
  end
  self.placed, self.unused = placement.new(self), find_unused(self)
  self.watched = watch.new(self.placed.files)
  return setmetatable(self, Program)
end

-- The fewest digits that give the same number back.
local function spell(value)
  if type(value) == "string" then
    return value
  end
  return text.exact_number(value)
end

local function write_file(path, content)
  local file <close> = must(io.open(path, "wb"))
  file:setvbuf("no")
  local written, problem = file:write(content)
  if not written then
    failure.raise("cannot write %s: %s", path, problem)
  end
end

local function read_end(path)
  local size = system.file_size(path)
  local file <close> = size and io.open(path, "rb")
  return file and file:seek("set", math.max(size - keeper.output_kept, 0)) and file:read("a")
end

local function outputs_of(self, ending, folder)
  if ending.timed_out then
    return nil, ("timed out after %s s"):format(text.number(self.timeout))
  elseif ending.signal then
    return nil, "was killed: " .. ending.signal
  elseif ending.status ~= 0 then
    return nil, ("exited with status %d"):format(ending.status)
  end
  local written = not self.read and ending.stdout or read_end(folder .. "/" .. self.read)
  if not written then
    return nil, "wrote no " .. self.read
  end
  local names, values = outputs.read(written, self.outputs, self.is_input)
  return names, names and values or (self.read and "wrote " or "printed ") .. values
end

---@class RunOutcome what is recorded of a run
---@field run integer
---@field x (number|string)[]
---@field seconds number
---@field by? string the version of the program
---@field names? string[] of the outputs
---@field y? number[]
---@field failure? string
---@field stderr? string the end of a failed run's

---Runs the program once in `folder`, which starts empty. Only a keeper may call this. A failed
---run leaves what it printed there.
---@param run integer
---@param values (number|string)[]
---@param folder string
---@return RunOutcome? outcome nil if the keeper was dismissed first
function Program:run(run, values, folder)
  local spelt = { run = tostring(run), here = self.here }
  for position, name in ipairs(self.columns) do
    spelt[name] = spell(values[position])
  end
  local function fill(dollar, name)
    return dollar == "" and spelt[name]
  end
  layout.fresh_folder(folder)
  for _, template in ipairs(self.templates) do
    write_file(folder .. "/" .. template.name, (template.content:gsub(PLACEHOLDER, fill)))
  end
  local _ <close> = placement.lend(self.placed.copies, folder)
  local words, started = { self.placed.words[1] }, job.now()
  for position = 2, #self.placed.words do
    local word, copy = self.placed.words[position], self.placed.copied[position]
    words[position] = copy and ("%s%s/%s"):format(word, must(keeper.real_path(folder)), copy.name)
      or word:gsub(PLACEHOLDER, fill)
  end
  local ending, problem = keeper.run(words, folder, self.timeout)
  if not ending then
    failure.raise("cannot run %s", problem)
  elseif ending.cut_short or ending.status ~= 0 and keeper.dismissed() then
    return nil
  end
  local outcome = { run = run, x = values, seconds = (job.now() - started) * 1e3 // 1 / 1e3 }
  local names, found = outputs_of(self, ending, folder)
  if names then
    outcome.names, outcome.y = names, found
    return outcome
  elseif keeper.disk_is_full(folder) then -- which is no fault of the run
    failure.raise("the disk that holds %s is full", folder)
  end
  outcome.failure = text.safe(found)
  outcome.stderr = ending.stderr:sub(-STDERR_RECORDED):gsub("[^\n]+", text.safe)
  for _, stream in ipairs { "stdout", "stderr" } do
    local log = ("%s/%s.log"):format(folder, stream)
    if system.file_size(log) then
      overwrite.set_aside(log) -- the program's own
    end
    pcall(write_file, log, ending[stream])
  end
  return outcome
end

return program
