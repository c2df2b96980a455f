-- A question of the interpret stage, with its answers to choose from.
local listing = require "sobolab.ui.explorer.listing"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"
local work = require "sobolab.ui.explorer.work"

---@param asked Question
---@return Answer[] answers each with its meaning
local function answers_to(asked)
  if not asked.outputs then
    return asked.answers
  end
  local all = asked.several and { meaning = "analyse them all", options = asked.answers[2].options }
  return lists.concat(
    { all or nil },
    lists.map(asked.outputs, function(name)
      local meaning = (asked.several and "analyse %s alone" or "%s is the output"):format(name)
      return { meaning = meaning, options = { y = { name } } }
    end)
  )
end

---@param state Exploration
---@return integer at
---@return integer count
local function place(state)
  local view, asked = state:view("question"), assert(state.attempt.question)
  if view.asked ~= asked then
    view.asked, view.at = asked, 1
  end
  return view.at, #answers_to(asked)
end

---@param app App
local function answer(app)
  local state = app.state ---@type Exploration
  local chosen = answers_to(assert(state.attempt.question))[place(state)]
  work.change(app, state.attempt.plan:with_answer(chosen.options), "answered: " .. chosen.meaning)
end

---@param inside Pane
---@param state Exploration
---@param _ nil
---@param outer Pane
local function draw(inside, state, _, outer)
  local asked, view = assert(state.attempt.question), state:view("question")
  local at, count = place(state)
  local y = inside:part(1, 0, inside.width - 2, inside.height)
    :paragraphs(0, asked.doubt:gsub("^the ", "The ") .. ".", "warning")
  local answers, lines, last_line = answers_to(asked), {}, 1
  for position = 1, count do
    local wrapped = text.wrap(text.safe(answers[position].meaning), inside.width - 4)
    for part, line in ipairs(wrapped) do
      table.insert(lines, { words = line, position = position, is_first = part == 1 })
    end
    last_line = position == at and #lines or last_line
  end
  y = math.min(y + 1, math.max(inside.height - #lines, inside.height // 2))
  local first, last = listing.window(view, last_line, #lines, inside.height - y)
  view.position_at = {}
  for number = first, last do
    local line, row = lines[number], y + number - first
    view.position_at[row] = line.position
    inside:write(0, row, {
      listing.pointer(line.is_first and line.position == at),
      { text.pad(" " .. line.words, inside.width - 2), line.position == at and "selected" or nil },
    })
  end
  if last - first + 1 < #lines then
    outer:note { { ("%d of %d"):format(at, count), "muted" } }
  end
end

---@type Panel
return {
  title = "A question",
  about = "Two readings of this table fit, and they would give different answers. The columns and \z
    the rows are there to help you tell. u takes an answer back.",
  draw = draw,
  keys = {
    listing.keys("answer", place, function(state, at)
      state:view("question").at = at
    end),
    { "enter", help = "give that answer", footer = "accept", action = answer },
  },
  click = function(app, _, y)
    local view = app.state:view("question")
    view.at = view.position_at[y] or view.at
    return true
  end,
}
