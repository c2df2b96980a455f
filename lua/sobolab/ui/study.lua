-- A study as a user runs it: with a screen or a progress line, and a report of failures.
local arguments = require "sobolab.base.arguments"
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local job = require "sobolab.base.job"
local settings = require "sobolab.base.settings"
local study = require "sobolab.run.study"

local checkers = {
  over = check.table,
  replicates = check.integer(1),
  run = check.callback,
  file = files.path,
  seed = check.seed,
  workers = check.integer(1, 1024),
  shard = arguments.shard,
  retry = check.boolean,
  live = check.boolean,
}

local function report(running, is_shard)
  local failed, first = running:failures()
  if running.finished < #running.numbers then
    io.stderr:write(("study: stopped after %s\n"):format(running:share(running.finished)))
  end
  first = first and running.file and first .. " (retry = true runs failed cases again)" or first
  if failed > 0 and failed == #running.numbers and not is_shard then
    failure.raise("study: every case failed; the first was %s", first)
  elseif failed > 0 then
    io.stderr:write(("study: %s failed; the first was %s\n"):format(running:share(failed), first))
  end
end

---@param options table
---@return Table
return function(options)
  options = check.options(check.table(options, "study: the argument"), checkers, "study")
  check.callback(options.run, "study: run")
  options.over, options.replicates = options.over or {}, options.replicates or 1
  options.seed, options.shard = options.seed or settings.seed, options.shard or settings.shard
  options.workers = options.workers or job.threads()
  local running <close> = study.new(options)
  local live = options.live and require "sobolab.ui.study_screen"
  if live and live.available() then
    live.run(running)
  else
    running:finish()
  end
  report(running, options.shard)
  return running:table()
end
