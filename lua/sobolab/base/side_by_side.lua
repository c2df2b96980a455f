-- Independent pieces of work at once. Each is a task, whose jobs get its share of the threads.
local job = require "sobolab.base.job"
local lists = require "sobolab.base.lists"

---@param live Task[]
---@return Task[] still_live
local function resume_all(live)
  return lists.filter(live, function(task)
    task.sharing = #live
    local raised = task:resume() and (task.failure or task.result.raised)
    if raised then
      error(raised, 0)
    end
    return not task.done
  end)
end

---The first error ends all the work.
---@generic T
---@param items T[]
---@param work fun(item: T)
---@param most? integer at once; never more than there are threads
return function(items, work, most)
  local lanes, live, started = math.min(job.threads(), #items, most or #items), {}, 0
  if lanes < 2 then
    for _, item in ipairs(items) do
      work(item)
    end
    return
  end
  local _ <close> = setmetatable({}, {
    __close = function()
      for _, task in ipairs(live) do
        task:close()
      end
    end,
  })
  while live[1] or started < #items do
    while #live < lanes and started < #items do
      started = started + 1
      local item = items[started]
      table.insert(
        live,
        job.task(function()
          local finished, raised = pcall(work, item)
          return { raised = not finished and raised }
        end)
      )
    end
    local before, is_busy = #live, false
    live = resume_all(live)
    for _, task in ipairs(live) do
      is_busy = is_busy or not task.waiting
    end
    if #live == before and not is_busy then
      job.wait()
    end
    job.checkpoint()
  end
end
