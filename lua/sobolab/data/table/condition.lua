-- A test of a table's rows, written as text: `head_m < 100 and material == "steel"`. It has the
-- syntax of a formula, with columns for names.
local array = require "sobolab.data.array"
local arrays = require "sobolab.bind.array"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local operations = require("sobolab.bind.array_math").operations
local parse = require "sobolab.base.parse"
local text = require "sobolab.base.text"

local COMPARISONS = lists.set { "lt", "le", "gt", "ge", "eq", "ne" }
local FUNCTIONS = { "abs", "sqrt", "exp", "log", "log10", "floor", "ceil", "round", "min", "max" }
table.insert(FUNCTIONS, "missing")

---@param node Syntax
---@return boolean
local function is_test(node)
  return node.kind == "call" and node.name == "missing"
    or node.kind == "operator" and (COMPARISONS[node.name] or not operations[node.name])
end

---@param runs Table
---@param name string
---@return Array
local function column_called(runs, name)
  if runs.positions[name] or runs.positions[name:lower()] then
    return runs:column(name)
  end
  local hint = check.hint(name, runs.names)
  for position, column in ipairs(runs.columns) do
    if lists.find(column:levels() or {}, name) then
      hint = ('; for the category, write "%s"'):format(name)
    elseif runs.names[position]:sub(1, #name) == name and runs.names[position]:find("[^%w_]") then
      hint = ("; for that column, write `%s`"):format(runs.names[position])
    end
  end
  return failure.raise("filter: there is no column called %s%s", name, hint)
end

---A category that the column lacks is a slip, which would pass every row or none.
---@param column Array of categories
---@param other Syntax
---@return string?
local function category(column, other)
  if other.kind ~= "string" and other.kind ~= "number" then
    return nil
  end
  local levels = assert(column:levels())
  for _, level in ipairs(levels) do
    if level == other.value or tonumber(level) == other.value then
      return level
    end
  end
  local shown = check.show(other.value)
  return failure.raise("filter: %s is not among the categories %s", shown, text.join(levels, 6))
end

---A missing value leaves a test open, unless the other side settles it.
---@param a Array
---@param b Array
---@return Array
local function either(a, b)
  local settled = a:missing():where(0, a) | b:missing():where(0, b)
  return settled:where(1, a + b)
end

---@param runs Table
---@param node Syntax
---@return Array
local function value_of(runs, node)
  if node.kind == "number" or node.kind == "string" then
    return array.check({ node.value }, "filter"):take(arrays.steps(#runs, 1, 0))
  elseif node.kind == "name" then
    return column_called(runs, node.name)
  elseif node.kind ~= "operator" and not lists.find(FUNCTIONS, node.name) then
    column_called(runs, node.name)
    failure.raise("filter: %s is a column, and not a function or a list", node.name)
  end
  local name, sides = node.name, {}
  for position, child in ipairs(node) do
    sides[position] = value_of(runs, child)
  end
  local a, b = sides[1], sides[2]
  if node.kind == "call" and #sides ~= operations[name].arity then
    failure.raise("filter: %s takes %s", name, text.count(operations[name].arity, "value"))
  elseif name == "missing" then
    return a:missing()
  elseif (name == "eq" or name == "ne") and (a:levels() or b:levels()) then
    local own = (node[1].kind == "name" and a:levels()) and 1 or 2
    if node[own].kind == "name" and sides[own]:levels() then
      return a[name](sides[own], category(sides[own], node[3 - own]) or sides[3 - own])
    end
    failure.raise("filter: numbers cannot be compared with text")
  end
  for position, side in ipairs(sides) do
    if side:levels() then
      local shown = node[position].name or check.show(node[position].value)
      failure.raise("filter: %s is text, which takes only == and ~=", shown)
    end
  end
  if name == "not" then
    return a:eq(0)
  elseif name == "or" then
    return either(a, b)
  elseif name == "and" then
    return either(a:eq(0), b:eq(0)):eq(0)
  end
  return operations[name].apply(table.unpack(sides))
end

---@param runs Table
---@param source string
---@return Array passes 1, 0, or missing where a value that the test needs is
return function(runs, source)
  local statements = parse.statements(source, "filter")
  local tree = statements[1].value
  if statements[1].name then
    failure.raise("filter: to compare %s, write == in place of =", statements[1].name)
  end
  local passes = value_of(runs, tree)
  if not is_test(tree) then
    failure.raise('filter: write a test, such as x < 100 or material == "steel"')
  end
  return passes
end
