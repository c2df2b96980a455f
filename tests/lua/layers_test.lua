-- The lint of the layers, and what the layers are for: a surrogate or a measure is one entry.
local t = require "support.test"

local function lint(name, files)
  local root = t.path(name)
  for path, source in pairs(files) do
    t.shell("mkdir -p " .. t.quote((root .. "/sobolab/" .. path):match("^.*/")))
    t.write(name .. "/sobolab/" .. path, source)
  end
  return t.sobolab { t.source .. "/scripts/lib/layers.lua", root }
end

t.test("the lint passes requires that follow the layers", function()
  local run = lint("good", { ["base/a.lua"] = "", ["data/b.lua"] = 'require "sobolab.base.a"' })
  t.equal({ run.status, run.stdout }, { 0, "" })
end)

t.test("it fails on a later layer, a circle and a loose file, inside functions too", function()
  local run = lint("bad", {
    ["base/a.lua"] = 'return function() return require("sobolab.data.b").x end',
    ["data/b.lua"] = 'local c = require "sobolab.data.c"',
    ["data/c.lua"] = "local function late() return require 'sobolab.data.b' end",
    ["loose.lua"] = "",
  })
  t.equal(run.status, 1)
  t.contains(run.stdout, "sobolab.base.a requires sobolab.data.b, from a later layer")
  t.contains(run.stdout, "a circle: sobolab.data.b -> sobolab.data.c -> sobolab.data.b")
  t.contains(run.stdout, "sobolab.loose is in no layer")
end)

local function run_script(name, source)
  local run = t.sobolab { t.write(name, source), t.path("") }
  t.equal(run.stderr, "")
  return run.stdout
end

t.test("one entry makes a surrogate fit, save and enter model selection", function()
  local printed = run_script(
    "surrogate.lua",
    [[
    local surrogate = require "sobolab.models.surrogate"
    local chaos = surrogate.kind("chaos")
    surrogate.register("plane", {
      options = {},
      start = function(data) return chaos.start(data, {seed = 1, degree = 1}) end,
      fields = function(fitted) return {handle = fitted.handle, title = "a plane"} end,
      candidates = {{cost = 0, options = {}}},
    })
    local runs = fn.formula("x1 + 2*x2"):sample(60)
    for _, entry in ipairs(analyze(runs).race) do print(entry.name) end
    analyze(runs, {model = "plane"}).surrogate:save(arg[1] .. "plane.json")
    local loaded = data.load(arg[1] .. "plane.json")
    print(("%s %.6f"):format(loaded.kind, loaded(0.5, 1)))]]
  )
  t.contains(printed, "a plane\n")
  t.contains(printed, "plane 2.500000")
end)

t.test("a new measure reaches every writer", function()
  local printed = run_script(
    "measure.lua",
    [[
    table.insert(require("sobolab.measures.measure").kinds,
      {key = "novel", label = "novelty", title = "novelty", family = "Novel", share = true})
    local runs = fn.formula("x1 + 2*x2"):sample(60)
    local all = analyze(runs:with{z = -runs.y}, {y = "y,z"})
    require("sobolab.measures.result").new(all[1],
      {novel = {value = {0.123, 0.456}, low = {0.111, 0.444}, high = {0.135, 0.468}}})
    local function saved(name, save)
      save(arg[1] .. name)
      local content = io.open(arg[1] .. name):read("a")
      print(name, content:find("0.444", 1, true) and content:find("ovel") and "has it")
    end
    print(all[1])
    saved("a.csv", function(path) all:save(path) end)
    saved("a.json", function(path) all:save(path) end)
    saved("figure.csv", function(path) plot.bar(all[1]):save(path) end)
    saved("a.html", function(path) require("sobolab.result.report").html(all, path) end)
    all[1]:save(arg[1] .. "result.json")
    print(data.load(arg[1] .. "result.json").novel_hi.x1)]]
  )
  t.contains(printed, "0.444 - 0.468")
  t.equal(select(2, printed:gsub("has it", "")), 4)
  t.contains(printed, "\n0.135\n")
end)

t.test("only a failure meant for the user becomes a note", function()
  local stages = require "sobolab.analysis.stages"
  local runs, original = fn.formula("x1 + 2*x2"):sample(40), stages.solve
  runs = runs:with { z = -runs.y, flat = 0 * runs.y }
  t.contains(tostring(analyze(runs, { y = "y,flat" })), "flat was not analysed")
  for _, fault in ipairs { "attempt to index a nil value", "not enough memory" } do
    stages.solve = function(problem, options)
      return problem.data.name == "z" and error(fault, 0) or original(problem, options)
    end
    local finished, caught = pcall(analyze, runs, { y = "y,z" })
    stages.solve = original
    t.equal({ finished, caught }, { false, fault })
  end
end)
