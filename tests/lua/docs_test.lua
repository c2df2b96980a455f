-- Every example in the README and the manual runs, and every link leads somewhere. The examples of
-- the reference are run by help_test.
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

local function prose(path)
  return (t.read(path):gsub("\n```.-\n```", ""))
end

-- Whether PATH or PATH#ANCHOR exists, with anchors made from headings as GitHub makes them.
local function exists(link)
  local path, anchor = link:match("^([^#]*)#?(.*)")
  local file <close> = io.open(path)
  if not file or anchor == "" then
    return file ~= nil
  end
  for heading in ("\n" .. prose(path)):gmatch("\n#+ ([^\n]*)") do
    if heading:lower():gsub("[^%w _-]", ""):gsub(" ", "-") == anchor then
      return true
    end
  end
  return false
end

t.test("every link between pages leads to a file and a heading", function()
  local broken, count = {}, 0
  for _, path in ipairs { root .. "/CHANGELOG.md", table.unpack(pages) } do
    for link in prose(path):gmatch("%]%(([^)%s:]+)%)") do
      count = count + 1
      if not exists((link:find("^#") and path or path:match(".*/")) .. link) then
        table.insert(broken, path:sub(#root + 2) .. ": " .. link)
      end
    end
  end
  t.equal(table.concat(broken, "\n"), "")
  assert(count > #pages, "the links were not found")
end)

t.test("the README leads to every page", function()
  for position = 2, #pages do
    t.contains(t.read(pages[1]), "(" .. pages[position]:sub(#root + 2))
  end
end)

t.test("every page that the code names exists", function()
  local search = "cd %s && grep -rIoE 'docs/[[:alnum:]_/-]+[.][a-z]+(#[a-z-]+)?' %s"
  local found = t.shell(search:format(t.quote(root), "lua src scripts tests docs Makefile.am"))
  t.equal(found.status, 0, found.stderr)
  for file, link in found.stdout:gmatch("([^\n]*):([^\n]*)") do
    assert(exists(root .. "/" .. link), file .. " names " .. link)
  end
end)

t.test("the reference is what the help says", function()
  local written = t.sobolab { root .. "/scripts/reference.lua" }
  t.equal(written.stderr, "")
  assert(
    written.stdout == t.read(root .. "/docs/reference.md"),
    "it is out of date; run: scripts/run scripts/reference.lua > docs/reference.md"
  )
end)
