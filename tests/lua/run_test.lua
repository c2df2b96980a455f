-- sobolab run and fn.command, with real programs.
local outputs = require "sobolab.run.simulator.outputs"
local shell_words = require "sobolab.base.shell_words"
local t = require "support.test"
local workplace = require "support.workplace"

local COUNTED = "echo $run >>../../started; answer"

local function succeeds(result)
  t.equal(result.status, 0, result.stderr)
  return result
end

local function fails(result, status, words)
  t.equal(result.status, status, result.stderr)
  t.contains(result.stderr, words)
end

t.test("the table is the design with its outputs, and the run ends with its analysis", function()
  local work = workplace()
  local result = succeeds(work:shell(t.command(work:words(32, "--format=json"))))
  local runs = work:table()
  t.equal(runs.names, { "a", "b", "y" })
  t.near(runs.a, sample(data.inputs(work.folder .. "/inputs.txt"), 32, { seed = 1 }).a, 0)
  t.near(runs.y, runs.a + 2 * runs.b ^ 2, 1e-15)
  local found = require("sobolab.base.json").decode(result.stdout).outputs[1]
  t.near(found.inputs[1].first, (1 / 12) / (1 / 12 + 16 / 45), 0.01)
  t.contains(result.stderr, "-x a,b -y y")
  local again = result.stderr:match("again: sobolab ([^\n]*)")
  t.equal(work:shell(t.command { "--format=json" } .. " " .. again).stdout, result.stdout)
end)

t.test("a command is split as a shell would, and nothing more", function()
  local words = shell_words.split([[a  'b c'"\"d\e" f\ g '' $x]], "it")
  t.equal(words, { "a", 'b c"d\\e', "f g", "", "$x" })
  t.equal(shell_words.split(shell_words.join { "it's", "", "a|b" }, "it"), { "it's", "", "a|b" })
  t.raises("cannot use >", shell_words.split, "sim >out", "it")
  t.raises("unfinished '", shell_words.split, "sim 'a", "it")
end)

t.test("outputs are read as programs print them", function()
  for _, case in ipairs {
    { "step 1\n 2.5D+01 \r\n\n", { "y" }, { 25 } },
    { "10%\r100%\r[1] 3 4", { "y1", "y2" }, { 3, 4 } },
    { "(1.5, nan)", { "y1", "y2" }, { 1.5, 0 / 0 } },
    { "n = 9\ndone\na = 1\nlift = 2 kN\ndrag: -3e-1", { "lift", "drag" }, { 2, -0.3 } },
    { '{\n"u": 1,\n"v w": 2, "note": "x"\n}\n', { "u", "v w" }, { 1, 2 } },
    { '{"v": 2, "log": [NaN, "\\" NaN"], "u": -Infinity}', { "v", "u" }, { 2, 0 / 0 } },
    { '{\n"id": 36893488147419103232,\n"u": NaN\n}', { "id", "u" }, { 2 ^ 65, 0 / 0 } },
    { '{\n"v w": 2,\n"u": NaN\n}', { "v w" }, { 2 }, named = true },
    { "a,u,v\n7,1,2\n", { "u", "v" }, { 1, 2 } },
    { "u=1\nu=2, v=3\nw 4\nbye", { "w", "u" }, { 4, 2 }, named = true },
    { "v u\n1 2", { "u", "v" }, { 2, 1 }, named = true },
    { "log\n1 2", { "u", "v" }, { 1, 2 }, named = true },
  } do
    local names, values = outputs.read(case[1], case.named and case[2], { a = true })
    t.equal({ names, values }, { case[2], case[3] }, case[1])
  end
  for _, rubbish in ipairs { "", "error 42", "1\ndiverged", "nan", "12abc", "0x1p", "\255\0" } do
    t.equal(outputs.read(rubbish, nil, {}), nil, rubbish)
  end
  t.equal(outputs.read(("a."):rep(200000), nil, {}), nil)
  t.equal(outputs.read("1 2 3", { "u", "v" }, {}), nil)
end)

