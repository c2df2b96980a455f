-- From nodes of a graph to the code of a program, as core/functions/program.h reads it.
local bind = require "sobolab.bind.formula"
local graph = require "sobolab.models.formula.graph"
local lists = require "sobolab.base.lists"
local operations = require("sobolab.bind.array_math").operations

---Appends to `code` the program that computes `outputs`. A register is reused once its node has
---had its last reader.
---@param code number[]
---@param outputs Node[]
---@param width integer the number of inputs; with one, that is whichever the nodes depend on
---@return number[]? code nil, and unchanged, if the program needs too many registers
return function(code, outputs, width)
  local order, slots, constants, last_reader = graph.in_order(outputs), {}, {}, {}
  for _, node in ipairs(order) do
    if node.value then
      slots[node], constants[#constants + 1] = width + #outputs + #constants, node.value
    elseif not node.operation then
      slots[node] = width == 1 and 0 or node.input - 1
    end
    for _, operand in ipairs(node) do
      last_reader[operand] = node
    end
  end
  for position, node in ipairs(outputs) do
    slots[node] = slots[node] or width + position - 1
  end

  local first_register = width + #outputs + #constants
  local steps, step_count, register_count, free = {}, 0, 0, {}
  local function step(operation, target, operands)
    steps[#steps + 1], steps[#steps + 2] = operations[operation].number, target
    for _, operand in ipairs(operands) do
      steps[#steps + 1] = slots[operand]
    end
    step_count = step_count + 1
  end
  for _, node in ipairs(order) do
    for _, operand in ipairs(node) do
      if last_reader[operand] == node and slots[operand] >= first_register then
        free[#free + 1], last_reader[operand] = slots[operand], nil
      end
    end
    slots[node] = slots[node] or table.remove(free)
    if not slots[node] then
      slots[node], register_count = first_register + register_count, register_count + 1
    end
    if node.operation then
      step(node.operation, slots[node], node)
    end
  end
  for position, node in ipairs(outputs) do
    if slots[node] ~= width + position - 1 then
      step("copy", width + position - 1, { node })
    end
  end
  if register_count <= bind.most_registers then
    lists.extend(code, { width, #outputs, #constants, register_count, step_count })
    return lists.extend(lists.extend(code, constants), steps)
  end
end
