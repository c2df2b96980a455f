-- What Tab offers: globals, fields, methods, option names, their choices, and paths. It reads
-- fields, but never calls the user's functions.
local catalogue = require "sobolab.ui.help.catalogue"
local public = require("sobolab.base.environment").public
local system = require "sobolab.bind.system"

local complete = {}

local KEYWORDS = "and break do else elseif end false for function if in local nil not or repeat "
  .. "return then true until while"

-- The positions of the brackets that are still open, and of the quote if a string is.
local function scan(code)
  local open, quote, position = {}, nil, 1
  while position <= #code do
    local character = code:sub(position, position)
    if quote then
      quote = character ~= code:sub(quote, quote) and quote or nil
      position = position + (character == "\\" and 1 or 0)
    elseif character:find("[\"']") then
      quote = position
    elseif code:find("^%-%-", position) then
      position = code:find("\n", position, true) or #code
    elseif character:find("[({[]") then
      open[#open + 1] = position
    elseif character:find("[])}]") then
      open[#open] = nil
    end
    position = position + 1
  end
  return open, quote
end

local function field(value, key)
  local found, member = pcall(function()
    return value[key]
  end)
  return found and member or nil
end

-- What the expression at the end of `code` stands for: its value if that takes no call to find, and
-- its entry in the help. A call has the entry of the class that it returns.
local function resolve(code)
  local reversed = code:reverse()
  local call = reversed:match("^%b)(") or reversed:match("^%b}{") or reversed:match('^%b""')
  if call then
    local _, callee = resolve(code:sub(1, -#call - 1):match("^.*%S") or "")
    local result = callee and callee.returns[1]
    return nil, result and catalogue.named(result.type:match("^[%w_]*"))
  end
  local position = reversed:match("^%](%d+)%[")
  local key = position and math.tointeger(position:reverse()) or reversed:match("^[%w_]*"):reverse()
  code = code:sub(1, -#tostring(key) - (position and 3 or 1))
  local separator = code:match("%f[.:][.:]$")
  local holder, class = _G, nil
  if position or separator then
    holder, class = resolve(separator and code:sub(1, -2) or code)
  end
  local value = field(holder, key)
  return value, class and catalogue.named(class.name .. ":" .. key) or value and catalogue.of(value)
end

local function add_keys(names, holder)
  for key in next, type(holder) == "table" and holder or {} do
    names[#names + 1] = key
  end
end

local function add_list(names, list)
  for _, name in ipairs(type(list) == "table" and list or {}) do
    names[#names + 1] = name
  end
end

local function members(value, class, methods)
  local names, meta = {}, debug.getmetatable(value) or {}
  if class and class.class then
    for _, member in ipairs(methods and catalogue.members(class.name) or class.fields) do
      names[#names + 1] = member.key or member.name:gsub("%?$", "")
    end
  else
    add_keys(names, rawget(meta, "__index"))
  end
  if not (class and methods) then
    add_keys(names, value)
    add_list(names, rawget(meta, "names") or type(value) == "table" and rawget(value, "names"))
  end
  local usable = {}
  for _, name in ipairs(names) do
    local member = field(value, name)
    local fits = member ~= nil and (not methods or type(member) == "function")
    usable[#usable + 1] = (fits or value == nil) and name ~= "handle" and name or nil
  end
  return usable
end

local function globals()
  local names = {}
  add_keys(names, _G)
  add_list(names, getmetatable(public).names)
  for keyword in KEYWORDS:gmatch("%a+") do
    names[#names + 1] = keyword
  end
  return names
end

-- The options of the call whose table of options is open.
local function open_options(code, open)
  local brace = open[#open]
  if not brace or code:sub(brace, brace) ~= "{" then
    return {}
  end
  local direct = code:sub(1, brace - 1):find("[%w_]%s*$")
  local start = direct and brace or open[#open - 1]
  local _, callee = resolve(start and code:sub(1, start - 1):match("^.*%S") or "")
  return callee and catalogue.options(callee) or {}
end

local function paths(typed)
  local names = {}
  for position, path in ipairs(system.glob(typed:gsub("[][*?\\]", "\\%0") .. "*")) do
    names[position] = path:match("[^/]*/?$")
  end
  return names, typed:match("[^/]*$")
end

local function in_string(code, open, quote)
  local key, choices = code:sub(1, quote - 1):match("([%w_]+)%s*=%s*$"), {}
  for _, option in ipairs(key and open_options(code, open) or {}) do
    for choice in option.type:gmatch(option.name:match("[%w_]*") == key and '"(.-)"' or "^$") do
      choices[#choices + 1] = choice
    end
  end
  if choices[1] then
    return choices, code:sub(quote + 1)
  end
  return paths(code:sub(quote + 1))
end

local function starting_with(word, names)
  local found = {}
  for _, name in ipairs(names) do
    local offered = type(name) == "string" and name:sub(1, #word) == word and not name:find("%c")
    found[#found + 1] = offered and name or nil
  end
  table.sort(found)
  return found, word
end

local function identifiers(word, names)
  local valid = {}
  for _, name in ipairs(names) do
    local is_name = type(name) == "string" and name:find("^[%a_][%w_]*$")
    valid[#valid + 1] = is_name and (word ~= "" or not name:find("^__")) and name or nil
  end
  return starting_with(word, valid)
end

---@param code string the input up to the cursor
---@return string[] candidates
---@return string word the end of `code` that each would replace
function complete.find(code)
  local open, quote = scan(code)
  if quote then
    local names, word = in_string(code, open, quote)
    return starting_with(word, names)
  end
  local word = code:reverse():match("^[%w_]*"):reverse()
  local head = code:sub(1, -#word - 1)
  if head:find("%f[.:][.:]$") then
    local value, class = resolve(head:sub(1, -2))
    return identifiers(word, members(value, class, head:sub(-1) == ":"))
  end
  local options = {}
  for _, option in ipairs(head:find("[{,]%s*$") and open_options(code, open) or {}) do
    options[#options + 1] = option.name:find("^[%a_]") and option.name:gsub("%?$", "") .. " = "
      or nil
  end
  options = starting_with(word, options)
  if options[1] or code:find("\n%s*$") then
    return options[1] and options or { "  " }, word
  end
  return identifiers(word, globals())
end

return complete