t.test("a named output with a comma in its digits fails the run, and is not cut short", function()
  for _, written in ipairs { "u = 1,828", "u: -1,234.5 kN", "u = 1.234,5", "u=7\nv=2, u=1,5" } do
    for _, wanted in ipairs { false, { "u" } } do
      local names, why = outputs.read(written, wanted or nil, {})
      t.equal(names, nil, written)
      t.contains(why, "for u; a number must have no comma")
    end
  end
  t.equal(outputs.read("u 1,828", { "u" }, {}), nil)
  t.equal({ outputs.read("u=1,v=2,", nil, {}) }, { { "u", "v" }, { 1, 2 } })
  t.equal({ outputs.read("u = 2\ncells: 12,000", { "u" }, {}) }, { { "u" }, { 2 } })
end)

t.test("templates, files of outputs and categories, with no shell between", function()
  local work = workplace()
  local odd = "$(touch ../../oops); 'x y' {a}"
  work:write(
    "inputs.lua",
    ("return inputs{{'a', dist.integers(1, 9)}, {'kind', dist.choice{'plain', %q}}}"):format(odd)
  )
  work:write("deck.in.tmpl", '{"a": {a}} ${a}\n{kind}')
  work:write("out.txt", "left from a trial")
  work:write(
    "model.sh",
    [[
    test "$(tail -n 1 "$1")" = "$2" || exit 1
    printf 'size = %s\nfirst = %s\n' ${#2} "$(sed -n 's/{"a": \(.\)} ${a}/\1/p' deck.in)" >"$3"]]
  )
  local command = "--command=sh model.sh deck.in.tmpl {kind} out.txt"
  succeeds(work:run(8, "--inputs=inputs.lua", command, "--template=deck.in.tmpl", "--read=out.txt"))
  local runs = work:table()
  t.near(runs.first, runs.a, 0)
  t.near(runs.size, where(runs.kind:eq("plain"), 5, #odd), 0)
  t.equal(work:read("out.txt"), "left from a trial")
  t.contains(work:read("runs.csv.runs/8/out.txt"), "size")
  t.equal(work:shell("test -e oops").status, 1)
end)

t.test("crashes, hangs, rubbish and floods are kept, and retried on request", function()
  local work = workplace [[
    echo $run >>../../started
    case $run in
      1) echo 'no convergence' >&2; answer; exit 3 ;;
      2) ulimit -c 0; kill -SEGV $$ ;;
      3) trap '' TERM; sleep 600 ;;
      4) printf '\033[2J\377 rubbish' ;;
      5) yes ;;
      6) yes | head -c 9000000; yes | head -c 9000000 >&2; answer ;;
      7) echo 1 2 ;;
      8) cat ;;
      *) answer ;;
    esac]]
  local result = succeeds(work:run(12, "--timeout=2", "--jobs=4"))
  t.contains(result.stderr, "12 of 12 runs, 7 failed")
  t.contains(result.stderr, "run 1 exited with status 3: no convergence")
  t.contains(result.stderr, "run 3 timed out after 2 s")
  assert(not result.stderr:find("\27"))
  t.equal(work:table().y:missing():which():list(), { 1, 2, 3, 4, 5, 7, 8 })
  t.equal(work:read("runs.csv.runs/1/stderr.log"), "no convergence\n")
  t.between(#work:read("runs.csv.runs/5/stdout.log"), 1, 1 << 21)
  t.contains(succeeds(work:run(12)).stderr, "7 failed")
  work:simulator(COUNTED)
  fails(work:run(12), 2, "7 failed")
  succeeds(work:run(12, "--retry"))
  t.equal(#work:numbers("started"), 12 + 7)
  local runs = work:table()
  t.near(runs.y, runs.a + 2 * runs.b ^ 2, 1e-15)
end)

t.test("outputs are matched by name, in whatever order a run gives them", function()
  local work = workplace('test $run = 2 && echo "v=$b u=$a" || echo "u=$a v=$b"')
  succeeds(work:run(4))
  t.near(work:table().u, work:table().a, 0)
  t.near(work:table().v, work:table().b, 0)
end)

t.test("a command that never gave an output can be corrected", function()
  local work = workplace('echo "lift $a"; echo done')
  fails(work:run(2), 1, "no run gave an output")
  succeeds(work:run(2, "-y=lift"))
  t.near(work:table().lift, work:table().a, 0)
end)

t.test("a larger -n adds to each design, and keeps its runs", function()
  for _, design in ipairs { "sobol", "lhs", "random", "saltelli", "morris" } do
    local work = workplace(COUNTED)
    succeeds(work:run(6, "--design", design))
    local before = work:read("runs.csv")
    succeeds(work:run(12, "--design", design))
    t.equal(work:read("runs.csv"):sub(1, #before), before, design)
    t.equal(work:numbers("started"), range(1, 12):list(), design)
    if design == "lhs" then
      t.near((work:table().a * 12):floor():sorted(), range(0, 11), 0)
    end
  end
end)

t.test("other work's record, and any other file, is refused and left alone", function()
  local work = workplace()
  succeeds(work:run(4))
  local before = work:read("runs.csv") .. work:read("runs.csv.runs/record.jsonl")
  work:write("wider.txt", "a 0 2\nb 0 1\n")
  fails(work:run(4, "--inputs=wider.txt"), 1, "differ in their inputs;")
  fails(work:run(4, "--command=./sim {b} {a}"), 1, "differ in their command;")
  fails(work:run(4, "--seed=2", "--design=random"), 1, "differ in their design and seed;")
  t.equal(work:read("runs.csv") .. work:read("runs.csv.runs/record.jsonl"), before)
  fails(work:run(4, "-o=wider.txt"), 1, "in the way")
  t.equal(work:read("wider.txt"), "a 0 2\nb 0 1\n")
end)

t.test("a wrong call is explained before anything is written", function()
  local work = workplace()
  work:write("long.txt", "load 0 1\nwidth 0 1\n")
  fails(work:run(4, "--inputs=long.txt", "--command=./sim {load} {widht}"), 2, "mean width?")
  fails(work:run(4, "--command=./sim"), 2, "no input reaches the program")
  fails(work:run(4, "--command=sim {a}"), 2, "write ./sim")
  fails(work:run(4, "--command=./sim {a} | tail"), 2, "sh -c")
  fails(work:run(4, "-y=a"), 2, "taken")
  fails(work:run(4, "-o=."), 2, "-o must name a file")
  fails(work:run(4, "--tolerance=0.1", "--shard=1/2"), 2, "--shard")
  t.equal(work:shell("ls").stdout, "inputs.txt\nlong.txt\nsim\n")
end)

t.test("shards and rival runners share a record, and do each run once", function()
  local whole, work = workplace(), workplace(COUNTED)
  succeeds(whole:run(40))
  t.contains(succeeds(work:run(40, "--shard=2/4")).stderr, "10 of 10 runs")
  t.equal(work:numbers("started"), range(2, 38, 4):list())
  succeeds(work:shell(("%s & %s && wait $!"):format(work:line(40), work:line(40))))
  t.equal(work:numbers("started"), range(1, 40):list())
  t.equal(work:read("runs.csv"), whole:read("runs.csv"))
end)

t.test("the tolerance is judged on the design's first rows, whichever end first", function()
  local work = workplace("test $run != 3 || sleep 0.3; " .. COUNTED)
  t.contains(succeeds(work:run(1000, "--tolerance=0.1", "--jobs=10")).stderr, "That is enough")
  local whole = workplace()
  succeeds(whole:run(32))
  t.equal(work:read("runs.csv"), whole:read("runs.csv"))
  t.between(#work:numbers("started"), 33, 100)
  t.contains(succeeds(workplace("echo $$"):run(20, "--tolerance=0.01")).stderr, "is not met")
end)

t.test("the tolerance is not met while an output has not varied", function()
  local work = workplace('echo "$a" 0')
  local said = succeeds(work:run(48, "--tolerance=0.5")).stderr
  t.contains(said, "48 of 48 runs")
  t.contains(said, "not met: there are no intervals for y2")
end)

t.test("a JSON field that is NaN in some runs, or in all, costs no run and no analysis", function()
  local work = workplace [[
    test $run = 2 && cost=NaN || cost=$b
    printf '{"y": %s, "cost": %s,\n"a note": NaN}' $a $cost]]
  local result = succeeds(work:shell(t.command(work:words(48, "--tolerance=0.5"))))
  t.contains(result.stderr, "32 of 32 runs, in")
  t.contains(result.stdout, "variance of y")
  t.equal({ work:table().y:count(), work:table().cost:count() }, { 32, 31 })
end)

t.test("an input named like a number keeps its name in the table", function()
  local work = workplace()
  work:write("odd.lua", "return inputs{{'inf', dist.uniform(0, 1)}, {'NA', dist.uniform(0, 1)}}")
  succeeds(work:run(4, "--inputs=odd.lua", "--command=./sim {inf} {NA}", "-j1"))
  t.equal(work:read("runs.csv"):match("[^\n]*"), "inf,NA,y")
  t.equal(work:table().names, { "inf", "NA", "y" })
  for _, names in ipairs { { "inf", "NA" }, { "inf" }, { "'inf", "y" }, { "-inf", "y" } } do
    local given = {}
    for position, name in ipairs(names) do
      given[position] = { name, dist.uniform(0, 1) }
    end
    sample(inputs(given), 4):save(t.path("odd.csv"))
    t.equal(data.read(t.path("odd.csv")).names, names)
  end
end)

t.test("fn.command is a model like any other", function()
  local given = inputs { { "r", dist.uniform(1, 2) }, { "power", dist.choice { "1", "3" } } }
  local f = fn.command { inputs = given, command = "awk 'BEGIN { print {r}^{power}, {r} }'" }
  t.equal(f(2, "3"), 8)
  t.equal(f:sample(3).names, { "r", "power", "y1", "y2" })
  local same = fn.define {
    inputs = given,
    eval = function(r, power)
      return r ^ tonumber(power)
    end,
  }
  local options = { method = "jansen", n = 32, seed = 1 }
  t.near(sobol(f, options).total, sobol(same, options).total, 1e-4)
  t.contains(tostring(f), "awk")
  t.raises("fn.command: command", fn.command, { inputs = given })
end)

t.test("fn.command keeps failures in a sample, and with a folder repeats nothing", function()
  local work =
    workplace("echo 1 >>../../started; case $a in 0.[0-4]*) echo low >&2; exit 1; esac; answer")
  local options =
    { inputs = data.inputs(work.folder .. "/inputs.txt"), folder = work.folder .. "/kept" }
  options.command = { work.folder .. "/sim", "{a}", "{b}" }
  local f = fn.command(options)
  t.equal(sample(f, 8, { seed = 1 }).y:count(), 4)
  t.equal(f:sample(8, { design = "sobol", seed = 1 }).y:count(), 4)
  t.equal(#work:numbers("started"), 8)
  t.raises("sim exited with status 1 at a = 0.25, b = 1: low", f, 0.25, 1)
  work:simulator("answer")
  options.retry = true
  t.equal(fn.command(options)(0.25, 1), 2.25)
end)

t.test("the worked example goes from inputs to a report", function()
  local work = workplace()
  local example = require("sobolab.bind.system").root .. "/scripts/examples/cooling/run"
  local line = ("SOBOLAB=%s %s -n 48"):format(t.quote(t.executable), t.quote(example))
  t.contains(succeeds(work:shell(line)).stdout, "Ranking: volume")
  t.contains(work:read("cooling.html"), "temperature")
end)
