-- Reading a run's outputs from the end of what its program wrote.
local check = require "sobolab.base.check"
local json = require "sobolab.base.json"
local lists = require "sobolab.base.lists"
local reader = require "sobolab.bind.reader"

local outputs = {}

local MOST_OUTPUTS = 10000
local MISSING = "\0not finite"
local NOT_FINITE = { nan = true, na = true, inf = true, infinity = true }

-- Any number that is not finite becomes NaN.
local function number(word)
  local value = reader.number(word, ".")
  if value and value - value == 0 then
    return value
  end
  return (value or NOT_FINITE[word:lower():match("^[+-]?(.*)")]) and 0 / 0 or nil
end

-- The lines that are not blank, last first, trimmed.
local function lines_backward(written)
  local reversed, position = written:reverse(), 1
  return function()
    local start = reversed:find("%S", position)
    if start then
      position = reversed:find("[\r\n]", start) or #reversed + 1
      return reversed:sub(start, position - 1):reverse():match("%S.*")
    end
  end
end

local function fields(line)
  local list = {}
  for field in line:gmatch('[^%s,;"]+') do
    list[#list + 1] = field
    if #list > MOST_OUTPUTS then
      return {}
    end
  end
  return list
end

-- "1 2", "1,2", Python's "[1, 2]" and "(1, 2)", or R's "[1] 1 2".
local function numbers(line)
  local values = fields(line:match("^%[1%] (.*)") or line:match("^[[(](.*)[])]$") or line)
  for position, word in ipairs(values) do
    values[position] = number(word)
    if not values[position] then
      return nil
    end
  end
  return values[1] and values
end

-- A name's value: the number that starts `rest`. In "1,234" the comma may mark decimals, thousands
-- or the next value, so that comes back as text, which fails the run if it is an output.
local function leading_value(rest)
  local value = number(rest:match("^[^,]*"))
  return value and rest:match("^[^,]*,%d+") or value
end

-- "a = 1", "a: 1 MPa" or "a=1, b=2", as a list of {name, value}.
local function assignments(line)
  local found = {}
  for name, rest in
    line:gmatch('%f[%w_.\128-\255]([%a_\128-\255][%w_.\128-\255]*)"?%s*[=:]%s*([^%s,;}]*,?%d*)')
  do
    local value = utf8.len(name) and leading_value(rest)
    found[#found + 1] = value and { name, value } or nil
  end
  return found
end

-- Python writes NaN and Infinity, and integers of any length, all of which Jansson refuses.
local function strict_word(word)
  local value = number(word)
  if value and value ~= value then
    return json.encode(MISSING)
  end
  return #word > 18 and word:find("^%-?%d+$") and word .. ".0" or word
end

local function strict_json(written)
  local quoted = false
  return (
    written:gsub('([^"\\]*)(\\?.?)', function(stretch, mark)
      stretch = quoted and stretch or stretch:gsub("[%w.+-]+", strict_word)
      quoted = quoted ~= (mark == '"')
      return stretch .. mark
    end)
  )
end

local function as_json(written)
  if not written:find("^%s*{") then
    return nil
  end
  local valid, object = pcall(json.decode, written)
  if not valid then
    valid, object = pcall(json.decode, strict_json(written))
  end
  local found = {}
  for name, value in pairs(valid and object or {}) do
    if math.type(value) or value == MISSING then
      table.insert(found, { name, value == MISSING and 0 / 0 or value })
    end
  end
  table.sort(found, function(a, b)
    local a_finite, b_finite = a[2] == a[2], b[2] == b[2]
    if a_finite ~= b_finite then
      return a_finite -- the first output is a model's, so it should have a value
    end
    return a[1] < b[1]
  end)
  return found[1] and found
end

-- A line of values under a line of as many names, as in a CSV file of one row.
local function under_header(header, values)
  local names, found = fields(header or ""), {}
  for position, name in ipairs(names) do
    if #names ~= #values or number(name) or not utf8.len(name) then
      return nil
    end
    found[position] = { name, values[position] }
  end
  return found[1] and found
end

local function numbered(values, stem)
  local found = {}
  for position, value in ipairs(values) do
    found[position] = { #values > 1 and stem .. position or stem, value }
  end
  return found
end

-- The last line or, if that assigns values, all such lines at the end.
local function discover(written, stem)
  local previous = lines_backward(written)
  local line = previous() or ""
  local values = numbers(line)
  if values then
    local above = previous() or ""
    return above:find("^[^%s,]+,%S+$") and under_header(above, values) or numbered(values, stem)
  end
  local found = as_json(written)
  if found then
    return found
  end
  found = {}
  local more = assignments(line)
  while more[1] and #found < MOST_OUTPUTS do
    found, more = lists.extend(more, found), assignments(previous() or "")
  end
  return found
end

local function look_for(written, wanted)
  local values, left, previous = {}, #wanted, lines_backward(written)
  local is_wanted = lists.set(wanted)
  local function take(found)
    for position = #found, 1, -1 do
      local name, value = found[position][1], found[position][2]
      if is_wanted[name] and value and not values[name] then
        values[name], left = value, left - 1
      end
    end
  end
  local last = numbers(previous() or "")
  take(last and under_header(previous(), last) or as_json(written) or {})
  for line in lines_backward(left > 0 and written or "") do
    take(assignments(line))
    local name, word = line:match("^(%S+)%s+(%S+)")
    take { { name or "", is_wanted[name] and leading_value(word) } }
    if left == 0 then
      break
    end
  end
  local found, in_order = {}, last and #last == #wanted and (left == #wanted or #wanted == 1)
  for position, name in ipairs(wanted) do
    found[position] = { name, in_order and last[position] or values[name] }
    if not found[position][2] then
      return {}, "no value for " .. name
    end
  end
  return found
end

---@param written string
---@param wanted? string[] the outputs' names; without them, they are found from the text
---@param taken table<string, any> the names of the inputs, which a program may echo
---@return string[]? names
---@return number[]|string values or why there are none
function outputs.read(written, wanted, taken)
  local found, lack
  if wanted then
    found, lack = look_for(written, wanted)
  else
    found = discover(written, (taken.y or taken.y1) and "output" or "y")
  end
  local names, values, position_of, usable = {}, {}, {}, false
  for _, pair in ipairs(found) do
    local name, value = pair[1], pair[2]
    if not taken[name] then
      position_of[name] = position_of[name] or #names + 1
      names[position_of[name]], values[position_of[name]] = name, value
    end
  end
  for position, value in ipairs(values) do
    if type(value) == "string" then
      return nil, ("%s for %s; a number must have no comma"):format(value, names[position])
    end
    usable = usable or value == value
  end
  if usable then
    return names, values
  end
  local last = lines_backward(written)()
  lack = lack or names[1] and "no finite number" or "no number"
  return nil, last and ("%s; its last line is %s"):format(lack, check.show(last)) or "nothing"
end

return outputs
