-- A program's files: runs do not share them by accident, and a change to one is noticed.
local t = require "support.test"
local workplace = require "support.workplace"

local COUNTED = "echo $run >>../../started; answer"

local function ends(result, status, words)
  t.equal(result.status, status, result.stderr)
  t.contains(result.stderr, words or "")
end

local function is_right(work)
  local runs = work:table()
  t.near(runs.y, runs.a + 2 * runs.b ^ 2, 1e-15)
end

t.test("each run has its own copy of a file left from a trial", function()
  local work = workplace('answer >"${4#-o=}"; sleep 0.02; cat "${4#-o=}" "$5" "$6"')
  work:shell("mkdir data; echo trial >out.dat; echo >data/blank")
  local above = ("'../%s/data/blank'"):format(work.name)
  ends(work:run(8, "--command=./sim {a} {b} {run} -o=out.dat data/blank " .. above, "-j2"), 0)
  is_right(work)
  t.equal(work:read("out.dat"), "trial\n")
  t.equal(work:shell("ls runs.csv.runs/8").stdout, "out.dat\n")
end)

t.test("a script is run where it is, beside what it needs", function()
  local work = workplace()
  for _, case in ipairs { { "model", "sh -e" }, { "model.sh", "sh -c '. \"$0\"'" } } do
    work:write(case[1], '"$(dirname "$0")/sim" "$@"')
    ends(
      work:run(2, ("--command=%s %s {a} {b}"):format(case[2], case[1]), "-o", case[1] .. ".csv"),
      0
    )
  end
end)

