-- The life of a forked worker: claim a case, run it, record it.
local crews = require "sobolab.bind.crew"
local failure = require "sobolab.base.failure"
local maps = require "sobolab.base.maps"
local output = require "sobolab.base.output"
local progress = require "sobolab.base.progress"
local rows = require "sobolab.run.study.rows"
local settings = require "sobolab.base.settings"
local sources = require "sobolab.run.study.sources"
local text = require "sobolab.base.text"

local worker = {}

local LONGEST_MESSAGE = 400

-- Lua's own ignores Ctrl-C while it waits: a case would lose its program, and still be recorded.
local function execute(command)
  return not command or assert(io.popen(command, "w")):close()
end

-- The case's rows, or why it failed.
local function attempt(study, number)
  local case = study.grid:case(number, study.seed)
  local given = maps.copy(case) -- the function may change it
  math.randomseed(case.seed)
  local finished, outcome = failure.try(study.run, given)
  if finished then
    finished, outcome = pcall(rows.of, outcome, case)
  end
  return finished and outcome or text.cut(text.safe(outcome), LONGEST_MESSAGE)
end

---@param study Study
---@param crew userdata
---@param member integer
---@param queue integer[] the numbers of the cases to run
function worker.serve(study, crew, member, queue)
  progress.enabled, settings.shard = false, nil
  output.share_terminal()
  rawset(os, "execute", execute)
  if study.file then
    sources.watch(function(path, digest)
      study.record:append { batch = study.batch, read = path, digest = digest }
    end)
  end
  local number = queue[crews.claim(crew, member)]
  while number do
    local outcome = attempt(study, number)
    sources.end_case()
    study:append(number, outcome)
    number = queue[crews.claim(crew, member)]
  end
end

return worker
