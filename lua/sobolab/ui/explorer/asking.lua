-- The keys that move a threshold and narrow inputs. They set the options of Indices:ask.
local arrays = require "sobolab.bind.array"
local axis = require "sobolab.figure.axis"
local check = require "sobolab.base.check"
local choosing = require "sobolab.ui.explorer.choosing"
local clamp = require "sobolab.base.clamp"
local lists = require "sobolab.base.lists"
local maps = require "sobolab.base.maps"
local text = require "sobolab.base.text"

local asking = {}

local THRESHOLD_STEPS, FIRST_THRESHOLD = 50, 0.9 -- across the output's range; a probability
local NOTCHES = 20 -- an end of a range moves by one in so many of the input's values

---@param state Exploration
---@return Indices? analysis in view, if it can be asked
---@return string? why not
function asking.analysis(state)
  local found, standing = state:analysis()
  if not found or standing ~= "final" then
    return nil, "This waits for the analysis."
  elseif not (found.surrogate and found.surrogate.uncertainty) then
    return nil,
      found.surrogate and "Among so many outputs no fit is kept: analyse this one alone."
        or "This needs the fit of one output."
  end
  return found
end

---@param value number
---@param step number
---@return number
local function snapped(value, step)
  return tonumber(("%.12g"):format(math.floor(value / step + 0.5) * step)) --[[@as number]]
end

---@param questions Questions
---@param found Indices
---@param by integer steps
local function move_threshold(questions, found, by)
  local outcomes = found.outcomes
  local step = axis.round_step((outcomes:max() - outcomes:min()) / THRESHOLD_STEPS)
  if not (questions.above or questions.below) then
    questions.above, by = outcomes:quantile(FIRST_THRESHOLD), 0
  end
  for _, side in ipairs { "above", "below" } do
    questions[side] = questions[side] and snapped(questions[side] + by * step, step)
  end
end

---The range between two notches, as --what-if takes it. An end at the last notch stays open.
---@param law Distribution
---@param low integer
---@param high integer
---@return string?
local function range_between(law, low, high)
  local notches = arrays.new { low, high, 0, NOTCHES }
  local at = law:quantile(notches:max(0.5):min(NOTCHES - 0.5) / NOTCHES) --[[@as Array]]
  local step = 10 ^ math.floor(math.log(math.max(at[4] - at[3], 1e-300) / 100, 10))
  local from, to = snapped(at[1] - 0.499 * step, step), snapped(at[2] + 0.499 * step, step)
  local range = (low > 0 and from > law.low and text.exact_number(from) or "")
    .. ":"
    .. (high < NOTCHES and to < law.high and text.exact_number(to) or "")
  return range ~= ":" and range or nil
end

---@param state Exploration
---@param questions Questions
---@param name string
---@param setting? string
local function set(state, questions, name, setting)
  local settings = {}
  for other, value in pairs(questions.what_if or {}) do
    settings[other] = other:lower() ~= name:lower() and value or nil
  end
  settings[name] = setting
  questions.what_if = next(settings) and settings or nil
  state.input = name
end

---@param state Exploration
---@param questions Questions
---@param found Indices
---@param moves integer[] of the low end and of the high end, in notches
local function move_range(state, questions, found, moves)
  local name, given = assert(state:pair()), found.surrogate.inputs
  local law, old = given.dists[lists.find(given.names, name)], (questions.what_if or {})[name]
  if law.levels then
    local level =
      choosing.after(lists.concat(law.levels, { false }), old or false, moves[1] > 0 and 1 or 2)
    set(state, questions, name, level or nil)
    return
  end
  local view = state:view("ranges")
  local ends = old and view[name] or { 0, NOTCHES }
  local low, high = ends[1] + moves[1], ends[2] + moves[2]
  if low < high then
    low = math.floor(clamp(low, 0, NOTCHES - 1))
    view[name] = { low, math.floor(clamp(high, low + 1, NOTCHES)) }
    set(state, questions, name, range_between(law, view[name][1], view[name][2]))
  end
end

---@param binding table all but its action
---@param change fun(questions: Questions, found: Indices, app: App, which: integer)
---@return Binding
local function changing(binding, change)
  ---@param app App
  ---@return string?
  function binding.refusal(app)
    return (select(2, asking.analysis(app.state)))
  end
  ---@param app App
  ---@param which integer
  function binding.action(app, which)
    local title = assert(app.state:title())
    local questions = app.state:questions(title)
    change(questions, assert(asking.analysis(app.state)), app, which)
    app.state.asked[title] = questions
  end
  return binding
end

---@param questions Questions
---@param found Indices
---@param app App
local function type_threshold(questions, found, app)
  app:ask {
    title = "Threshold of " .. found.output,
    hint = "A number. a turns above to below, and back.",
    accept = function(line)
      local value = check.number()(tonumber(line) or line, "the threshold")
      local side = questions.below and not questions.above and "below" or "above"
      questions.above, questions.below = nil, nil
      questions[side] = value
    end,
  }
end

---@param questions Questions
---@param _ Indices
---@param app App
local function type_range(questions, _, app)
  local name = assert(app.state:pair())
  app:ask {
    title = "What if " .. name .. " is",
    hint = "A value, or a range such as 8:10 or :10. Nothing frees the input.",
    accept = function(line)
      app.state:view("ranges")[name] = nil
      set(app.state, questions, name, line:match("^%s*(.*%S)"))
    end,
  }
end

---@param binding table
---@param moves integer[][] for each of its keys
---@return Binding
local function range_key(binding, moves)
  return changing(binding, function(questions, found, app, which)
    move_range(app.state, questions, found, moves[which])
  end)
end

local THRESHOLD = { "left", "right", "h", "l", shown = "←→ h l", help = "move the threshold" }

---@type Binding[]
asking.keys = {
  changing(maps.update(THRESHOLD, { footer = "threshold" }), function(questions, found, _, which)
    move_threshold(questions, found, which % 2 == 1 and -1 or 1)
  end),
  range_key(
    { "-", "+", short = "-+", help = "narrow the input, or widen", footer = "narrow" },
    { { 1, -1 }, { -1, 1 } }
  ),
  range_key(
    { ",", ".", short = ",.", help = "slide its range down, or up", footer = "slide" },
    { { -1, -1 }, { 1, 1 } }
  ),
  choosing.input,
  changing({ "a", help = "above it, or below", footer = "side" }, function(questions, found)
    move_threshold(questions, found, 0)
    questions.above, questions.below =
      questions.below, not questions.below and questions.above or nil
  end),
  changing({ "t", help = "type the threshold" }, type_threshold),
  changing({ "=", help = "type the input's value or range" }, type_range),
  changing({ "c", help = "clear them all", footer = "clear" }, function(questions)
    questions.above, questions.below, questions.what_if = nil, nil, nil
  end),
}

return asking
