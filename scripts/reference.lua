-- Writes the Lua reference from the text that `help` shows:
--   scripts/run scripts/reference.lua > docs/reference.md
local catalogue = require "sobolab.ui.help.catalogue"
local help = require "sobolab.ui.help"

local function paragraph(words)
  print("\n" .. table.concat(require("sobolab.base.text").wrap(words, 100), "\n"))
end

local function print_parts(heading, parts)
  if parts[1] then
    print(("\n| %s | Type | |\n| --- | --- | --- |"):format(heading))
  end
  for _, part in ipairs(parts) do
    local kind, note = part.type:gsub("|", "\\|"), part.note:gsub("|", "\\|")
    print(("| `%s` | `%s` | %s |"):format(part.name:gsub("%?$", ""), kind, note))
  end
end

local function print_function(entry)
  print(("\n### `%s`"):format(help.signature(entry)))
  paragraph(entry.summary)
  print_parts("Argument", help.arguments(entry))
  print_parts("Option", catalogue.options(entry))
  local results = {}
  for position, result in ipairs(entry.returns) do
    results[position] = ("`%s` %s"):format(result.type, result.note):match("^.*%S")
  end
  if results[1] then
    paragraph("Returns " .. table.concat(results, ", then ") .. ".")
  end
  print("\n```lua\n" .. table.concat(entry.usage, "\n") .. "\n```")
end

local sections = { { name = "Functions" } }
for _, name in ipairs(catalogue.tables()) do
  sections[#sections + 1] = { name = name, owner = name }
end
for _, class in ipairs(catalogue.classes()) do
  sections[#sections + 1] = { name = class.name, owner = class.name, class = class }
end

local links = {}
for position, section in ipairs(sections) do
  links[position] = ("[%s](#%s)"):format(section.name, section.name:lower())
end
print("# Lua reference")
paragraph("`help(x)` shows the same text at the prompt. `scripts/reference.lua` writes this page.")
paragraph(table.concat(links, " · "))

for _, section in ipairs(sections) do
  print("\n## " .. section.name)
  if section.class then
    paragraph(section.class.summary)
    print_parts("Field", section.class.fields)
  end
  for _, entry in ipairs(catalogue.members(section.owner)) do
    print_function(entry)
  end
end
