-- Which panels the explorer has, and where those around the focus go.
local folder = require "sobolab.base.folder"
local lists = require "sobolab.base.lists"

local layout = {}

---@alias PageRow {height: number, [integer]: {[1]: integer, [2]: number}} its share of the height,
---and each panel's position with its share of the width

local panels = folder.open("sobolab.ui.explorer.panels")

local USUAL = { "columns", "indices", "effect", "worst", "table", "pair", "surface", "what_if" }
local ASKING = { "columns", "question", "table" }

local WORST_WIDTH = 37
local ROWS, WHAT_IF = { { height = 1, { 5, 1 } } }, { { height = 1, { 8, 1 } } }
local PAIR = { { height = 1, { 6, 19 }, { 7, 21 } } }
local PAGE_OF = { [5] = ROWS, [6] = PAIR, [7] = PAIR, [8] = WHAT_IF }
local QUESTION = { { height = 3, { 1, 19 }, { 2, 21 } }, { height = 2, { 3, 1 } } }
local EVERYTHING = {
  { height = 1, { 1, 3 }, { 2, 4 }, { 4, 2 } },
  { height = 1.2, { 3, 1 }, { 6, 1 }, { 7, 1 } },
  { height = 1.2, { 5, 1 }, { 8, 1 } },
}
local LEAST_FOR_TWO, LEAST_FOR_ALL = { width = 72, height = 20 }, { width = 170, height = 44 }

---@param is_asking boolean
---@return Panel[]
function layout.panels(is_asking)
  return lists.map(is_asking and ASKING or USUAL, function(name)
    return panels[name]
  end)
end

---@param length integer
---@param shares number[]
---@return integer[] edges from 0 to `length`
local function divide(length, shares)
  local sums = { 0 }
  for position, share in ipairs(shares) do
    sums[position + 1] = sums[position] + share
  end
  return lists.map(sums, function(sum)
    return math.floor(length * sum / sums[#sums] + 0.5)
  end)
end

---The lists take what they need, and the plot has the rest.
---@param column_count integer
---@param width integer
---@param height integer
---@return PageRow[]
local function overview(column_count, width, height)
  local top = math.min(math.max(column_count + 2, 7), (height + 1) // 2)
  return {
    { height = top, { 1, 19 }, { 2, 21 } },
    { height = height - top, { 3, width - WORST_WIDTH }, { 4, WORST_WIDTH } },
  }
end

---@param app App
---@param width integer
---@param height integer
---@return PageRow[]
local function page_for(app, width, height)
  if width < LEAST_FOR_TWO.width or app.height < LEAST_FOR_TWO.height then
    return { { height = 1, { app.focus, 1 } } }
  elseif #app.slots == #ASKING then
    return QUESTION
  end
  local has_room = width >= LEAST_FOR_ALL.width and app.height >= LEAST_FOR_ALL.height
  return has_room and EVERYTHING
    or PAGE_OF[app.focus]
    or overview(#app.state.attempt.runs.names, width, height)
end

---@param app App
---@param width integer
---@param height integer
---@return table<integer, Box>
function layout.place(app, width, height)
  local page, boxes = page_for(app, width, height), {}
  local heights = lists.map(page, function(row)
    return row.height
  end)
  local tops = divide(height, heights)
  for number, row in ipairs(page) do
    local lefts = divide(
      width,
      lists.map(row, function(entry)
        return entry[2]
      end)
    )
    for place, entry in ipairs(row) do
      local x, y = lefts[place], tops[number]
      boxes[entry[1]] =
        { x = x, y = y, width = lefts[place + 1] - x, height = tops[number + 1] - y }
    end
  end
  return boxes
end

return layout
