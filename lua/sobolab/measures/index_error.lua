-- The distance between estimated and true indices.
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

---@param found Indices
---@param truth Indices|Model
---@param options? table
---@return number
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
