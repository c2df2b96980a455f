-- Calls every public function and method wrongly, and reports on standard error each call that was
-- not handled well. Run it in an empty folder, since it saves files:
--   sobolab tests/support/misuse.lua SECONDS [PATTERN] >/dev/null
-- It catches the call in each help example, then replaces one argument, option or entry at a time,
-- in a seeded order, until all are tried or that function has had SECONDS of CPU.
package.path = arg[0]:gsub("support/misuse%.lua$", "?.lua;") .. package.path
local catalogue = require "sobolab.ui.help.catalogue"
local examples = require "support.examples"
local failure = require "sobolab.base.failure"
local job = require "sobolab.base.job"

local budget, pattern = tonumber(arg[1]), arg[2] or ""
local PATIENCE = os.getenv("SOBOLAB_TEST_SANITIZED") and 20 or 4 -- seconds of CPU for one call

local INTERNALS = {
  "attempt to ",
  "bad argument",
  "calling '.*' on bad self",
  "expected, got",
  "entry %d+ of the list",
  "%.lua:%d+:",
  "integer representation",
  "invalid value",
  "index is ",
  "'for' ",
  "overflow",
  "too many results",
  "table: 0x",
  "assertion failed",
  "%-nan",
  "not enough memory",
}

local function freed(value)
  local box = type(value) == "table" and rawget(value, "handle") or value
  debug.getmetatable(box).__gc(box)
  return value
end

local function wrong_values()
  local cycle, runs = {}, fn.ishigami():sample(12)
  cycle[1], cycle.x = cycle, cycle
  local emptied = fn.ishigami():sample(12)
  freed(emptied.x1)
  return {
    { "nil" },
    { "true", true },
    { "false", false },
    { "0", 0 },
    { "-1", -1 },
    { "0.5", 0.5 },
    { "nan", 0 / 0 },
    { "inf", math.huge },
    { "-inf", -math.huge },
    { "1e300", 1e300 },
    { "2^40", 1 << 40 },
    { "maxinteger", math.maxinteger },
    { "mininteger", math.mininteger },
    { '""', "" },
    { '"%s\\0\\255"', "%s\0\255" },
    { "a long string", ("w"):rep(5000) },
    { "{}", {} },
    { "{{}}", { {} } },
    { "{nan}", { 0 / 0 } },
    { '{1, "a", true}', { 1, "a", true } },
    { "{[true] = 1}", { [true] = 1 } },
    { "a cycle", cycle },
    { "a function", function() end },
    { "a file", io.stdin },
    { "an empty array", array {} },
    { "an array of nan", array { 0 / 0, math.huge } },
    { "categories", array { "a", "b" } },
    { "a table of runs", runs },
    { "no rows", runs:head(0) },
    { "a model", fn.ishigami() },
    { "a distribution", dist.normal(0, 1) },
    { "a freed array", freed(array { 1, 2, 3 }) },
    { "a freed distribution", freed(dist.normal(0, 1)) },
    { "freed inputs", freed(inputs { { "a", dist.normal(0, 1) } }) },
    { "a freed model", freed(fit.mars(runs)) },
    { "a freed column", emptied },
  }
end

local function arguments_at(level)
  local frame, given = debug.getinfo(level, "ru"), { n = 0 }
  for position = 1, frame.ntransfer do
    given[position], given.n = select(2, debug.getlocal(level, position)), position
  end
  while debug.getlocal(level, frame.ntransfer - given.n - 1) do
    given[given.n + 1] = select(2, debug.getlocal(level, frame.ntransfer - given.n - 1))
    given.n = given.n + 1
  end
  return given
end

-- The function that an entry's example calls, and its arguments. The example stops there.
local function example_call(entry)
  local called, given
  local example = coroutine.create(assert(load(examples.script(entry.usage), "=example")))
  debug.sethook(example, function()
    local frame, caller = debug.getinfo(2, "nf"), debug.getinfo(3, "S")
    if not called and frame.name == (entry.key or entry.name) and caller.source == "=example" then
      called, given = frame.func, arguments_at(3)
      error("caught")
    end
  end, "c")
  coroutine.resume(example)
  coroutine.close(example)
  return called, given
