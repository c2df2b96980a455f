-- Running the session's analysis behind the screen.
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"

local work = {}

---Goes on with the previews of the output in view.
---@param app App
function work.preview(app)
  local state = app.state ---@type Exploration
  local attempt = state.attempt
  local title = not attempt:is_over() and state:title(attempt)
  app:start(title and function()
    while attempt:refine(title) do
      app:changed()
    end
  end or nil, "preview")
end

---@param app App
---@param attempt Attempt
local function analyse(app, attempt)
  local state = app.state ---@type Exploration
  attempt:read()
  app:changed()
  if attempt.question then
    return
  elseif state.until_answered then
    app:quit()
    return
  end
  job.checkpoint()
  attempt:refine(assert(state:title(attempt)))
  app:changed()
  work.preview(app)
  attempt:finish(function()
    app:changed()
  end)
end

---Starts on the plan in force, and abandons any other.
---@param app App
function work.start(app)
  local attempt = app.state.attempt ---@type Attempt
  app:start(nil, "preview")
  app:start(nil, "errand")
  app:start(not attempt:is_over() and function()
    local is_done, caught = failure.try(analyse, app, attempt)
    job.raise_interrupt()
    attempt.failure = not is_done and caught.message or nil
    app:start(nil, "preview")
  end or nil)
end

---@param app App
---@param plan Plan
---@param change string a few words for it
function work.change(app, plan, change)
  app.state:change(plan, change)
  work.start(app)
end

---Does something as soon as the analysis is over, unless the plan changes first.
---@param app App
---@param waiting string what to say until then
---@param errand fun()
function work.when_over(app, waiting, errand)
  local state = app.state ---@type Exploration
  app:start(function()
    local view = state:view("errand")
    view.waiting = waiting
    local _ <close> = setmetatable({}, {
      __close = function()
        view.waiting = nil
      end,
    })
    while not state.attempt:is_over() do
      job.wait(0.05)
    end
    local is_done, caught = failure.try(errand)
    job.raise_interrupt()
    if not is_done then
      app:say(caught.message, "bad")
    end
  end, "errand")
end

return work
