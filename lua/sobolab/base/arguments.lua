-- Command-line options, from one table that also gives the help text.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"
local settings = require "sobolab.base.settings"
local text = require "sobolab.base.text"

local arguments = {}

---@class Option
---@field [1] string the flag: "--degree" or "-y"; the key is the flag without its dashes
---@field [2] string its help
---@field value? string what to call its value; without one, the option is a switch
---@field short? string another flag for it
---@field number? Checker the value is a number that passes this
---@field check? Checker the value is text that passes this
---@field many? boolean it may repeat, and gives a list
---@field words? fun(): string[] what Tab offers; by default, the words of its help that pass

local formats = check.choice { "table", "csv", "json" }

---A checker for "I/N".
---@param value any
---@param label string
---@return {part: integer, parts: integer}
function arguments.shard(value, label)
  local part, parts = check.string(value, label):match("^(%d+)/(%d+)$")
  part, parts = math.tointeger(tonumber(part)), math.tointeger(tonumber(parts))
  if not (part and parts and part >= 1 and part <= parts) then
    check.reject(value, label, "I/N with I from 1 to N")
  end
  return { part = part, parts = parts }
end

---Options that every command takes.
arguments.common = {
  { "--seed", "start all random draws from this seed", value = "N", number = check.seed },
  { "--threads", "use this many threads", value = "N", number = check.integer(1, 1024) },
  { "--format", "table, csv or json", value = "F", check = formats },
  { "--shard", "run only part I of N", value = "I/N", check = arguments.shard },
  { "--help", "show this help", short = "-h" },
  { "--version", "show the version" },
}

---Puts the common options into effect.
---@param options table
function arguments.apply_common(options)
  for _, key in ipairs { "seed", "format", "shard", "threads" } do
    settings[key] = options[key] or settings[key]
  end
  math.randomseed(settings.seed)
  job.threads(options.threads)
end

---Options for when there is no command.
arguments.script = {
  { "-e", "run this Lua code", value = "CODE", many = true },
  { "-i", "stay at the prompt afterwards" },
}

---@param option Option
---@return string key of its value
function arguments.key(option)
  return (option[1]:gsub("^%-+", ""):gsub("%-", "_"))
end

local function convert(option, flag, word)
  local checker = option.number or option.check
  if not checker then
    return word
  end
  local valid, value = pcall(checker, option.number and tonumber(word) or word, flag)
  return valid and value or failure.usage("%s", value)
end

---@param words string[]
---@param options Option[] besides the common ones
---@param stop_at_operand? boolean leave the words from the first operand on as they are
---@return table values by key
---@return string[] operands
function arguments.parse(words, options, stop_at_operand)
  local by_flag, flags = {}, {}
  for _, list in ipairs { arguments.common, options } do
    for _, option in ipairs(list) do
      by_flag[option[1]], by_flag[option.short or option[1]], flags[#flags + 1] =
        option, option, option[1]
    end
  end
  local values, operands, position = {}, {}, 1
  while words[position] do
    local word = words[position]
    local is_operand = not word:find("^%-[%a-]") or word:find("^%-[%w_]*[^%w_=-]")
    if word == "--" or is_operand and stop_at_operand then
      table.move(words, position + (is_operand and 0 or 1), #words, #operands + 1, operands)
      break
    elseif is_operand then
      operands[#operands + 1] = word
    else
      local flag, value = word:match("^([^=]+)=(.*)$")
      if not flag then
        flag, value = word:match("^(%-%a)(%d+)$") -- as in -j4
      end
      flag = flag or word
      local option = by_flag[flag]
        or failure.usage("unknown option %s%s", flag, check.hint(flag, flags))
      if option.value and not value then
        position = position + 1
        value = words[position]
          or failure.usage("%s needs a value: %s %s", flag, flag, option.value)
      elseif value and not option.value then
        failure.usage("%s takes no value", flag)
      end
      local key = arguments.key(option)
      value = not option.value or convert(option, flag, value)
      values[key] = option.many and (values[key] or {}) or value
      if option.many then
        table.insert(values[key], value)
      end
    end
    position = position + 1
  end
  return values, operands
end

---@param options Option[]
---@return string
function arguments.describe(options)
  local rows = {}
  for position, option in ipairs(options) do
    local flags = (option.short and option.short .. ", " or "") .. option[1]
    rows[position] = { "  " .. flags .. (option.value and " " .. option.value or ""), option[2] }
  end
  return table.concat(text.align(rows, { true, true }), "\n")
end

return arguments