end

local function is_plain(value)
  return type(value) == "table" and not getmetatable(value)
end

-- A copy of `holder` with `value` at the end of a path of keys.
local function replaced(holder, value, key, ...)
  if key == nil then
    return value
  end
  local copy = {}
  for own_key, own in pairs(is_plain(holder) and holder or {}) do
    copy[own_key] = own
  end
  copy[key] = replaced(copy[key], value, ...)
  return copy
end

-- The paths to each argument, to each option, and to the first entries of the lists among them.
local function places(entry, given)
  local paths, first = {}, entry.name:find(":") and 1 or 0
  local function add(value, ...)
    paths[#paths + 1] = { ... }
    if is_plain(value) and value[1] ~= nil then
      add(value[1], table.unpack(replaced({ ... }, 1, select("#", ...) + 1)))
    end
  end
  for position = 1, math.max(given.n, first + #entry.params) do
    local param, value, keys = entry.params[position - first], given[position], {}
    add(value, position)
    local holds_options = param and param.name:find("^options")
      or position == given.n and position > 1 and is_plain(value) and not value[1] -- given early
    for _, option in ipairs(holds_options and catalogue.options(entry) or {}) do
      keys[option.name:match("[%w_]*")] = true
    end
    for key in pairs(is_plain(value) and value or {}) do
      keys[key] = type(key) == "string" or nil
    end
    for key in pairs(keys) do
      add(is_plain(value) and value[key], position, key)
    end
  end
  table.sort(paths, function(a, b)
    return table.concat(a, ".") < table.concat(b, ".")
  end)
  return paths
end

-- What is wrong with the way a call ends, if anything. Its result must also print.
local function fault_of(called, given)
  local deadline, finished, caught = os.clock() + PATIENCE, nil, nil
  local task <close> = job.task(function()
    finished, caught = failure.try(function()
      tostring((called(table.unpack(given, 1, given.n))))
    end)
  end)
  debug.sethook(task.thread, function()
    assert(os.clock() < deadline, "attempt to go on for ever")
  end, "", 1e6)
  while not task:resume() do
    if os.clock() > deadline then
      return "it does not end"
    end
    job.wait(task.waiting and math.min(task.timeout or 0.05, 0.05) or 0, task.descriptors)
  end
  local message = not finished and caught.message:gsub("[^ ]*misuse%.lua:%d+: ", "")
  for _, internal in ipairs(message and INTERNALS or {}) do
    if message:find(internal) then
      return message:sub(1, 200)
    end
  end
end

local function misuse(entry, values)
  local called, given = example_call(entry)
  if not called then
    io.stderr:write("fault: the example of ", entry.name, " does not call it\n")
    return 0
  end
  local trials, calls, deadline = {}, 0, os.clock() + budget
  for _, path in ipairs(places(entry, given)) do
    for _, value in ipairs(values) do
      table.insert(trials, math.random(#trials + 1), { path = path, value = value })
    end
  end
  while trials[calls + 1] and os.clock() < deadline do
    calls = calls + 1
    local path, value = trials[calls].path, trials[calls].value
    local wrong = replaced(given, value[2], table.unpack(path))
    local call = ("%s, argument %s = %s"):format(entry.name, table.concat(path, "."), value[1])
    wrong.n = math.max(given.n, path[1])
    print(call) -- the last line names a crash
    local fault = fault_of(called, wrong)
    if fault then
      io.stderr:write(("fault: %s: %s\n"):format(call, fault))
    end
  end
  return calls
end

local values, calls = wrong_values(), 0
for _, entry in
  ipairs(catalogue.select(function(entry)
    return entry.usage[1] and not entry.class and entry.name:find(pattern)
  end))
do
  math.randomseed(1)
  calls = calls + misuse(entry, values)
end
print(calls .. " calls")
