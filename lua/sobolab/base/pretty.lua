-- Any Lua value as text for a person. Objects print themselves; plain tables are laid out here.
local text = require "sobolab.base.text"

local pretty = {}

local DEEPEST, MOST_ENTRIES = 5, 1000

local function is_plain(value)
  local meta = debug.getmetatable(value)
  return type(value) == "table" and not (meta and rawget(meta, "__tostring"))
end

local function quoted(word)
  local short = #word > 200 and word:sub(1, utf8.offset(word, 0, 197) - 1) .. "..." or word
  return '"' .. text.safe((short:gsub('[\\"]', "\\%0"):gsub("\n", "\\n"))) .. '"'
end

local function scalar(value)
  if type(value) == "string" then
    return quoted(value)
  end
  return type(value) == "function" and "function"
    or math.type(value) == "float" and text.number(value, 6)
    or tostring(value)
end

local function before(a, b)
  if type(a) ~= type(b) then
    return type(a) < type(b)
  elseif type(a) == "number" or type(a) == "string" then
    return a < b
  end
  return tostring(a) < tostring(b)
end

-- The length of the list part, and the other keys in order.
local function split_keys(value)
  local length, keys = 0, {}
  while rawget(value, length + 1) ~= nil do
    length = length + 1
  end
  for key in next, value do
    if math.type(key) ~= "integer" or key < 1 or key > length then
      keys[#keys + 1] = key
    end
  end
  table.sort(keys, before)
  return length, keys
end

local function label(key)
  return (type(key) == "string" and key:find("^[%a_][%w_]*$") and key or "[" .. scalar(key) .. "]")
end

local function fill(items, width)
  local lines = {}
  for _, item in ipairs(items) do
    local last = lines[#lines]
    if last and text.width(last) + text.width(item) + 2 <= width then
      lines[#lines] = last .. " " .. item .. ","
    else
      lines[#lines + 1] = item .. ","
    end
  end
  return table.concat(lines, "\n")
end

-- `walk` has the tables being laid out, to stop at a cycle, and how many entries may follow.
local function layout(value, width, depth, walk)
  if not is_plain(value) then
    return scalar(value)
  elseif walk[value] or depth > DEEPEST then
    return "{...}"
  end
  walk[value] = true
  local length, keys = split_keys(value)
  local items, flat = {}, #keys == 0
  for position = 1, length + #keys do
    if walk.left <= 0 then
      items[position] = ("... %s more"):format(text.count(length + #keys - #items))
      break
    end
    local key = position <= length and position or keys[position - length]
    local prefix = position > length and label(key) .. " = " or ""
    walk.left, flat = walk.left - 1, flat and type(value[key]) ~= "table"
    local item = layout(value[key], width - 2, depth + 1, walk)
    if item:find("\n") and not is_plain(value[key]) then -- an object's own lines stay aligned
      item = prefix == "" and item or ("\n" .. item):gsub("\n", "\n  ")
    end
    items[position] = (prefix .. item):gsub("= \n", "=\n")
  end
  walk[value] = nil
  local line = "{" .. table.concat(items, ", ") .. "}"
  if not line:find("\n") and text.width(line) <= width - 12 * math.min(depth - 1, 1) then
    return line
  end
  local body = flat and fill(items, width - 2) or table.concat(items, ",\n") .. ","
  return "{\n  " .. body:gsub("\n", "\n  ") .. "\n}"
end

-- A list of tables with the same named numbers and words reads best in columns.
local function as_columns(list, width)
  local length, others = split_keys(list)
  if length < 2 or length > MOST_ENTRIES or others[1] or not is_plain(list[1]) then
    return nil
  end
  local _, names = split_keys(list[1])
  local rows, left = { { "" } }, {}
  for position, record in ipairs(list) do
    if not is_plain(record) or rawlen(record) > 0 or #select(2, split_keys(record)) ~= #names then
      return nil
    end
    local row = { tostring(position) }
    for column, name in ipairs(names) do
      local cell = rawget(record, name)
      if cell == nil or type(cell) == "table" or type(cell) == "userdata" then
        return nil
      end
      left[column + 1] = type(cell) == "string"
      rows[1][column + 1], row[column + 1] = label(name), scalar(cell)
    end
    rows[position + 1] = row
  end
  local lines = text.align(rows, left)
  return names[1] and text.width(lines[1]) <= width and table.concat(lines, "\n") or nil
end

---@param value any
---@param width integer
---@return string
function pretty.format(value, width)
  if type(value) == "string" then
    return (value:gsub("[^\n\t]+", text.safe))
  elseif not is_plain(value) then
    return value ~= value and "nan" or tostring(value)
  end
  return as_columns(value, width) or layout(value, width, 1, { left = MOST_ENTRIES })
end

---Several values: side by side, unless one takes more than a line.
---@param ... any
---@return string
function pretty.values(...)
  local width, parts = text.terminal_width(1) or 100, table.pack(...)
  for position = 1, parts.n do
    parts[position] = pretty.format(parts[position], width)
  end
  return table.concat(parts, table.concat(parts):find("\n") and "\n" or "\t")
end

return pretty
