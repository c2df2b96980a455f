local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local formula = require "sobolab.models.formula"
local functions = require "sobolab.models.functions"
local inputs = require "sobolab.data.inputs"
local text = require "sobolab.base.text"

local LONGEST = 200000

local checkers = {
  params = functions.parameters,
  inputs = check.table,
  noise = functions.noise,
  title = check.string,
}

local function inputs_of(source, options)
  if functions.is_inputs(options.inputs) then
    return options.inputs
  end
  local names = formula.free_names(source, options.params)
  if #names == 0 then
    failure.raise("fn.formula: the formula has no inputs")
  end
  local usual = inputs.new(names, inputs.numbered(#names).dists)
  return functions.inputs(usual, options.inputs, "fn.formula: inputs")
end

local function make(source, options)
  local given = inputs_of(source, options)
  local handle, found = formula.compile(source, options.params, given)
  for name in pairs(options.params) do
    if not found.used[name] then
      failure.raise("fn.formula: the formula does not use the parameter %s", name)
    end
  end
  return functions.new {
    kind = "formula",
    title = options.title or text.cut(text.safe(source:gsub("%s+", " "):match("^ ?(.-) ?$")), 40),
    formula = source,
    inputs = given,
    params = options.params,
    noise = options.noise,
    output = found.output,
    handle = handle,
    remake = functions.remaker(function(changed)
      return make(source, changed)
    end, options, given),
  }
end

---Compiles a formula to a model. One that is written as a sum of products has exact indices.
---It may use + - * / ^ %, comparisons, and, or, not, where(test, a, b), the usual functions, pi, e,
---loops such as sum(i = 1, 5, a[i] * x[i]), and steps such as "r = sqrt(x1^2 + x2^2); sin(r) / r".
---`params` gives names their values: numbers, or lists. Every other name is an input, uniform on
---[0, 1] unless `inputs` gives whole inputs, one distribution for all, or some by name. `noise` is
---the sd that `sample` adds to y (0), and `title` is for headings (the formula).
---@param source string
---@param options? {params?: table<string, number|number[]>, inputs?: Inputs|table, noise?: number,
---title?: string}
---@return Model
---@usage fn.formula("x1 + b*x2*x3", {params = {b = 4}})
return function(source, options)
  if #check.string(source, "fn.formula: the formula") > LONGEST then
    failure.raise("fn.formula: the formula is longer than %s", text.count(LONGEST, "character"))
  end
  options = check.options(options, checkers, "fn.formula")
  options.params = options.params or {}
  return make(source, options)
end
