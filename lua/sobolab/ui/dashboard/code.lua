-- Settings as Lua text, and back: what the editors show and read, and the line that repeats a run.
local failure = require "sobolab.base.failure"
local lists = require "sobolab.base.lists"
local public = require("sobolab.base.environment").public
local settings = require "sobolab.ui.dashboard.settings"
local text = require "sobolab.base.text"

local code = {}

local REPEATED =
  { "from", "to", "steps", "replicates", "design", "estimator", "level", "x", "y", "skip" }

local literal

---"a = 1, b = {2, 3}": the list part, then the named fields in order.
---@param fields table
---@return string
function code.fields(fields)
  local listed, named = {}, {}
  for key, value in pairs(fields) do
    if type(key) == "string" then
      local is_name = key:find("^[%a_][%w_]*$") and load("local " .. key) -- and no keyword
      key = is_name and key or "[" .. literal(key) .. "]"
      named[#named + 1] = key .. " = " .. literal(value)
    else
      listed[key] = literal(value)
    end
  end
  table.sort(named)
  return table.concat(lists.extend(listed, named), ", ")
end

function literal(value)
  if type(value) == "table" then
    return "{" .. code.fields(value) .. "}"
  elseif type(value) == "string" then
    return (("%q"):format(value):gsub("\\\n", "\\n"))
  elseif math.type(value) == "float" then
    return text.exact_number(value)
  end
  return tostring(value)
end

code.literal = literal

---Reads what code.fields writes. The values may be expressions.
---@param line string
---@return table
function code.read_fields(line)
  local names = setmetatable({ pi = math.pi, math = math }, {
    __index = function(_, name)
      return math[name] or failure.raise("%s is not a number; write name = value", name)
    end,
  })
  local chunk = load("return {" .. line .. "\n}", "=", "t", names)
  return chunk and chunk() or failure.raise("write name = value, with commas between")
end

---The fields of `new` that differ from those of `old`.
---@param old table
---@param new table
---@return table
function code.changes(old, new)
  local changes = {}
  for key, value in pairs(new) do
    if literal(value) ~= literal(old[key]) then
      changes[key] = value
    end
  end
  return changes
end

---A model from a formula that may be followed by its parameters: "x1 + b*x2, b = 4".
---@param line string
---@return Model
function code.read_formula(line)
  local outside = line:gsub("%b()", function(inside)
    return (" "):rep(#inside)
  end)
  local comma = outside:find(",%s*[%a_][%w_]*%s*=[^=]")
  local params = comma and code.read_fields(line:sub(comma + 1))
  return public.fn.formula(line:sub(1, (comma or 0) - 1), { params = params })
end

---What code.read_formula reads.
---@param f Model
---@return string
function code.formula(f)
  local source = (f.formula or ""):gsub("%s*\n%s*", " ")
  return source ~= "" and next(f.params) and source .. ", " .. code.fields(f.params) or source
end

local function variable_holding(value)
  local found
  for name, held in next, _G do
    local usable = rawequal(held, value) and type(name) == "string" and name ~= "_"
    found = usable and (not found or name < found) and name or found
  end
  return found
end

local function with_noise(options, f, before)
  options.noise = (f.noise or 0) ~= (before or 0) and f.noise or nil
  return options
end

-- The call of `fn` that makes the model, if its inputs are the usual ones.
local function constructor(f)
  local known, usual, call
  if f.kind == "formula" then
    known, usual = pcall(public.fn.formula, f.formula, { params = f.params })
    local options = with_noise({ params = next(f.params) and f.params or nil }, f)
    call = ("fn.formula(%s)"):format(code.fields { f.formula, next(options) and options or nil })
  elseif f.formula then
    known, usual = pcall(public.fn[f.kind], { p = f.params.p })
    local options = with_noise(code.changes(known and usual.params or {}, f.params), f)
    options.p = f.params.p ~= public.fn[f.kind]().params.p and f.params.p or nil
    call = ("fn.%s%s"):format(f.kind, next(options) and literal(options) or "()")
  end
  return known and tostring(usual.inputs) == tostring(f.inputs) and call or nil
end

-- Also says whether it had to make up a name.
local function function_text(f, original)
  local made, name = constructor(f), variable_holding(original)
  if f == original or not made then
    local changes =
      with_noise(code.changes(original.params or {}, f.params or {}), f, original.noise)
    return (name or made or "f") .. (next(changes) and ":with" .. literal(changes) or ""),
      not (name or made)
  end
  return made
end

---The call of `watch` that shows the same numbers again.
---@param chosen WatchSettings
---@return string
function code.call(chosen)
  local options = { models = {}, seed = chosen.seed }
  for position, choice in ipairs(chosen.models) do
    options.models[position] = next(choice.options)
        and settings.with(choice.options, { choice.name })
      or choice.name
  end
  local usual = chosen.fn and settings.DEFAULTS or settings.of_table(chosen.data, { seed = 1 })
  for _, key in ipairs(REPEATED) do
    options[key] = chosen[key] ~= usual[key] and chosen[key] or nil
  end
  if chosen.fn then
    local made, nameless = function_text(chosen.fn, chosen.original)
    local call = ("watch{fn = %s, %s}"):format(made, code.fields(options))
    return call .. (nameless and " -- f is your function" or "")
  end
  local name = variable_holding(chosen.original)
  return ("watch(%s, %s)%s"):format(
    name or "d",
    literal(options),
    name and "" or " -- d is your table"
  )
end

return code
