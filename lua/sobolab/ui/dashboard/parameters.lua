-- The function's parameters as knobs, which keys turn as they do in a lesson.
local failure = require "sobolab.base.failure"
local knobs = require "sobolab.ui.knob"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local parameters = {}

---@class Dials the knobs of one function, whatever its parameters' values
---@field function_text string by which that function is known again
---@field chosen integer
---@field [integer] Knob

local FACTORS = { 0, 0.25, 0.5, 1, 2, 4, 8 }
local INPUT_COUNTS = { 2, 3, 5, 8, 10, 15, 20, 30, 50, 100 }
local SCALE_WIDTH = 50 -- cells

---@param f Model
---@param name string
---@return number?
local function value_of(f, name)
  local value = name == "noise" and (f.noise or 0) or (f.params or {})[name]
  return type(value) == "number" and (math.tointeger(value) or value) or nil
end

---@param f Model
---@return string[] names of the parameters that are single numbers; the count of inputs comes last
local function names_of(f)
  local names = {}
  for name in pairs(f.params or {}) do
    if value_of(f, name) then
      table.insert(names, name)
    end
  end
  table.sort(names)
  return lists.sorted_by(names, function(name)
    return name == "p" and 1 or 0
  end)
end

---Its value doubled and halved, and 0; or for a test function's count of inputs, round counts.
---@param f Model
---@param name string
---@return Knob
local function usual_knob(f, name)
  local value = assert(value_of(f, name))
  local values = lists.map(FACTORS, function(factor)
    return factor * (value ~= 0 and value or 1)
  end)
  if name == "p" and f.kind ~= "formula" then
    values = lists.concat(INPUT_COUNTS, { not lists.find(INPUT_COUNTS, value) and value or nil })
  end
  table.sort(values)
  return knobs.check({ name, values, start = value }, name)
end

---Raises an error unless each knob is one of the function's numbers.
---@param f Model
---@param given Knob[]
function parameters.check(f, given)
  for _, knob in ipairs(given) do
    if not (f.remake and value_of(f, knob.name)) then
      local known = text.join(lists.concat(names_of(f), { f.remake and "noise" or nil }))
      local hint = known ~= "" and "; it has " .. known or ""
      failure.raise("%s has no number %s%s", f.title, knob.name, hint)
    elseif #lists.filter(knob.values, math.type) < #knob.values then
      failure.raise("the values of the knob %s must be numbers", knob.name)
    end
  end
end

---@param state Session
---@return Dials
local function dials_of(state)
  local chosen, dials = state.settings, state.dials
  local f = chosen.fn
  local function_text = f and ("%s %s"):format(f.kind, f.kind == "formula" and f.formula) or ""
  if not (dials and dials.function_text == function_text) then
    dials = { function_text = function_text, chosen = 1 }
    local is_original = f and f.kind == chosen.original.kind and f.title == chosen.original.title
    local given = lists.filter(is_original and chosen.knobs or {}, function(knob)
      return value_of(f, knob.name) ~= nil
    end)
    local names = lists.map(given, function(knob)
      return knob.name
    end)
    lists.extend(dials, given)
    for _, name in ipairs(f and f.remake and names_of(f) or {}) do
      if not lists.find(names, name) then
        table.insert(dials, usual_knob(f, name))
      end
    end
    state.dials = dials
  end
  return dials
end

---@param state Session
---@return Knob? knob the chosen one, at the function's present value
function parameters.knob(state)
  local dials = dials_of(state)
  local knob = dials[dials.chosen]
  if knob then
    knob.value = value_of(state.settings.fn, knob.name) or knob.value
  end
  return knob
end

---@param state Session
---@return Knob
local function required_knob(state)
  return parameters.knob(state) or failure.raise("there is no number here to turn")
end

---@param app App
local function show_scale(app)
  local knob = required_knob(app.state)
  local words = lists.map(knobs.scale(knob, SCALE_WIDTH), function(value)
    local number = text.number(value --[[@as number]])
    return value == knob.value and ("[%s]"):format(number) or number
  end)
  app:say(("%s  %s"):format(knob.name, table.concat(words, "  ")))
end

---The run starts again and hurries back to the same n, so that only what the knob changes moves.
---@param app App
---@param apply Apply
---@param by integer 1 or -1
function parameters.turn(app, apply, by)
  local state = app.state
  local knob, target = required_knob(state), state.target
  if knobs.turn(knob, by) then
    apply(app, { fn = state.settings.fn:with { [knob.name] = knob.value } })
    state.target = target
  end
  show_scale(app)
end

---@param app App
function parameters.choose_next(app)
  local dials = dials_of(app.state)
  dials.chosen = dials.chosen % math.max(#dials, 1) + 1
  show_scale(app)
end

return parameters
