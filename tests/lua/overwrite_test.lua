-- No command loses a file that it did not write, or that has changed since.
local t = require "support.test"
local workplace = require "support.workplace"

local function sobolab(work, ...)
  return work:shell(t.command { ... })
end

local function draw(work, n, ...)
  return sobolab(work, "sample", "--inputs=inputs.txt", "-n", n, ...)
end

local function succeeds(result)
  t.equal(result.status, 0, result.stderr)
  return result
end

local function spares(work, name, words, action, ...)
  local before, result = work:read(name), action(work, ...)
  t.equal(result.status, 1, result.stderr)
  t.contains(result.stderr, words)
  t.equal(work:read(name), before)
end

t.test("sample replaces its own design, and nothing else", function()
  local work = workplace()
  succeeds(work:run(4))
  spares(work, "runs.csv", "in the way", draw, 8, "-o=runs.csv")
  spares(work, "inputs.txt", "reads", draw, 8, "-o=./inputs.txt")
  for _, name in ipairs { "x.csv", "x.txt", "x.json" } do
    succeeds(draw(work, 8, "-o", name))
    succeeds(draw(work, 4, "-o", name, "--seed=2"))
    work:write(name, (work:read(name):gsub("0%.%d+", "0.5", 1)))
    spares(work, name, "in the way", draw, 4, "-o", name, "--seed=2")
  end
  for seed = 1, 2 do
    succeeds(draw(work, 4, "--design=lhs", "-o=lhs", "--seed", seed))
  end
  work:write("piped.csv", draw(work, 4).stdout)
  succeeds(draw(work, 8, "-o=piped.csv"))
  t.equal(#work:table("piped.csv"), 8)
end)

t.test("a table is extended in place or beside itself, and keeps its outputs", function()
  local work = workplace()
  succeeds(work:run(4))
  succeeds(draw(work, 12, "--extend=runs.csv", "-o=longer.csv"))
  succeeds(draw(work, 8, "--extend=runs.csv", "-o=longer.csv"))
  spares(work, "longer.csv", "in the way", draw, 8, "-o=longer.csv")
  work:write("noted.csv", "# from the old rig\n" .. work:read("runs.csv"))
  spares(work, "noted.csv", "reads", draw, 8, "--extend=noted.csv", "-o=noted.csv")
  work:write("plain.csv", (work:read("runs.csv"):gsub("\n", "\r\n")))
  succeeds(draw(work, 8, "--extend=plain.csv", "-o=plain.csv"))
  t.equal(work:read("plain.csv"), work:read("longer.csv"))
end)

t.test("run replaces its table only while that is as it left it", function()
  local work = workplace("echo $run >>../../started; answer")
  succeeds(work:run(4))
  local own = work:read("runs.csv")
  for _, edited in ipairs { own:gsub("\n", ",1\n"), own:gsub("[^\n]*\n$", ""), "notes\n" } do
    work:write("runs.csv", edited)
    spares(work, "runs.csv", "has been edited", work.run, 8)
  end
  t.equal(#work:numbers("started"), 4)
  work:shell("mv runs.csv mine.csv")
  succeeds(work:run(4))
  t.equal(work:read("runs.csv"), own)
  work:simulator("echo edited >../../runs.csv; answer")
  t.equal(work:run(5, "--if-changed=keep").status, 1)
  t.equal(work:read("runs.csv"), "edited\n")
end)

t.test("a folder with no record is not taken for ours", function()
  local work = workplace()
  work:shell("mkdir -p runs.csv.runs/1 && echo mine >runs.csv.runs/1/notes")
  for _ = 1, 2 do
    spares(work, "runs.csv.runs/1/notes", "in the way", work.run, 4)
  end
end)

t.test("what is in a run's folder is set aside before the run, and never deleted", function()
  local work = workplace("echo own >stdout.log; test -e ../../mended && answer")
  work:run(1)
  work:shell("touch mended; mkdir runs.csv.runs/2; echo mine >runs.csv.runs/2/notes")
  succeeds(work:run(2, "--retry"))
  t.equal(work:read("runs.csv.runs/1.earlier-1/stdout.earlier-1.log"), "own\n")
  t.equal(work:read("runs.csv.runs/2.earlier-1/notes"), "mine\n")
end)

t.test("a corrected command keeps the files of runs whose outputs were not found", function()
  local work = workplace("echo $$ >field.dat; answer >out.txt")
  t.equal(work:run(2).status, 1)
  local field = work:read("runs.csv.runs/2/field.dat")
  t.contains(succeeds(work:run(2, "--read=out.txt")).stderr, "runs.csv.runs/runs.earlier-1")
  t.equal(work:read("runs.csv.runs/runs.earlier-1/2/field.dat"), field)
end)

t.test("a plot or a report replaces its own, keeps another file, and spares the table", function()
  local work = workplace()
  succeeds(work:run(24))
  local function analyze(_, ...)
    return sobolab(work, "analyze", "runs.csv", "-x=a,b", "-y=y", "--model=mars", ...)
  end
  work:shell("ln -s runs.csv link.svg; ln -s runs.csv link.html; echo mine >a.svg")
  spares(work, "runs.csv", "reads", analyze, "--plot=link.svg")
  spares(work, "runs.csv", "reads", analyze, "--report=link.html")
  t.contains(succeeds(analyze(work, "--plot=a.svg", "--report=a.html")).stderr, "a.earlier-1.svg")
  local first = work:read("a.html")
  succeeds(analyze(work, "--plot=a.svg", "--report=a.html", "--level=0.5"))
  assert(work:read("a.html") ~= first)
  t.equal(work:shell("ls a.*").stdout, "a.earlier-1.svg\na.html\na.svg\n")
  t.equal(work:read("a.earlier-1.svg"), "mine\n")
end)

t.test("an experiment keeps a file in its folder, and Lua's save replaces one", function()
  local work = workplace()
  work:shell("mkdir out; echo mine >out/g.svg; echo mine >saved.csv")
  local script = [[
    experiment({name = "g", title = "g"}, "-o", "out"):report(plot.bar(fn.g():truth()))
    fn.g():sample(3):save "saved.csv"]]
  succeeds(sobolab(work, "-e", script))
  t.equal(work:read("out/g.earlier-1.svg"), "mine\n")
  t.equal(#work:table("saved.csv"), 3)
end)
