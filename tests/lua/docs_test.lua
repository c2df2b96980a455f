-- Every example in the README and the manual runs. Those of the reference are run by help_test.
local examples = require "support.examples"
local system = require "sobolab.bind.system"
local t = require "support.test"

local root = t.shell(("cd %s && pwd"):format(t.quote(t.source))).stdout:match("[^\n]*")

-- `sobolab` and `scripts/run` are the executable under test, and the other scripts are there too.
local function workplace()
  local folder = examples.folder()
  local layout = [[
    cd %s && mkdir bin scripts && ln -s %s/scripts/*/ scripts/ &&
    ln -s %s bin/sobolab && ln -s ../bin/sobolab scripts/run]]
  t.equal(t.shell(layout:format(t.quote(folder), t.quote(root), t.quote(t.executable))).status, 0)
  return folder
end

local function runnable_code(page)
  local blocks = {}
  for language, code in page:gmatch("\n```(%a*)\n(.-\n)```") do
    blocks[#blocks + 1] = (language == "lua" or language == "sh") and code or nil
  end
  return table.concat(blocks)
end

local pages = system.glob(root:gsub("[][*?\\]", "\\%0") .. "/docs/*.md")
assert(pages[1], "there are no pages")
table.insert(pages, 1, root .. "/README.md")

for _, path in ipairs(pages) do
  local code = runnable_code(t.read(path))
  if code ~= "" and not path:find("/reference%.md$") then
    local test = code:find("analyze") and t.statistical or t.test
    test("the examples of " .. path:sub(#root + 2), function()
      examples.run({ root .. "/tests/support/page.lua", path }, workplace(), code)
    end)
  end
end

t.test("the reference is what the help says", function()
  local written = t.sobolab { root .. "/scripts/reference.lua" }
  t.equal(written.stderr, "")
  assert(
    written.stdout == t.read(root .. "/docs/reference.md"),
    "it is out of date; run: scripts/run scripts/reference.lua > docs/reference.md"
  )
end)
