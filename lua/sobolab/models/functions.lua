-- What test functions, formulas and Lua functions share: parameters, inputs, noise and `with`.
local array = require "sobolab.data.array"
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local named = require "sobolab.data.named"
local text = require "sobolab.base.text"

local functions = {}

local check_numbers = check.list(check.number())

---A checker for a parameter: a number, or a list or array of them.
---@param value any
---@param label string
---@return number|number[]
function functions.parameter(value, label)
  if type(value) == "table" or array.is(value) then
    return check_numbers(array.is(value) and value:list() or value, label)
  end
  return check.number()(value, label)
end

---A checker for the `params` option.
---@param value any
---@param label string
---@return table<string, number|number[]>
function functions.parameters(value, label)
  local params = {}
  for name, given in pairs(check.table(value, label)) do
    check.string(name, label .. ": a name")
    params[name] = functions.parameter(given, label .. "." .. name)
  end
  return params
end

functions.noise = check.number(0)

---A copy of `base` with the entries of `changes`.
---@param base table
---@param changes? table
---@return table
function functions.merged(base, changes)
  local copy = {}
  for _, source in ipairs { base, changes } do
    maps.update(copy, source)
  end
  return copy
end

---@param value any
---@return boolean
function functions.is_inputs(value)
  return inputs.is(value)
end

---The `inputs` option may be whole inputs, one distribution for all, or some by name or position.
---@param usual Inputs
---@param option any
---@param label string
---@return Inputs
function functions.inputs(usual, option, label)
  if option == nil or functions.is_inputs(option) then
    return option or usual
  end
  local dists, for_all = {}, distribution.is(option)
  for position = 1, #usual do
    dists[position] = for_all and option or usual.dists[position]
  end
  for key, law in pairs(for_all and {} or option) do
    dists[named.position(usual.names, key, label)] =
      distribution.check(law, ("%s.%s"):format(label, key))
  end
  return inputs.new(usual.names, dists, usual)
end

local function show(value)
  if type(value) == "number" then
    return text.number(value, 6)
  end
  return tostring(array.check(value, "a parameter")):match("{.*}")
end

local function describe(self)
  local lines, settings = {}, {}
  for line in (self.formula or ""):gmatch("%S[^\n]*") do
    lines[#lines + 1] = text.cut(text.safe(line), 400)
  end
  for name, value in pairs(self.params) do
    settings[#settings + 1] = ("%s = %s"):format(text.safe(name), show(value))
  end
  table.sort(settings)
  settings[#settings + 1] = self.noise > 0 and "noise = " .. show(self.noise) or nil
  lists.extend(lines, settings)
  local names, dists, first = self.inputs.names, self.inputs.dists, 1
  for position = 1, #names do
    if position == #names or tostring(dists[position + 1]) ~= tostring(dists[position]) then
      local run = position > first + 2 and names[first] .. " to " .. names[position]
        or table.concat(names, ", ", first, position)
      lines[#lines + 1], first = ("%s: %s"):format(text.safe(run), dists[position]), position + 1
    end
  end
  for position, line in ipairs(lines) do
    lines[position] = "  " .. line
  end
  return lines
end

local function free_output_name(names)
  local taken, name = lists.set(names), "y"
  while taken[name] do
    name = name == "y" and "output" or name .. "_"
  end
  return name
end

---@param fields table as for model.new, with `params`, and `remake(changes)` for `with`
---@return Model
function functions.new(fields)
  fields.noise, fields.describe = fields.noise or 0, describe
  fields.output = fields.output or free_output_name(fields.inputs.names)
  for _, name in ipairs(fields.inputs.names) do
    if name == fields.output or fields.params[name] then
      failure.raise("%s is an input, so it cannot also name a parameter or the output", name)
    end
  end
  return model.new(fields)
end

---`remake` for a function whose parameters are under its `params` option.
---@param make fun(options: table): Model
---@param options table
---@param given Inputs
---@return fun(changes: table): Model
function functions.remaker(make, options, given)
  return function(changes)
    local checkers =
      { inputs = check.table, noise = functions.noise, params = functions.parameters }
    for name in pairs(options.params) do
      checkers[name] = checkers[name] or functions.parameter
    end
    changes = check.options(changes, checkers, "with")
    local changed = functions.merged(options, { noise = changes.noise })
    changed.inputs = changes.inputs and functions.inputs(given, changes.inputs, "with: inputs")
      or options.inputs
    changed.params = functions.merged(options.params, changes.params)
    changes.inputs, changes.noise, changes.params = nil, nil, nil
    changed.params = functions.merged(changed.params, changes)
    return make(changed)
  end
end

return functions
