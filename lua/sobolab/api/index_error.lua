local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local model = require "sobolab.models.model"

local checkers = {
  of = check.choice { "first", "total", "both" },
  relative = check.boolean,
  scaled = check.boolean,
}

local ZERO = 1e-12 -- a true index under this is rounding

local check_indices = check.that(function(value)
  return type(value) == "table" and rawget(value, "names") and rawget(value, "first")
end, "indices, such as sobol(m) or f:truth()")

local function summed_error(found, truth, key, options)
  local wanted = truth[key == "first" and options.scaled and "scaled" or key]
  if not (found[key] and wanted) then
    failure.raise("index_error: both need %s indices", key)
  end
  local sum = 0.0
  for position, name in ipairs(truth.names) do
    local miss = math.abs(found[key][name] - wanted[position])
    if not options.relative then
      sum = sum + miss
    elseif wanted[position] > math.max(ZERO, truth.accuracy or 0) then
      sum = sum + miss / wanted[position]
    end
  end
  return sum
end

---How far indices lie from the true ones: the sum over the inputs of |estimate - truth|.
---`relative` (false) divides each by the true index, as the paper's equation 3.4 does, and leaves
---out those that are 0. `scaled` (false) takes the true S rescaled to sum to 1, which is what an
---additive fit aims at. `of` is "first", "total" or "both": both by default, but "first" with
---`relative` or `scaled`, or where there are no total indices.
---@param found Indices
---@param truth Indices|Model a model stands for its `truth()`
---@param options? {of?: "first"|"total"|"both", relative?: boolean, scaled?: boolean}
---@return number
---@usage index_error(sobol(fn.g():anova(1)), fn.g(), {scaled = true})
return function(found, truth, options)
  check_indices(found, "index_error: the first argument")
  options = check.options(options, checkers, "index_error")
  truth = model.is(truth) and truth:truth() or check_indices(truth, "index_error: the truth")
  if #found.names ~= #truth.names then
    failure.raise("index_error: there are %d indices and %d true ones", #found.names, #truth.names)
  end
  local both = found.total and truth.total and not (options.relative or options.scaled)
  local of = options.of or both and "both" or "first"
  return (of ~= "total" and summed_error(found, truth, "first", options) or 0)
    + (of ~= "first" and summed_error(found, truth, "total", options) or 0)
end
