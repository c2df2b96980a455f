-- Results for people: the columns' roles, then each analysis, or one grid when there are many.
local lists = require "sobolab.base.lists"
local public = require "sobolab.public"
local text = require "sobolab.base.text"

local printing = {}

local MOST_IN_FULL, MOST_CURVES, NAME_WIDTH, WIDEST = 4, 8, 14, 110
local HEADINGS = {
  total = "total index",
  first = "first-order index",
  shapley = "Shapley effect",
  mu_star = "mu*",
}

local function add_roles(lines, all, width)
  local roles = all.roles
  text.add_wrapped(
    lines,
    #roles.y > 1 and "Outputs:  " or "Output:   ",
    text.join(roles.y, 8),
    width
  )
  text.add_wrapped(
    lines,
    #roles.x > 1 and "Inputs:   " or "Input:    ",
    text.join(roles.x, 20),
    width
  )
  text.add_wrapped(lines, "By:       ", text.join(roles.by or {}), width)
  text.add_wrapped(lines, "Left out: ", all.left_out or "", width)
  local dropped = all.dropped > 0 and (" used, %s dropped"):format(text.count(all.dropped)) or ""
  text.add_wrapped(lines, "Rows:     ", text.count(all.rows) .. dropped, width)
  for _, note in ipairs(all.notes) do
    text.add_wrapped(lines, "Note:     ", note, width)
  end
end

local function leading_measure(all)
  for _, entry in ipairs(all) do
    if entry.dependent and entry.shapley then
      return "shapley"
    end
  end
  return all[1].mu_star and "mu_star" or all[1].total and "total" or "first"
end

local function value_of(entry, key, name)
  for position, own in ipairs(entry.names) do
    if own == name then
      return entry[key] and entry[key][position] or 0 / 0
    end
  end
  return 0 / 0
end

-- The inputs that matter most in any of the analyses.
local function leaders(all, key, most)
  local peaks, names = {}, {}
  for _, entry in ipairs(all) do
    for position, name in ipairs(entry.names) do
      names[#names + 1] = not peaks[name] and name or nil
      peaks[name] = math.max(peaks[name] or 0, entry[key] and entry[key][position] or 0)
    end
  end
  table.sort(names, function(a, b)
    return peaks[a] > peaks[b] or peaks[a] == peaks[b] and a < b
  end)
  return lists.copy(names, math.min(#names, most)), #names
end

local function label_of(all, entry)
  return entry.by and #all.roles.y == 1 and entry.by.text or entry.title
end

local function add_grid(lines, all, width)
  local key = leading_measure(all)
  local names, count = leaders(all, key, math.max((width - 32) // 9, 2))
  local rows = { { "", all[1].q2 and (text.unicode and "Q²" or "Q2") or "" } }
  for position, name in ipairs(names) do
    rows[1][position + 2] = text.cut(text.safe(name), #names < count and 7 or NAME_WIDTH)
  end
  for _, entry in ipairs(all) do
    local row = {
      text.cut(text.safe(label_of(all, entry)), 24),
      entry.q2 and ("%.3f"):format(entry.q2) or "",
    }
    for position, name in ipairs(names) do
      local value = value_of(entry, key, name)
      row[position + 2] = key == "mu_star" and text.number(value) or ("%.3f"):format(value)
    end
    rows[#rows + 1] = row
  end
  local hidden = #names < count and (", for the %d leading inputs of %d"):format(#names, count)
    or ""
  lines[#lines + 1] = ("\nEach analysis: %s%s"):format(HEADINGS[key], hidden)
  table.move(text.align(rows), 1, #rows, #lines + 1, lines)
end

-- A note that several analyses share is given once.
local function add_grid_notes(lines, all, width)
  local order, owners = {}, {}
  for _, entry in ipairs(all) do
    for _, note in ipairs(entry.notes) do
      order[#order + 1] = not owners[note] and note or nil
      owners[note] = lists.concat(owners[note], { label_of(all, entry) })
    end
  end
  for _, note in ipairs(order) do
    text.add_wrapped(
      lines,
      "Note: ",
      (#owners[note] < #all and text.join(owners[note], 3) .. ": " or "") .. note,
      width
    )
  end
end

---@param all Results
---@return Figure
function printing.figure(all)
  if all[1].mu_star and not all.steps then
    local options = { x = "input", y = "mu_star", low = "mu_star_lo", high = "mu_star_hi" }
    options.panel = #all > 1 and (all.roles.by and all.roles.by[1] or "output") or nil
    return public.plot.bar(all:table(), options)
  elseif not all.steps then
    return require("sobolab.result.report").plot(all)
  end
  local key = leading_measure(all)
  local names, at, inputs, values, groups = leaders(all, key, MOST_CURVES), {}, {}, {}, {}
  for _, entry in ipairs(all) do
    for _, name in ipairs(names) do
      local row = #at + 1
      at[row] = all.steps[entry.output]
      inputs[row], values[row], groups[row] =
        name, value_of(entry, key, name), entry.by and entry.by.text or ""
    end
  end
  local long = public.data.new { step = at, input = inputs, value = values, group = groups }
  local panel = all.roles.by and "group" or nil
  return public.plot.line(
    long,
    { x = "step", y = "value", by = "input", panel = panel, ylabel = HEADINGS[key] }
  )
end

---@param all Results
---@return string
function printing.text(all)
  local width, lines = math.min(text.terminal_width(1) or 80, WIDEST), {}
  add_roles(lines, all, width)
  for _, entry in ipairs(#all <= MOST_IN_FULL and all or {}) do
    lines[#lines + 1] = "\n" .. tostring(entry)
  end
  if #all > 1 then
    add_grid(lines, all, width)
  end
  if #all > MOST_IN_FULL then
    add_grid_notes(lines, all, width)
  end
  for _, entry in ipairs(all.entries) do
    text.add_wrapped(
      lines,
      "Note: ",
      entry.failure and ("%s was not analysed: %s."):format(entry.title, entry.failure) or "",
      width
    )
  end
  if all.steps and #all > MOST_IN_FULL then
    lines[#lines + 1] = "\n" .. tostring(printing.figure(all))
  end
  for _, summary in ipairs(all.summaries) do
    lines[#lines + 1] = "\n" .. tostring(summary)
  end
  return table.concat(lines, "\n")
end

return printing
