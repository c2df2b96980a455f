-- What one run is, when it has several rows. A long table, with a row for each run and time,
-- becomes one with a row for each run and a column for each time.
local arrays = require "sobolab.bind.array"
local blanks = require "sobolab.analysis.interpret.blanks"
local bookkeeping = require "sobolab.data.table.bookkeeping"
local columns = require "sobolab.data.table.columns"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local names = require "sobolab.analysis.interpret.names"
local question = require "sobolab.analysis.interpret.question"
local tables = require "sobolab.data.table"
local text = require "sobolab.base.text"
local units = require "sobolab.bind.units"

local long_table = {}

---@class RunLayout
---@field of_row Array each row's run, from 1
---@field count integer
---@field run? string the column that names the runs
---@field time? string the column that counts a run's steps

---@class LayoutOptions
---@field run? string
---@field time? string|false false if the user says that there is none
---@field within string[] columns that tell apart runs with the same name: groups and seeds

local FEWEST_STEPS_TO_ASK, MOST_STEPS = 5, 100
local MOST_RUNS = 0.8 -- the part of the runs that must share a step

---@param layout RunLayout
---@param column Array
---@return boolean
local function is_fixed_in_runs(layout, column)
  return select(2, units.number { layout.of_row, (blanks.number(column)) }) == layout.count
end

