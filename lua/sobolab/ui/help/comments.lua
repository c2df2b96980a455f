-- Reading the `---` comments of a Lua file.
local comments = {}

---@class Part a parameter, a result or a field
---@field name? string with "?" after it if it may be left out
---@field type string
---@field note string

---@class Comment one block of `---` lines
---@field summary string
---@field params Part[]
---@field returns Part[]
---@field fields Part[]
---@field usage string[] one statement each
---@field class? string the class that it declares
---@field code string the line below it
---@field line integer that line's number

local BRACKETS = { ["{"] = "^%b{}()", ["("] = "^%b()()", ["<"] = "^%b<>()", ['"'] = '^%b""()' }

-- A type ends at the first space outside brackets that is not beside a "|" or after a ":".
local function split_type(words)
  local position = 1
  while position <= #words do
    local character = words:sub(position, position)
    if character == " " and not words:sub(position - 1, position + 1):find("[|:]") then
      break
    end
    position = BRACKETS[character] and words:match(BRACKETS[character], position) or position + 1
  end
  return words:sub(1, position - 1), words:sub(position + 1)
end

local function part(words, named)
  local name, rest = words:match(named and "^(%S+)%s*(.*)$" or "^()(.*)$")
  local kind, note = split_type(rest)
  return { name = named and name or nil, type = kind, note = note }
end

-- A line without a tag goes on with the tag before it.
local function tagged(lines)
  local tags = { { name = "summary", words = "" } }
  for _, line in ipairs(lines) do
    local name, words = line:match("^@(%a+)%s*(.*)$")
    local last = tags[#tags]
    if name then
      tags[#tags + 1] = { name = name, words = words }
    elseif last.name == "usage" then
      last.words = last.words .. (last.words == "" and "" or "\n") .. line
    else
      last.words = (last.words .. " " .. line):gsub("%s+", " "):gsub("^ ", "")
    end
  end
  return tags
end

local function parse(lines)
  local comment = { params = {}, returns = {}, fields = {}, usage = {} }
  for _, tag in ipairs(tagged(lines)) do
    if tag.name == "summary" then
      comment.summary = tag.words
    elseif tag.name == "usage" then
      table.insert(comment.usage, tag.words)
    elseif tag.name == "class" then
      local name, note = tag.words:gsub("^([%w_]+)%s*:%s*[%w_]+", "%1"):match("^([%w_]+)%s*(.*)$")
      comment.class = name
      comment.summary = note == "" and comment.summary or note:gsub("^%l", string.upper) .. "."
    elseif comment[tag.name .. "s"] and not tag.words:find("^%[") then -- [string] is no field
      table.insert(comment[tag.name .. "s"], part(tag.words, tag.name ~= "return"))
    end
  end
  return comment
end

---@param path string
---@return Comment[]
function comments.read(path)
  local found, block, number, class = {}, {}, 0, nil
  for line in io.lines(path) do
    number = number + 1
    if line:sub(1, 3) == "---" then
      block[#block + 1] = line:sub(4)
    elseif block[1] then
      local comment = parse(block)
      comment.code, comment.line, comment.path = line, number, path
      found[#found + 1], block, class = comment, {}, comment.class and comment or class
    end
    if class and not class.type_name then -- what ties a class to its values
      class.type_name = line:match('__name = "(.-)"')
    end
  end
  return found
end

---The fields of a table type such as "{degree?: integer, seed?: integer}".
---@param kind string
---@return Part[]
function comments.table_fields(kind)
  local fields, rest = {}, (kind:match("%b{}") or "{}"):sub(2, -2)
  while rest:find("%S") do
    local name, after = rest:match("^%s*([^:%s]+):%s*(.*)$")
    local field_type, following = split_type(after or "")
    if name then
      fields[#fields + 1] = { name = name, type = field_type:gsub(",$", ""), note = "" }
    end
    rest = following
  end
  return fields
end

return comments
