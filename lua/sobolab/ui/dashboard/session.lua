-- The dashboard's state: a run, the steps computed so far, the one on show, and how it is viewed.
local clamp = require "sobolab.base.clamp"
local from_columns = require "sobolab.data.table.from_columns"
local job = require "sobolab.base.job"
local settings = require "sobolab.ui.dashboard.settings"
local style = require "sobolab.figure.style"

local session = {}

---@class Session
---@field settings WatchSettings
---@field run Run
---@field sizes integer[]
---@field steps Trial[][] those computed so far, each with an outcome for each contender
---@field target integer the step to show as soon as it is there
---@field focus integer the contender that single panels show
---@field input? integer the selected input or group; until one is chosen, the leading one
---@field failure? table what stopped the run
---@field dials? Dials
local Session = {}
Session.__index = Session

session.ORDERS = { "total", "first", "position" }
session.RESIDUAL_VIEWS = { "prediction", "input", "histogram" }

---@param chosen WatchSettings
---@return Session
function session.new(chosen)
  local self = { paused = chosen.paused, speed = chosen.speed or 4, log = true, share = "first" }
  self.order, self.residuals = session.ORDERS[1], session.RESIDUAL_VIEWS[1]
  setmetatable(self, Session):reset(chosen)
  return self
end

---Starts again from the first size.
---@param chosen WatchSettings
function Session:reset(chosen)
  local run = chosen.fn and require "sobolab.ui.dashboard.of_function"
    or require "sobolab.ui.dashboard.of_table"
  self.settings, self.run, self.sizes = chosen, run(chosen), settings.sizes(chosen)
  self.names, self.steps, self.target, self.focus = self.run.inputs.groups.names, {}, 1, 1
  self.input, self.failure, self.known_fit = self.names[self.input] and self.input, nil, nil
  for position, contender in ipairs(self.run.contenders) do
    contender.color = style.cycle[position]
  end
end

---The step on show; 0 before the first.
---@return integer
function Session:step()
  return math.min(self.target, #self.steps)
end

---@return integer? rows at the step on show
function Session:n()
  return self.sizes[self:step()]
end

---@return boolean
function Session:finished()
  return self:step() == #self.sizes
end

---@param contender? integer the one in focus by default
---@param step? integer the one on show by default
---@return Trial empty if there is none yet
function Session:outcome(contender, step)
  local outcomes = self.steps[step or self:step()]
  return outcomes and outcomes[contender or self.focus] or {}
end

---The position of the surrogate in focus, or of the first if an estimator is.
---@return integer
function Session:surrogate_in_focus()
  return self.run.contenders[self.focus].choice and self.focus or 1
end

---The surrogate on show, with its data. It may have to be fitted again, so call this in a task.
---@return Fit?
function Session:fit()
  while self.fitting do
    job.wait(0.02)
  end
  local contender, n, known =
    self.run.contenders[self:surrogate_in_focus()], self:n(), self.known_fit
  if not n or known and known.contender == contender and known.n == n then
    return n and known.fit
  end
  self.fitting = true
  local _ <close> = setmetatable({}, {
    __close = function()
      self.fitting = false
    end,
  })
  self.known_fit = { contender = contender, n = n, fit = self.run:fit(contender, n) }
  return self.known_fit.fit
end

---The positions of the inputs, in the chosen order.
---@return integer[]
function Session:ranking()
  local found, order = self:outcome().indices or self:outcome(1).indices, {}
  if found and self.order == "total" then
    return found:ranking()
  end
  for position = 1, #self.names do
    order[position] = position
  end
  if found and self.order == "first" then
    table.sort(order, function(a, b)
      return found.first[a] > found.first[b] or found.first[a] == found.first[b] and a < b
    end)
  end
  return order
end

---@return integer position among the names
function Session:selected()
  return self.input or self:ranking()[1]
end

---The selected input, or the first member of the selected group.
---@return string name
function Session:selected_input()
  local inputs, selected = self.run.inputs, self:selected()
  for position, group in ipairs(inputs.groups.of_input or {}) do
    if group == selected then
      return inputs.names[position]
    end
  end
  return inputs.names[selected]
end

---@param by integer places down the ranking
function Session:move_selection(by)
  local order, selected = self:ranking(), self:selected()
  for rank, position in ipairs(order) do
    if position == selected then
      self.input = order[clamp(rank + by, 1, #order)]
    end
  end
end

---The true index that every contender aims at, if it is known.
---@param key "first"|"total"
---@param position integer
---@return number?
function Session:true_share(key, position)
  local truth = self.run.truth
  return truth and truth[self.run.scaled and "scaled" or key][position]
end

---A value that changes whenever the fit on show does, or any of the other arguments.
---@param ... string|number
---@return string
function Session:version(...)
  return table.concat({ tostring(self.run), self:step(), self.focus, ... }, " ")
end

---Computes steps and moves through them, until stopped. `changed` is called after each.
---@param changed fun()
function Session:play(changed)
  local due = job.now() + (self.steps[1] and 0 or 1 / self.speed)
  while true do
    local playing = not self.paused and self.target < #self.sizes
    if #self.steps < self.target then
      local outcomes = self.run:compute(self.sizes[#self.steps + 1])
      self.steps[#self.steps + 1] = outcomes
      changed()
    elseif playing and job.now() >= due then
      self.target, due = self.target + 1, job.now() + 1 / self.speed
      changed()
    else
      job.wait(playing and due - job.now() or nil)
    end
    job.checkpoint()
  end
end

---Computes every step, with no screen.
function Session:run_through()
  self.run:prepare()
  local stage <close> = job.stage("fitting")
  for step, n in ipairs(self.sizes) do
    self.steps[step], self.target, stage.fraction = self.run:compute(n), step, n / self.settings.to
  end
end

---One row for each size and contender, up to the step on show.
---@return Table
function Session:history()
  local second = self.run.second_error:lower():gsub(" ", "_")
  local columns =
    { { "n", {} }, { "model", {} }, { "q2", {} }, { "model_error", {} }, { second, {} } }
  for step = 1, self:step() do
    for position, contender in ipairs(self.run.contenders) do
      local outcome = self:outcome(position, step)
      local own, other = outcome.model_errors, self.run:errors(contender, outcome)
      local row = {
        self.sizes[step],
        contender.label,
        outcome.q2,
        own and own:mean(),
        other and other:mean(),
      }
      for place, column in ipairs(columns) do
        table.insert(column[2], row[place] or 0 / 0)
      end
    end
  end
  return from_columns(columns)
end

return session
