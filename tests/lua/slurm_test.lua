-- `sobolab run --slurm`. `scripts/check --slurm` adds the test against a real Slurm.
local t = require "support.test"
local workplace = require "support.workplace"

t.test("without Slurm, --slurm says what is missing", function()
  local work = workplace()
  local result = work:shell("PATH=/nowhere " .. work:line(4, "--slurm"))
  t.equal(result.status, 1)
  t.contains(result.stderr, "not on the PATH")
end)

-- These follow sbatch(1), squeue(1) and slurm.conf(5). An array stays queued until `tasks` is run.
local SBATCH = [[#!/bin/sh
for word; do
  case $word in
    --array=*) count=${word#*-*-*-} ;;
    --clusters=*) cluster=${word#*=} ;;
  esac
done
test "$(wc -c <"$word")" -le 4096 || { echo 'sbatch: error: the script is too long' >&2; exit 1; }
test "$count" -le "${MOST:-1000}" || { echo "sbatch: error: $REFUSAL" >&2; exit 1; }
echo "$count" >>submitted
echo "$cluster" >queued
echo "for i in \$(seq $count); do SLURM_ARRAY_TASK_ID=\$i sh '$word'; done; rm queued" >tasks
echo "77${cluster:+;$cluster}"
]]
local SQUEUE = [[#!/bin/sh
cluster=$SLURM_CLUSTERS
for word; do
  case $word in --clusters=*) cluster=${word#*=} ;; esac
done
test -z "$cluster" || echo "CLUSTER: $cluster"
test -n "$SQUEUE_STATES$SQUEUE_PARTITION$SQUEUE_USERS$SQUEUE_ACCOUNT$SQUEUE_QOS" ||
  test ! -e queued || test "$(cat queued)" != "$cluster" || echo 77
]]

local function with_mocks(body)
  local work = workplace(body)
  work:write("sbatch", SBATCH)
  work:write("squeue", SQUEUE)
  work:shell("chmod +x sbatch squeue")
  local function submit(settings, n, ...)
    local line = work:line(n, "--slurm", "--detach", ...)
    return work:shell(('%s PATH="$PWD:$PATH" %s'):format(settings, line))
  end
  return work, submit
end

t.test("a live array is found on its cluster, whatever squeue is set to show", function()
  local work, submit = with_mocks()
  t.contains(submit("", 4, "--sbatch=--clusters=far").stderr, "scancel --clusters=far 77")
  t.contains(submit("", 4).stderr, "job 77 is still at work")
  t.equal(work:numbers("submitted"), { 4 })
  work, submit = with_mocks()
  for _, setting in ipairs { "", "SQUEUE_STATES=R", "SQUEUE_QOS=long", "SLURM_CLUSTERS=far" } do
    t.contains(submit(setting, 4).stderr, "scancel 77")
  end
  t.equal(work:numbers("submitted"), { 4 })
end)

t.test("each array runs the batch that was chosen for an event", function()
  local work, submit = with_mocks()
  for _ = 1, 3 do
    t.contains(submit("", 35, "--above=2.9", "--tasks=2").stderr, "chooses the next")
    t.equal(work:shell("sh tasks").status, 0)
  end
  t.equal(submit("", 35, "--above=2.9").status, 0)
  t.near(work:table().y:slice(31), { 2.9, 2.9, 2.9, 2.9, 2.9 }, 0.01)
end)

t.test("a task of 25,000 rows starts, from a short script", function()
  local work, submit = with_mocks("echo $run >>../../started; kill $PPID; sleep 60")
  t.equal(submit("", 25000, "--tasks=1").status, 0)
  t.contains(work:shell("sh tasks").stderr, "0 of 25,000 runs")
  t.equal(work:numbers("started"), { 1 })
end)

t.test("an array that is too large for Slurm is made smaller, and does every run", function()
  for _, refusal in ipairs {
    "Batch job submission failed: Invalid job array specification",
    "AssocMaxSubmitJobLimit",
  } do
    local work, submit = with_mocks()
    t.contains(submit("MOST=3 REFUSAL=" .. t.quote(refusal), 12).stderr, "3 tasks, of up to 4 runs")
    work:shell("sh tasks")
    t.contains(submit("", 12).stderr, "12 of 12 runs (12 from before)")
  end
  local _, submit = with_mocks()
  t.contains(submit("MOST=3 REFUSAL='invalid partition'", 12).stderr, "refused the job")
end)

t.test("tasks do not add the runs of a program that changed while they were queued", function()
  local work, submit = with_mocks()
  t.equal(work:run(2).status, 0)
  t.equal(submit("", 4).status, 0)
  work:simulator("echo 7")
  t.contains(work:shell("sh tasks").stderr, "./sim changed")
  t.contains(submit("", 4, "--if-changed=keep").stderr, "Submitted 2 runs")
end)

if not os.getenv("SOBOLAB_TEST_SLURM") then
  return
end

t.test("an array is submitted, left, cancelled, joined and retried", function()
  local whole = workplace()
  local work = workplace [[
    test -n "$SLURM_ARRAY_TASK_ID" || exit 9
    while test $run -gt 4 && test -e ../../hold; do echo 1 >>../../held; sleep 0.1; done
    echo $run >>../../ended
    test $run != 2 || test -e ../../mended || { echo broken >&2; exit 1; }
    answer]]
  t.equal(whole:run(12).status, 0)
  work:write(
    "session",
    ([[
    run() { log=$1; shift; %s "$@" 2>$log; }
    until_true() { for _ in $(seq 600); do eval "$1" && return; sleep 0.1; done; exit 1; }
    run refused --sbatch=--partition=absent
    touch hold
    run first --detach --tasks 4
    until_true 'test "$(grep -c seconds runs.csv.runs/record.jsonl)" = 4 && test -s held'
    SQUEUE_STATES=CD SQUEUE_USERS=nobody run second --detach
    scancel "$(sed -n 's/.*scancel //p' first)"
    until_true 'test -z "$(squeue --noheader)"'
    rm hold
    run third --jobs 3
    touch mended
    run fourth --retry]]):format(work:line(12, "--slurm"))
  )
  local root = t.shell(("cd %s && pwd"):format(t.quote(t.source))).stdout:match("[^\n]*")
  local result = work:shell(t.quote(root .. "/tests/support/slurm") .. " sh session")
  t.equal(result.status, 0, result.stderr)
  t.contains(work:read("refused"), "Slurm refused the job")
  t.contains(work:read("first"), "Submitted 12 runs")
  t.contains(work:read("second"), "is still at work")
  assert(not work:read("second"):find("Submitted"))
  t.contains(work:read("third"), "Submitted 8 runs")
  t.contains(work:read("third"), "it has 4 tasks")
  t.contains(work:read("third"), "run 2 exited with status 1: broken")
  t.contains(work:read("fourth"), "Submitted 1 run ")
  t.equal(work:numbers("ended"), { 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 })
  t.equal(work:read("runs.csv"), whole:read("runs.csv"))
end)
