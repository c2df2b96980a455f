-- Checking the arguments of public functions. A checker is a function(value, label) that returns
-- the value, tidied, or raises an error that starts with the label.
local failure = require "sobolab.base.failure"

local check = {}

---@alias Checker fun(value: any, label: string): any

-- Edits between two words; swapping neighbours counts as one.
local function distance(a, b)
  local rows = { [0] = {} }
  for j = 0, #b do
    rows[0][j] = j
  end
  for i = 1, #a do
    local above, row = rows[i - 1], { [0] = i }
    rows[i] = row
    for j = 1, #b do
      local changed = a:byte(i) == b:byte(j) and 0 or 1
      row[j] = math.min(above[j] + 1, row[j - 1] + 1, above[j - 1] + changed)
      if i > 1 and j > 1 and a:byte(i) == b:byte(j - 1) and a:byte(i - 1) == b:byte(j) then
        row[j] = math.min(row[j], rows[i - 2][j - 2] + 1)
      end
    end
  end
  return rows[#a][#b]
end

---The end of a message about an unknown word: the nearest known one, or else a list of them.
---@param word string
---@param known string[]
---@return string
function check.hint(word, known)
  word = word:sub(1, 60):lower()
  local best, least = nil, #word // 3 + 2
  for _, candidate in ipairs(known) do
    local lower = candidate:sub(1, 60):lower()
    local edits = #word > 2 and lower:find(word, 1, true) and 1.5 or distance(word, lower)
    if edits < least and edits < #word then
      best, least = candidate, edits
    end
  end
  if best then
    return ("; did you mean %s?"):format(best)
  elseif #known == 0 then
    return ""
  end
  local listed = table.concat(known, ", ", 1, math.min(#known, 16))
  return "; choose from " .. listed .. (#known > 16 and ", ..." or "")
end

---A value as an error message should mention it.
---@param value any
---@return string
function check.show(value)
  if type(value) == "string" then
    local start = #value > 40 and value:sub(1, 38):gsub("[^\x80-\xbf][\x80-\xbf]*$", "")
    return ('"%s"'):format(start and start .. "..." or value)
  elseif value ~= value then
    return "nan"
  elseif value == nil or type(value) == "number" or type(value) == "boolean" then
    return tostring(value)
  end
  local meta = getmetatable(value)
  local name = type(meta) == "table" and rawget(meta, "__name") or type(value)
  return (name:find("^[aeiou]") and "an " or "a ") .. name
end

---Raises "LABEL must be WANTED, not VALUE".
---@param value any
---@param label string
---@param wanted string
function check.reject(value, label, wanted)
  local method = label:match("^([%w_]+): self$")
  local advice = method and ("; call it with a colon, as in x:%s(...)"):format(method) or ""
  failure.raise("%s must be %s, not %s%s", label, wanted, check.show(value), advice)
end

local function bounds(low, high)
  if low and high then
    return (" from %.14g to %.14g"):format(low, high)
  end
  return low and (" of %.14g or more"):format(low) or ""
end

---@param low? number
---@param high? number
---@return Checker
function check.number(low, high)
  return function(value, label)
    local finite = type(value) == "number" and value - value == 0
    if not finite or value < (low or value) or value > (high or value) then
      check.reject(value, label, "a number" .. bounds(low, high))
    end
    return value
  end
end

---@param low? integer
---@param high? integer
---@return Checker
function check.integer(low, high)
  return function(value, label)
    local whole = type(value) == "number" and math.tointeger(value)
    if not whole or whole < (low or whole) or whole > (high or whole) then
      check.reject(value, label, "a whole number" .. bounds(low, high))
    end
    return whole
  end
end

---@param test fun(value: any): any
---@param wanted string
---@return Checker
function check.that(test, wanted)
  return function(value, label)
    if not test(value) then
      check.reject(value, label, wanted)
    end
    return value
  end
end

local function of_type(name, wanted)
  return check.that(function(value)
    return type(value) == name
  end, wanted)
end

check.boolean = of_type("boolean", "true or false")
check.string = of_type("string", "a string")
check.table = of_type("table", "a table")
check.callback = of_type("function", "a function")
check.seed = check.integer()
check.positive = check.that(function(value)
  return type(value) == "number" and value > 0 and value < math.huge
end, "a positive number")
check.probability = check.that(function(value)
  return type(value) == "number" and value > 0 and value < 1
end, "a number between 0 and 1")

---@param class table a metatable
---@param wanted string
---@return Checker
function check.instance(class, wanted)
  return check.that(function(value)
    return getmetatable(value) == class
  end, wanted)
end

---@param choices string[]
---@return Checker
function check.choice(choices)
  return function(value, label)
    for _, choice in ipairs(choices) do
      if value == choice then
        return value
      end
    end
    failure.raise(
      "%s cannot be %s%s",
      label,
      check.show(value),
      check.hint(tostring(value), choices)
    )
  end
end

---@param entry Checker
---@return Checker
function check.list(entry)
  return function(value, label)
    local list = {}
    for position = 1, #check.table(value, label) do
      list[position] = entry(value[position], ("%s[%d]"):format(label, position))
    end
    return list
  end
end

---Checks a table of options, which may be nil, and returns a copy. An unknown key is an error.
---@param given any
---@param checkers table<string, Checker>
---@param caller string
---@return table
function check.options(given, checkers, caller)
  local options = {}
  for key, value in pairs(given == nil and {} or check.table(given, caller .. ": the options")) do
    if not checkers[key] then
      local known = {}
      for name in pairs(checkers) do
        known[#known + 1] = tostring(name)
      end
      table.sort(known)
      failure.raise(
        "%s has no option %s%s",
        caller,
        check.show(key),
        check.hint(tostring(key), known)
      )
    end
    options[key] = checkers[key](value, ("%s: %s"):format(caller, key))
  end
  return options
end

return check
