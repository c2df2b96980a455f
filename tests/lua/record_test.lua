-- The append-only record.
local record = require "sobolab.run.record"
local t = require "support.test"

local function entries(path, options)
  local opened <close>, found = record.open(path, "trial", options), {}
  opened:read(function(entry)
    found[#found + 1] = entry
  end)
  return found
end

local function write(path, list, options)
  local opened <close> = record.open(path, "trial", options)
  for _, entry in ipairs(list) do
    opened:append(entry)
  end
end

t.test("the first format stays readable", function()
  local path = t.write("first.jsonl", '{"record": "trial", "format": 1}\n{"n": 1}\n')
  t.equal(entries(path), { { n = 1 } })
end)

t.test("a record cut at any byte keeps its whole entries, and can go on", function()
  local list = { { n = 1, text = "a\n}é" }, { n = 0.1 + 0.2, more = { x = 1 } } }
  write(t.path("whole.jsonl"), list)
  local bytes = t.read(t.path("whole.jsonl"))
  for length = 0, #bytes do
    local path = t.write("cut.jsonl", bytes:sub(1, length))
    local _, ends = bytes:sub(1, length + 1):gsub("\n", "")
    local wanted = table.move(list, 1, ends - 1, 1, {})
    t.equal(entries(path), wanted, length)
    write(path, { { n = 3 } })
    wanted[#wanted + 1] = { n = 3 }
    t.equal(entries(path), wanted, length)
  end
end)

t.test("other files are refused, and left as they are", function()
  for content, message in pairs {
    ["x,y\n1,2\n"] = "is not a Sobolab record",
    ["\nnotes"] = "is not a Sobolab record",
    ['{"format": 1}\n'] = "is not a Sobolab record",
    ['{"record": "other", "format": 1}\n'] = "a record of `other`, not of `trial`",
    ['{"record": "trial", "format": 2}\n'] = "a later version",
    ['{"record": "trial", "format": 1, "about": "x"}\n'] = "the record of another trial",
  } do
    local path = t.write("other", content)
    t.raises(message, entries, path)
    t.equal(t.read(path), content)
  end
  t.raises("not a regular file", entries, "/dev/null")
  t.raises("cannot open a record", entries, t.path("no/such/folder"))
end)

t.test("several processes append at once", function()
  local path = t.path("shared.jsonl")
  local code = [[
    local shared = require("sobolab.run.record").open(%q, "trial", {about = "this"})
    for n = 1, 300 do shared:append{n = n, padding = ("x"):rep(n * 30)} end]]
  local command = t.command { "-e", code:format(path) }
  t.equal(t.shell((command .. " & "):rep(3) .. "wait").stderr, "")
  local sum = 0
  for _, entry in ipairs(entries(path, { about = "this" })) do
    sum = sum + entry.n
  end
  t.equal(sum, 3 * 300 * 301 // 2)
end)
