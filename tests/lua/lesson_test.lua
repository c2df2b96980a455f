local lesson = require "sobolab.ui.lesson"
local t = require "support.test"
local text = require "sobolab.base.text"

t.test("off a terminal, lessons are listed and printed", function()
  t.contains(t.sobolab({ "learn" }).stdout, "4   mars")
  t.equal(lesson.course()[10].name, "table")
  local run = t.sobolab { "learn", "total" }
  t.equal(run.status, 0, run.stderr)
  t.contains(run.stdout, "Step 5 of 5: Which index answers which question")
  t.contains(run.stdout, "\n    b = 3\n")
  t.contains(run.stdout, "add up to 0.40, the totals to 1.60")
  assert(run.stdout:find("predict: The model.-a%) exactly 0.-Step 2.-The answer: exactly 0%."))
  assert(not run.stdout:find("\27"))
  for _, name in ipairs { "2.4", "2:4", "First:side", "total:4" } do
    local step = t.sobolab({ "learn", name, "--set", "b=0" }).stdout
    t.contains(step, "add up to 1.00, the totals to 1.00", name)
    assert(not step:find("Step [^4]"), name)
  end
  local ascii = t.shell("LC_ALL=C " .. t.command { "learn", "derivatives" }).stdout
  assert(ascii:find("Slopes on a grid") and not ascii:find("[\128-\255]"))
end)

t.test("a step's script runs alone, fits its column, and spares the public names", function()
  for _, each in ipairs(lesson.course()) do
    local scripts = {}
    for position, step in ipairs(each) do
      scripts[position] = (position == 1 or not t.sanitized and each.name ~= "table")
          and lesson.script(step)
        or nil
      for line in step.code:gmatch("[^\n]+") do
        t.between(text.width(line), 1, 74, line)
      end
    end
    local guard =
      'for name, value in pairs(require "sobolab") do assert(_G[name] == value, name) end'
    local run = t.sobolab { t.write("steps.lua", table.concat(scripts, "\n") .. "\n" .. guard) }
    t.equal(run.status, 0, run.stderr)
    t.contains(run.stdout, lesson.run(each[1]).lines[1])
  end
end)

t.test("wrong calls name their cause", function()
  for cause, words in pairs {
    ["did you mean mars?"] = { "marz" },
    ["there is no lesson 99"] = { "99" },
    ["there is no step 9; they run from 1 to 5"] = { "mars:9" },
    ["did you mean knot?"] = { "mars:1", "--set", "knott=1" },
    ["knot must be a number"] = { "mars:1", "--set", "knot=os.exit()" },
    ['input cannot be "x9"'] = { "1:2", "--set", "input=x9" },
    ["name a lesson and a step"] = { "mars", "--script" },
    ["holds no lessons"] = { t.path("nowhere/") },
  } do
    local run = t.sobolab { "learn", table.unpack(words) }
    t.contains(run.stderr, cause)
    t.equal(run.status, 2, cause)
  end
end)

t.test("a faulty lesson file names its fault", function()
  for cause, source in pairs {
    ["is no lesson"] = "x = 1",
    ["bad.lua:2:"] = "return {\n{title = }}",
    ["did you mean knobs?"] = 'return {{title = "a", code = "", knob = {}}}',
    ["step 1: code must be a string"] = 'return {{title = "a"}}',
    ["the name of a variable"] = 'return {{title = "a", code = "", knobs = {{"end", {1}}}}}',
    ["from 1 to 1000 values"] = 'return {{title = "a", code = "", knobs = {{"n", {}}}}}',
    ["2 to 5 choices"] = 'return {{title = "a", code = "", predict = {"Why?", {"so"}}}}',
    ["one of its choices"] = 'return {{title = "a", code = "", predict = {"Is it?", {"y", "n"}}}}',
    ["a name and its values"] = 'return {{title = "a", code = "", knobs = {"n", {1, 2}}}}',
  } do
    t.raises(cause, lesson.load, t.write("bad.lua", source))
  end
end)

t.test("a folder is a course, and its text stays text", function()
  t.shell("mkdir " .. t.quote(t.path("course")))
  local source = 'return {title = "%s",\r\n{title = "a\\27[2J", code = [[\r\n\tprint(6 * 7)]]}}'
  t.write("course/2-late.lua", source:format("Late"))
  t.write("course/1-early.lua", "\u{feff}" .. source:format("Early"))
  t.contains(t.sobolab({ "learn", t.path("course") }).stdout, "1  early  Early  1 step\n2  late")
  local printed = t.sobolab({ "learn", t.path("course/1-early.lua:1") }).stdout
  t.contains(printed, "a\\x1b[2J")
  t.contains(printed, "\n    print(6 * 7)\n\n42\n")
end)
