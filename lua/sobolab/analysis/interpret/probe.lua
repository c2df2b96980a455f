-- Quick looks at how a table's columns depend on each other, on a sample of its rows.
local arrays = require "sobolab.bind.array"
local bind = require "sobolab.bind.pairs"
local distribution = require "sobolab.data.distribution"
local exact = require "sobolab.measures.exact"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local model = require "sobolab.models.model"
local surrogate = require "sobolab.models.surrogate"
local training = require "sobolab.data.training"
local units = require "sobolab.bind.units"

local probe = {}

---Wider tables are judged by their names and their ends alone.
probe.MOST_COLUMNS = 2000

local FEWEST_ROWS, MOST_ROWS, FOLDS, ROWS_FOR_ONE_FOLD, FITS_AT_ONCE = 10, 1000, 4, 300, 64
local FALSE_LINK = 0.01 -- the probability that a column independent of all others gets a link
local FEW_ROWS, FEW_VALUES, MOST_LEVELS, MOST_PARTS = 100, 8, 50, 40

---@class Probe columns are known by their positions in it
---@field names string[]
---@field values Array[] numbers; categories are coded
---@field distinct integer[] how many values each column has
---@field links Array[] for each column, the strength of its link to each other, or 0
---@field is_setting boolean[] whether it has categories, or a few values in equal numbers
---@field total_of table<integer, integer> a shared number for columns whose sum is constant
local Probe = {}
Probe.__index = Probe

