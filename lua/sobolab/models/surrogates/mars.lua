-- MARS as a surrogate: its defaults, and how its models read.
local bind = require "sobolab.bind.mars"
local check = require "sobolab.base.check"
local maps = require "sobolab.base.maps"
local model = require "sobolab.models.model"
local products = require "sobolab.bind.products"
local text = require "sobolab.base.text"

local mars = { methods = {} }

mars.options = {
  degree = check.integer(1),
  max_terms = check.integer(1, bind.MOST_TERMS),
  terms = check.integer(1, bind.MOST_TERMS),
  threshold = check.number(0, 1),
  penalty = check.number(0),
  minspan = check.integer(1, 1 << 31),
  endspan = check.integer(1, 1 << 31),
  prune = check.boolean,
}

mars.label, mars.watched = "MARS", { degree = 2 }
mars.control_variate = { degree = 3, max_terms = 81, threshold = 1e-6 }

function mars.is_additive(options)
  return (options.degree or 1) == 1
end

local function sized_for(data, degree)
  local max_terms = math.max(math.min(data.rows // 3, 151), 5)
  return { degree = degree, max_terms = max_terms, threshold = 1e-5 }
end

local function of_degree(degree)
  return function(fit)
    return sized_for(fit.data, degree)
  end
end

---@type Candidate[]
mars.candidates = {
  { cost = 2, screens = true, options = of_degree(3) },
  { cost = 1, options = of_degree(1) },
}

-- Of each degree, the size that the held-out rows like best. A higher degree must gain 2%.
function mars.alone(folds, only_degree)
  local whole, best, least = folds:training(0), nil, nil
  for _, degree in ipairs(only_degree and { only_degree } or { 1, 2, 3, 4 }) do
    local function options(fit)
      return maps.update(sized_for(fit.data, degree), { validation = fit.held_out })
    end
    local fits = folds:fit_each_fold { name = "mars", options = options, is_required = true }
    for size = 1, sized_for(whole, degree).max_terms do
      local sum = 0
      for _, fitted in ipairs(fits) do
        sum = sum + fitted.path[math.min(size, #fitted.path)].error
      end
      if not least or sum < least * (degree > best.degree and 0.98 or 1) then
        best, least = sized_for(whole, degree), sum
        best.terms = size
      end
    end
  end
  return best
end

-- The best of p inputs that are all noise gains about 2 ln p variances (Foster and George, 1994),
-- which Friedman's charges cover up to about 20 inputs.
local function usual_penalty(degree, input_count)
  return (degree == 1 and 2 or 3) + 2 * math.log(math.max(input_count / 20, 1))
end

-- The internal option `validation`, a Training, adds each size's held-out `error` to `path`.
function mars.start(data, options)
  local degree = options.degree or 1
  local max_terms = options.max_terms
    or math.max(math.min(200, math.max(20, 2 * #data.inputs)) + 1, options.terms or 0)
  return bind.start(data, {
    degree = degree,
    max_terms = max_terms,
    terms = options.terms or options.prune == false and max_terms or nil,
    threshold = options.threshold or 0.001,
    penalty = options.penalty or usual_penalty(degree, #data.inputs),
    minspan = options.minspan,
    endspan = options.endspan,
    validation = options.validation,
  })
end

function mars.fields(result, _, options)
  for _, size in ipairs(options.validation and {} or result.path) do
    size.error = nil
  end
  result.degree = options.degree or 1
  result.title = "MARS of degree " .. result.degree
  result.r2, result.gcv = result.path[result.terms].r2, result.path[result.terms].gcv
  return result
end

local function signed(value, digits)
  return (value < 0 and "- " or "+ ") .. text.number(math.abs(value), digits)
end

-- A knot far from 0 needs more digits to show where in its input's range it lies.
local function hinge_text(name, scale, knot, side, digits)
  local extra = math.floor(math.log(math.max(math.abs(knot / scale), 1), 10))
  digits = math.min(digits + extra, 17)
  if side < 0 then
    return ("max(0, %s - %s)"):format(text.number(knot, digits), name)
  end
  local shifted = knot == 0 and name or name .. " " .. signed(-knot, digits)
  return (side > 0 and "max(0, %s)" or knot == 0 and "%s" or "(%s)"):format(shifted)
end

local function subset_text(name, levels, parameters, factor)
  local members = {}
  for position, level in ipairs(levels) do
    if parameters[1 + (factor - 1) * #levels + position] ~= 0 then
      members[#members + 1] = text.safe(level)
    end
  end
  return ("[%s in {%s}]"):format(name, table.concat(members, ", "))
end

-- The intercept, then each term with its sign, by degree and then by input.
local function formula_parts(m, digits)
  local sum, terms = products.export(m), {}
  for position, factors in ipairs(sum.terms) do
    local coefficient, words, key = sum.coefficients[position], {}, ("%09d"):format(#factors)
    for k = 1, #factors, 2 do
      local basis, factor = sum.bases[factors[k]], factors[k + 1]
      local name, values = text.safe(m.inputs.names[basis.input]), basis.parameters
      if basis.type == "levels" then
        words[#words + 1] = subset_text(name, m.inputs.dists[basis.input].levels, values, factor)
      else
        coefficient = coefficient / values[1]
        words[#words + 1] =
          hinge_text(name, values[1], values[2 * factor], values[2 * factor + 1], digits)
      end
      key = key .. ("%09d"):format(basis.input)
    end
    terms[position] = {
      key = key .. ("%09d"):format(position),
      text = signed(coefficient, digits) .. " * " .. table.concat(words, " * "),
    }
  end
  table.sort(terms, function(a, b)
    return a.key < b.key
  end)
  local parts = { text.number(sum.intercept, digits) }
  for position, term in ipairs(terms) do
    parts[position + 1] = term.text
  end
  return parts
end

---A MARS model as one expression. `fn.formula` reads it if the inputs are numeric and their names
---are plain words. `digits` is the number of significant digits (17).
---@param options? {digits?: integer}
---@return string
---@usage fit.mars(fn.ishigami():sample(200)):formula{digits = 3}
function mars.methods:formula(options)
  model.check(self, "formula: self")
  options = check.options(options, { digits = check.integer(1, 17) }, "formula")
  return table.concat(formula_parts(self, options.digits or 17), " ")
end

function mars.methods:describe()
  local parts = formula_parts(self, 4)
  local lines = {
    ("%s from %s, %s %.4f, GCV %s"):format(
      text.count(#parts, "term"),
      text.count(self.rows, "row"),
      text.unicode and "R²" or "R2",
      self.r2,
      text.number(self.gcv)
    ),
    ("%s = %s"):format(text.safe(self.output), parts[1]),
  }
  local _, height = text.terminal_width(1)
  local shown = height and #parts > math.max(height - 4, 31) and math.max(height - 5, 30) or #parts
  for position = 2, shown do
    lines[#lines + 1] = "  " .. parts[position]
  end
  if shown < #parts then
    lines[#lines + 1] = ("  and %d more, which :formula() gives"):format(#parts - shown)
  end
  return lines
end

return mars
