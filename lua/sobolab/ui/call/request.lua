-- A program's request, as the options of a command. Its keys come from the command's own table.
local arguments = require "sobolab.base.arguments"
local bind = require "sobolab.bind.reader"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local inputs_file = require "sobolab.data.inputs_file"
local lists = require "sobolab.base.lists"
local question = require "sobolab.analysis.interpret.question"
local text = require "sobolab.base.text"

local request = {}

---@class Request
---@field command "analyze"|"predict"|"sample"
---@field operands string[]
---@field options table<string, any>
---@field folder? string the caller's scratch folder

local FOR_THE_SHELL = lists.set { "format", "shard", "help", "version", "live", "o" }
local LUA_NAMES = { groups = "group" }

---@param given any
---@return Request
function request.check(given)
  local asked = check.options(check.table(given, "the request"), {
    command = check.choice { "analyze", "predict", "sample" },
    operands = check.list(check.string),
    options = check.table,
    folder = check.string,
  }, "the request")
  asked.operands, asked.options = asked.operands or {}, asked.options or {}
  check.string(asked.command, "the request's command")
  return asked
end

---@param known Option[]
---@return table<string, Option>
local function by_key(known)
  local found = {}
  for _, option in ipairs(lists.concat(known, arguments.common)) do
    local key = arguments.key(option)
    found[key] = not FOR_THE_SHELL[key] and option or nil
  end
  return found
end

---@param value any
---@param key string
---@return string
local function word(value, key)
  if type(value) == "boolean" then
    return value and "yes" or "no"
  end
  return math.type(value) and text.exact_number(value) or check.string(value, key)
end

---@param value any one value or a list
---@return any[]
local function listed(value)
  return type(value) == "table" and value or { value }
end

---@param value any
---@param key string
---@return string[]
local function words(value, key)
  return lists.map(listed(value), function(entry)
    return word(entry, key)
  end)
end

---{"load": [8, 10]} is load=8:10, and {"size": ["a", "b"]} is size=a and size=b.
---@param value any
---@param key string
---@return string[]
local function values_of(value, key)
  if type(value) ~= "table" or value[1] ~= nil then
    return words(value, key)
  end
  local found = {}
  for _, name in ipairs(question.keys(value)) do
    local parts = words(value[name], key)
    if key == "what_if" then -- whose open ends are empty
      parts = { (table.concat(parts, ":"):gsub("^%-[Ii]nf:", ":"):gsub(":[Ii]nf$", ":")) }
    end
    for _, part in ipairs(parts) do
      table.insert(found, name .. "=" .. part)
    end
  end
  return found
end

---@param problem table SALib's, with `names`, `bounds` and perhaps `dists` and `groups`
---@return Inputs
local function from_problem(problem)
  local names = words(problem.names or failure.usage("the problem needs `names`"), "a name")
  for _, key in ipairs { "bounds", "dists", "groups" } do
    local is_absent = key ~= "bounds" and not problem[key]
    if not is_absent and #listed(problem[key]) ~= #names then
      failure.usage("the problem needs `%s` with one entry for each of its %d names", key, #names)
    end
  end
  local dists = lists.map(names, function(name, position)
    local numbers = lists.map(words(listed(problem.bounds)[position], name), function(bound)
      return bind.number(bound, ".") or check.reject(bound, "a bound of " .. name, "a number")
    end)
    local family = word(listed(problem.dists)[position] or "unif", name)
    local valid, law = pcall(inputs_file.distribution, family, numbers)
    return valid and law or failure.usage("the problem, at %s: %s", name, tostring(law))
  end)
  return inputs.new(names, dists, { labels = problem.groups and words(problem.groups, "a group") })
end

---@param asked Request
---@param known Option[]
---@return table options as the command line would give them
function request.options(asked, known)
  local offered, line, problem = by_key(known), {}, nil
  for _, key in ipairs(question.keys(asked.options)) do
    local option, value = offered[LUA_NAMES[key] or key], asked.options[key]
    if not option then
      local hint = check.hint(key, question.keys(offered))
      failure.usage("%s has no argument called %s%s", asked.command, key, hint)
    elseif key == "inputs" and type(value) == "table" then
      problem = from_problem(value)
    elseif not option.value then
      lists.extend(line, check.boolean(value, key) and { option[1] } or {})
    else
      local values = values_of(value, key)
      for _, one in ipairs(option.many and values or { table.concat(values, ",") }) do
        lists.extend(line, { option[1], one })
      end
    end
  end
  local options = arguments.parse(line, known)
  options.inputs = problem or options.inputs
  return options
end

---A message with arguments in place of flags, and without the scratch folder.
---@param message string
---@param asked Request
---@param known Option[]
---@return string
function request.reworded(message, asked, known)
  local offered = by_key(known)
  if asked.folder then
    message = message:gsub(asked.folder:gsub("%p", "%%%0") .. "/", "")
  end
  local reworded = message:gsub("%f[^%s\0]%-%-?(%l[%l-]*)", function(flag)
    local key = flag:gsub("%-", "_")
    return offered[key] and "`" .. key .. "`"
  end)
  return (reworded:gsub("[^\n]+", text.safe))
end

return request