local function codes(column)
  return arrays.recode(column, arrays.steps(#column:levels(), 0, 1):list())
end

local function is_balanced(values)
  local numbers, distinct = units.number { values }
  if distinct > 5 then
    return false
  end
  local counts = units.sums(arrays.steps(#values, 1, 0), numbers)
  return counts:min() == counts:max()
end

-- Neighbouring columns whose sum is constant, up to rounding: fractions, or one category's dummies.
local function find_totals(values)
  local total_of, first, heads, spreads = {}, 1, {}, {}
  local spaced = arrays.steps(FEW_ROWS, 1, #values[1] / FEW_ROWS):floor():min(#values[1])
  for position, column in ipairs(values) do
    heads[position], spreads[position] = column:take(spaced), column:sd()
  end
  while first < #values do
    local sum, least = heads[first], spreads[first]
    for last = first + 1, values[first]:min() >= 0 and math.min(first + MOST_PARTS, #values) or 0 do
      sum, least = sum + heads[last], math.min(least, spreads[last])
      if sum:max() - sum:min() < 0.3 * least then
        for member = first, last do
          total_of[member] = last
        end
        break
      end
    end
    first = (total_of[first] or first) + 1
    job.checkpoint()
  end
  return total_of
end

---@param runs Table
---@param names string[]
---@return Probe? nil if there are too few complete rows, or too many columns
function probe.new(runs, names)
  local whole = runs:select(names)
  local complete = arrays.complete_rows(whole.columns) or arrays.steps(#runs, 1, 1)
  if #complete < FEWEST_ROWS or #names > probe.MOST_COLUMNS then
    return nil
  end
  local fold = units.deal(arrays.steps(#complete, 1, 1), 1, MOST_ROWS, 1)
  local sample = whole:take(complete:filter(fold))
  local self = { names = names, values = {}, ranks = {}, predictors = {}, is_setting = {} }
  self.rows, self.distinct, self.connections = #sample, {}, {}
  for position, column in ipairs(sample.columns) do
    job.checkpoint()
    local levels = column:levels()
    self.values[position] = levels and codes(column) or column
    self.ranks[position] = self.values[position]:ranks()
    self.predictors[position] = #(levels or {}) <= MOST_LEVELS and column or self.values[position]
    self.distinct[position] = select(2, units.number { self.values[position] })
    self.is_setting[position] = levels and #levels > 2 or is_balanced(self.values[position])
  end
  self.laws = distribution.of_columns(self.predictors)
  local p_values, strengths = job.run(bind.test(self.predictors), { label = "comparing columns" })
  self.links = {}
  for position, strength in ipairs(strengths) do
    self.links[position] = strength ^ 2 * p_values[position]:lt(FALSE_LINK / #names)
  end
  self.total_of = find_totals(self.values)
  return setmetatable(self, Probe)
end

function Probe:training(question, y)
  local names, laws, x = {}, {}, {}
  for place, position in ipairs(question.from) do
    names[place], laws[place], x[place] =
      self.names[position], self.laws[position], self.predictors[position]
  end
  return training.new(inputs.new(names, laws), x, y)
end

---Whether the column has too few values to hold any of them out.
---@param column integer
---@return boolean
function Probe:is_coarse(column)
  return self.distinct[column] <= FEW_VALUES
end

---How much the column goes with all the others: n times the sum of its squared rank correlations.
---@param column integer
---@return number
function Probe:connection(column)
  if not self.connections[column] then
    local sum = 0
    for other, ranks in ipairs(self.ranks) do
      local correlation = other ~= column and ranks:correlation(self.ranks[column]) or 0
      sum = sum + (correlation == correlation and correlation ^ 2 or 0)
    end
    self.connections[column] = self.rows * sum
  end
  return self.connections[column]
end

---How far the column's values are from evenly spaced: 1 less their correlation with their ranks.
---@param column integer
---@return number
function Probe:unevenness(column)
  return self:is_coarse(column) and 0 or 1 - self.values[column]:correlation(self.ranks[column])
end

-- Designs repeat their points or their values, which a fit can learn by heart. So rows that share
-- the column's value are held out together; or, for a coarse column, rows that share all the rest.
function Probe:folds(question)
  local shared = {}
  for place, position in
    ipairs(self:is_coarse(question.column) and question.from or { question.column })
  do
    shared[place] = self.values[position]
  end
  local numbers, count = units.number(shared)
  return units.deal(
    count > FEW_VALUES and numbers or arrays.steps(self.rows, 1, 1),
    FOLDS,
    self.rows,
    1
  ),
    count
end

-- A column is fitted as it is and as ranks, which tame a long tail or a wild value.
function Probe:requests(question, requests)
  local fold_of, count = self:folds(question)
  for _, y in ipairs { self.values[question.column], self.ranks[question.column] } do
    local data, trial = self:training(question, y), { question = question, missed = 0, spread = 0 }
    for fold = 1, count < ROWS_FOR_ONE_FOLD and FOLDS or 1 do
      requests[#requests + 1] = {
        name = "mars",
        data = data:take(fold_of:ne(fold):which()),
        options = {
          degree = 2,
          max_terms = 41,
          threshold = 2e-4,
          endspan = self.rows < FEW_ROWS and 3 or nil,
        },
        held_out = data:take(fold_of:eq(fold):which()),
        trial = trial,
        mean = y:mean(),
      }
    end
  end
end

local function answer(requests)
  for position, fitted in ipairs(surrogate.fit_all(requests)) do
    local request = requests[position]
    local trial, y = request.trial, request.held_out.y
    trial.missed = trial.missed + ((model.evaluate(fitted, request.held_out.x) - y) ^ 2):sum()
    trial.spread, trial.model = trial.spread + ((y - request.mean) ^ 2):sum(), fitted
  end
  for _, request in ipairs(requests) do
    local trial, question = request.trial, request.trial.question
    if 1 - trial.missed / trial.spread > question.q2 then
      question.q2, question.model = 1 - trial.missed / trial.spread, trial.model
    end
  end
end

---@class Question how well do some columns predict another?
---@field column integer
---@field from integer[]
---@field q2? number the answer: the share of its variance predicted on held-out rows, at least 0

---Answers the questions in place.
---@param questions Question[]
function Probe:ask(questions)
  local stage <close> = job.stage("finding the outputs")
  local requests = {}
  for position, question in ipairs(questions) do
    question.q2 = 0
    if question.from[1] and self.values[question.column]:sd() > 0 then
      self:requests(question, requests)
    end
    if requests[1] and (#requests >= FITS_AT_ONCE or position == #questions) then
      answer(requests)
      requests, stage.fraction = {}, position / #questions
    end
  end
end

---The largest share of an answer that one column gives alone.
---@param question Question
---@return number
function probe.largest_share(question)
  local shares = question.model
    and question.model.terms > 1
    and exact.indices(question.model, { brief = true }).first
  return shares and math.max(table.unpack(shares)) or 0
end

---The share of a column's variance that is linear in others, which must not be linked themselves.
---@param question Question
---@return number
function Probe:linear_share(question)
  local share = 0
  for _, other in ipairs(question.from) do
    local correlation = self.values[question.column]:correlation(self.values[other])
    share = share + (correlation == correlation and correlation ^ 2 or 0)
  end
  return share
end

return probe
