-- The explorer's top row: the rows in use, the output in view, and how far its analysis has got.
local lists = require "sobolab.base.lists"
local pane = require "sobolab.ui.screen.pane"
local rows = require "sobolab.ui.explorer.rows"
local text = require "sobolab.base.text"

local POOR = 0.6 -- Q²

---@param state Exploration
---@param app App
---@return Spans
local function status(state, app)
  local attempt = state.attempt
  if attempt.results then
    return { "done", "good" }
  elseif attempt:is_over() then
    return { attempt.question and "asking" or "stopped", "warning" }
  elseif not attempt.reading then
    return { "reading", "accent" }
  end
  return { "fitting" .. ((app:progress() or ""):match(" %d+%%$") or ""), "accent" }
end

---@param state Exploration
---@param width integer
---@return table[] spans in falling order of importance
local function facts(state, width)
  local found, standing = state:analysis()
  local titles, title = state:shown():titles(), state:title()
  local place = titles[2] and (" %d/%d"):format(lists.find(titles, title), #titles) or ""
  local name = title and state:short(title, width // 4) or ""
  local spans, pen = { { name .. place, "strong" } }, standing ~= "final" and "muted" or nil
  if found and found.q2 then
    local q2 = (found.q2 > 0.999 and "  Q² %.5f" or "  Q² %.3f"):format(found.q2)
    table.insert(spans, { q2, pen or found.q2 < POOR and "warning" or nil })
  end
  if found and found.sd then
    local moments = ("  mean %s  sd %s"):format(rows.cell(found.mean, 3), rows.cell(found.sd, 3))
    table.insert(spans, { moments, pen })
  end
  return spans
end

---@param state Exploration
---@param width integer
---@param app App
---@return Spans left
---@return Spans right
return function(state, width, app)
  local plan, used = state.attempt.plan, #state.attempt.runs
  local count = text.count(#plan.whole, "row")
  local left = {
    { width >= 100 and "sobolab  " or "", "accent" },
    { text.cut(text.safe(state.name), width // 5) .. "  ", "strong" },
    used < #plan.whole and { text.count(used) .. " of " .. count, "warning" } or count,
  }
  local right, ending = facts(state, width), status(state, app)
  while right[2] and pane.measure(lists.concat(left, right)) + #"fitting 99%" + 5 > width do
    table.remove(right)
  end
  table.insert(left, { plan.filter and " where " .. plan.filter or "", "warning" })
  return left, lists.concat(right, { "  ", ending })
end