---Whether the rows come in such runs: some column changes between them, and only there.
---@param runs Table
---@param layout RunLayout
---@return boolean
local function holds_inputs(runs, layout)
  for position, name in ipairs(2 * layout.count <= #runs and runs.names or {}) do
    local column = runs.columns[position]
    if
      name ~= layout.run
      and is_fixed_in_runs(layout, column)
      and select(2, blanks.number(column)) > 1
    then
      return true
    end
  end
  return false
end

---Whether no run has the same value twice, while runs share values.
---@param runs Table
---@param layout RunLayout
---@param name string
---@return boolean
local function could_be_time(runs, layout, name)
  local column = runs:column(name)
  return column:count() == #runs
    and select(2, units.number { layout.of_row, column }) == #runs
    and (names.is_time(name) or select(2, units.number { column }) <= 2 * #runs / layout.count)
end

---@param runs Table
---@param run string
---@param within string[]
---@return RunLayout
local function by_name(runs, run, within)
  local keys = lists.map(lists.concat({ run }, within), function(name)
    return (blanks.number(runs:column(name)))
  end)
  local of_row, count = units.number(keys)
  return { of_row = of_row, count = count, run = run }
end

---With no name for the runs, a new one starts whenever the time goes back. If it never does, the
---runs are listed in the same order at each time.
---@param runs Table
---@param time string
---@return RunLayout
local function by_restarts(runs, time)
  local column = runs:column(time)
  local steps = column:levels() and units.number { column } or column
  local restarts = steps:slice(2):lt(steps:slice(1, -2))
  local of_row = arrays.new({ 1 }):concat(restarts:missing():where(0, restarts)):cumsum()
  if of_row[#of_row] == 1 then
    local numbers = units.number { column }
    of_row = arrays.steps(#runs, 1, 1) - units.first_rows(numbers):take(numbers) + 1
  end
  local numbers, count = units.number { of_row }
  return { of_row = numbers, count = count, time = time }
end

---@param name string
---@return Question
local function ask_about_time(name)
  return {
    doubt = ("each point recurs for the values of %s, which may be the steps of one run or \z
      an input"):format(name),
    answers = {
      { meaning = "they are the steps of a run", options = { time = name } },
      { meaning = name .. " is an input", options = { time = "none" } },
    },
  }
end

---@param runs Table
---@param free string[]
---@param options LayoutOptions
---@return RunLayout?
local function named_runs(runs, free, options)
  if options.run then
    return by_name(runs, options.run, options.within)
  end
  for _, name in ipairs(free) do
    local layout = (names.is_run(name) or names.is_point(name))
      and by_name(runs, name, options.within)
    if layout and holds_inputs(runs, layout) then
      return layout
    end
  end
end

---@param runs Table
---@param options LayoutOptions
---@return RunLayout? nil if each row is a run
---@return Question?
function long_table.find(runs, options)
  local declared = runs.declared
  local free = columns.without(runs.names, declared.x, declared.y, options.within)
  local layout = named_runs(runs, free, options)
  if options.time then
    layout = layout or by_restarts(runs, options.time)
    layout.time = options.time
    if select(2, units.number { layout.of_row, runs:column(layout.time) }) < #runs then
      failure.raise(
        "a run has the same %s twice; name the column that tells the runs apart",
        layout.time
      )
    end
    return layout
  end
  free = options.time == false and {}
    or columns.without(free, declared.skip, { layout and layout.run })
  for _, name in ipairs(lists.filter(free, names.is_time)) do
    local own = layout or by_restarts(runs, name)
    if could_be_time(runs, own, name) and (layout or holds_inputs(runs, own)) then
      if layout and layout.count < #runs then
        layout.time = name
        return layout
      elseif #runs / own.count >= FEWEST_STEPS_TO_ASK then
        return nil, ask_about_time(name)
      end
    end
  end
  if not (layout and (options.run or names.is_run(layout.run))) then
    return nil
  end
  for _, name in ipairs(#runs / layout.count >= FEWEST_STEPS_TO_ASK and free or {}) do
    if not names.is_point(name) and could_be_time(runs, layout, name) then
      return nil, ask_about_time(name)
    end
  end
  return layout
end

---Each run's row among `rows`, or the position after the table's last where it has none.
---@param layout RunLayout
---@param rows Array at most one for each run
---@return Array
local function row_of_each_run(layout, rows)
  local runs_there = layout.of_row:take(rows):concat { layout.count }
  local found = units.sums(rows:concat { 0 }, runs_there)
  return found:eq(0):where(#layout.of_row + 1, found)
end

---@param layout RunLayout
---@param times Array
---@return Array rows the last of each run
local function last_rows(layout, times)
  local latest_first = (-times):order()
  local first_seen = units.first_rows(layout.of_row:take(latest_first))
  return latest_first:take(first_seen)
end

---The times that most runs share, if they also end together.
---@param layout RunLayout
---@param times Array
---@param ends Array
---@return number[]
local function shared_steps(layout, times, ends)
  if ends:eq(ends:median()):mean() < MOST_RUNS then
    return {}
  end
  local numbers = units.number { times }
  local values, counts = units.means(times, numbers)
  return values:filter(counts:ge(MOST_RUNS * layout.count)):sorted():list()
end

---@param steps number[]
---@return number[] at most MOST_STEPS of them, evenly spread, with both ends
local function thinned(steps)
  local count = math.min(#steps, MOST_STEPS)
  return lists.map(lists.up_to(count), function(place)
    return steps[1 + (place - 1) * (#steps - 1) // math.max(count - 1, 1)]
  end)
end

---@class WideTable
---@field runs Table
---@field steps? table<string, number> each output's time, if they are the steps of one series
---@field reasons table<string, string> for the columns that are left out
---@field note string

---@param runs Table
---@param layout RunLayout with a time
---@return WideTable?
---@return Question?
function long_table.widen(runs, layout)
  local time, reasons = layout.time, { [layout.time] = "the time within a run" }
  local column = runs:column(time)
  local times = column:levels() and units.number { column } or column
  local by_time = { of_row = units.number { times } }
  by_time.count = by_time.of_row:max()
  local moving = lists.filter(columns.without(runs.names, { time }), function(name)
    return not is_fixed_in_runs(layout, runs:column(name))
  end)
  local outputs = runs.declared.y
    or lists.filter(columns.without(moving, runs.declared.skip), function(name)
      return not (bookkeeping.reason(runs, name) or is_fixed_in_runs(by_time, runs:column(name)))
    end)
  local unfit = lists.filter(runs.declared.x or {}, function(name)
    return lists.find(moving, name)
  end)
  if unfit[1] then
    failure.raise("%s changes within a run, so it cannot be an input of the runs", unfit[1])
  elseif not outputs[1] then
    failure.raise("no column changes with %s within a run, so there is no series", time)
  elseif outputs[2] and not runs.declared.y then
    return nil, question.which_outputs(runs, outputs)
  end
  local last = last_rows(layout, times)
  local shared = shared_steps(layout, times, times:take(last))
  local kept, new_names, values, y, steps = thinned(shared), {}, {}, {}, {}
  for _, name in ipairs(runs.names) do
    local is_output, is_moving = lists.find(outputs, name), lists.find(moving, name)
    if is_output and is_moving and kept[2] then
      local padded = runs:column(name):concat { 0 / 0 }
      for _, step in ipairs(kept) do
        local rows = times:eq(step):which()
        local label = column:levels() and column[rows[1]] or text.number(step, 10)
        table.insert(new_names, name .. "@" .. label)
        table.insert(values, padded:take(row_of_each_run(layout, rows)))
        table.insert(y, new_names[#new_names])
        steps[y[#y]] = step
      end
    else
      table.insert(new_names, name)
      table.insert(values, runs:column(name):take(last))
      lists.extend(y, { is_output and name })
      reasons[name] = reasons[name] or is_moving and not is_output and "changes within a run" or nil
    end
  end
  local note = ("The %s are %s, each followed through %s"):format(
    text.count(#runs, "row"),
    text.count(layout.count, "run"),
    time
  )
  if not kept[2] then
    note = note .. ". They do not share their steps, so each run's last value is analysed."
  else
    note = note
      .. (
        #kept < #shared
          and (", of which %d steps of %s are analysed."):format(#kept, text.count(#shared))
        or "."
      )
  end
  local numbers = runs.row_numbers and runs.row_numbers:take(last)
  local wide = tables.like(runs, new_names, values, { y = y, row_numbers = numbers })
  return {
    runs = wide,
    steps = kept[2] and not outputs[2] and steps or nil,
    reasons = reasons,
    note = note,
  }
end

return long_table
