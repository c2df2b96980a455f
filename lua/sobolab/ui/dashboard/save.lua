-- The key that saves the panels on show as an image, and their numbers beside it.
local failure = require "sobolab.base.failure"
local figure = require "sobolab.figure.figure"
local lists = require "sobolab.base.lists"
local panels = require "sobolab.ui.screen.panels"
local text = require "sobolab.base.text"

local function exists(path)
  local file <close> = io.open(path, "rb")
  return file ~= nil
end

local function free_name()
  local number = 1
  while exists(("figure-%d.svg"):format(number)) or exists(("figure-%d.csv"):format(number)) do
    number = number + 1
  end
  return ("figure-%d.svg"):format(number)
end

local function figure_of(shown, state)
  local figures, run = {}, state.run
  for _, panel in ipairs(shown) do
    local drawn = (panel.export or panel.content)(state)
    local title = panels.title(panel, state)
    if run.contenders[2] and not panel.compares then
      local shows = panel.of_estimator and state.focus or state:surrogate_in_focus()
      title = ("%s: %s"):format(title, run.contenders[shows].label)
    end
    figures[#figures + 1] = figure.is(drawn) and drawn:with { title = title } or nil
  end
  if not figures[1] then
    failure.raise("there is no figure on show to save")
  end
  local labels = lists.map(run.contenders, function(contender)
    return contender.label
  end)
  local title = ("%s, %s, n = %s"):format(
    run.title,
    table.concat(labels, " vs "),
    text.count(state:n())
  )
  return figure.of_panels(figures, { title = title })
end

local function write(app, shown, paths)
  local saved, caught = failure.try(function()
    local whole = figure_of(shown, app.state)
    for _, path in ipairs(paths) do
      whole:save(path)
    end
  end)
  app:say(saved and "saved " .. text.join(paths) or caught.message, saved and "good" or "bad")
end

---@param app App
return function(app)
  local shown, confirmed = app:visible(), nil
  if not app.state:n() then
    failure.raise("there is nothing to save yet")
  end
  app:ask {
    title = "Save",
    text = free_name(),
    hint = "The name ends in .svg, .pdf or .png. The numbers go beside it, as .csv.",
    accept = function(path)
      local numbers = path:gsub("%.%a+$", ".csv")
      local paths = { path, figure.format_of(path) ~= "csv" and numbers or nil }
      for _, candidate in ipairs(confirmed ~= path and paths or {}) do
        if exists(candidate) then
          confirmed = path
          failure.raise(
            "%s exists; enter again replaces it",
            text.join(paths):gsub(" and ", " or ")
          )
        end
      end
      app:start(function()
        write(app, shown, paths)
      end, "save")
    end,
  }
end
