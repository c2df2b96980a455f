-- Morris screening of a model or a design.
local check = require "sobolab.base.check"
local designed_runs = require "sobolab.data.designed_runs"
local failure = require "sobolab.base.failure"
local model = require "sobolab.models.model"
local morris = require "sobolab.measures.morris"
local tables = require "sobolab.data.table"
local trajectories = require "sobolab.data.trajectories"

local checkers = {
  trajectories = check.integer(2, 1 << 31),
  levels = trajectories.levels,
  step = check.number(1e-9, 0.6),
  groups = check.table,
  seed = check.seed,
  level = check.probability,
  on_step = check.callback,
  y = check.string,
}
local FOR_MODELS = { "trajectories", "step", "groups", "seed", "on_step" }

---@param f Model|Table
---@param options? table
---@return Screening
return function(f, options)
  options = check.options(options, checkers, "morris")
  if tables.is(f) then
    local runs = designed_runs.check(f, "morris", options, FOR_MODELS)
    local result = morris.of_design(runs, options)
    designed_runs.add_notes(runs.design, result.notes)
    return result
  end
  model.check(f, "morris: the first argument")
  if f.inputs.correlation then
    failure.raise("morris: it moves one input at a time, and those of %s are correlated", f.title)
  elseif options.levels and options.step then
    failure.raise("morris: a grid has its own step, so give levels or step, not both")
  elseif options.y then
    failure.raise("morris: y is for a table; a model has one output")
  end
  local groups = (options.groups and f.inputs:grouped(options.groups) or f.inputs).groups
  return morris.of_model(f, groups, options)
end
