-- Exact derivatives of a formula, as more nodes of its graph: reverse-mode differentiation.
local graph = require "sobolab.models.formula.graph"

-- For each operation, the derivatives of its result r by its operands x and y. `op` makes a node.
-- One that is left out, such as floor or a comparison, has slope 0.
-- stylua: ignore
local PARTIALS = {
  neg = function() return -1 end,
  add = function() return 1, 1 end,
  sub = function() return 1, -1 end,
  mul = function(_, _, x, y) return y, x end,
  div = function(op, r, _, y) return op("div", 1, y), op("neg", op("div", r, y)) end,
  mod = function(op, _, x, y) return 1, op("neg", op("floor", op("div", x, y))) end,
  min = function(op, _, x, y) return op("le", x, y), op("gt", x, y) end,
  max = function(op, _, x, y) return op("ge", x, y), op("lt", x, y) end,
  where = function(op, _, test) return 0, op("ne", test, 0), op("eq", test, 0) end,
  abs = function(op, _, x) return op("sign", x) end,
  sqrt = function(op, r) return op("div", 0.5, r) end,
  exp = function(_, r) return r end,
  expm1 = function(op, _, x) return op("exp", x) end,
  log = function(op, _, x) return op("div", 1, x) end,
  log2 = function(op, _, x) return op("div", 1 / math.log(2), x) end,
  log10 = function(op, _, x) return op("div", 1 / math.log(10), x) end,
  log1p = function(op, _, x) return op("div", 1, op("add", x, 1)) end,
  sin = function(op, _, x) return op("cos", x) end,
  cos = function(op, _, x) return op("neg", op("sin", x)) end,
  tan = function(op, r) return op("add", 1, op("mul", r, r)) end,
  asin = function(op, r) return op("div", 1, op("cos", r)) end,
  acos = function(op, r) return op("div", -1, op("sin", r)) end,
  atan = function(op, _, x) return op("div", 1, op("add", 1, op("mul", x, x))) end,
  sinh = function(op, _, x) return op("cosh", x) end,
  cosh = function(op, _, x) return op("sinh", x) end,
  tanh = function(op, r) return op("sub", 1, op("mul", r, r)) end,
}

function PARTIALS.erf(op, _, x)
  return op("mul", 2 / math.sqrt(math.pi), op("exp", op("neg", op("mul", x, x))))
end

function PARTIALS.pow(op, r, x, y)
  return op("mul", y, op("pow", x, op("sub", y, 1))), y.value and 0 or op("chain", r, op("log", x))
end

function PARTIALS.atan2(op, _, x, y)
  local square = op("add", op("mul", x, x), op("mul", y, y))
  return op("div", y, square), op("neg", op("div", x, square))
end

---The slope of `root` in each of the inputs at `positions`.
---@param nodes Graph
---@param root Node
---@param positions integer[]
---@return Node[]
return function(nodes, root, positions)
  local function op(...)
    return nodes:apply(...)
  end
  local order, slopes = graph.in_order { root }, { [root] = nodes:constant(1) }
  for place = #order, 1, -1 do
    local node = order[place]
    local rule = slopes[node] and PARTIALS[node.operation]
    for position, partial in ipairs(rule and { rule(op, node, node[1], node[2]) } or {}) do
      local operand = node[position]
      if not operand.value then
        slopes[operand] = op("add", slopes[operand] or 0, op("chain", slopes[node], partial))
      end
    end
  end
  local gradient = {}
  for place, position in ipairs(positions) do
    gradient[place] = slopes[nodes:input(position)] or nodes:constant(0)
  end
  return gradient
end
