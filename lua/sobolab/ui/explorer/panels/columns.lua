-- Each column with its role, a small histogram and its range.
local clamp = require "sobolab.base.clamp"
local failure = require "sobolab.base.failure"
local listing = require "sobolab.ui.explorer.listing"
local lists = require "sobolab.base.lists"
local rows = require "sobolab.ui.explorer.rows"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"
local work = require "sobolab.ui.explorer.work"

local HEIGHTS = { [0] = " ", "▁", "▂", "▃", "▄", "▅", "▆" } -- so rows stay apart
local WORDS = { x = "input", y = "output", skip = "skip", by = "by", open = "?" }
local COLORS = { x = "blue", y = "green", skip = "grey", by = "pink", open = "grey" }
local ROLE_WIDTH, NARROW_RANGE, WIDE_RANGE, LEAST_BINS, MOST_BINS = 8, 9, 21, 6, 24

---@type table<Array, table<string, string[]>>
local sketches = setmetatable({}, { __mode = "k" })

---@param value number
---@return string such as "2.5k"
local function compact(value)
  local size = math.abs(value)
  if size >= 1e3 and size < 1e9 then
    local unit = size >= 1e6 and 1e6 or 1e3
    return rows.cell(value / unit, 2) .. (size >= 1e6 and "M" or "k")
  end
  return rows.cell(value, 2)
end

---@param column Array
---@param is_roomy boolean
---@return string
local function range_of(column, is_roomy)
  if column:count() == 0 then
    return "empty"
  elseif column:levels() then
    return text.count(column:histogram():gt(0):sum(), "kind")
  end
  local spell, low, high = is_roomy and rows.cell or compact, column:min(), column:max()
  if low == high then
    return "all " .. spell(low)
  end
  local range = spell(low) .. (is_roomy and " to " or low < 0 and ".." or "-") .. spell(high)
  if is_roomy or #range <= NARROW_RANGE then
    return range
  end
  local ends = lists.map({ low, high }, function(value)
    return math.abs(value) < (high - low) / 100 and "0" or compact(value):gsub("^(%-?)0%.", "%1.")
  end)
  return ends[1] .. (low < 0 and "," or "-") .. ends[2]
end

---A bin that holds any row has a mark, so that one stray value shows.
---@param column Array
---@param bins integer
---@return string
local function histogram_of(column, bins)
  local counts = column:histogram(not column:levels() and bins or nil)
  if #counts > bins then
    counts = -(-counts):sorted():slice(1, bins)
  end
  local heights = (#HEIGHTS * counts / math.max(counts:max(), 1)):ceil()
  local marks = lists.map(heights:list(), function(height)
    return HEIGHTS[height]
  end)
  return text.pad(table.concat(marks), bins)
end

---@param column Array
---@param bins integer
---@param is_roomy boolean
---@return string[] sketch its histogram and its range
local function sketch_of(column, bins, is_roomy)
  local key = bins .. tostring(is_roomy)
  sketches[column] = sketches[column] or {}
  sketches[column][key] = sketches[column][key]
    or { histogram_of(column, bins), range_of(column, is_roomy) }
  return sketches[column][key]
end

---@param state Exploration
---@return table<string, string> roles by column; those that are open have none
local function roles_of(state)
  local attempt, roles = state.attempt, {}
  local reading, declared = attempt.reading, attempt.runs.declared
  local known = reading and state:plan().roles or declared
  for _, name in ipairs((reading or declared.x and declared.y) and attempt.runs.names or {}) do
    roles[name] = "skip"
  end
  local by = reading and reading.roles.by
  for role, names in pairs { x = known.x, y = known.y, skip = declared.skip, by = by } do
    for _, name in ipairs(names) do
      roles[name] = roles[name] == "by" and "by" or role
    end
  end
  return roles
end

---@param state Exploration
---@param width integer
---@return Spans note on the selected column
local function note_on(state, width)
  local runs, reading = state.attempt.runs, state.attempt.reading
  local column, name = runs.columns[state.column], runs.names[state.column]
  local words = { reading and reading.roles.reasons[name] }
  if column:count() < #column then
    table.insert(words, text.count(#column - column:count()) .. " missing")
  end
  local facts = (words[1] and ": " or "") .. table.concat(words, ", ")
  return { state:short(name, math.max(width - #facts, 8)), { facts, "muted" } }
end

---@param inside Pane
---@param state Exploration
---@param _ nil
---@param outer Pane
local function draw(inside, state, _, outer)
  local runs, roles, is_roomy = state.attempt.runs, roles_of(state), inside.width >= 56
  local range_width = is_roomy and WIDE_RANGE or NARROW_RANGE
  local room = inside.width - ROLE_WIDTH - range_width - 2
  local name_width = clamp(listing.widest(runs.names), 4, math.max(room - LEAST_BINS, 4))
  local bins = clamp(room - name_width, 1, MOST_BINS)
  local first, last =
    listing.window(state:view("columns"), state.column, #runs.names, inside.height, outer)
  for position = first, last do
    local name, is_selected = runs.names[position], position == state.column
    local role, sketch = roles[name] or "open", sketch_of(runs.columns[position], bins, is_roomy)
    local pen = { color = style.rgb(COLORS[role], "screen") }
    local name_pen = is_selected and "strong" or role == "skip" and "muted" or "plain"
    inside:write(0, position - first, {
      listing.pointer(is_selected),
      { text.pad(WORDS[role], ROLE_WIDTH - 1), pen },
      { text.pad(state:short(name, name_width), name_width + 1), name_pen },
      { sketch[1] .. " ", pen },
      { sketch[2], "muted" },
    })
  end
  outer:footnote(note_on(state, inside.width - 2))
end

---@param state Exploration
---@param position integer
local function select_column(state, position)
  local name = state.attempt.runs.names[position]
  state.column = name and position or state.column
  state.input = lists.find(state:inputs(), name) and name or state.input
end

---@param key string
---@param role "x"|"y"|"skip"
---@param outcome string
---@return Binding
local function role_key(key, role, outcome)
  local binding = { key, help = "make the column " .. outcome, footer = WORDS[role] }
  ---@param app App
  function binding.action(app)
    local state = app.state ---@type Exploration
    local name = state.attempt.runs.names[state.column]
    local old = roles_of(state)[name]
    if old == "by" then
      failure.raise("%s splits the rows, as --by says", name)
    elseif old ~= role then
      work.change(app, state:plan():with_role(name, role), ("made %s %s"):format(name, outcome))
    end
    state.output = role == "y" and name or state.output
  end
  return binding
end

local moving = listing.keys("column", function(state)
  return state.column, #state.attempt.runs.names
end, select_column)
moving.footer = nil

---@type Panel
return {
  title = "Columns",
  about = "Each column's role, a histogram of the rows in use, and its range. Outputs are \z
    explained by the inputs; a skipped column takes no part, and the border says why. A histogram \z
    that is all at one end often means a mistyped value at the other.",
  draw = draw,
  keys = {
    moving,
    role_key("y", "y", "an output"),
    role_key("i", "x", "an input"),
    role_key("x", "skip", "skipped"),
  },
  click = function(app, _, y)
    select_column(app.state, app.state:view("columns").top + y + 1)
    return true
  end,
}
