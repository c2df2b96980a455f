local files = require "sobolab.base.files"
local json = require "sobolab.base.json"
local t = require "support.test"

t.test("JSON keeps its keys in order and its numbers exact", function()
  local object = json.object({ "z", "a", "none" }, { z = 1, a = { 0 / 0, "é", true, {} } })
  t.equal(json.encode(object), '{"z": 1, "a": [null, "é", true, []], "none": null}')
  t.equal(json.encode { b = array { 1.5 }, a = false }, '{"a": false, "b": [1.5]}')
  local numbers = { 0.1, 1 / 3, -5e-324, 1.7976931348623157e308, math.maxinteger, 0 / 0 }
  t.equal(json.decode(json.encode { list = numbers }), { list = numbers })
end)

t.test("JSON refuses what it cannot hold or read", function()
  local loop = {}
  loop[1] = loop
  t.raises("nested", json.encode, loop)
  t.raises("cannot hold a function", json.encode, { print })
  t.raises("UTF-8", json.encode, { "\xff" })
  t.raises("m.json is not valid JSON: line 2", json.decode, "{\n]", "m.json")
  t.raises("nested", json.decode, ("["):rep(500) .. ("]"):rep(500))
end)

t.test("a file is replaced through its link, with its permissions", function()
  local path, link = t.write("kept", "old"), t.path("link")
  t.shell(("chmod 640 %s; ln -s kept %s"):format(path, link))
  files.write(link, "new")
  t.equal(files.read(path, 1), "new")
  t.equal(t.shell(("stat -c %%a %s; readlink %s"):format(path, link)).stdout, "640\nkept\n")
end)

t.test("a failed write leaves the old file and nothing else", function()
  local path = t.write("old", "old")
  t.raises("halfway", files.write, path, function(write)
    write("new")
    error("halfway")
  end)
  t.equal(t.read(path), "old")
  t.equal(t.shell("ls -A " .. t.path("") .. " | grep -c sobolab-").stdout, "0\n")
  t.raises("No space left", files.write, "/dev/full", "new")
  t.raises("No such file", files.write, t.path("no/folder"), "new")
end)

t.test("standard output is written in order, even when it is a file", function()
  local code = "print(1) data.new{a = {0.1, 2e-7}}:save('/dev/stdout') print(2)"
  t.equal(t.sobolab({ "-e", code }).stdout, "1\na\n0.1\n2e-07\n2\n")
end)
