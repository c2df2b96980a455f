-- The one driver of long work. `run` takes a C job to its end. Called plainly, it blocks and shows
-- progress. Inside a task it yields instead, so any Lua code that runs jobs can be watched,
-- paused and stopped without knowing it.
local bind = require "sobolab.bind.job"
local carry_partial = require "sobolab.base.partial"
local events = require "sobolab.bind.events"
local failure = require "sobolab.base.failure"
local progress = require "sobolab.base.progress"

local job = { now = events.now, threads = bind.threads }

local SLICE = 0.1 -- seconds between looks at a job that nobody watches
local PATIENCE = 0.01 -- seconds that a task may hold the main thread

---@class Task Lua code that gives way while it waits
---@field done boolean
---@field waiting boolean whether it waits for an event, or only gave way
---@field descriptors? integer[] what else it waits for
---@field timeout? number and for how long at most
---@field sharing? integer among how many tasks the threads are shared; 1 by default
---@field result any what its function returned
---@field failure? table its error, as failure.locate gives it
---@field stages table[] the progress of the work it is in, outermost first
local Task = { __name = "task" }
Task.__index = Task

local tasks = setmetatable({}, { __mode = "k" })
local main_stages = {}

local function current_task()
  return coroutine.isyieldable() and tasks[coroutine.running()] or nil
end

---Raises the pending interrupt, if there is one.
---@param partial? fun(): any gives what the work has found so far
function job.raise_interrupt(partial)
  local signal = events.pending()
  if signal then
    local known, found = pcall(partial or error)
    failure.interrupt(signal, known and found or nil)
  end
end

---Waits until the worker ends a turn, a signal comes, a descriptor can be read or time is up. It
---may return sooner, so call it in a loop.
---@param timeout? number seconds
---@param descriptors? integer[]
---@return table<integer, true> readable
function job.wait(timeout, descriptors)
  local task = current_task()
  if task then
    task.waiting, task.timeout, task.descriptors = true, timeout, descriptors
    coroutine.yield()
    return descriptors and events.wait(0, descriptors) or {}
  end
  if main_stages[1] then
    progress.draw(main_stages)
    timeout = math.min(timeout or SLICE, SLICE)
  end
  return events.wait(timeout, descriptors)
end

---Call in any long Lua loop: lets Ctrl-C, the progress line and the screen through.
---@param partial? fun(): any
function job.checkpoint(partial)
  job.raise_interrupt(partial)
  local task = current_task()
  if not task then
    progress.draw(main_stages)
  elseif events.now() - task.resumed > PATIENCE then
    coroutine.yield()
  end
end

---Names the work under way, until the result is closed: `local stage <close> = job.stage("fit")`.
---Set its `fraction` as the work goes.
---@param label string
---@return {label: string, fraction: number}
function job.stage(label)
  local task = current_task()
  return progress.begin(task and task.stages or main_stages, label)
end

local function drive(handle, options)
  local stage <close> = job.stage(options.label or "working")
  local _ <close> = carry_partial(function()
    handle:stop()
    local known, found = pcall(options.partial or error, handle)
    return known and found or nil
  end)
  local state = "ready"
  while state ~= "done" do
    job.checkpoint()
    if state == "hungry" then
      handle:supply(options.evaluate(handle:wanted()))
    end
    local task = current_task()
    handle:submit(options.on_step and (options.interval or 0) or SLICE, task and task.sharing)
    while handle:state() == "running" do
      job.raise_interrupt()
      job.wait()
      stage.fraction = handle:progress()
    end
    state, stage.fraction = handle:state(), handle:progress()
    if state == "ready" and options.on_step and options.on_step(handle) == false then
      return
    end
  end
end

---Runs a C job to its end, frees it, and returns its result. The options are:
---`label`, for the progress line; `evaluate(columns)`, which gives the outputs that the job asks
---for; `on_step(job)`, called after each step or each `interval` seconds, which may read
---`job:result()` and may return false to stop there; `partial(job)`, which gives what an interrupt
---should carry.
---@param handle userdata
---@param options? table
---@return any ...
function job.run(handle, options)
  local owned <close> = handle
  drive(owned, options or {})
  return owned:result()
end

---Runs independent C jobs side by side, each on one thread: the best use of cores for small fits.
---@param handles userdata[]
---@param options? {label?: string}
---@return any[] results the first result of each
function job.run_all(handles, options)
  if #handles == 1 then
    return { (job.run(handles[1], options)) }
  end
  job.run(bind.batch(handles), options)
  local results = {}
  for position, handle in ipairs(handles) do
    local owned <close> = handle
    results[position] = owned:result()
  end
  return results
end

---Wraps `work` as a task, which runs only while it is resumed.
---@param work fun(): any
---@return Task
function job.task(work)
  local task = setmetatable({ done = false, waiting = false, stages = {} }, Task)
  task.thread = coroutine.create(function()
    local finished, outcome = failure.try(work)
    task[finished and "result" or "failure"] = outcome
  end)
  tasks[task.thread] = task
  return task
end

---Runs the task until it next gives way. If it is then `waiting`, call job.wait before the next.
---@return boolean done
function Task:resume()
  if not self.done then
    self.waiting, self.timeout, self.descriptors, self.resumed = false, nil, nil, events.now()
    assert(coroutine.resume(self.thread))
    self.done = coroutine.status(self.thread) == "dead"
  end
  return self.done
end

---Abandons the task, and cancels the job that it is in.
function Task:close()
  self.done = true
  coroutine.close(self.thread)
end
Task.__close = Task.close

local function finish_wrapped(thread, resumed, ...)
  if not resumed then
    coroutine.close(thread)
    error((...), 0)
  end
  return ...
end

---Makes Ctrl-C raise an interrupt, in coroutines too. Only the executable calls this.
function job.catch_signals()
  events.catch(job.raise_interrupt)
  local resume = events.track(coroutine.resume)
  rawset(coroutine, "resume", resume)
  rawset(coroutine, "wrap", function(body)
    local thread = coroutine.create(body)
    return function(...)
      return finish_wrapped(thread, resume(thread, ...))
    end
  end)
end

return job
