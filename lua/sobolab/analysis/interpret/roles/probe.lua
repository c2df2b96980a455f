-- Quick looks at how a table's columns depend on each other, on a sample of its rows.
local arrays = require "sobolab.bind.array"
local blanks = require "sobolab.analysis.interpret.blanks"
local independent_rows = require "sobolab.analysis.interpret.roles.independent_rows"
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"
local pair_tests = require "sobolab.bind.pairs"
local quick_fit = require "sobolab.analysis.interpret.quick_fit"
local sequence = require "sobolab.analysis.interpret.sequence"
local shape = require "sobolab.analysis.interpret.roles.shape"
local units = require "sobolab.bind.units"

local probe = {}

---Wider tables are judged by their names and their ends alone.
probe.MOST_COLUMNS = 2000

local FEWEST_DESIGNED = 4
local FEWEST_ROWS, MOST_ROWS, FEW_VALUES, MOST_LEVELS = 10, 1000, 12, 50
local MOST_PREDICTORS, MOST_PARTS, SUMMED_ROWS = 30, 40, 100
local FALSE_LINK = 0.01 -- the probability that a column independent of all others gets a link
local LUCK = 12 -- from n independent rows, a held-out Q2 below LUCK / n can come by chance

---@class ProbedColumn
---@field name string
---@field position integer among the probe's columns
---@field values Array numbers; categories are coded
---@field target Array what a fit is to predict: those, or in a chain their steps
---@field predictor Array the same, with its categories if they are few
---@field distinct integer
---@field memory number rows for each independent one, where they run in sequence
---@field independent number how many independent values it has
---@field worth number the same, of its target
---@field varies_at_a_point? boolean where points recur; and it is unevenly spread
---@field shape Shape
---@field is_setting boolean it has categories or a design's levels, so it was chosen, not found
---@field is_swept? boolean it moves only while some other column rests
---@field links Array the strength of its dependence on each column, or 0 if chance could give it
---@field total? integer a number shared by neighbours whose sum is constant

---@class Probe
---@field rows integer
---@field columns ProbedColumn[]
---@field named table<string, ProbedColumn>
---@field private fits table<string, QuickFit>
local Probe = {}
Probe.__index = Probe

