-- Wrong calls and failed allocations. The scripts that make them can also be run for longer.
local examples = require "support.examples"
local t = require "support.test"

local source = t.shell("realpath " .. t.quote(t.source)).stdout:match("[^\n]*")

-- Runs a script of support/ in an empty folder, and gives the last line that it printed.
local function run_faultless(settings, script, seconds)
  local command = t.command { "--threads", 1, source .. "/tests/support/" .. script, seconds }
  local run = t.shell(("cd %s && %s %s"):format(t.quote(examples.folder()), settings, command))
  local last_line = run.stdout:sub(-200):match("([^\n]*)\n$")
  t.equal(run.status, 0, ("after %s\n%s"):format(last_line, run.stderr))
  t.equal(run.stderr:match("fault: .*"), nil)
  return last_line
end

t.test("every public function answers wrong arguments with a message for users", function()
  local calls = tonumber(run_faultless("", "misuse.lua", 0.05):match("^(%d+) calls$"))
  t.between(calls, 1000, math.huge)
end)

t.test("a method called with a dot says how to call it", function()
  t.raises("call it with a colon, as in x:mean(...)", dist.normal(0, 1).mean)
  t.raises("call it with a colon, as in x:head(...)", fn.g():sample(5).head, 3)
end)

t.test("a failed allocation gives a message about memory, or changes nothing", function()
  local shim, code = t.quote(t.path("failing_malloc.so")), "/tests/support/failing_malloc.c"
  local built = t.shell(("${CC:-cc} -shared -fPIC -o %s %s"):format(shim, t.quote(source .. code)))
  t.equal(built.status, 0, built.stderr)
  -- GSL loses a few bytes when its own allocations fail, and so do Cairo's libraries.
  local excused = t.write("leaks", "leak:libgsl\nleak:libcairo\nleak:libpixman\nleak:ld-linux\n")
  local settings =
    "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LSAN_OPTIONS=suppressions=%s LD_PRELOAD=%s"
  t.equal(run_faultless(settings:format(t.quote(excused), shim), "starve.lua", 0.05), "done")
end)
