-- The compiled part of a fitted model as plain values, and back.
local bind = require "sobolab.bind.saved"
local blend = require("sobolab.bind.model").blend
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local link = require "sobolab.bind.link"
local lists = require "sobolab.base.lists"
local products = require "sobolab.bind.products"
local surrogate = require "sobolab.models.surrogate"

local predictor = {}

local check_numbers = check.list(check.number())
local check_basis_type = check.choice(products.basis_types)

---The surrogate of that name, if there is one, with its models' methods defined.
---@param name string
---@return SurrogateKind?
function predictor.kind(name)
  for _, known in ipairs(surrogate.names) do
    if known == name then
      return surrogate.kind(name)
    end
  end
end

-- By the name of the compiled model's type. A surrogate of its own type has both functions itself.
local forms = { products = {}, mixture = {}, linked = {} }

local function form_of(name)
  local form = forms[name] or predictor.kind(name)
  return form and form.import and form
end

function forms.products.export(handle)
  local sum = products.export(handle)
  for _, basis in ipairs(sum.bases) do
    local known, problem = pcall(check_basis_type, basis.type, "")
    if failure.is_external(problem) then
      error(problem, 0)
    elseif not known then
      return nil
    end
  end
  return sum
end

function forms.products.import(sum, given)
  local bases, input_of_basis, starts, factors = {}, {}, { 1 }, {}
  for position, basis in ipairs(check.list(check.table)(sum.bases, "bases")) do
    bases[position] = products.basis(
      check_basis_type(basis.type, "a basis's type"),
      check_numbers(basis.parameters, "a basis's parameters")
    )
    input_of_basis[position] = check.integer(1, #given)(basis.input, "a basis's input")
  end
  local coefficients = check_numbers(sum.coefficients, "coefficients")
  for position, term in ipairs(check.list(check.table)(sum.terms, "terms")) do
    if #term == 0 or #term % 2 == 1 then
      failure.raise("term %d is not a list of bases and factors", position)
    end
    lists.extend(factors, term)
    starts[position + 1] = #factors // 2 + 1
  end
  if #coefficients ~= #sum.terms then
    failure.raise("there are %d coefficients for %d terms", #coefficients, #sum.terms)
  end
  local intercept = check.number()(sum.intercept, "the intercept")
  return products.new(given, intercept, bases, input_of_basis, coefficients, starts, factors)
end

function forms.mixture.export(handle)
  local mixture = bind.mixture(handle)
  for _, part in ipairs(mixture.parts) do
    part.predictor = predictor.export(part.predictor)
    if not part.predictor then
      return nil
    end
  end
  return mixture
end

function forms.mixture.import(mixture, given)
  local parts, weights = {}, {}
  for position, part in ipairs(check.list(check.table)(mixture.parts, "parts")) do
    parts[position] = predictor.import(part.predictor, given:select(part.inputs))
    weights[position] = check.number()(part.weight, "a part's weight")
  end
  return blend(given, check.number()(mixture.intercept, "the intercept"), parts, weights)
end

---@param handle Model|userdata
---@return table?
function forms.linked.export(handle)
  local inner, plain = link.parts(handle)
  plain.predictor = predictor.export(inner)
  return plain.predictor and plain
end

---@param plain table
---@param given Inputs
---@return userdata
function forms.linked.import(plain, given)
  return link.model(predictor.import(plain.predictor, given), {
    low = check.number()(plain.low, "a link's low end"),
    high = check.number()(plain.high, "a link's high end"),
    values = check_numbers(plain.values, "a link's values"),
  })
end

---Nil unless the model was fitted.
---@param m Model|userdata
---@return table? plain with the name of its `type`
function predictor.export(m)
  local name = bind.type_of(m)
  local plain = form_of(name) and form_of(name).export(m)
  if plain then
    plain.type = name
  end
  return plain
end

---@param plain any
---@param given Inputs
---@return userdata handle
function predictor.import(plain, given)
  local form = form_of(check.table(plain, "the predictor").type)
    or failure.raise("%s is no type of predictor", check.show(plain.type))
  return form.import(plain, given)
end

return predictor
