-- Making a test function from its definition. Each file in api/fn/ holds one.
local check = require "sobolab.base.check"
local distribution = require "sobolab.data.distribution"
local failure = require "sobolab.base.failure"
local formula = require "sobolab.models.formula"
local functions = require "sobolab.models.functions"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"

local test_function = {}

---@class TestFunction
---@field name string as in fn.NAME
---@field title string
---@field formula string
---@field params? table<string, number> defaults; `p`, if there, is the number of inputs
---@field lists? table<string, number[]|fun(i: integer): number> parameters with one value an input;
---a default list repeats as far as needed
---@field checks? table<string, Checker> for the values of parameters that not every number suits
---@field range? number[] of the inputs x1 to xp, which are uniform
---@field count? integer how many those are, if `p` is no parameter
---@field inputs? table[] or else each input: {name, low, high} or {name, distribution}

local MOST_INPUTS = 10000

local function uniform(low, high)
  return distribution.continuous("uniform", {}, low, high)
end

local function usual_inputs(definition, count)
  if definition.range then
    return inputs.numbered(count or definition.count, uniform(table.unpack(definition.range)))
  end
  local names, dists = {}, {}
  for position, entry in ipairs(definition.inputs) do
    names[position], dists[position] =
      entry[1], entry[3] and uniform(entry[2], entry[3]) or entry[2]
  end
  return inputs.new(names, dists)
end

local function checkers_of(definition)
  local checkers, checks =
    { inputs = check.table, noise = functions.noise }, definition.checks or {}
  for name in pairs(definition.params or {}) do
    checkers[name] = checks[name] or name == "p" and check.integer(1, MOST_INPUTS) or check.number()
  end
  for name in pairs(definition.lists or {}) do
    checkers[name] = functions.parameter
  end
  return checkers
end

-- The number of inputs that the options ask for, if they do.
local function asked_count(definition, options)
  local count = options.p
  for name in pairs(definition.lists or {}) do
    count = count or type(options[name]) == "table" and #options[name] or nil
  end
  return count or functions.is_inputs(options.inputs) and #options.inputs or nil
end

local function parameters(definition, options, label)
  local params = {}
  for name, default in pairs(definition.params or {}) do
    params[name] = options[name] or default
  end
  params.p = params.p
    and checkers_of(definition).p(asked_count(definition, options) or params.p, label .. ": p")
  for name, default in pairs(definition.lists or {}) do
    local given, list = options[name], {}
    if type(given) == "table" and #given ~= params.p then
      failure.raise("%s: %s has %d values for %d inputs", label, name, #given, params.p)
    end
    for i = 1, params.p do
      list[i] = type(given) == "table" and given[i]
        or given
        or type(default) == "table" and default[(i - 1) % #default + 1]
        or default(i)
      local checker = (definition.checks or {})[name] or check.number()
      checker(list[i], ("%s: %s[%d]"):format(label, name, i))
    end
    params[name] = list
  end
  return params
end

-- Inputs with the usual names may come in any order; with other names they go by position.
local function names_in_formula(usual, given, label)
  if #given ~= #usual then
    failure.raise("%s has %d inputs, not %d", label, #usual, #given)
  end
  local known = lists.set(usual.names)
  for _, name in ipairs(given.names) do
    if not known[name] then
      return usual.names
    end
  end
  return given.names
end

-- A new number of inputs drops the earlier options that were for the old number.
local function changed_options(definition, f, options, changes)
  changes = check.options(changes, checkers_of(definition), "with")
  local kept, count = functions.merged(options), asked_count(definition, changes)
  if count and count ~= #f.inputs then
    for name in pairs(definition.lists or {}) do
      kept[name] = type(kept[name]) == "number" and kept[name] or nil
    end
    kept.p, kept.inputs = nil, not functions.is_inputs(kept.inputs) and kept.inputs or nil
  elseif changes.inputs then
    changes.inputs = functions.inputs(f.inputs, changes.inputs, "with: inputs")
  end
  return functions.merged(kept, changes)
end

---@param definition TestFunction
---@param options? table its parameters, `inputs` and `noise`
---@return Model
function test_function.new(definition, options)
  local label = "fn." .. definition.name
  options = check.options(options, checkers_of(definition), label)
  local params = parameters(definition, options, label)
  local usual = usual_inputs(definition, params.p)
  local given = functions.inputs(usual, options.inputs, label .. ": inputs")
  local names = names_in_formula(usual, given, label)
  local f = functions.new {
    kind = definition.name,
    title = definition.title,
    formula = definition.formula,
    inputs = given,
    params = params,
    noise = options.noise,
    handle = formula.compile(definition.formula, params, given, names),
  }
  function f.remake(changes)
    return test_function.new(definition, changed_options(definition, f, options, changes))
  end
  return f
end

return test_function
