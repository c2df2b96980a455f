local check = require "sobolab.check"
local exact = require "sobolab.exact"
local failure = require "sobolab.failure"
local model = require "sobolab.model"

local checkers = { groups = check.table, set = check.table }

---Sobol' indices: the shares of a model's own variance.
---@param f Model
---@param options? {groups?: table<string, string[]>, set?: string[]}
---@return Indices
---@usage sobol(fn.ishigami())
return function(f, options)
  model.check(f, "sobol: the first argument")
  options = check.options(options, checkers, "sobol")
  if not exact.applies(f) then
    failure.raise("sobol: %s has no closed form", f.title)
  end
  local groups = options.groups and f.inputs:grouped(options.groups).groups
  return exact.indices(f, { groups = groups, set = options.set })
end
