-- An experiment's settings: which are in force, and how they are written on the command line.
local arguments = require "sobolab.base.arguments"
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local maps = require "sobolab.base.maps"
local range = require "sobolab.data.range"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local choices = {}

local FORMS = { number = "a number", string = "a word" }
local LIST_FORMS = { number = "numbers, as 1,2,5 or FROM:TO:STEP", string = "words, as a,b,c" }

---@type Option[]
choices.options = {
  { "--full", "use the full sizes, which can take long" },
  {
    "--set",
    "change a setting: n=500, n=1,2,5 or n=FROM:TO:STEP",
    value = "KEY=VALUE",
    many = true,
  },
  {
    "-o",
    "write CSV and SVG here, and keep a record for resuming",
    value = "DIR",
    check = files.path,
  },
}

local function is_list(value)
  return type(value) == "table" or array.is(value)
end

local function keys_of(values)
  local keys = {}
  for position, entry in ipairs(tables.entries(values, "experiment: the settings")) do
    keys[position] = entry[1]
  end
  return keys
end

-- A value of the same kind as the setting's quick one. A list setting also takes a single value.
local function checker_like(model)
  local sample = is_list(model) and model[1] or model
  local scalar = type(sample) == "string" and check.string or check.number()
  if not is_list(model) then
    return scalar
  end
  return function(value, label)
    value = array.is(value) and value:list() or is_list(value) and value or { value }
    scalar(value[1], label .. "[1]")
    return check.list(scalar)(value, label)
  end
end

---A copy of `values`, each checked against the quick setting of its name; arrays become lists.
---@param values table
---@param quick table
---@param label string
---@return table
function choices.check(values, quick, label)
  local checkers = {}
  for key, model in pairs(quick) do
    checkers[check.string(key, label .. ": a name")] = checker_like(model)
  end
  return check.options(values, checkers, label)
end

---@param plan table
---@param options {full?: boolean, set?: table}
---@return table
function choices.in_force(plan, options)
  local chosen = {}
  for _, layer in ipairs { plan.quick, options.full and plan.full or {}, options.set } do
    maps.update(chosen, choices.check(layer, plan.quick, plan.name))
  end
  return chosen
end

local function add_numbers(values, item)
  local from, to, step = item:match("^([^:]+):([^:]+):?([^:]*)$")
  from, to, step = tonumber(from), tonumber(to), step == "" and 1 or tonumber(step)
  if not (from and to and step) then
    values[#values + 1] = tonumber(item) or false
    return
  end
  local valid, steps = pcall(range, from, to, step)
  for _, value in ipairs(valid and steps[1] and steps or { false }) do
    values[#values + 1] = value and (math.tointeger(value) or value)
  end
end

---Reads "1,2,5" or "FROM:TO:STEP", or both. What is no number gives `false`.
---@param written string
---@return (number|false)[]
function choices.numbers(written)
  local values = {}
  for item in written:gmatch("[^,%s{}]+") do
    add_numbers(values, item)
  end
  return values
end

local function read_value(key, written, model)
  local values, kind = {}, type(is_list(model) and model[1] or model)
  for item in written:gmatch("[^,%s{}]+") do
    table.insert(values, item)
  end
  values = kind == "number" and choices.numbers(written) or values
  local valid, value = pcall(checker_like(model), #values == 1 and values[1] or values, key)
  if not valid then
    local form = (is_list(model) and LIST_FORMS or FORMS)[kind]
    failure.usage("--set %s needs %s, not %s", key, form, check.show(written))
  end
  return value
end

---Reads the values of --set for the first of `plans`. A key that only another has is passed over.
---@param assignments string[] each KEY=VALUE
---@param plans table[]
---@return table values by key
function choices.parse(assignments, plans)
  local known, values = {}, {}
  for _, plan in ipairs(plans) do
    for key in pairs(plan.quick) do
      known[key] = true
    end
  end
  for _, assignment in ipairs(assignments) do
    local key, written = assignment:match("^%s*(.-)%s*=(.*)$")
    if not key then
      failure.usage("--set needs KEY=VALUE, not %s", check.show(assignment))
    elseif not known[key] then
      failure.usage("there is no setting called %s%s", key, check.hint(key, keys_of(known)))
    end
    values[key] = plans[1].quick[key] and read_value(key, written, plans[1].quick[key])
  end
  return values
end

-- How far the values go on in equal steps from `first`.
local function end_of_steps(values, first)
  local last = first + 1
  while math.type(values[last + 1]) do
    local step = values[first + 1] - values[first]
    if math.abs(values[last + 1] - values[last] - step) > 1e-9 * math.abs(step) then
      break
    end
    last = last + 1
  end
  return last - first >= 3 and last or first
end

local function spell(value)
  if not is_list(value) then
    return math.type(value) and text.number(value, 10) or text.safe(value)
  end
  local items, first = {}, 1
  while value[first] do
    local last = end_of_steps(value, first)
    items[#items + 1] = last == first and spell(value[first])
      or ("%s:%s:%s"):format(
        spell(value[first]),
        spell(value[last]),
        spell(value[first + 1] - value[first])
      )
    first = last + 1
  end
  return table.concat(items, ",")
end

---Settings as --set takes them: "n=50:500:50 replicates=20".
---@param values table
---@return string
function choices.describe(values)
  local words = keys_of(values)
  for position, key in ipairs(words) do
    words[position] = text.safe(key) .. "=" .. spell(values[key])
  end
  return table.concat(words, " ")
end

---@param plan table
---@return string
function choices.help(plan)
  return ("%s\n\nSettings:     %s\nWith --full:  %s\n\nOptions:\n%s"):format(
    text.safe(plan.title),
    choices.describe(choices.in_force(plan, {})),
    choices.describe(choices.in_force(plan, { full = true })),
    arguments.describe(choices.options)
  )
end

return choices