t.test("runs may append to a shared log, but stop if they rewrite a shared file", function()
  local command = "--command=./sim {a} {b} {run} {here}/shared"
  local work = workplace('echo $run >>"$4"; answer')
  ends(work:run(20, command, "-j3"), 0)
  ends(work:run(30, command, "-j3"), 0)
  t.equal(#work:numbers("shared"), 30)
  work = workplace('answer >"$4"; cat "$4"')
  ends(work:run(8, command, "-j1"), 1, "shared changed during the runs; if the runs write to it")
  ends(work:run(8, command, "-j1"), 2, "shared changed")
  ends(work:run(8, command, "-j1", "--if-changed=keep"), 0)
  is_right(work)
end)

t.test("after a change to any file of the program's, it asks, and runs nothing", function()
  local work = workplace(COUNTED)
  work:shell("touch model.py data.txt shared.txt inner.txt deck.txt")
  work:write("deck.tpl", "include {here}/deck.txt")
  local command = "--command=./sim {a} {b} {run} model.py --in=data.txt {here}/shared.txt"
    .. " 'cat {here}/inner.txt'"
  ends(work:run(2, command, "--template=deck.tpl"), 0)
  for name in ("./sim model.py data.txt shared.txt inner.txt deck.txt"):gmatch("%S+") do
    local before = work:read(name)
    work:write(name, before .. "# new\n")
    ends(work:run(4, command, "--template=deck.tpl"), 2, "sobolab: " .. name .. " changed")
    work:write(name, before)
  end
  ends(work:run(2, command, "--template=deck.tpl"), 0, "2 from before")
  t.equal(work:numbers("started"), { 1, 2 })
end)

t.test("a program that a shell's script starts with is watched too", function()
  for name, folder in pairs { relative = "{here}", absolute = t.path("absolute") } do
    local work = workplace()
    work:shell(("mv %s ../%s"):format(t.quote(work.folder), name)) -- a name with no space
    work.name, work.folder = name, t.path(name)
    local command = ("--command=sh -c '%s/sim {a} {b} {run} 2>/dev/null'"):format(folder)
    ends(work:run(2, command), 0)
    work:write("sim", work:read("sim") .. "\n# new\n")
    ends(work:run(4, command), 2, "sim changed")
  end
end)

t.test("the earlier runs can be kept, or set aside", function()
  local work = workplace(COUNTED)
  ends(work:run(2), 0)
  work:simulator(COUNTED .. " # tidied")
  ends(work:run(3, "--retry"), 2, "--if-changed keep") -- with no failure, nothing was mended
  ends(work:run(3, "--if-changed=keep"), 0, "2 from before")
  ends(work:run(4), 0, "3 from before")
  local earlier = work:read("runs.csv")
  work:simulator("echo $run >>../../started; echo 7")
  ends(work:run(4), 2, "--if-changed restart")
  ends(work:run(2, "--if-changed=restart"), 0, "runs.earlier-1.csv")
  ends(work:run(2, "--if-changed=restart"), 0, "2 from before")
  t.equal(work:table().y:list(), { 7, 7 })
  t.equal(work:read("runs.earlier-1.csv"), earlier)
  t.contains(work:read("runs.csv.runs/runs.earlier-1/record.jsonl"), '"run": 4')
  t.equal(work:numbers("started"), { 1, 1, 2, 2, 3, 4 })
end)

t.test("a program that never gave an output is run again once it is mended", function()
  local work = workplace("exit 1")
  ends(work:run(2), 1, "2 failed")
  work:simulator("answer")
  ends(work:run(2), 0, "set aside")
  is_right(work)
end)

t.test("a change in the middle of the runs stops them", function()
  local work = workplace("test $run != 3 || echo '# new' >>$0; " .. COUNTED)
  ends(work:run(8, "-j1"), 1, "./sim changed during the runs")
  ends(work:run(8, "-j1"), 2, "./sim changed since")
  ends(work:run(8, "--if-changed=keep"), 0, "3 from before")
  t.equal(work:numbers("started"), range(1, 8):list())
end)

t.test("shards of two versions are not joined unasked", function()
  local one, other = workplace(), workplace("echo 7")
  ends(one:run(4, "--shard=1/2"), 0)
  ends(other:run(4, "--shard=2/2"), 0)
  local record = "runs.csv.runs/record.jsonl"
  one:write(record, one:read(record) .. other:read(record))
  ends(one:run(4), 2, "./sim changed")
end)

t.test("fn.command does not answer from another version's runs", function()
  local work = workplace("echo 1")
  local function model(if_changed)
    return fn.command {
      inputs = data.inputs(work.folder .. "/inputs.txt"),
      command = { work.folder .. "/sim", "{a}", "{b}" },
      folder = work.folder .. "/kept",
      if_changed = if_changed,
    }
  end
  local f = model()
  t.equal(f(0, 0), 1)
  work:simulator("echo 22")
  t.raises('if_changed = "restart"', f, 0, 0)
  t.equal(model("keep")(0, 0), 1)
  work:simulator("echo 333")
  t.equal(model("restart")(0, 0), 333)
end)

local function released()
  local work, source = workplace(), t.source .. "/tests/fixtures/records/."
  t.shell(("cp -R %s %s"):format(t.quote(source), t.quote(work.folder)))
  work:shell("chmod -R u+w .")
  return work
end

t.test("runs recorded by 0.1.0 are all reused, and later changes are noticed", function()
  local work = released()
  local same = { "--inputs=inputs.lua", "--design=lhs", "--command=sh sim.sh {inf} {kind} {run}" }
  local old = work:read("runs.csv")
  work:write("runs.csv", (old:gsub("thin,,", "thin,1,4")))
  ends(work:run(6, table.unpack(same)), 1, "has been edited")
  work:write("runs.csv", old)
  ends(work:run(8, table.unpack(same)), 0, "8 of 8 runs (6 from before)")
  t.near(work:table().lift, work:table().inf, 0)
  t.equal(work:shell(t.command { "model.lua" }).stdout, work:read("model.csv"):sub(2))
  t.equal(work:numbers("started"), { 7, 8 })
  work:write("sim.sh", "echo 1")
  ends(work:run(8, table.unpack(same)), 2, "sim.sh changed")
end)

t.test("a study recorded by 0.1.0 opens, keeps its lines, and gives the same table", function()
  local work = released()
  local old = work:read("study.jsonl")
  t.equal(work:shell(t.command { "study.lua" }).stdout, work:read("study.csv"))
  t.equal(work:read("study.jsonl"):sub(1, #old), old)
end)
