-- A scratch folder with an inputs file and a simulator, for the tests of `sobolab run`.
local job = require "sobolab.base.job"
local t = require "support.test"

local Workplace = {}
Workplace.__index = Workplace

local count = 0

---The folder has inputs.txt, with a and b, and `sim`, a shell script with this body. There $a, $b
---and $run are set, and `answer` prints a + 2 b^2.
local function new(body)
  count = count + 1
  local self =
    setmetatable({ name = "work " .. count, folder = t.path("work " .. count) }, Workplace)
  t.shell("mkdir " .. t.quote(self.folder))
  self:write("inputs.txt", "a 0 1\nb 0 1\n")
  self:simulator(body or "answer")
  return self
end

function Workplace:write(name, content)
  return t.write(self.name .. "/" .. name, content)
end

function Workplace:read(name)
  return t.read(self.folder .. "/" .. name)
end

function Workplace:shell(line)
  return t.shell(("cd %s && { %s\n}"):format(t.quote(self.folder), line))
end

function Workplace:simulator(body)
  local start =
    '#!/bin/sh\na=$1 b=$2 run=$3\nanswer() { awk "BEGIN { printf \\"%.17g\\", $a + 2 * $b^2 }"; }\n'
  self:write("sim", start .. body .. "\n")
  self:shell("chmod +x sim")
end

---The arguments that run `sim`; later options replace earlier ones.
function Workplace.words(_, n, ...)
  return {
    "run",
    "--inputs=inputs.txt",
    "-n",
    n,
    "-o=runs.csv",
    "--command=./sim {a} {b} {run}",
    ...,
  }
end

function Workplace:line(n, ...)
  return t.command(self:words(n, "--no-analysis", ...))
end

function Workplace:run(n, ...)
  return self:shell(self:line(n, ...))
end

function Workplace:table(name)
  return data.read(self.folder .. "/" .. (name or "runs.csv"))
end

---The numbers in a file, sorted; none if it is absent.
function Workplace:numbers(name)
  local numbers = {}
  for word in self:shell("cat " .. name).stdout:gmatch("%S+") do
    numbers[#numbers + 1] = tonumber(word)
  end
  table.sort(numbers)
  return numbers
end

function Workplace.await(_, condition, what)
  local deadline = job.now() + 60
  while not condition() do
    assert(job.now() < deadline, "timed out waiting for " .. what)
    job.wait(0.02)
  end
end

return new
