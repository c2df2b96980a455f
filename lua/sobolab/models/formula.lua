-- Compiling a formula to a model. The passes are in formula/.
local bind = require "sobolab.bind.formula"
local derive = require "sobolab.models.formula.derive"
local emit = require "sobolab.models.formula.emit"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local resolve = require "sobolab.models.formula.resolve"
local separate = require "sobolab.models.formula.separate"

local formula = {}

local MOST_NUMBERED = 10000

---The inputs that a formula mentions, in order of appearance. If all are of the form x1, x2, ...
---they are x1 up to the highest, so that xk is always input k.
---@param source string
---@param params table<string, number|number[]>
---@return string[]
function formula.free_names(source, params)
  local names, highest = resolve(source, params).names, 0
  for _, name in ipairs(names) do
    highest = math.max(highest, tonumber(name:match("^x([1-9]%d*)$")) or math.huge)
  end
  for position = 1, highest <= MOST_NUMBERED and highest or 0 do
    names[position] = "x" .. position
  end
  return names
end

local function compile_whole(nodes, root, given)
  local code = emit({}, { root }, #given) or failure.raise("formula: it has too many shared parts")
  local positions = lists.up_to(#given)
  emit(code, derive(nodes, root, positions), #given) -- if too large, the model has no gradient
  return bind.model(given, code)
end

---A sum of products where the formula is written as one, and otherwise a plain compiled model.
---@param source string
---@param params table<string, number|number[]>
---@param given Inputs
---@param names? string[] what the formula calls the inputs, if not their own names
---@return userdata handle
---@return {used: table<string, true>, output: string?} found the names it reads, and its own
function formula.compile(source, params, given, names)
  local found = resolve(source, params, names or given.names, given.dists)
  return separate(found.nodes, found.root, given) or compile_whole(found.nodes, found.root, given),
    found
end

return formula
