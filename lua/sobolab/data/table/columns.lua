-- Naming columns: in any letter case, by position (@3), by range (a:d), or several with commas.
local check = require "sobolab.base.check"
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"

local columns = {}

---@alias Columns string|integer|(string|integer)[] such as "a,b", "a:d", "@3" or {"a", 3}

local function is_key(value)
  return type(value) == "string" or math.type(value) == "integer"
end

local check_keys = check.list(check.that(is_key, "a column's name or position"))

---A checker for Columns.
---@param value any
---@param label string
---@return (string|integer)[]
function columns.spec(value, label)
  return check_keys(type(value) == "table" and value or { value }, label)
end

---The position of each name, and of its lower case where only one name has that.
---@param names string[]
---@return table<string, integer|false>
function columns.index(names)
  local index = {}
  for position, name in ipairs(names) do
    index[name:lower()] = index[name:lower()] == nil and position
  end
  for position, name in ipairs(names) do
    index[name] = position
  end
  return index
end

local function find(runs, key)
  if type(key) == "string" then
    local word = key:match("^%s*(.-)%s*$")
    local named = runs.positions[key] or runs.positions[word] or runs.positions[word:lower()]
    key = not named and tonumber(word:match("^@(%d+)$"))
    return named or runs.names[key] and key
  end
  return runs.names[key] and key
end

local function add_range(runs, key, found)
  local first = find(runs, key)
  local last = first
  for colon in (not first and tostring(key) or ""):gmatch("():") do
    if not (first and last) then
      first, last = find(runs, key:sub(1, colon - 1)), find(runs, key:sub(colon + 1))
    end
  end
  if first and last then
    table.move(runs.names, math.min(first, last), math.max(first, last), #found + 1, found)
  end
  return first and last
end

local function unknown(runs, key, label)
  local word = tostring(key)
  for part in word:gmatch("[^:]+") do
    word = find(runs, part) and word or part
  end
  if word:find("^@%d+$") or math.type(key) then
    failure.usage("%s: there is no column %s among %d", label, word, #runs.names)
  end
  local hint = runs.names[tonumber(word)] and ("; for a position, write @%s"):format(word)
  hint = hint or check.hint(word, runs.names)
  failure.usage("%s: there is no column called %s%s", label, word, hint)
end

-- A name may itself hold commas, so the longest run of parts that names something wins.
local function add_list(runs, key, found, label)
  local parts = {}
  for part in key:gmatch("[^,]+") do
    parts[#parts + 1] = part
  end
  local first = 1
  while first <= math.max(#parts, 1) do
    local last = math.min(#parts, first + 8)
    while last >= first and not add_range(runs, table.concat(parts, ",", first, last), found) do
      last = last - 1
    end
    first = last >= first and last + 1 or unknown(runs, parts[first] or '""', label)
  end
end

---The names of the given columns, as the table spells them, each once.
---@param runs Table
---@param spec Columns
---@param label string
---@return string[]
function columns.resolve(runs, spec, label)
  local found = {}
  for _, key in ipairs(columns.spec(spec, label)) do
    if math.type(key) then
      found[#found + 1] = runs.names[key] or unknown(runs, key, label)
    elseif not add_range(runs, key, found) then
      add_list(runs, key, found, label)
    end
  end
  local names, seen = {}, {}
  for _, name in ipairs(found) do
    names[#names + 1], seen[name] = not seen[name] and name or nil, true
  end
  return names
end

---The names that are not among `others`.
---@param names string[]
---@param ... string[]? others
---@return string[]
function columns.without(names, ...)
  local others = lists.set(lists.concat(...))
  return lists.filter(names, function(name)
    return not others[name]
  end)
end

return columns
