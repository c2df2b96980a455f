-- The measures that are not shares of variance.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local outputs = require "sobolab.analysis.answers.outputs"
local prcc = require "sobolab.analysis.answers.prcc"
local shifts = require "sobolab.analysis.answers.shifts"

local measures = {}

measures.NAMES = { "delta", "pawn", "prcc" }
local PRCC_ROWS = 8192

---A checker for a list of those names, or for the same between commas.
---@param value any
---@param label string
---@return string[]
function measures.check(value, label)
  local names = value
  if type(value) == "string" then
    names = {}
    for name in (value .. ","):gmatch("%s*([^,]-)%s*,") do
      table.insert(names, name:lower())
    end
  end
  return lists.map(check.table(names, label), function(name)
    return check.choice(measures.NAMES)(name, label)
  end)
end

---@param f Model
---@param runs Population
---@param asking Asking
---@return Estimate
local function prcc_of_model(f, runs, asking)
  local count = asking.n or PRCC_ROWS
  local points = runs:draw(count, asking.seed)
  local x = lists.map(points.x, function(column, input)
    local law = f.inputs.dists[input]
    return law.levels and law:quantile(0 * points.scores[input] + 0.5) or column
  end)
  return prcc(x, (outputs.at(f, points)), count, asking.level)
end

---@param f Model
---@param runs Population
---@param wanted string[]
---@param asking Asking
---@param rows? Training PRCC is theirs; without them, it is of a sample from the model
---@return table<string, Estimate> estimates
---@return string[] notes
function measures.of(f, runs, wanted, asking, rows)
  if f.inputs.groups.of_input then
    failure.usage("delta, PAWN and PRCC are for single inputs, and these are in groups")
  end
  local estimates, notes = {}, {}
  for _, kind in ipairs(wanted) do
    if kind == "prcc" and rows then
      estimates.prcc = prcc(rows.x, rows.y, f.uncertainty.clusters, asking.level)
    elseif kind == "prcc" then
      estimates.prcc = prcc_of_model(f, runs, asking)
    elseif runs:has_dependence() then
      notes[1] = "There is no delta or PAWN, since the inputs are dependent."
    else
      estimates[kind] = shifts(f, runs, kind --[[@as "delta"|"pawn"]], asking)
    end
  end
  return estimates, notes
end

return measures