---@param name string
---@param column Array with no missing value
---@return ProbedColumn? nil if it is constant
local function describe(name, column)
  local levels = column:levels()
  local values = levels and arrays.recode(column, arrays.steps(#levels, 0, 1):list()) or column
  local _, distinct = units.number { values }
  if distinct < 2 then
    return nil
  end
  local memory = sequence.memory(column)
  local worth =
    math.max(math.min(distinct > FEW_VALUES and distinct or #values, #values / memory), 4)
  local own = shape.of(values, worth)
  return {
    name = name,
    position = 0,
    values = values,
    target = values,
    predictor = #(levels or {}) <= MOST_LEVELS and column or values,
    distinct = distinct,
    memory = memory,
    worth = worth,
    independent = worth,
    shape = own,
    is_setting = levels ~= nil and distinct > 2 or own.balanced,
    links = values,
  }
end

---Repeated points and rows in sequence are fewer than they seem, so a link must be as strong as
---that many independent rows would need.
---@param columns ProbedColumn[]
---@param rows integer
local function add_links(columns, rows)
  local predictors = lists.map(columns, function(column)
    return column.predictor
  end)
  local worths = arrays.new(lists.map(columns, function(column)
    return column.worth
  end))
  local p_values, strengths = job.run(pair_tests.test(predictors), { label = "comparing columns" })
  local level = FALSE_LINK / #columns
  for position, column in ipairs(columns) do
    local worth, strength = worths:max(column.worth), strengths[position]
    local is_firm = worth:gt(0.8 * rows) | (worth * strength ^ 2):gt(-1.5 * math.log(level))
    column.links = strength * p_values[position]:lt(level) * is_firm
  end
end

---Neighbouring columns whose sum is constant, up to rounding: fractions, or a category's dummies.
---@param columns ProbedColumn[]
---@param rows integer
local function add_totals(columns, rows)
  local spaced = arrays.steps(SUMMED_ROWS, 1, rows / SUMMED_ROWS):floor():min(rows)
  local heads = lists.map(columns, function(column)
    return column.values:take(spaced)
  end)
  local first = 1
  while first < #columns do
    local sum, least = heads[first], heads[first]:sd()
    local furthest = sum:min() >= 0 and math.min(first + MOST_PARTS, #columns) or first
    for last = first + 1, furthest do
      sum, least = sum + heads[last], math.min(least, heads[last]:sd())
      if sum:max() - sum:min() < 0.3 * least then
        for member = first, last do
          columns[member].total = last
        end
        break
      end
    end
    first = (columns[first].total or first) + 1
    job.checkpoint()
  end
end

---In a one-at-a-time design, an input leaves its usual value only while the others keep theirs.
---@param columns ProbedColumn[]
---@param rows integer
local function mark_sweeps(columns, rows)
  local swept = {}
  for _, column in ipairs(columns) do
    local is_away = column.values:ne(column.values:median())
    if column.distinct > 2 and is_away:sum() <= 0.55 * rows then
      for place = math.max(#swept - 2, 1), #swept do
        if (is_away * swept[place].is_away):sum() == 0 then
          swept[place].column.is_swept, column.is_swept = true, true
        end
      end
      table.insert(swept, { column = column, is_away = is_away })
    end
  end
  local moved = arrays.steps(rows, 0, 0)
  for _, entry in
    ipairs(lists.sorted_by(swept, function(entry)
      return entry.is_away:sum()
    end))
  do
    if entry.column.is_swept and (moved * entry.is_away):sum() == 0 then
      entry.column.is_setting, entry.column.shape.balanced = true, true
      moved = moved + entry.is_away
    end
  end
end

---Whether a column only renames the levels of a factor that stands before some measured column.
---@param column ProbedColumn
---@param factor ProbedColumn
---@param columns ProbedColumn[]
---@return boolean
local function follows_from(column, factor, columns)
  local between = table.move(columns, factor.position + 1, column.position - 1, 1, {})
  return select(2, units.number { column.values, factor.values }) == factor.distinct
    and lists.any(between, function(other)
      return not other.shape.balanced and not other.predictor:levels()
    end)
end

---A sum of balanced factors may be balanced too, but has more levels, and depends on them. So is a
---function of one factor, which stands among the outputs.
---@param columns ProbedColumn[]
local function unmark_balanced_outputs(columns)
  local balanced = lists.filter(columns, function(column)
    return column.shape.balanced and not column.is_swept
  end)
  for _, column in ipairs(balanced) do
    local is_effect = lists.any(probe.partners(column, balanced), function(other)
      return other.distinct < column.distinct or follows_from(column, other, columns)
    end)
    if is_effect and not column.predictor:levels() then
      column.is_setting, column.shape.balanced = false, false
    end
  end
end

---@param columns ProbedColumn[] of a chain are tested and fitted by their steps
local function take_steps(columns)
  local memories = lists.map(columns, function(column)
    return column.memory
  end)
  local predictors = lists.map(columns, function(column)
    return column.predictor
  end)
  for position, steps in ipairs(independent_rows.steps(predictors, memories) or {}) do
    local column = columns[position]
    if column.memory > 1 then -- their sizes still wander, so they are worth less than their number
      column.predictor, column.target, column.memory, column.worth = steps, steps, 1, #steps / 3
    end
  end
end

---Two columns that drift with the rows are worth too few of them for any link. Their steps are not.
---@param columns ProbedColumn[]
---@param rows integer
local function link_drifting(columns, rows)
  local drifting = lists.filter(columns, function(column)
    return column.memory > 1
  end)
  local stepped = lists.map(drifting, function(column)
    local steps = column.values:slice(2) - column.values:slice(1, -2)
    return { predictor = steps, worth = #steps / 3 }
  end)
  if stepped[2] then
    add_links(stepped, rows)
    for place, column in ipairs(drifting) do
      local links = column.links:list() --[[@as number[] ]]
      for other_place, other in ipairs(drifting) do
        local of_steps = stepped[place].links[other_place] --[[@as number]]
        links[other.position] = math.max(links[other.position], of_steps)
      end
      column.links = arrays.new(links)
    end
  end
end

---@param runs Table
---@param names string[]
---@param rows Array
---@return Probe?
local function of_rows(runs, names, rows)
  local picked = rows:filter(units.deal(arrays.steps(#rows, 1, 1), 1, MOST_ROWS, 1))
  local present, whole = {}, {}
  for position, name in ipairs(names) do
    local filled = blanks.filled(runs:column(name):take(picked), position)
    if filled then
      table.insert(present, name)
      table.insert(whole, filled)
    end
  end
  if not whole[2] then
    return nil
  end
  local all_rows = whole
  local varying
  whole, varying = independent_rows.distinct(whole)
  local self = { rows = #whole[1], columns = {}, named = {}, fits = {} }
  for position, name in ipairs(present) do
    local column = describe(name, whole[position])
    if column then
      table.insert(self.columns, column)
      column.position, self.named[name] = #self.columns, column
      column.varies_at_a_point = varying[position]
      if #all_rows[position] > self.rows and not column.predictor:levels() then
        column.shape.balanced = shape.of(all_rows[position], #picked).balanced
          and column.distinct < 0.8 * self.rows
        column.is_setting = column.shape.balanced
      end
    end
    job.checkpoint()
  end
  if #self.columns < 2 then
    return nil
  end
  add_totals(self.columns, self.rows)
  mark_sweeps(self.columns, self.rows)
  take_steps(self.columns)
  add_links(self.columns, self.rows)
  link_drifting(self.columns, self.rows)
  unmark_balanced_outputs(self.columns)
  return setmetatable(self, Probe)
end

---@param self Probe
---@return boolean
local function is_small_design(self)
  local settings = lists.filter(self.columns, function(column)
    return column.is_setting
  end)
  return #settings > 1
end

---Runs that fail in one region leave the others uneven and dependent. The columns that the failed
---runs have too are judged as they were drawn.
---@param self Probe of the runs that succeeded
---@param whole Probe of all the runs
local function restore_design(self, whole)
  for _, column in ipairs(self.columns) do
    local drawn = whole.named[column.name]
    if drawn then
      column.shape, column.is_setting = drawn.shape, drawn.is_setting
      column.links = arrays.new(lists.map(self.columns, function(other, position)
        local partner = whole.named[other.name]
        return partner and drawn.links[partner.position] or column.links[position]
      end))
    end
  end
end

---@param runs Table
---@param names string[]
---@param output? string only the rows that have it are fitted
---@return Probe? nil if there are too few rows, or too many or too few columns
function probe.new(runs, names, output)
  local all = arrays.steps(#runs, 1, 1)
  local present = output and arrays.complete_rows { runs:column(output) } or all
  if #present < FEWEST_DESIGNED or #names > probe.MOST_COLUMNS then
    return nil
  end
  local self = of_rows(runs, names, present)
  if self and #present < FEWEST_ROWS and not is_small_design(self) then
    return nil
  end
  if self and #present < #all then
    local complete = lists.filter(names, function(name)
      return not arrays.complete_rows { runs:column(name) }
    end)
    local whole = of_rows(runs, complete, all)
    if whole then
      restore_design(self, whole)
    end
  end
  return self
end

---Those of `others` that a column is linked to, the strongest first.
---@param column ProbedColumn
---@param others ProbedColumn[]
---@return ProbedColumn[]
function probe.partners(column, others)
  local linked = lists.filter(others, function(other)
    return column.links[other.position] > 0
  end)
  return lists.sorted_by(linked, function(other)
    return -column.links[other.position]
  end)
end

---How much a column goes with others: n times the sum of its squared rank correlations.
---@param column ProbedColumn
---@param others ProbedColumn[]
---@return number
function probe.connection(column, others)
  local ranks, sum = column.target:ranks(), 0
  for _, other in ipairs(others) do
    sum = sum + math.max(column.worth, other.worth) * ranks:correlation(other.target:ranks()) ^ 2
  end
  return sum
end

---Columns whose sum is constant predict each other exactly, and that says nothing.
---@param column ProbedColumn
---@param from ProbedColumn[]
---@return ProbedColumn[]
local function predictors_for(column, from)
  local usable = lists.filter(from, function(other)
    return other ~= column and not (column.total and other.total == column.total)
  end)
  if #usable <= MOST_PREDICTORS then
    return usable
  end
  local strongest = lists.sorted_by(usable, function(other)
    return -column.links[other.position] - math.abs(column.values:correlation(other.values))
  end)
  return lists.copy(strongest, MOST_PREDICTORS)
end

---Designs repeat their points or their values, and a chain nearly does, which a fit can learn by
---heart. So such rows are held out together.
---@param column ProbedColumn
---@param from ProbedColumn[]
---@return Array clusters
---@return integer count
local function clusters_for(column, from)
  local memory, rows = 1, #column.values
  for _, other in ipairs(from) do
    memory = math.max(memory, math.min(other.memory, column.memory))
  end
  if memory > 1 then
    local count = math.max(math.floor(rows / memory / 2), 4)
    return sequence.stretches(rows, count), count
  end
  local shared = lists.map(column.distinct <= FEW_VALUES and from or { column }, function(other)
    return other.values
  end)
  local numbers, count = units.number(shared)
  if count <= FEW_VALUES then
    return arrays.steps(rows, 1, 1), rows
  end
  return numbers, count
end

---How well some columns predict another. `q2` is 0 unless it stands clear of luck.
---@param column ProbedColumn
---@param from ProbedColumn[]
---@return QuickFit
function Probe:predict(column, from)
  local predictors = predictors_for(column, from)
  local names = lists.map(predictors, function(other)
    return other.name
  end)
  local key = column.name .. "\0" .. table.concat(names, "\0")
  if not predictors[1] then
    return { q2 = 0, shares = {} }
  elseif not self.fits[key] then
    local clusters, count = clusters_for(column, predictors)
    local x = lists.map(predictors, function(other)
      return other.predictor
    end)
    local found = count >= FEWEST_ROWS and quick_fit(names, x, column.target, clusters)
    if not found or found.q2 < math.max(math.min(LUCK / count, 0.8), 0.05) then
      found = { q2 = 0, shares = {} }
    end
    self.fits[key] = found
  end
  return self.fits[key]
end

return probe
