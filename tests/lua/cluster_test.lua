-- What differs on a cluster's node: bound threads, NFS, and control groups.
local system = require "sobolab.bind.system"
local t = require "support.test"
local workplace = require "support.workplace"

local shim = t.quote(t.path("cluster_node.so"))
local code = t.quote(t.source .. "/tests/support/cluster_node.c")
assert(t.shell(("${CC:-cc} -shared -fPIC -o %s %s -ldl"):format(shim, code)).status == 0)

local function on_node(habit, line)
  local settings = "ASAN_OPTIONS=$ASAN_OPTIONS:verify_asan_link_order=0 LD_PRELOAD=" .. shim
  return ("%s %s %s"):format(habit, settings, line)
end

local ALLOWED = "grep Cpus_allowed_list /proc/self/status"

t.test(
  "runs and workers get all our cores and the user's settings, however OpenMP binds",
  function()
    local all = t.shell(ALLOWED).stdout
    local case = ("study{run = function() os.execute %q return 1 end}"):format(ALLOWED)
    for _, setting in ipairs { "OMP_PROC_BIND=true", "OMP_PLACES=threads(1)" } do
      local work = workplace(ALLOWED .. " >../../seen; env | grep '^OMP_P' >>../../seen; answer")
      local prefix = ("env %s "):format(t.quote(setting))
      t.equal(work:shell(prefix .. work:line(1)).status, 0)
      t.equal(work:read("seen"), all .. setting .. "\n")
      t.equal(t.shell(prefix .. t.command { "-e", case }).stdout, all)
    end
    if not t.sanitized then
      local stock = ("package.cpath = %q; require 'sobolab'; os.execute %q"):format(
        system.root .. "/?.so",
        ALLOWED
      )
      t.equal(t.shell("OMP_PROC_BIND=true lua5.4 -e " .. t.quote(stock)).stdout, all)
    end
  end
)

t.test("there is a job for each core, whatever OMP_NUM_THREADS says", function()
  local cores = math.tointeger(t.shell("env -u OMP_NUM_THREADS nproc").stdout)
  local work = workplace("echo $PPID >../../keeper.$PPID; sleep 0.3; answer")
  for _, threads in ipairs { 1, cores + 2 } do
    work:shell(("OMP_NUM_THREADS=%d %s"):format(threads, work:line(cores + 2, "-o", threads)))
    t.equal(#work:numbers("keeper.*"), cores)
    work:shell("rm keeper.*")
  end
end)

t.test("an OpenMP build of OpenBLAS leaves us our threads", function()
  local line = t.command { "-e", "print(require('sobolab.base.job').threads())" }
  t.equal(t.shell(on_node("OMP_NUM_THREADS=3 OPENMP_BLAS=1", line)).stdout, "3\n")
end)

t.test("runners on NFS see each other's lines, and do each run once", function()
  local work = workplace("echo $run >>../../started; sleep 0.05; answer")
  local line = on_node("STALE_CACHE=1", "timeout 60 " .. work:line(12, "--jobs=1"))
  t.equal(work:shell(("%s & %s && wait $!"):format(line, line)).status, 0)
  t.equal(work:numbers("started"), range(1, 12):list())
end)

t.test("without locks, no run or case starts", function()
  local work = workplace("echo $run >>../../started; answer")
  local case = "study{file = 's.jsonl', run = function() io.open('started', 'w'):write(1) end}"
  for _, line in ipairs { work:line(4), t.command { "-e", case } } do
    local result = work:shell(on_node("NO_LOCKS=1", line))
    t.equal(result.status, 1)
    t.contains(result.stderr, "needs a file system with locks")
  end
  t.equal(work:numbers("started"), {})
end)

t.test("the memory guard obeys the limit of a control group, or of one above it", function()
  for _, case in ipairs {
    { "0::/job/step\n", "", "memory.max", "max" },
    { "5:cpu:/\n4:memory:/job/step\n0::/\n", "memory", "memory.limit_in_bytes", 1 << 62 },
  } do
    local work, group = workplace(), ("sys/fs/cgroup/%s/job"):format(case[2])
    work:shell(("mkdir -p proc/self %s/step"):format(group))
    work:write("proc/self/cgroup", case[1])
    work:write(("%s/%s"):format(group, case[3]), "100000000\n")
    work:write(("%s/step/%s"):format(group, case[3]), case[4] .. "\n")
    local line = t.command { "-e", "fn.ishigami():sample(5000000)" }
    t.contains(work:shell(on_node("CGROUP_ROOT=.", line)).stderr, "more memory than")
  end
end)
