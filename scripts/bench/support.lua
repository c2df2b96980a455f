-- What the benchmarks share: timing, peers, scratch files and the table of results. Load it with
--   local bench = dofile((arg[0]:gsub("[^/]*$", "support.lua", 1)))
local job = require "sobolab.base.job"
local system = require "sobolab.bind.system"
local text = require "sobolab.base.text"

local bench = { now = job.now, folder = system.root .. "/scripts/bench" }

bench.quote = require("sobolab.base.shell_words").quote

---Runs a shell command, which must succeed.
---@param command string
---@return string stdout
function bench.shell(command)
  local pipe = assert(io.popen(command))
  local output = pipe:read("a")
  assert(pipe:close(), "this failed: " .. command)
  return output
end

---A path under build/bench.
---@param name string
---@return string
function bench.path(name)
  bench.shell("mkdir -p " .. bench.quote(system.root .. "/bench"))
  return system.root .. "/bench/" .. name
end

local function peer(program, script, ...)
  local words = { bench.quote(program), bench.quote(bench.folder .. "/peers/" .. script) }
  for _, word in ipairs { ... } do
    words[#words + 1] = bench.quote(word)
  end
  -- Peers get our number of threads, and the BLAS kernels that they would choose themselves.
  local settings = "env -u OPENBLAS_CORETYPE -u OPENBLAS_L2_SIZE OMP_NUM_THREADS=%d "
  return bench.shell(settings:format(job.threads()) .. table.concat(words, " "))
end

---Runs a script of peers/ with the Python that SOBOLAB_PYTHON names, or else python3.
---@param script string
---@param ... string|number
---@return string stdout
function bench.python(script, ...)
  return peer(os.getenv("SOBOLAB_PYTHON") or "python3", script, ...)
end

---Runs a script of peers/ with R.
---@param script string
---@param ... string|number
---@return string stdout
function bench.r(script, ...)
  return peer("Rscript", script, ...)
end

---The median wall time of `work`, over as many calls as fit in about a second.
---@param work fun(): any
---@return number seconds
---@return any result of the last call
function bench.time(work)
  local times, started, result = {}, job.now(), nil
  while #times == 0 or #times < 51 and job.now() - started < 1 do
    local before = job.now()
    result = work()
    times[#times + 1] = job.now() - before
  end
  table.sort(times)
  return times[#times // 2 + 1], result
end

---Prints a heading and rows, the first of which names the columns.
---@param heading string
---@param rows (string|number)[][]
function bench.report(heading, rows)
  for _, row in ipairs(rows) do
    for column, cell in ipairs(row) do
      row[column] = math.type(cell) and text.number(cell, 3) or cell
    end
  end
  print(heading .. "\n" .. table.concat(text.align(rows), "\n") .. "\n")
end

return bench
