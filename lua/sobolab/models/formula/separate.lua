-- Recognising a formula that is written as a sum of products of one-input factors, for the exact
-- engine. A product of two sums is never multiplied out, since its terms could cancel.
local bind = require "sobolab.bind.formula"
local products = require "sobolab.bind.products"
local derive = require "sobolab.models.formula.derive"
local emit = require "sobolab.models.formula.emit"
local job = require "sobolab.base.job"

local MOST_WORK = 200000 -- visits of nodes and copies of factors

-- A term is a list of factors with a `coefficient`, and the `place` of each input's factor.
local function multiply(nodes, term, operation, factor)
  if factor.value and not term[1] then
    term.coefficient = nodes:apply(operation, term.coefficient, factor).value
    return
  end
  -- A constant joins the last factor: gathered in the coefficient, hundreds of them would overflow.
  local place = factor.value and #term or term.place[factor.input] or #term + 1
  term[place] = nodes:apply(operation, term[place] or 1, factor)
  term.place[factor.input or 0] = place
end

local function scale(state, terms, operation, by)
  for _, term in ipairs(terms) do
    for _, factor in ipairs(by) do
      multiply(state.nodes, term, operation, factor)
    end
    multiply(state.nodes, term, operation, state.nodes:constant(by.coefficient))
    state.work = state.work + #by
  end
  return terms
end

local function negate(terms)
  for _, term in ipairs(terms) do
    term.coefficient = -term.coefficient
  end
  return terms
end

-- (a b)^n = a^n b^n for a whole n, whatever the signs.
local function raise(nodes, term, power)
  for place, factor in ipairs(term) do
    term[place] = nodes:apply("pow", factor, power)
  end
  term.coefficient = term.coefficient ^ power
  return { term }
end

local function terms_of(state, node)
  state.work = state.work + 1
  if node.value then
    return { { coefficient = node.value, place = {} } }
  elseif node.input then
    return { { node, coefficient = 1, place = { [node.input] = 1 } } }
  end
  local operation = node.operation
  local left = state.work < MOST_WORK and terms_of(state, node[1])
  local right = left and node[2] and terms_of(state, node[2])
  if left and operation == "neg" then
    return negate(left)
  elseif not right then
    return nil
  elseif operation == "add" or operation == "sub" then
    return table.move(operation == "sub" and negate(right) or right, 1, #right, #left + 1, left)
  elseif (operation == "mul" or operation == "div") and #right == 1 then
    return scale(state, left, operation, right[1])
  elseif operation == "mul" and #left == 1 then
    return scale(state, right, operation, left[1])
  elseif operation == "pow" and #left == 1 and node[2].value and node[2].value % 1 == 0 then
    return raise(state.nodes, left[1], node[2].value)
  end
end

local function compile_factor(nodes, factor, law)
  job.checkpoint()
  local code = emit({}, { factor }, 1)
  return code and emit(code, derive(nodes, factor, { factor.input }), 1) and bind.factor(law, code)
end

---The formula as a compiled sum of products; nil if it is none, or a factor cannot be integrated.
---@param nodes Graph
---@param root Node
---@param given Inputs
---@return userdata?
return function(nodes, root, given)
  local terms = terms_of({ nodes = nodes, work = 0 }, root)
  local factors, owners, position_of, coefficients, starts, uses = {}, {}, {}, {}, { 1 }, {}
  for position, term in ipairs(terms or {}) do
    for _, factor in ipairs(term) do
      if not position_of[factor] then
        local compiled = factor.input and compile_factor(nodes, factor, given.dists[factor.input])
        if not compiled then
          return nil
        end
        position_of[factor] = #factors + 1
        factors[#factors + 1], owners[#owners + 1] = compiled, factor.input
      end
      uses[#uses + 1], uses[#uses + 2] = position_of[factor], 1
    end
    if term.coefficient - term.coefficient ~= 0 then
      return nil
    end
    coefficients[position], starts[position + 1] = term.coefficient, #uses // 2 + 1
  end
  return terms and products.new(given, 0, factors, owners, coefficients, starts, uses) or nil
end
