-- One reading of a table: its columns' roles, what a run is, and which runs failed. Where two
-- readings fit and would give different answers, there is a question instead.
local chosen_rows = require "sobolab.analysis.interpret.chosen_rows"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local failure_codes = require "sobolab.analysis.interpret.failure_codes"
local lists = require "sobolab.base.lists"
local long_table = require "sobolab.analysis.interpret.long_table"
local maps = require "sobolab.base.maps"
local named_sweeps = require "sobolab.analysis.interpret.named_sweeps"
local results = require "sobolab.result.set"
local roles = require "sobolab.analysis.interpret.roles"
local series = require "sobolab.result.series"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"
local weights = require "sobolab.analysis.interpret.weights"

---@class Reading
---@field runs Table a row for each run, with every role declared and failed runs' outputs missing
---@field roles Roles
---@field notes string[]
---@field steps? table<string, number> each output's step, if they form a series
---@field is_widened? boolean the table had a row for each time
---@field run? string the column whose equal values mark the rows of one run
---@field seed? string
---@field weights? string
---@field counter? string the column that numbers the runs

---@class ReadingOptions
---@field by? Columns
---@field run? Columns
---@field time? Columns
---@field seed_column? Columns
---@field weights? Columns
---@field failed? string[]

local MOST_CATEGORIES = 1000
local USES = { run = "names the runs", weights = "the rows' weights", seed = "a seed" }

---@param runs Table
---@param spec? Columns
---@param label string
---@return string|false|nil name false for "none"
local function one_column(runs, spec, label)
  if not spec then
    return nil
  elseif columns.spec(spec, label)[1] == "none" and not runs.positions.none then
    return false
  end
  local found = columns.resolve(runs, spec, label)
  if #found ~= 1 then
    failure.usage("%s takes one column, not %s", label, text.join(found, 4))
  elseif lists.find(runs.declared.y or {}, found[1]) then
    failure.usage("%s: %s is an output", label, found[1])
  end
  return found[1]
end

