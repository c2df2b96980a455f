-- Declaring tests, asserting, and running the executable.
local system = require "sobolab.bind.system"

local t = {}

-- Slow tests may shrink under the sanitizers, whose job is to walk the code, not to converge.
t.sanitized = os.getenv("SOBOLAB_TEST_SANITIZED") ~= nil
t.executable = system.root .. "/sobolab"

local tests, scratch = {}, nil

function t.test(name, body)
  tests[#tests + 1] = { name = name, body = body }
end

---A test of accuracy, whose code other tests walk under the sanitizers.
function t.statistical(name, body)
  if not t.sanitized then
    t.test(name, body)
  end
end

local function fail(label, format, ...)
  error((label and label .. ": " or "") .. format:format(...), 3)
end

local function difference(got, wanted, path)
  if type(got) == "table" and type(wanted) == "table" then
    for _, keys in ipairs { got, wanted } do
      for key in pairs(keys) do
        local found = difference(rawget(got, key), rawget(wanted, key), path .. "[" .. key .. "]")
        if found then
          return found
        end
      end
    end
  elseif got ~= wanted and (got == got or wanted == wanted) then
    return ("%s is %s, not %s"):format(path, tostring(got), tostring(wanted))
  end
end

-- Tables are compared in depth, and NaN equals NaN.
function t.equal(got, wanted, label)
  local found = difference(got, wanted, "the value")
  if found then
    fail(label, "%s", found)
  end
end

-- Numbers, or lists or arrays of them.
function t.near(got, wanted, tolerance, label)
  if type(wanted) == "number" then
    got, wanted = { got }, { wanted }
  end
  if #got ~= #wanted or #wanted == 0 then
    fail(label, "%d values, not %d", #got, #wanted)
  end
  for i = 1, #wanted do
    local close = math.abs(got[i] - wanted[i]) <= tolerance
    if not close then
      fail(label, "value %d is %.12g, not %.12g within %g", i, got[i], wanted[i], tolerance)
    end
  end
end

function t.between(got, low, high, label)
  local inside = got >= low and got <= high
  if not inside then
    fail(label, "%.6g is not between %.6g and %.6g", got, low, high)
  end
end

function t.contains(haystack, needle, label)
  if not haystack:find(needle, 1, true) then
    fail(label, "%q is not in:\n%s", needle, haystack)
  end
end

-- Calls body(...), which must raise an error whose message holds `needle`.
function t.raises(needle, body, ...)
  local finished, caught = pcall(body, ...)
  if finished or not tostring(caught):find(needle, 1, true) then
    fail(nil, "expected an error with %q, got: %s", needle, finished and "none" or tostring(caught))
  end
end

t.quote = require("sobolab.base.shell_words").quote

-- A path in a folder that is removed after the tests.
function t.path(name)
  if not scratch then
    local pipe <close> = assert(io.popen("mktemp -d"))
    scratch = pipe:read("l")
  end
  return scratch .. "/" .. name
end

function t.write(name, content)
  local file <close> = assert(io.open(t.path(name), "wb"))
  file:write(content)
  return t.path(name)
end

function t.read(path)
  local file <close> = assert(io.open(path, "rb"))
  return file:read("a")
end

-- Runs a shell command, and returns {stdout, stderr, status}.
function t.shell(command, input)
  local redirected = ("(%s) <%s >%s 2>%s"):format(
    command,
    t.write("stdin", input or ""),
    t.path("stdout"),
    t.path("stderr")
  )
  local _, how, code = os.execute(redirected)
  return {
    stdout = t.read(t.path("stdout")),
    stderr = t.read(t.path("stderr")),
    status = how == "signal" and 128 + code or code,
  }
end

-- The shell command that runs the executable with a list of words.
function t.command(words)
  local quoted = { t.quote(t.executable) }
  for _, word in ipairs(words) do
    quoted[#quoted + 1] = t.quote(word)
  end
  return table.concat(quoted, " ")
end

function t.sobolab(words, input)
  return t.shell(t.command(words), input)
end

-- Runs the tests whose names match, each from the same seed. True if all passed.
function t.run(pattern)
  local count, passed = 0, true
  for _, test in ipairs(tests) do
    if test.name:find(pattern or "") then
      count = count + 1
      math.randomseed(1)
      local finished, trace = xpcall(test.body, function(caught)
        return debug.traceback(tostring(caught), 2)
      end)
      print(("%s %d - %s"):format(finished and "ok" or "not ok", count, test.name))
      if not finished then
        passed = false
        print("# " .. trace:gsub("\n", "\n# "))
      end
    end
  end
  print("1.." .. count)
  if scratch then
    os.execute("rm -rf " .. t.quote(scratch))
  end
  return passed
end

return t
