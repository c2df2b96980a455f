-- Help on the terminal.
local catalogue = require "sobolab.ui.help.catalogue"
local check = require "sobolab.base.check"
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local text = require "sobolab.base.text"

local help = {}

local function width()
  return clamp(text.terminal_width(1) or 100, 40, 100)
end

local function paragraph(words, indent)
  return indent .. table.concat(text.wrap(words, width() - #indent), "\n" .. indent)
end

-- A sentence that starts with the name of an option starts a line.
local function description(summary)
  local lines = summary:gsub("%. `", ".\n`"):gsub("[^\n]+", function(sentences)
    return paragraph(sentences, "    "):sub(3)
  end)
  return (
    lines:gsub("`(.-)`", function(code)
      local styled = text.styled(code, "cyan", 1)
      return styled ~= code and styled or nil
    end)
  )
end

local function heading(words)
  return text.styled(words, "bold", 1)
end

local function first_sentence(entry)
  return ((entry.summary:match("^(.-)%.%s+[%u`]") or entry.summary):gsub("%.$", ""))
end

-- Names on the left, and their text wrapped beside them.
local function two_columns(rows)
  local left, lines = 0, {}
  for _, row in ipairs(rows) do
    left = math.max(left, #row[1])
  end
  local indent = (" "):rep(left + 4)
  for position, row in ipairs(rows) do
    local name = text.styled(row[1], "cyan", 1) .. (" "):rep(left - #row[1])
    lines[position] = "  " .. name .. paragraph(row[2], indent):sub(left + 3)
  end
  return table.concat(lines, "\n")
end

---How a function is called, such as "Model:sample(n, [options])".
---@param entry Entry
---@return string
function help.signature(entry)
  local words = {}
  for _, param in ipairs(entry.params) do
    words[#words + 1] = param.name ~= "self" and param.name:gsub("^(.*)%?$", "[%1]") or nil
  end
  return entry.class and entry.name or ("%s(%s)"):format(entry.name, table.concat(words, ", "))
end

local function listing(entries)
  local rows, left = {}, 0
  for _, entry in ipairs(entries) do
    left = math.max(left, #entry.name)
  end
  for position, entry in ipairs(entries) do
    rows[position] = { entry.name, text.cut(first_sentence(entry), width() - left - 4) }
  end
  return two_columns(rows)
end

---A function's parameters, less a table of options that is listed on its own.
---@param entry Entry
---@return Part[]
function help.arguments(entry)
  local arguments, has_options = {}, catalogue.options(entry)[1]
  for _, param in ipairs(entry.params) do
    local listed = param.name == "self" or has_options and param.name:find("^options")
    arguments[#arguments + 1] = not listed and param or nil
  end
  return arguments
end

local function parts(list)
  local rows = {}
  for position, part in ipairs(list) do
    local words = part.note == "" and part.type or part.type .. ": " .. part.note
    rows[position] = { part.name:gsub("%?$", ""), words }
  end
  return two_columns(rows)
end

local function page(entry)
  local results = {}
  for position, result in ipairs(entry.returns) do
    results[position] = result.type
  end
  local title = heading(help.signature(entry))
  local sections = { results[1] and title .. " -> " .. table.concat(results, ", ") or title }
  sections[2] = description(entry.summary)
  local function add(name, body)
    sections[#sections + 1] = body and body ~= "" and "\n" .. heading(name) .. "\n" .. body or nil
  end
  add("Arguments", parts(help.arguments(entry)))
  add("Options", parts(catalogue.options(entry)))
  add("Fields", parts(entry.fields))
  add(entry.class and "Methods" or "Functions", listing(catalogue.members(entry.name)))
  add("Example", entry.usage[1] and "  " .. table.concat(entry.usage, "\n"):gsub("\n", "\n  "))
  return table.concat(sections, "\n")
end

local function overview()
  local tables, classes = {}, {}
  for position, name in ipairs(catalogue.tables()) do
    local keys = {}
    for place, entry in ipairs(catalogue.members(name)) do
      keys[place] = entry.key
    end
    tables[position] = { name .. ".", table.concat(keys, " ") }
  end
  for position, class in ipairs(catalogue.classes()) do
    classes[position] = class.name
  end
  return table.concat({
    heading("Functions"),
    listing(catalogue.members(nil)),
    two_columns(tables),
    heading("Objects"),
    paragraph(table.concat(classes, " "), "  "),
    "\n?fit.mars explains a name, ?m an object and its methods; ?word searches.",
  }, "\n")
end

local function table_page(name)
  local members = catalogue.members(name)
  local example = table.concat(members[1].usage, "\n  ")
  return ("%s\n%s\n\n%s\n  %s"):format(heading(name), listing(members), heading("Example"), example)
end

local function search(word)
  local found = catalogue.select(function(entry)
    return entry.key == word
  end)
  if #found == 1 then
    return page(found[1])
  end
  found = found[1] and found
    or catalogue.select(function(entry)
      return entry.usage[1]
        and (entry.name .. " " .. entry.summary):lower():find(word:lower(), 1, true)
    end)
  if not found[1] then
    local names = {}
    for position, entry in ipairs(catalogue.select(next)) do
      names[position] = entry.name
    end
    local hint = check.hint(word, names):match("^; did you mean.*") or "; help() lists everything"
    failure.raise("there is no help on %s%s", word, hint)
  end
  return listing(found)
end

local function about_name(name)
  if catalogue.named(name) then
    return page(catalogue.named(name))
  end
  return catalogue.members(name)[1] and table_page(name) or search(name)
end

---The help on a value or a name, or with nil the overview.
---@param subject any
---@return string
function help.about(subject)
  if subject == nil or subject == "" then
    return overview()
  elseif type(subject) == "string" then
    return about_name(subject)
  end
  for _, name in ipairs(catalogue.tables()) do
    if rawequal(catalogue.value(name), subject) then
      return about_name(name)
    end
  end
  local entry = catalogue.of(subject)
  return entry and page(entry)
    or ("This is a plain Lua %s: see https://www.lua.org/manual/5.4/"):format(type(subject))
end

local function value_of(code)
  local finished, value = pcall(load("return " .. code, "=?", "t"))
  return finished and value or nil
end

---The help for what follows a question mark: a name, an expression, or a word to search for.
---@param question string
---@return string
function help.answer(question)
  question = question:match("^%s*(.-)%s*$"):gsub("^([%w_.:]+)%(%)$", "%1")
  local object, key = question:match("^(.*)[.:]([%w_]+)$")
  local class = object and catalogue.of(value_of(object))
  local method = class and catalogue.named(class.name .. ":" .. key)
  if method or question == "" then
    return method and page(method) or overview()
  end
  local value = value_of(question)
  local by_name = value == nil or catalogue.named(question) and not catalogue.of(value)
  return help.about(by_name and question or value)
end

---What the prompt shows for a public function.
---@param subject function
---@return string?
function help.brief(subject)
  local entry = catalogue.of(subject)
  return entry
    and ("%s\n%s"):format(
      heading(help.signature(entry)),
      paragraph(("%s. ?%s tells more."):format(first_sentence(entry), entry.name), "  ")
    )
end

return help
