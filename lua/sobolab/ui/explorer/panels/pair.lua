-- One input against another.
local choosing = require "sobolab.ui.explorer.choosing"
local figure = require "sobolab.figure.figure"
local rows = require "sobolab.ui.explorer.rows"
local scatter = require "sobolab.ui.explorer.scatter"

---@param state Exploration
---@param width integer
---@param height integer
---@return table?
---@return Spans?
local function content(state, width, height)
  local input, partner = state:pair()
  local cloud = input and partner and rows.cloud(state, input, partner)
  if not cloud then
    return input and { notice = "There is only one input." } or nil
  end
  local points, thinned = scatter.points(cloud, 4 * width * height)
  points.color, points.faint = "blue", nil
  local are_numbers = not (cloud.x:levels() or cloud.y:levels())
  local r = are_numbers and cloud.x:correlation(cloud.y)
  local labels = { xlabel = state:short(assert(input), width // 3) }
  return { figure = figure.new({ points }, labels), cloud = cloud, thinned = thinned },
    r and r == r and { { ("r %.2f"):format(r), "muted" } } or nil
end

return scatter.panel("pair", {
  title = function(state, width)
    local input, partner = state:pair()
    return input and partner and scatter.title(state, partner, input, width)
      or "Input against input"
  end,
  about = "Where the rows lie, for two inputs. Independent inputs fill the rectangle. A slope or \z
    an empty corner means that they depend on each other, and the rows say nothing of what \z
    happens where none of them fell. r is their correlation.",
  version = function(state, width, height)
    return state:version(width * height, state:pair())
  end,
  content = content,
  keys = { choosing.input, choosing.partner },
})
