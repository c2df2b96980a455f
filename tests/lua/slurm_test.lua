-- `sobolab run --slurm`. `scripts/check --slurm` adds the test against a real Slurm.
local t = require "support.test"
local workplace = require "support.workplace"

t.test("without Slurm, --slurm says what is missing", function()
  local work = workplace()
  local result = work:shell("PATH=/nowhere " .. work:line(4, "--slurm"))
  t.equal(result.status, 1)
  t.contains(result.stderr, "not on the PATH")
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
    until_true 'test "$(wc -l <runs.csv.runs/record.jsonl)" = 5 && test -s held'
    run second --detach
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
  t.contains(work:read("third"), "run 2 exited with status 1: broken")
  t.contains(work:read("fourth"), "Submitted 1 run ")
  t.equal(work:numbers("ended"), { 1, 2, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12 })
  t.equal(work:read("runs.csv"), whole:read("runs.csv"))
end)
