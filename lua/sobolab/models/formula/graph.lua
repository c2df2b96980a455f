-- A formula as a graph of operations. Equal parts are one node, and constants are folded.
local operations = require("sobolab.bind.array_math").operations

local graph = {}

---@class Node a constant, an input, or an operation on the nodes in its list part
---@field id integer
---@field value? number of a constant
---@field operation? string
---@field input? integer the position of the only input that it depends on
---@field mixed? boolean whether it depends on several

---@class Graph
---@field size integer
local Graph = {}
Graph.__index = Graph

---@return Graph
function graph.new()
  return setmetatable({ size = 0, known = {} }, Graph)
end

local function remember(self, key, node)
  self.size = self.size + 1
  node.id, self.known[key] = self.size, node
  return node
end

---@param value number
---@return Node
function Graph:constant(value)
  local key = value == value and value or "nan"
  return self.known[key] or remember(self, key, { value = value })
end

---@param position integer
---@return Node
function Graph:input(position)
  local key = "input " .. position
  return self.known[key] or remember(self, key, { input = position })
end

-- What an operation comes to when an operand is 0 or 1.
local function shortcut(operation, a, b, c)
  local product = operation == "mul" or operation == "chain"
  if operation == "where" and a.value and a.value == a.value then
    return a.value ~= 0 and b or c
  elseif product and (a.value == 1 or b.value == 0) or operation == "add" and a.value == 0 then
    return b
  elseif product and a.value == 0 then
    return a
  elseif product or operation == "div" or operation == "pow" then
    return b.value == 1 and a
  end
  return (operation == "add" or operation == "sub") and b.value == 0 and a
end

---@param operation string
---@param ... Node|number
---@return Node
function Graph:apply(operation, ...)
  local node, key = { ... }, operation
  for position, operand in ipairs(node) do
    operand = type(operand) == "number" and self:constant(operand) or operand
    node[position], key = operand, key .. " " .. operand.id
    node.mixed = node.mixed
      or operand.mixed
      or node.input and operand.input and node.input ~= operand.input
    node.input = not node.mixed and (node.input or operand.input) or nil
  end
  local a, b, c = node[1], node[2], node[3]
  if not (node.input or node.mixed) then
    return self:constant(operations[operation].apply(a.value, b and b.value, c and c.value))
  end
  node.operation = operation
  return self.known[key] or shortcut(operation, a, b, c) or remember(self, key, node)
end

---The nodes that `roots` depend on, and they themselves, each after its operands.
---@param roots Node[]
---@return Node[]
function graph.in_order(roots)
  local order, seen = {}, {}
  local function visit(node)
    if not seen[node] then
      seen[node] = true
      for _, operand in ipairs(node) do
        visit(operand)
      end
      order[#order + 1] = node
    end
  end
  for _, root in ipairs(roots) do
    visit(root)
  end
  return order
end

return graph