---@param runs Table
---@param found Roles
local function refuse_unusable(runs, found)
  local place = runs.origin and runs.origin.name or "the table"
  if not (found.y and found.x[1]) then
    local left = results.left_out(runs, found)
    local lack = found.y and "input for " .. text.join(found.y, 3)
      or "column of numbers for an output"
    failure.raise("%s has no %s%s", place, lack, left and "; left out: " .. left or "")
  end
  for _, name in ipairs(found.y) do
    if runs:column(name):count() == 0 and (#found.y == 1 or name == found.y[#found.y]) then
      failure.raise("%s: the output %s has no values", place, name)
    end
  end
  for _, name in ipairs(found.x) do
    local column = runs:column(name)
    local count = column:levels()
        and select(2, units.number { column:filter(1 - column:missing()) })
      or 0
    if count > MOST_CATEGORIES then
      local limit = "%s: %s has %s categories, and the limit is %s; skip the column"
      failure.raise(limit, place, name, text.count(count), text.count(MOST_CATEGORIES))
    end
  end
end

---The table with its roles all declared, and outputs of two categories as 0 and 1.
---@param runs Table
---@param found Roles
---@param notes string[]
---@return Table
local function settle(runs, found, notes)
  for _, name in ipairs(found.y) do
    local levels = runs:column(name):levels()
    if levels and #levels == 2 then
      runs = runs:with { [name] = runs:column(name):eq(levels[2]) }
      local note = "%s counts as 1 where it is %s, and 0 where it is %s."
      table.insert(notes, note:format(name, levels[2], levels[1]))
    end
  end
  local skip = columns.without(runs.names, found.x, found.y)
  return runs:declare { x = found.x, y = found.y, skip = skip }
end

---Names that the reader made up say nothing of a series.
---@param runs Table
---@param outputs string[]
---@return table<string, number>?
local function steps_of(runs, outputs)
  local invented = runs.origin and runs.origin.unnamed[outputs[1]]
  return not invented and series.steps(outputs) or nil
end

---The columns with uses of their own, as the user names them or their names show.
---@param runs Table
---@param options ReadingOptions
---@return Reading reading so far
---@return table<string, string> set_aside
local function special_columns(runs, options)
  local by = options.by and columns.resolve(runs, options.by, "by") or {}
  local self = {
    roles = { by = by[1] and by },
    notes = lists.concat(runs.origin and runs.origin.notes or nil),
  }
  self.run = one_column(runs, options.run, "run") or nil
  self.weights = one_column(runs, options.weights, "weights") or nil
  self.seed = one_column(runs, options.seed_column, "the seed column")
  if self.seed == nil then
    local free = columns.without(runs.names, runs.declared.x, runs.declared.y, by)
    self.seed = lists.filter(free, function(name)
      return roles.is_seed(runs, name)
    end)[1]
  end
  self.seed = self.seed or nil
  local set_aside = {}
  for key, use in pairs(USES) do
    if self[key] then
      set_aside[self[key]] = use
    end
  end
  for _, name in ipairs(by) do
    set_aside[name] = "splits the rows"
  end
  return self, set_aside
end

---Finds the runs, and gives each one row if they are series, and each swept input a column.
---@param self Reading
---@param set_aside table<string, string>
---@param options ReadingOptions
---@return Question?
local function find_runs(self, set_aside, options)
  local swept = not (self.run or options.time) and named_sweeps.find(self.runs, set_aside)
  if swept then
    local wide, doubt = named_sweeps.widen(self.runs, swept, set_aside)
    self.runs = wide or self.runs
    return doubt
  end
  local layout, asked = long_table.find(self.runs, {
    run = self.run,
    time = one_column(self.runs, options.time, "time"),
    within = lists.concat(self.roles.by, { self.seed }),
  })
  if not layout then
    return asked
  elseif layout.run then
    set_aside[layout.run] = "names the runs"
  end
  self.run = not layout.time and layout.run or nil
  if layout.time then
    local wide, doubt = long_table.widen(self.runs, layout)
    if not wide then
      return doubt
    end
    self.runs, self.steps, self.is_widened = wide.runs, wide.steps, true
    maps.update(set_aside, wide.reasons)
    table.insert(self.notes, wide.note)
  end
end

---@param runs Table
---@param options ReadingOptions
---@return Reading? reading
---@return Question? question
return function(runs, options)
  local of_chosen
  runs, of_chosen = chosen_rows.usable(runs)
  local self, set_aside = special_columns(runs, options)
  set_aside[chosen_rows.COLUMN] = of_chosen and "marks the chosen rows"
    or set_aside[chosen_rows.COLUMN]
  lists.extend(self.notes, { of_chosen })
  local by = self.roles.by
  self.runs = self.weights and weights.checked(runs, self.weights) or runs
  local asked = not options.weights
      and not runs.inputs
      and weights.suspect(
        runs,
        columns.without(runs.names, runs.declared.x, runs.declared.y, runs.declared.skip)
      )
    or find_runs(self, set_aside, options)
  if asked then
    return nil, asked
  end
  local codes = failure_codes.find(self.runs, options.failed)
  local found = roles.find(failure_codes.blanked(self.runs, codes), set_aside, by)
  if found.question then
    return nil, found.question
  end
  local is_input = lists.set(found.x)
  found.x = lists.filter(self.runs.names, function(name)
    return is_input[name] and not set_aside[name]
  end)
  found.by = by
  for _, name in ipairs(by or {}) do
    found.reasons[name] = nil
  end
  refuse_unusable(self.runs, found)
  self.runs, asked = failure_codes.apply(self.runs, codes, found, options.failed, self.notes)
  if asked then
    return nil, asked
  elseif found.guessed then
    local note = "No column is clearly explained by the others, so %s was taken for the output."
    table.insert(self.notes, note:format(found.y[1]))
  end
  self.runs, self.roles = settle(self.runs, found, self.notes), found
  self.steps = self.steps or not self.is_widened and steps_of(runs, found.y) or nil
  self.counter = lists.filter(self.runs.names, function(name)
    return found.reasons[name] == roles.COUNTER
  end)[1]
  return self
end
