-- Random smooth functions of 2 to 8 inputs, with random distributions: a few main effects, products
-- and a ridge, and sometimes an exponential over it all.

local SHAPES = { "%s", "%s^2", "sin(2*%s + 0.7)", "exp(0.6*%s)", "tanh(2*%s)", "1/(1 + %s^2)" }

---@return Distribution
local function random_distribution()
  local makers = {
    dist.uniform(0, 1 + math.random()),
    dist.normal(math.random(), 1),
    dist.lognormal(0, 0.1 + 0.2 * math.random()),
    dist.triangular(0, math.random(), 1),
  }
  return makers[math.random(#makers)]
end

---@param number integer the same one gives the same function
---@param noise? number its sd, as a share of the function's
---@return Model
return function(number, noise)
  math.randomseed(number)
  local count, entries, scaled, terms, ridge = math.random(2, 8), {}, {}, {}, {}
  ---@param argument string
  ---@return string
  local function shaped(argument)
    return "(" .. SHAPES[math.random(#SHAPES)]:format(argument) .. ")"
  end
  for input = 1, count do
    local own = random_distribution()
    entries[input] = { "x" .. input, own }
    scaled[input] = ("((x%d - %f)/%f)"):format(input, own:mean(), 1.7 * math.sqrt(own:variance()))
    table.insert(
      terms,
      ("%f*%s"):format((2 * math.random() - 1) / input ^ 0.5, shaped(scaled[input]))
    )
    table.insert(ridge, ("%f*%s"):format((2 * math.random() - 1) / count ^ 0.5, scaled[input]))
  end
  for _ = 1, math.random(3) do
    local a, b = shaped(scaled[math.random(count)]), shaped(scaled[math.random(count)])
    table.insert(terms, ("%f*%s*%s"):format(math.random() - 0.5, a, b))
  end
  table.insert(terms, shaped("(" .. table.concat(ridge, " + ") .. ")"))
  local formula, given = table.concat(terms, " + "), inputs(entries)
  if math.random() < 0.3 then
    formula = ("exp(0.5*(%s))"):format(formula)
  end
  local f = fn.formula(formula, { inputs = given })
  return f:with { noise = (noise or 0) * f:sample(2000, { seed = 1 }).y:sd() }
end
