-- The methods of a model that measure it.
local check = require "sobolab.base.check"
local main_effects = require "sobolab.measures.main_effects"
local model = require "sobolab.models.model"
local truth = require "sobolab.measures.truth"

local Model = {}

local truths, additive_parts =
  setmetatable({}, { __mode = "k" }), setmetatable({}, { __mode = "k" })

---The true indices of the model without its noise, with R_k in `orders` and the derivative measures
---in `derivatives`. Their `method` is "exact" where there is a closed form, and otherwise says that
---they are a quasi-random reference, whose `accuracy` is the half-width of its widest interval.
---@return Indices
---@usage fn.ishigami():truth()
function Model:truth()
  model.check(self, "truth: self")
  truths[self] = truths[self] or truth.of(self)
  return truths[self]
end

---The main effect of an input, E[f | input = x] - E f, and the values of x. It is exact for a sum
---of products, and otherwise an average over quasi-random rows. Inputs that depend on this one move
---with it.
---@param input string|integer
---@param x? number|string|Array|(number|string)[] by default, points across the input's range
---@return Array|number effect
---@return Array|number|string x
---@usage fn.ishigami():effect("x2", {0, 1, 2})
function Model:effect(input, x)
  return main_effects.curve(model.check(self, "effect: self"), input, x)
end

---The first-order ANOVA as a model: the mean plus all main effects, the nearest additive function.
---@param order? integer 1
---@return Model
---@usage fn.g():anova(1)
function Model:anova(order)
  model.check(self, "anova: self")
  if order ~= nil and order ~= 1 then
    check.reject(order, "anova: the order", "1")
  end
  additive_parts[self] = additive_parts[self] or main_effects.additive_part(self)
  return additive_parts[self]
end

return Model
