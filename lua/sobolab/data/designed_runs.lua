-- A table for an estimator that needs a design: its columns, failed runs included, and the design
-- that its rows follow. The design is always checked from the rows.
local failure = require "sobolab.base.failure"
local recognise = require "sobolab.data.recognise"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"

local designed_runs = {}

---@class DesignedRuns
---@field x Array[]
---@field y Array NaN where a run failed
---@field name string the output's
---@field inputs? Inputs if they were declared
---@field design Structure

local TITLES = { saltelli = "a Saltelli design", morris = "a Morris design" }
local CALLS = { saltelli = "sobol", morris = "morris" }

local function columns_of(runs, output, label)
  output = output or runs.roles.y and runs.roles.y[1]
  if not (output and runs.roles.x) then
    failure.raise("%s: the table has no output", label)
  elseif runs:column(output):levels() then
    failure.raise("%s: the output %s holds categories, not numbers", label, output)
  end
  local inputs, x = runs.inputs or nil, {}
  local names = inputs and inputs.names or runs.roles.x
  for position, name in ipairs(names) do
    x[position] = runs:column(name)
  end
  return { x = x, y = runs:column(output), name = output, inputs = inputs }, names
end

---@param runs Table
---@param kind "saltelli"|"morris" the design that the caller needs
---@param options table the caller's; it reads `y`, and refuses those that only a model can take
---@param for_models string[] the names of those
---@return DesignedRuns
function designed_runs.check(runs, kind, options, for_models)
  local label = CALLS[kind]
  for _, key in ipairs(for_models) do
    if options[key] ~= nil then
      failure.raise("%s: %s is for a model; a table's design settles it", label, key)
    end
  end
  local found, names = columns_of(tables.check(runs, label), options.y, label)
  found.design = recognise(found.x, found.inputs or { names = names })
  if not found.design then
    failure.raise(
      "%s: these %s are not %s, which this method needs; analyze works on any rows",
      label,
      text.count(#runs, "row"),
      TITLES[kind]
    )
  elseif found.design.kind ~= kind then
    local other = found.design.kind
    failure.raise("%s: these rows are %s; use %s or analyze", label, TITLES[other], CALLS[other])
  end
  return found
end

---What a result should say of the rows and inputs that the design leaves out.
---@param design Structure
---@param notes string[] gains the sentences
function designed_runs.add_notes(design, notes)
  if design.strays > 0 then
    local note = "Left out, as no part of the design: %s."
    notes[#notes + 1] = note:format(text.count(design.strays, "row"))
  end
  if design.constants[1] then
    notes[#notes + 1] = ("Left out, as constant: %s."):format(text.join(design.constants, 6))
  end
end

return designed_runs
