-- A run on a user's table: the usual analysis, on growing random subsets of its rows.
local analysis = require "sobolab.analysis.stages"
local arrays = require "sobolab.bind.array"
local failure = require "sobolab.base.failure"
local inputs = require "sobolab.data.inputs"
local job = require "sobolab.base.job"
local result_type = require "sobolab.measures.result"
local settings = require "sobolab.ui.dashboard.settings"

local Run = {}
Run.__index = Run

---@param chosen WatchSettings
---@return Run
local function new(chosen)
  local data = chosen.data
  local self = { settings = chosen, data = data, inputs = data.inputs, title = data.name }
  self.second_error, self.contenders, self.analyses = "CI width", {}, {}
  for position, choice in ipairs(chosen.models) do
    self.contenders[position] = { label = settings.label(choice), choice = choice }
    self.analyses[self.contenders[position]] = {}
  end
  return setmetatable(self, Run)
end

function Run.prepare() end

-- The whole table stays as it is, so the last step gives just what `analyze` does.
local function subset(self, n)
  if self.settings.feed then
    return self.settings.feed(n)
  elseif n == self.data.rows then
    return self.data
  end
  self.order = self.order
    or inputs.numbered(1):sample(self.data.rows, { seed = self.settings.seed }).columns[1]:order()
  return self.data:take(self.order:slice(1, n):sorted())
end

function Run:compute(n)
  local usable, data = failure.try(subset, self, n)
  local outcomes = {}
  self.title = self.data.name
  for position, contender in ipairs(self.contenders) do
    local choice = contender.choice
    local options = { model = choice.name, degree = choice.options.degree }
    options.level, options.seed = self.settings.level, self.settings.seed
    local known, found = usable, data
    if usable then
      known, found = failure.try(analysis.run, data, options)
    end
    job.raise_interrupt()
    if known then
      local errors = found.q2 and arrays.new { math.sqrt(math.max(1 - found.q2, 0)) }
      outcomes[position] = { indices = found, q2 = found.q2, model_errors = errors }
      self.analyses[contender][n] = found
    elseif n == self.settings.to then
      error(found)
    else -- a small subset may be too poor, where the table is not
      outcomes[position] = { problem = found.message }
    end
  end
  return outcomes
end

function Run:fit(contender, n)
  local found = self.analyses[contender][n]
  return found
    and found.surrogate
    and {
      surrogate = found.surrogate,
      data = found.data,
      held_out = found.data,
      predicted = found.held_out,
    }
end

function Run.errors(_, _, outcome)
  local widest = outcome.indices and result_type.widest_interval(outcome.indices, "first", "total")
    or 0
  return widest > 0 and arrays.new { widest } or nil
end

return new
