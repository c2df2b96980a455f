-- The dashboard, fed by a campaign: each step analyses the design's first rows once all have ended.
local dashboard = require "sobolab.ui.dashboard"
local failure = require "sobolab.base.failure"
local header = require "sobolab.ui.dashboard.header"
local job = require "sobolab.base.job"
local keys = require "sobolab.ui.dashboard.keys"
local session = require "sobolab.ui.dashboard.session"
local settings = require "sobolab.ui.dashboard.settings"
local text = require "sobolab.base.text"
local training = require "sobolab.data.training"

local live = {}

local PERIOD = 0.25 -- seconds between looks at the runs
local FIRST_SIZE, STEPS, FAILURES_SHOWN = 12, 20, 5

local function plan(campaign)
  local count, program = #campaign.runs, campaign.batch.program
  local data = { inputs = program.inputs, name = program.words[1]:match("[^/]*$"), rows = count }
  local chosen = { data = data, from = math.min(FIRST_SIZE, count), to = count, steps = STEPS }
  chosen.models, chosen.speed = { { name = "auto", options = {} } }, math.huge
  chosen.seed = campaign.seed
  function chosen.feed(n)
    local runs = campaign:prefix(n)
    while not runs do
      job.wait(PERIOD)
      runs = campaign:prefix(n)
    end
    local names = campaign.ledger.names or failure.raise("no run has given an output")
    data.name = names[1]
    return training.check(runs, "run", names[1])
  end
  return chosen
end

local function runs_panel(campaign)
  local function content(_, width)
    local done, count, latest = campaign.finished, #campaign.runs, campaign.latest
    local lines = { text.bar(done / count, 1, math.min(width - 2, 40)), campaign:summary() }
    if done > campaign.reused and done < count then
      local pace = (job.now() - campaign.started) / (done - campaign.reused)
      lines[2] = ("%s, %s left"):format(lines[2], text.duration(pace * (count - done)))
    end
    if campaign.width and campaign.width < math.huge then
      lines[#lines + 1] = ("widest interval %.3f, wanted %g"):format(
        campaign.width,
        campaign.tolerance
      )
    end
    if latest and latest.names then
      local value = text.number(latest.y[1])
      lines[#lines + 1] = ("run %d gave %s = %s"):format(
        latest.run,
        text.safe(latest.names[1]),
        value
      )
    end
    local failed = campaign.failures > 0 and campaign.batch:failed(campaign.runs) or {}
    for position = #failed, math.max(#failed - FAILURES_SHOWN + 1, 1), -1 do
      lines[#lines + 1] = campaign:describe_failure(failed[position])
    end
    return table.concat(lines, "\n")
  end
  return { title = "Runs", content = content }
end

local function follow(task, changed)
  while not task:resume() do
    changed()
    if task.waiting then
      job.wait(task.timeout)
    else
      job.checkpoint()
    end
  end
  if task.failure then
    error(task.failure)
  end
end

local function show(campaign, task)
  local state = session.new(plan(campaign))
  local screen = dashboard.screen(state, { runs_panel(campaign) })
  function screen.options.header(...)
    local left, right = header(...)
    left[#left] = { "  " .. campaign:summary(), campaign.failures > 0 and "warning" or "muted" }
    return left, right
  end
  local seen
  screen:start(function()
    local finished = failure.try(follow, task, function()
      if seen ~= campaign.finished then
        seen = campaign.finished
        screen:changed()
      end
    end)
    if not finished then
      screen:quit()
    elseif #campaign.runs < state.settings.to then
      state.settings.data.rows = #campaign.runs
      state:reset(settings.with(state.settings, { to = #campaign.runs }))
      keys.start(screen)
    end
  end, "runs")
  screen:run()
end

---Carries out the campaign behind the dashboard. Leaving that does not stop the runs.
---@param campaign Campaign
function live.run(campaign)
  local say, held = campaign.say, {}
  local task <close> = job.task(function()
    campaign:run()
  end)
  function campaign.say(line)
    held[#held + 1] = line
  end
  local shown, caught = failure.try(show, campaign, task)
  campaign.say = say
  for _, line in ipairs(held) do
    say(line)
  end
  if not shown then
    error(caught)
  elseif not task.done then
    say("The runs go on; Ctrl-C stops them.")
  end
  local stage <close> = job.stage("running")
  follow(task, function()
    stage.label = campaign:summary()
  end)
end

return live
