-- The keys that work in every panel, in the order of the help and the footer.
local choosing = require "sobolab.ui.explorer.choosing"
local lists = require "sobolab.base.lists"
local outcome = require "sobolab.ui.explorer.outcome"
local rows = require "sobolab.ui.explorer.rows"
local system = require "sobolab.bind.system"
local verdict = require "sobolab.ui.explorer.verdict"
local work = require "sobolab.ui.explorer.work"
local write = require "sobolab.ui.explorer.write"

---@param app App
---@return string?
local function unless_settled(app)
  local attempt = app.state.attempt
  return attempt.question and "answer the question first"
    or attempt.failure and "there is no analysis"
    or nil
end

---@param app App
---@return string?
local function why_not_drop(app)
  local reading = app.state:reading()
  local is_in_sight = lists.any(app:visible(), function(panel)
    return panel.shows_rows
  end)
  if not (is_in_sight and rows.cursor(app.state)) then
    return "no row is under the cursor"
  elseif reading and reading.is_widened and not app.slots[app.focus].panel.lists_rows then
    return "a run has many rows here: leave it out with a filter, /"
  end
end

---@param app App
local function drop(app)
  local state = app.state ---@type Exploration
  local row, plan = assert(rows.cursor(state)), state:plan()
  local verb = lists.find(plan.dropped, row) and "took back" or "dropped"
  work.change(app, plan:toggling(row), ("%s row %d"):format(verb, row))
  state.row = app.slots[app.focus].panel.lists_rows and row or nil
end

---@param app App
local function filter(app)
  local state = app.state ---@type Exploration
  app:ask {
    title = "Analyse only the rows where",
    text = state.attempt.plan.filter,
    hint = 'Such as x < 100 and kind == "steel". Put a name with spaces in `backquotes`. \z
      Nothing brings all rows back.',
    accept = function(line)
      local plan = state:plan():with {}
      plan.filter = line:match("^%s*(.*%S)")
      if plan.filter ~= state.attempt.plan.filter then
        work.change(app, plan, plan.filter and "filtered the rows" or "took the filter away")
        state.row = nil
      end
    end,
  }
end

---@param app App
local function open_prompt(app)
  work.when_over(app, "Lua will open when the analysis is done.", function()
    local state = app.state ---@type Exploration
    local sentence = outcome.publish(state, state.attempt.results and outcome.results(state))
    app:step_out(function()
      print(sentence .. "\nCtrl-D goes back to the explorer.")
      require("sobolab.ui.prompt").run(true)
    end)
  end)
end

---@param app App
---@param position integer
local function focus(app, position)
  if app.slots[position] then
    app.enlarged, app.focus = app.enlarged and position, position
  end
end

---@param app App
local function toggle_size(app)
  app:enlarge(not app.enlarged and app.focus or nil)
end

---@type Binding[]
return {
  {
    "/",
    help = "filter the rows",
    footer = function(app)
      return (app.width >= 90 or app.slots[app.focus].panel.lists_rows) and "filter" or nil
    end,
    action = filter,
  },
  {
    "d",
    help = "drop the row, and refit",
    footer = "drop",
    refusal = why_not_drop,
    action = drop,
  },
  {
    "u",
    help = "undo",
    footer = "undo",
    refusal = function(app)
      return not app.state.history[1] and "there is nothing to undo" or nil
    end,
    action = function(app)
      local change = app.state:undo()
      work.start(app)
      app:say("undone: " .. change)
    end,
  },
  {
    "o",
    "O",
    help = "the next output, and back",
    footer = "output",
    refusal = function(app)
      return not app.state:shown():titles()[2] and "there is no other output" or nil
    end,
    action = function(app, which)
      local state = app.state ---@type Exploration
      state.output, state.row = choosing.after(state:shown():titles(), state:title(), which), nil
      work.preview(app)
    end,
  },
  {
    "w",
    help = "write the report and script",
    footer = "write",
    refusal = unless_settled,
    action = write,
  },
  {
    "v",
    help = "the whole verdict",
    refusal = function(app)
      return not verdict.topics(app.state)[1] and "there is no verdict yet" or nil
    end,
    action = function(app)
      app:show_text(app.state:title() or app.state.name, verdict.topics(app.state))
    end,
  },
  {
    ":",
    help = "Lua, on this table and result",
    footer = "Lua",
    refusal = function()
      return not system.terminal_size(0) and "standard input is no terminal" or nil
    end,
    action = open_prompt,
  },
  {
    "1",
    "2",
    "3",
    "4",
    "5",
    "6",
    "7",
    "8",
    shown = "1-8",
    help = "go to that panel",
    action = function(app, which)
      if app.focus == which then
        toggle_size(app)
      end
      focus(app, which)
    end,
  },
  {
    "z",
    "enter",
    shown = "z",
    help = "enlarge it, and back",
    footer = "zoom",
    action = toggle_size,
  },
  {
    "tab",
    "shift-tab",
    shown = "tab",
    help = "the next panel",
    footer = "panel",
    action = function(app, which)
      focus(app, (app.focus - 1 + (which == 1 and 1 or -1)) % #app.slots + 1)
    end,
  },
}
