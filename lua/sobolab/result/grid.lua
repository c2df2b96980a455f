-- Many analyses as one grid of text: a row for each, and a column for each leading input.
local cells = require "sobolab.result.cells"
local compare = require "sobolab.result.compare"
local lists = require "sobolab.base.lists"
local text = require "sobolab.base.text"

local grid = {}

local NAME_WIDTH = 14

---@param all Results
---@param entry Indices
---@return string
local function label_of(all, entry)
  return entry.by and #all.roles.y == 1 and entry.by.text or entry.title
end

---@param lines string[] gains the grid
---@param all Results
---@param width integer
function grid.add(lines, all, width)
  local leading = compare.leading(all)
  local ranked = compare.ranked_inputs(all, leading.key)
  local names = lists.copy(ranked, math.min(#ranked, math.max((width - 32) // 9, 2)))
  local rows = { { "", all[1].q2 and (text.unicode and "Q²" or "Q2") or "" } }
  for position, name in ipairs(names) do
    rows[1][position + 2] = text.cut(text.safe(name), #names < #ranked and 7 or NAME_WIDTH)
  end
  for _, entry in ipairs(all) do
    local row = {
      text.cut(text.safe(label_of(all, entry)), 24),
      entry.q2 and ("%.3f"):format(entry.q2) or "",
    }
    for position, name in ipairs(names) do
      row[position + 2] = cells.number(leading, compare.value(entry, leading.key, name))
    end
    table.insert(rows, row)
  end
  local heading = "\nEach analysis: " .. leading.title
  if #names < #ranked then
    heading = heading .. (", for the %d leading inputs of %d"):format(#names, #ranked)
  end
  table.insert(lines, heading)
  lists.extend(lines, text.align(rows))
end

---A note that several analyses share is given once.
---@param lines string[] gains the notes
---@param all Results
---@param width integer
function grid.add_notes(lines, all, width)
  local order, owners = {}, {}
  for _, entry in ipairs(all) do
    for _, note in ipairs(entry.notes) do
      if not owners[note] then
        owners[note] = {}
        table.insert(order, note)
      end
      table.insert(owners[note], label_of(all, entry))
    end
  end
  for _, note in ipairs(order) do
    local whose = #owners[note] < #all and text.join(owners[note], 3) .. ": " or ""
    text.add_wrapped(lines, "Note: ", whose .. note, width)
  end
end

return grid
