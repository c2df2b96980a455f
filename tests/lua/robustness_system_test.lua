-- The executable in unkind surroundings.
local examples = require "support.examples"
local t = require "support.test"

local function run(line, code)
  local command = line:format(t.command { "-e", code })
  return t.shell(("cd %s && %s"):format(t.quote(examples.folder()), command))
end

local WORK = [[
fn.formula("x1 + 0.5 * x2"):sample(30, {seed = 1}):save("runs.csv")
fit.mars(data.read("runs.csv"), {seed = 1}):save("model.json")
print(io.open("runs.csv"):read("a"), sobol(data.load("model.json")), plot.line{0.5, 1.5})]]

t.test("a closed pipe ends an endless script", function()
  for _, start in ipairs { "", "trap '' PIPE; " } do
    t.equal(run(start .. "%s | head -n 1", "while true do print(1) end").stdout, "1\n")
  end
end)

t.test("a full disk is an error, for printing and for each kind of file", function()
  t.contains(run("%s >/dev/full", "print(1)").stderr, "cannot write the output")
  for name, value in pairs {
    ["a.csv"] = "fn.g():sample(5)",
    ["a.json"] = "sobol(fn.g())",
    ["a.svg"] = "plot.line{1, 2}",
  } do
    local outcome = run("ln -s /dev/full " .. name .. " && %s", ("%s:save %q"):format(value, name))
    t.equal(outcome.status, 1)
    t.contains(outcome.stderr, "cannot write " .. name)
  end
end)

t.test("a save that runs out of room leaves the old file, and nothing else", function()
  local line = "echo old >a.csv; (ulimit -f 4; %s); ls -A; cat a.csv"
  local outcome = run(line, "fn.g():sample(500):save 'a.csv'")
  t.contains(outcome.stderr, "cannot write a.csv")
  t.equal(outcome.stdout, "a.csv\nold\n")
end)

t.test("a dumb terminal in the C locale, with no home to write to, gets plain ASCII", function()
  local outcome = run("HOME=/dev/null TERM=dumb LC_ALL=C %s", WORK)
  t.equal(outcome.status, 0, outcome.stderr)
  t.equal(outcome.stdout:match("[^\t\n -~]"), nil)
end)

t.test("numbers keep their point in a locale that writes a comma", function()
  local rules = 'LC_NUMERIC\ndecimal_point ","\nthousands_sep "."\ngrouping 3\nEND LC_NUMERIC\n'
  t.shell(("localedef -c -i %s %s"):format(t.write("rules", rules), t.path("comma")))
  local settings = ("env -u LC_ALL LANG=C LOCPATH=%s LC_NUMERIC=comma "):format(t.path(""))
  if t.shell(settings .. "locale decimal_point").stdout ~= ",\n" then
    return print("# skipped: localedef cannot make a locale here")
  end
  local outcome = run(settings .. "%s", WORK)
  t.equal(outcome.status, 0, outcome.stderr)
  t.equal(outcome.stdout, run("LC_ALL=C %s", WORK).stdout)
end)

t.test("a sample larger than the machine's memory is refused at once", function()
  local f = fn.g { p = 1000 }
  t.raises("more memory than this machine has", f.sample, f, 1 << 31)
end)

t.test("a long value is written in blocks that join into the same JSON", function()
  local json, blocks = require "sobolab.base.json", {}
  local long = linspace(0, 1, 9000)
  local value = json.object({ "b", "none", "a" }, {
    a = { { long, {} }, { words = { "x", "y" }, list = long:list() }, array {} },
    b = true,
  })
  json.write(value, function(block)
    blocks[#blocks + 1] = block
  end)
  t.between(#blocks, 3, 20)
  t.equal(table.concat(blocks) == json.encode(value), true)
end)

t.test("Ctrl-C while a long JSON text is read is no fault in the text", function()
  local code = [[
    local decode, source = require("sobolab.base.json").decode, "[" .. ("0.5,"):rep(1e6) .. "0]"
    os.execute("(sleep 0.1; kill -INT $PPID) &")
    while true do decode(source) end]]
  local outcome = run("%s", code)
  t.equal(outcome.status, 130, outcome.stderr)
end)

if not t.sanitized then -- the sanitizers reserve terabytes
  t.test("JSON that outgrows the memory says so, and failures give their memory back", function()
    local code = [=[
      local json = require "sobolab.base.json"
      print(select(2, pcall(json.decode, "[" .. ("{},"):rep(4e6) .. "0]")))
      local too_deep = "[" .. ("["):rep(200) .. ("]"):rep(200) .. (",{}"):rep(2e5) .. "]"
      for _ = 1, 12 do
        assert(select(2, pcall(json.decode, too_deep)):find("nested more than"))
        collectgarbage()
      end]=]
    local outcome = run("ulimit -v 450000; %s --threads 1", code)
    t.equal(outcome.stdout, "not enough memory\n", outcome.stderr)
    t.equal(outcome.status, 0, outcome.stderr)
  end)
end
