-- The key that writes the report, and beside it the script that repeats the exploration.
local contents = require "sobolab.base.contents"
local failure = require "sobolab.base.failure"
local files = require "sobolab.base.files"
local outcome = require "sobolab.ui.explorer.outcome"
local text = require "sobolab.base.text"
local work = require "sobolab.ui.explorer.work"

---@param page string
---@return string[] paths of the report and of the script
local function paths_for(page)
  local stem = page:match("^(.+)%.[hH][tT][mM][lL]?$")
    or failure.raise("give a name that ends in .html")
  return { page, stem .. ".lua" }
end

---Only a file that this exploration wrote, and that has not changed since, is replaced.
---@param state Exploration
---@param page string
---@return string? path of a file in the way
local function in_the_way(state, page)
  for _, path in ipairs(paths_for(page)) do
    local file <close> = io.open(path, "rb")
    local own = state:view("written")[path]
    if file and not (own and own == contents.digest(path)) then
      return path
    end
  end
end

---@param state Exploration
---@return string
local function free_name(state)
  local stem = state.source.path and state.name:match("^([^.]+)") or "sobolab"
  local page, number = stem:gsub("[%s%c]", "-") .. "-report.html", 1
  while in_the_way(state, page) do
    number = number + 1
    page = page:gsub("%-report[-%d]*%.html$", ("-report-%d.html"):format(number))
  end
  return page
end

---@param state Exploration
---@param page string
local function refuse_to_replace(state, page)
  local path = in_the_way(state, page)
  if path then
    failure.raise("%s exists; choose another name", path)
  end
end

---@param app App
---@param page string
local function write(app, page)
  local state = app.state ---@type Exploration
  if not state.attempt.results then
    failure.raise("nothing was written, since there is no analysis")
  end
  local results, paths, written = outcome.results(state), paths_for(page), state:view("written")
  local script = outcome.script(state, paths[2])
  refuse_to_replace(state, page)
  files.write(paths[2], script)
  written[paths[2]] = contents.digest(paths[2])
  if results[1].mu_star then
    app:say(("wrote %s; a report needs shares of variance"):format(paths[2]))
    return
  end
  require("sobolab.result.report").html(results, page, state.name, script)
  written[page] = contents.digest(page)
  app:say("wrote " .. text.join(paths))
end

---@param app App
return function(app)
  app:ask {
    title = "Write the report",
    text = free_name(app.state),
    hint = "A script that repeats this exploration goes beside it, as .lua.",
    accept = function(page)
      refuse_to_replace(app.state, files.path(page, "the name"))
      work.when_over(app, "The report will be written when the analysis is done.", function()
        write(app, page)
      end)
    end,
  }
end
