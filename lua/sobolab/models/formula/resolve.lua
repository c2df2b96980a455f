-- From the syntax of a formula to its graph: names get their meanings, and loops are unrolled.
local check = require "sobolab.base.check"
local graph = require "sobolab.models.formula.graph"
local job = require "sobolab.base.job"
local operations = require("sobolab.bind.array_math").operations
local lists = require "sobolab.base.lists"
local parse = require "sobolab.base.parse"
local text = require "sobolab.base.text"

local MOST_VISITS = 500000
local CONSTANTS = { pi = math.pi, ["π"] = math.pi, e = math.exp(1) }
local SYNONYMS = { ln = "log", ifelse = "where", fabs = "abs" }
local INTERNAL = "add sub mul div neg copy chain missing lt le gt ge eq ne"
local LOOPS = { sum = { "add", 0 }, prod = { "mul", 1 } }
local CONDITIONS = { lt = true, le = true, gt = true, ge = true, eq = true, ne = true }

local functions = { "sum", "prod" }
local is_function = {}
for name in pairs(operations) do
  is_function[name] = not INTERNAL:find("%f[%w]" .. name .. "%f[%W]")
  functions[#functions + 1] = is_function[name] and name or nil
end
table.sort(functions)

local Scope = {}
Scope.__index = Scope

function Scope:fail(syntax, ...)
  parse.fail(self.source, syntax.at, ...)
end

function Scope:input(syntax, name)
  if not self.positions[name] then
    if self.declared then
      local known = lists.copy(self.names)
      for parameter in pairs(self.params) do
        known[#known + 1] = parameter
      end
      self:fail(syntax, "%s is no input or parameter%s", name, check.hint(name, known))
    elseif is_function[name] then
      self:fail(syntax, "%s is a function; write %s(...)", name, name)
    end
    self.names[#self.names + 1] = name
    self.positions[name] = #self.names
  end
  return self.nodes:input(self.positions[name])
end

function Scope:whole_number(syntax)
  local value = self:number(syntax).value
  return value and math.tointeger(value)
    or self:fail(syntax, "this must be a whole number that depends on no input")
end

-- For each kind of syntax, the function that gives its node.
local meanings = {}

function meanings.number(self, syntax)
  return self.nodes:constant(syntax.value)
end

function meanings.string(self, syntax)
  self:fail(syntax, "a category can only be compared with a categorical input, by == or ~=")
end

function meanings.name(self, syntax)
  local name = syntax.name
  local parameter = self.params[name]
  if self.locals[name] then
    return self.locals[name]
  elseif type(parameter) == "table" then
    self:fail(syntax, "%s is a list; write %s[i]", name, name)
  end
  self.used[name] = true
  local value = parameter or not self.positions[name] and CONSTANTS[name]
  return value and self.nodes:constant(value) or self:input(syntax, name)
end

-- An entry of a list parameter, or the input x[3] that is called x3.
function meanings.index(self, syntax)
  local list, position = self.params[syntax.name], self:whole_number(syntax[1])
  self.used[syntax.name] = true
  if not list then
    return self:input(syntax, syntax.name .. position)
  elseif type(list) == "table" and not list[position] then
    self:fail(
      syntax,
      "%s has %s, and no number %d",
      syntax.name,
      text.count(#list, "value"),
      position
    )
  end
  return self.nodes:constant(type(list) == "table" and list[position] or list)
end

function meanings.loop(self, syntax)
  if not LOOPS[syntax.name] or #syntax ~= 3 then
    self:fail(syntax, "a loop is sum(i = first, last, term) or prod(i = first, last, factor)")
  end
  local operation, empty = table.unpack(LOOPS[syntax.name])
  local result, outer = self.nodes:constant(empty), self.locals[syntax.counter]
  for counter = self:whole_number(syntax[1]), self:whole_number(syntax[2]) do
    self.locals[syntax.counter] = self.nodes:constant(counter)
    result = self.nodes:apply(operation, result, self:number(syntax[3]))
  end
  self.locals[syntax.counter] = outer
  return result
end

function Scope:operands(syntax)
  local operands = {}
  for position, child in ipairs(syntax) do
    operands[position] = self:number(child)
  end
  return operands
end

function meanings.call(self, syntax)
  local name, nodes = SYNONYMS[syntax.name] or syntax.name, self.nodes
  if LOOPS[name] then
    return meanings.loop(self, { at = syntax.at })
  elseif not is_function[name] then
    self:fail(syntax, "there is no function %s%s", name, check.hint(name, functions))
  end
  local operands = self:operands(syntax)
  if (name == "min" or name == "max") and #operands > 2 then
    for position = 2, #operands do
      operands[1] = nodes:apply(name, operands[1], operands[position])
    end
    return operands[1]
  elseif name == "log" and #operands == 2 then
    return nodes:apply("div", nodes:apply("log", operands[1]), nodes:apply("log", operands[2]))
  end
  name = name == "atan" and #operands == 2 and "atan2" or name
  local arity = operations[name].arity
  if #operands ~= arity then
    self:fail(syntax, "%s takes %s, not %d", name, text.count(arity, "argument"), #operands)
  end
  return nodes:apply(name, table.unpack(operands))
end

function Scope:levels(node)
  return self.dists and node.input and not node.operation and self.dists[node.input].levels
end

function Scope:compare_category(syntax, subject, category)
  local node = meanings[subject.kind](self, subject)
  if not self.declared then -- only the names are wanted, and the categories are not known yet
    return self.nodes:apply(syntax.name, node, 0)
  end
  local levels = self:levels(node) or meanings.string(self, category)
  for position, level in ipairs(levels) do
    if level == category.value then
      return self.nodes:apply(syntax.name, node, position - 1)
    end
  end
  self:fail(
    category,
    "there is no category %s%s",
    category.value,
    check.hint(category.value, levels)
  )
end

-- Lua's `test and a or b` would give 1 or 0 here, so logic takes conditions only.
function Scope:logic(syntax, operands)
  for position, operand in ipairs(operands) do
    local known = operand.value == 0 or operand.value == 1
    if not (CONDITIONS[operand.operation] or known) then
      self:fail(
        syntax[position],
        "%s takes conditions; to choose, write where(test, a, b)",
        syntax.name
      )
    end
  end
  if syntax.name == "not" then
    return self.nodes:apply("eq", operands[1], 0)
  end
  local joined = self.nodes:apply(syntax.name == "and" and "min" or "max", operands[1], operands[2])
  return self.nodes:apply("ne", joined, 0)
end

function meanings.operator(self, syntax)
  local name, left, right = syntax.name, syntax[1], syntax[2]
  if (name == "eq" or name == "ne") and right.kind == "string" then
    return self:compare_category(syntax, left, right)
  elseif (name == "eq" or name == "ne") and left.kind == "string" then
    return self:compare_category(syntax, right, left)
  end
  local operands = self:operands(syntax)
  return operations[name] and self.nodes:apply(name, table.unpack(operands))
    or self:logic(syntax, operands)
end

function Scope:number(syntax)
  self.visits = self.visits + 1
  if self.visits > MOST_VISITS then
    self:fail(syntax, "the formula has more than %s parts", text.count(MOST_VISITS))
  elseif self.visits % 1000 == 0 then
    job.checkpoint()
  end
  local node = meanings[syntax.kind](self, syntax)
  local levels = self:levels(node)
  if levels then
    self:fail(syntax, 'this input holds categories; compare it, as in == "%s"', levels[1])
  end
  return node
end

---Without `names`, each free name is an input, in the order in which they appear.
---@param source string
---@param params table<string, number|number[]>
---@param names? string[] what the formula calls the inputs
---@param dists? Distribution[]
---@return {nodes: Graph, root: Node, names: string[], used: table<string, true>, output: string?}
return function(source, params, names, dists)
  local scope = { source = source, params = params, dists = dists, declared = names ~= nil }
  scope.nodes, scope.names, scope.visits = graph.new(), names or {}, 0
  scope.positions, scope.locals, scope.used = {}, {}, {}
  setmetatable(scope, Scope)
  for position, name in ipairs(scope.names) do
    scope.positions[name] = position
  end
  for _, statement in ipairs(parse.statements(source)) do
    scope.root, scope.output = scope:number(statement.value), statement.name
    if statement.name then
      if scope.positions[statement.name] or params[statement.name] then
        scope:fail(statement, "%s is already an input or a parameter", statement.name)
      end
      scope.locals[statement.name] = scope.root
    end
  end
  return scope
end
