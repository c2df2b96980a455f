-- Sobol' indices of a model or a design, by whichever method suits it.
local check = require "sobolab.base.check"
local designed_runs = require "sobolab.data.designed_runs"
local exact = require "sobolab.measures.exact"
local failure = require "sobolab.base.failure"
local model = require "sobolab.models.model"
local pick_freeze = require "sobolab.measures.pick_freeze"
local result_type = require "sobolab.measures.result"
local tables = require "sobolab.data.table"

local checkers = {
  method = check.choice { "exact", table.unpack(pick_freeze.methods) },
  n = check.integer(2, 1 << 32),
  design = check.choice { "sobol", "random" },
  scramblings = check.integer(1, 256),
  seed = check.seed,
  second = check.boolean,
  groups = check.table,
  set = check.table,
  level = check.probability,
  tolerance = check.positive,
  on_step = check.callback,
  y = check.string,
}
local FOR_MODELS = { "n", "design", "scramblings", "seed", "groups", "set", "tolerance", "on_step" }
local FOR_INDEPENDENT =
  { "method", "design", "scramblings", "second", "set", "tolerance", "on_step" }

local function closed_form(f, groups, options)
  local found = exact.applies(f) and exact.indices(f, { groups = groups, set = options.set })
  if found and found.rounding <= exact.MOST_ROUNDING then
    return found
  elseif options.method then
    local cause = found and "has terms that cancel too much" or "has no closed form"
    failure.raise("sobol: %s %s; leave out the method to sample it", f.title, cause)
  end
end

-- A model's own method knows nothing of these options.
local function needs_an_estimator(options)
  return options.n or options.design or options.scramblings or options.second or options.set
end

local function of_correlated(f, groups, options)
  for _, key in ipairs(FOR_INDEPENDENT) do
    if options[key] then
      local asked = key == "method" and "the method " .. options.method or "the option " .. key
      failure.raise(
        "sobol: %s needs independent inputs, and those of %s are correlated",
        asked,
        f.title
      )
    end
  end
  return require("sobolab.measures.copula").indices(f, groups, options)
end

-- A surrogate keeps its columns' distributions, and not how they went together.
local function note_assumption(found, f)
  local from_columns = false
  for _, law in ipairs(f.rows and not found.dependent and f.inputs.dists or {}) do
    from_columns = from_columns or law.sample_size
  end
  if f.fitted_to_dependent then
    table.insert(
      found.notes,
      "These take the inputs as independent, but in the fitted rows they \z
      were not. The indices of analyze are the ones for those rows."
    )
  elseif from_columns and #f.inputs > 1 then
    table.insert(found.notes, "These take the table's columns as independent; analyze tests that.")
  end
  return found
end

local function of_model(f, options)
  if options.y then
    failure.raise("sobol: y is for a table; a model has one output")
  end
  local groups = (options.groups and f.inputs:grouped(options.groups) or f.inputs).groups
  if f.inputs.correlation then
    return of_correlated(f, groups, options)
  end
  local found = (options.method or "exact") == "exact" and closed_form(f, groups, options)
  if found then
    return found
  elseif f.own_indices and not options.method and not needs_an_estimator(options) then
    return f:own_indices({
      groups = groups,
      tolerance = options.tolerance,
      level = options.level,
      seed = options.seed,
    }, result_type.new)
  end
  return pick_freeze.of_model(f, groups, options)
end

local function of_table(d, options)
  if options.method == "exact" then
    failure.raise("sobol: only a model has exact indices; fit one to the table, or use analyze")
  end
  local runs = designed_runs.check(d, "saltelli", options, FOR_MODELS)
  local result = pick_freeze.of_design(runs, options)
  designed_runs.add_notes(runs.design, result.notes)
  return result
end

---@param f Model|Table
---@param options? table
---@return Indices
return function(f, options)
  options = check.options(options, checkers, "sobol")
  if tables.is(f) then
    return of_table(f, options)
  end
  return note_assumption(of_model(model.check(f, "sobol: the first argument"), options), f)
end
