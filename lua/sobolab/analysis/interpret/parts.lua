-- From a reading to the rows of each analysis: one part for each group, and its training data.
local arrays = require "sobolab.bind.array"
local blanks = require "sobolab.analysis.interpret.blanks"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local chosen_rows = require "sobolab.analysis.interpret.chosen_rows"
local columns = require "sobolab.data.table.columns"
local distribution = require "sobolab.data.distribution"
local failed_runs = require "sobolab.analysis.interpret.failed_runs"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"
local weights = require "sobolab.analysis.interpret.weights"

local parts = {}

---@class RowGroup
---@field values table<string, string|number>
---@field text string

---@class TablePart the rows of one group
---@field reading Reading
---@field runs Table
---@field by? RowGroup
---@field notes string[]
---@field last? {data: Training, blanks: Array} the output before, and where it has no value

local MOST_GROUPS = 200

---@param runs Table
---@param by string[]
---@return {runs: Table, by: RowGroup}[]
local function groups_of(runs, by)
  local known = arrays.complete_rows(runs:select(by).columns)
  local groups = (known and runs:take(known) or runs):group_by(by)
  if #groups == 0 or #groups > MOST_GROUPS then
    local limit = "by: %s has %s, and may have from 1 to %d"
    failure.usage(limit, text.join(by), text.count(#groups, "value"), MOST_GROUPS)
  end
  return lists.map(groups, function(group, position)
    local key, values = groups.keys[position], {}
    local words = lists.map(by, function(name)
      values[name] = key[name]
      return ("%s = %s"):format(
        name,
        math.type(key[name]) and text.number(key[name], 12) or key[name]
      )
    end)
    return { runs = group, by = { values = values, text = table.concat(words, ", ") } }
  end)
end

---Sets aside the inputs that are empty in these rows, and keeps the rows whose blanks are no loss.
---@param part TablePart
local function mend_blanks(part)
  local runs = part.runs
  local empty = lists.filter(runs.declared.x, function(name)
    return runs:column(name):count() == 0
  end)
  if part.by and empty[1] and #empty < #runs.declared.x then
    runs = runs:declare { x = columns.without(runs.declared.x, empty), skip = empty }
    table.insert(part.notes, ("Empty in these rows, and left out: %s."):format(text.join(empty, 8)))
  end
  part.runs = runs.inputs and runs or blanks.keep_rows(runs, runs.declared.x, part.notes)
end

---@param reading Reading
---@return TablePart[]
function parts.split(reading)
  local by = reading.roles.by
  return lists.map(
    by and groups_of(reading.runs, by) or { { runs = reading.runs } },
    function(group)
      return { reading = reading, runs = group.runs, by = group.by, notes = {} }
    end
  )
end

---@param part TablePart
---@param output string
---@param groups? table<string, string[]>
---@return Training
local function complete_rows(part, output, groups)
  local y = part.runs:column(output)
  local last, own_blanks = part.last, blanks.of(y)
  if last and not y:levels() and own_blanks:ne(last.blanks):sum() == 0 then
    return last.data:with_output(last.data.kept and y:take(last.data.kept) or y, output)
  end
  local data = training.check(part.runs, "analyze", output)
  if groups then
    data = data:under(data.inputs:grouped(groups))
  end
  part.last = { data = data, blanks = own_blanks }
  return data
end

---Weights that leave the inputs independent give each its distribution. Any others become repeats.
---@param data Training
---@param dependent? boolean|"auto"
---@return Training
local function weighted(data, dependent)
  local w = data.marks.weights
  local correlated = weights.correlated_pairs(data, w)
  if dependent == false or dependent ~= true and not correlated[1] then
    return data:under(weights.inputs(data.inputs, data.x, w))
  end
  local rows = weights.resample(w)
  local drawn = data:under(weights.inputs(data.inputs, data.x, w)):take(rows)
  drawn.marks.weights, drawn.marks.clusters = nil, drawn.marks.clusters or rows
  drawn.table_rows, drawn.correlated = data.rows, correlated
  return drawn
end

---An input that has no part in the loss of rows keeps the distribution of its whole column.
---@param data Training
---@param runs Table
---@param loss Limit
---@return Training
local function as_drawn(data, runs, loss)
  local given = data.inputs
  local dists = lists.map(given.names, function(name, position)
    local kept = given.dists[position]
    if loss.may_reach[name] or kept.atom_count < data.rows then
      return kept
    end
    local whole = distribution.of_columns({ runs:column(name) })[1]
    whole.from_rows = true
    return whole
  end)
  return data:under(inputs.new(given.names, dists, { labels = given.labels }))
end

---Readies a part for surrogates. An estimator that needs a design takes the rows as they are.
---@param part TablePart
function parts.prepare(part)
  failed_runs.refuse_infinite_inputs(part.runs, part.runs.declared.x, part.runs.declared.y[1])
  mend_blanks(part)
end

---@param part TablePart prepared
---@param output string
---@param options {groups?: table<string, string[]>, dependent?: boolean|"auto"}
---@return Training
function parts.training(part, output, options)
  local reading, data = part.reading, complete_rows(part, output, options.groups)
  local sources = {
    clusters = reading.run,
    seeds = reading.seed,
    weights = reading.weights,
    counter = reading.counter,
  }
  for key, name in pairs(sources) do
    local column = part.runs:column(name)
    column = (key == "clusters" or key == "seeds") and blanks.number(column) or column
    data.marks[key] = data.kept and column:take(data.kept) or column
  end
  local chosen = data.declared and chosen_rows.marks(part.runs) or nil
  data.marks.chosen = chosen and data.kept and chosen:take(data.kept) or chosen
  local numbers = part.runs.row_numbers or nil
  data.marks.numbers = numbers and data.kept and numbers:take(data.kept) or numbers
  data.counter = reading.counter
    and { name = reading.counter, is_named = bookkeeping.sounds_like_counter(reading.counter) }
  data.limits = { failed_runs.limit(part.runs, data) }
  if data.limits[1] and not (data.declared or reading.weights) then
    local own = data
    data = own:once("as drawn", function()
      return as_drawn(own, part.runs, own.limits[1])
    end)
    data = data:with_output(own.y, output)
    data.limits = own.limits
  end
  return reading.weights and weighted(data, options.dependent) or data
end

return parts
