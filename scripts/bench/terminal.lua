-- The executable in a pseudo-terminal of 80 by 24, for the benchmarks of screens. util-linux's
-- `script` supplies the terminal, so we see each byte as it is written.
local job = require "sobolab.base.job"
local system = require "sobolab.bind.system"

---@class TimedProgram
---@field output file*
---@field keys file*
---@field pid integer
---@field started number
---@field bench table
local Program = {}
Program.__index = Program

---Reads until `word` is written.
---@param word string
---@return number time
function Program:await(word)
  local recent = ""
  while recent ~= word do
    recent = (recent .. assert(self.output:read(1), "the program ended")):sub(-#word)
  end
  return self.bench.now()
end

---@param name string of a file about the process
---@return string
function Program:read(name)
  local file <close> = assert(io.open(("/proc/%d/%s"):format(self.pid, name)))
  return file:read("a")
end

---@return number
function Program:cpu_seconds()
  local user, kernel = self:read("stat"):match("%) " .. ("%S+ "):rep(11) .. "(%d+) (%d+)")
  return (user + kernel) / 100
end

function Program:__close()
  self.bench.shell("kill " .. self.pid)
  self.keys:close()
  local _ = self.output:read("a")
  self.output:close()
end

---@param bench table what support.lua gives
---@return table
return function(bench)
  local terminal = {}

  ---@param arguments string for the shell
  ---@return TimedProgram
  function terminal.start(arguments)
    local keys, program = bench.quote(bench.path("keys")), bench.quote(system.root .. "/sobolab")
    bench.shell(("rm -f %s; mkfifo %s"):format(keys, keys))
    local inner = ("stty cols 80 rows 24; echo $$; exec %s %s"):format(program, arguments)
    local command = "TERM=xterm-256color SHELL=/bin/sh script -qfc %s /dev/null <%s"
    local self = { output = assert(io.popen(command:format(bench.quote(inner), keys))) }
    self.keys, self.bench = assert(io.open(bench.path("keys"), "w")), bench
    self.keys:setvbuf("no")
    self.pid, self.started = math.tointeger(self.output:read("n")), bench.now()
    return setmetatable(self, Program)
  end

  ---@param seconds number
  function terminal.pause(seconds)
    local finish = bench.now() + seconds
    while bench.now() < finish do
      job.wait(finish - bench.now())
    end
  end

  return terminal
end
