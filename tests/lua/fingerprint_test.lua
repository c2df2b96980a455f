-- A study's fingerprint must change with all that can change a result, and with little else.
local fingerprint = require "sobolab.run.study.fingerprint"
local t = require "support.test"

local scripts = 0

---The fingerprint of what a script returns.
---@param code string
---@return string
local function of(code)
  scripts = scripts + 1
  return fingerprint.of(dofile(t.write(scripts .. ".lua", code)), "run")
end

-- Each is run with V as 1 and as 2.
local CHANGES = {
  "return function() return V end",
  "return function() return function() return 'text V' end end",
  "local a = V return function() return a end",
  "local a = {deep = {V}} return function() return a.deep[1] end",
  "local a = V local function inner() return a end return function() return inner() end",
  "local a = V return function() return (function() return a end)() end",
  "setting = V return function() return setting end",
  "setting = V function helper() return setting end return function() return helper() end",
  "setting = V return function() return _G['set' .. 'ting'] end",
  "setting = V return function() return load('return setting')() end",
  "setting = V return function() return _ENV['set' .. 'ting'] end",
  "setting = V local all = _G return function() return all['set' .. 'ting'] end",
  "setting = V local compile = load return function() return compile('return setting')() end",
  "setting = V return function() return require 'reads_the_setting' end",
  "a_name_too_long_for_lua_to_keep_as_a_short_string = V "
    .. "return function() return a_name_too_long_for_lua_to_keep_as_a_short_string end",
  "function math.extra() return V end return function() return math.extra() end",
  "fn.mine = fn.g{p = V} return function() return fn.mine end",
  "local op = ({math.sin, math.cos})[V] return function() return op(1) end",
  "local fitter = ({fit.mars, fit.lowrank})[V] return function(d) return fitter(d) end",
  "local a = setmetatable({}, {__index = {b = V}}) return function() return a.b end",
  "local a = {[{V}] = 1, [{3}] = 2} a.a = a return function() return next(a) end",
  "local a = ({1, 1.0})[V] return function() return a end",
  "local a = array{0, V} return function() return a end",
  "local a = array{'x', 'V'} return function() return a end",
  "local a = dist.choice({1, 2}, {1, V}) return function() return a end",
  "local a = dist.normal(0, 1):truncate(V) return function() return a end",
  "local f = fn.ishigami{a = V} return function() return f end",
  "local f = fn.g{noise = V} return function() return f end",
  "local f = fn.formula('x + b * 1e-30', {params = {b = V}}) return function() return f end",
  "local k = V local f = fn.define{inputs = fn.g{p = 1}.inputs, "
    .. "eval = function(x) return k * x end} return function() return f end",
  "local d = fn.g():sample(20, {seed = V}) return function() return d end",
  "local s = sobol(fn.ishigami{a = V}).first return function() return s end",
}
for _, name in ipairs(require("sobolab.models.surrogate").names) do
  local code = "local m = fit.%s(fn.ishigami():sample(40, {seed = V}), {seed = 1}) "
    .. "return function() return m end"
  CHANGES[#CHANGES + 1] = code:format(name)
end

t.test(
  "what can change a result changes the fingerprint, which repeats in another process",
  function()
    local here, script = {}, { "local of = require('sobolab.run.study.fingerprint').of" }
    for position, code in ipairs(CHANGES) do
      local first, second = code:gsub("V", "1"), code:gsub("V", "2")
      here[position] = of(first)
      assert(here[position] ~= of(second), code)
      local paths = { t.write(position .. "a.lua", first), t.write(position .. "b.lua", second) }
      script[#script + 1] = ("print(of(dofile(%q), 'run')) dofile(%q)"):format(table.unpack(paths))
    end
    local there = t.sobolab { "--threads", "1", t.write("prints.lua", table.concat(script, "\n")) }
    for position, code in ipairs(CHANGES) do
      t.equal(
        there.stdout:sub(17 * position - 16, 17 * position - 1),
        here[position],
        code .. there.stderr
      )
    end
  end
)

t.test("comments and spaces within a line, local names and other globals leave it alone", function()
  t.equal(
    of("local a, s = 1, {k = 2} unread = 1 return function(c) return a * s.k * abs(c.n) end"),
    of("local b,t = 1,{k=2} unread = 2 return function(case) return b*t.k*abs(case.n) end -- why")
  )
end)

t.test("a global's name is seen, whatever its length and whatever stands beside it", function()
  for length = 1, 300 do
    local name = ("q"):rep(length)
    local code = ("%s = V return function() return 'a', %s, 'b' end"):format(name, name)
    assert(of((code:gsub("V", "1"))) ~= of((code:gsub("V", "2"))), name)
    rawset(_G, name, nil)
  end
end)

t.test("a function whose text is unknown may read any global", function()
  local run = assert(load("return _ENV['set' .. 'ting']", "=unknown"))
  rawset(_G, "setting", 1)
  local before = fingerprint.of(run, "run")
  rawset(_G, "setting", 2)
  assert(fingerprint.of(run, "run") ~= before)
end)

t.test("using a captured model leaves it alone", function()
  local f = fn.ishigami()
  local d = f:sample(50)
  local m = fit.mars(f:sample(50))
  local function run()
    return sobol(m), f:truth(), tostring(f), d, fit, plot
  end
  local before = fingerprint.of(run, "run")
  run()
  assert(fit.ridges and plot.box and d.roles.y)
  t.equal(fingerprint.of(run, "run"), before)
end)

t.test("state that cannot be seen is refused by name", function()
  t.raises(
    "a change in words, a compiled function",
    of,
    "local words = ('a'):gmatch('.') return function() return words() end"
  )
  t.raises(
    "a change in s.co, a coroutine",
    of,
    "local s = {co = coroutine.create(print)} return function() return s end"
  )
end)
