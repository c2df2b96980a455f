-- A bar for each input and contender: first index solid, total shaded, the truth as a diamond.
local clamp = require "sobolab.base.clamp"
local export = require "sobolab.ui.dashboard.compared_bars"
local pane = require "sobolab.ui.screen.pane"
local result = require "sobolab.measures.result"
local shares = require "sobolab.ui.screen.shares"
local style = require "sobolab.figure.style"
local text = require "sobolab.base.text"

local share = shares.short

-- A wild estimate gives up decimals, so as to keep within `digits + extra` cells.
local function fitting(value, digits, extra)
  for decimals = digits, 0, -1 do
    if #share(value, decimals) <= digits + extra then
      return share(value, decimals)
    end
  end
  return value > 0 and ">99" or "<-99"
end

local function interval(found, key, position)
  local own = result.measure(found, key) or {}
  return own.low and own.low[position], own.high and own.high[position]
end

-- The rows that one input takes: each is a contender and the kinds of index on it.
local function rows_for(state, inside)
  local contenders, rows = #state.run.contenders, {}
  if contenders == 1 and inside.height >= 2 * math.min(#state.names, 20) then
    return { { 1, { "first" } }, { 1, { "total" } } }
  end
  for position = 1, contenders do
    rows[position] = { position, { "first", "total" } }
  end
  return rows
end

-- With fewer decimals, if it is wild.
local function fitting_interval(low, high, digits)
  for decimals = digits, 0, -1 do
    if #shares.interval(low, high, decimals) <= 2 * digits + 3 then
      return shares.interval(low, high, decimals)
    end
  end
  return "wide"
end

local function is_roomy(width, keys)
  return width >= 30 + 24 * #keys
end

-- A table's indices mean little without intervals, so where there is room for one, that is all.
local function numbered_keys(state, keys, width)
  return (state.settings.fn or is_roomy(width, keys)) and keys or { keys[#keys] }
end

local function numbers(state, contender, keys, position, width)
  local found, spans, roomy = state:outcome(contender).indices, {}, is_roomy(width, keys)
  keys = numbered_keys(state, keys, width)
  local digits = roomy and 3 or 2
  for _, key in ipairs(found and keys or {}) do
    local value, truth = found[key] and found[key][position], state:true_share(key, position)
    local low, high = interval(found, key, position)
    spans[#spans + 1] = text.pad(value and fitting(value, digits, 2) or "", digits + 3, true)
    if roomy or #keys == 1 then
      local ends = low and fitting_interval(low, high, digits) or ""
      spans[#spans + 1] = { " " .. text.pad(ends, 2 * digits + 3), "muted" }
    end
    if roomy and truth then
      spans[#spans + 1] = { " true " .. fitting(truth, digits, 1), "muted" }
    end
  end
  return spans
end

local function longest_bar(state)
  local longest = 0.01
  for contender = 1, #state.run.contenders do
    local found = state:outcome(contender).indices
    local key = found and found.total and "total" or "first"
    for position = 1, found and #state.names or 0 do
      local _, high = interval(found, key, position)
      local truth = state:true_share(key, position) or 0
      longest = math.max(longest, high or 0, found[key][position], found.first[position], truth)
    end
  end
  return math.min(math.ceil(longest * 10) / 10, 1)
end

local function draw_bars(area, state, row, position, longest)
  local contender, keys = row[1], row[2]
  local found = state:outcome(contender).indices
  local function place(value)
    return value and area.x + clamp(value / longest, 0, 1) * area.width
  end
  area.surface.canvas:clip(area)
  -- Bodies first, so that none hides a mark.
  for _, paint in ipairs { area.surface.bar_body, area.surface.bar_marks } do
    for which = found and #keys or 0, 1, -1 do
      local key = keys[which]
      local bar = { near = area.y, far = area.y + 1, base = area.x, horizontal = true }
      bar.tip = place(found[key] and found[key][position])
      bar.solid_to = keys[1] == "first" and place(found.first[position]) or nil
      bar.truth = place(state:true_share(key, position))
      if #keys == 1 or area.width >= 40 then
        local low, high = interval(found, key, position)
        bar.low, bar.high = place(low), place(high)
      end
      bar.whole = #keys > 1 and found.total and place(found.total[position]) - bar.solid_to >= 0.75
      if bar.tip then
        paint(
          area.surface,
          bar,
          { color = state.run.contenders[contender].color, number = 0, shaded = key == "total" }
        )
      end
    end
  end
end

-- Keeps the selected input in sight, and returns the ranks on show.
local function scroll(state, order, room)
  local top, selected = state.scroll or 0, state:selected()
  for rank, position in ipairs(order) do
    top = position == selected and math.max(math.min(top, rank - 1), rank - room) or top
  end
  state.scroll = math.max(math.min(top, #order - room), 0)
  return state.scroll + 1, math.min(state.scroll + room, #order)
end

local function annotate(outer, state, first, last, headed, column_width)
  local key = { { "█", "accent" }, " first ", { "░", "accent" }, " total" }
  key[5] = state.run.truth and (state.run.scaled and " ◆ true, scaled" or " ◆ true")
  outer:footnote(key)
  if last - first + 1 < #state.names then
    local range = ("%d-%d of %d"):format(first, last, #state.names)
    outer:note { { range .. (#headed == 1 and ", total" or ""), "muted" } }
  elseif #headed == 1 then
    outer:note { { "total", "muted" } }
  elseif headed[2] then -- heads the two columns of numbers
    local rule = column_width > 10 and " " .. ("─"):rep(column_width - 7) .. " " or " "
    local tail = column_width > 10 and " " .. ("─"):rep(column_width - 8) or ""
    outer:note { { "first" .. rule .. "total" .. tail, "muted" } }
  end
end

-- Each contender's name, all of one width; nothing for one alone.
local function method_labels(state, most_width)
  local labels, width, contenders = {}, 0, state.run.contenders
  for position, contender in ipairs(contenders[2] and contenders or {}) do
    local label = text.safe(contender.label:gsub(" degree", ""))
    if text.width(label) > most_width then -- the end tells two of a kind apart
      label = text.cut(label, most_width - 3) .. label:sub(-3)
    end
    labels[position], width = label, math.max(width, text.width(label) + 1)
  end
  for position, label in ipairs(labels) do
    labels[position] = { { label, { color = style.rgb(contenders[position].color, "screen") } } }
  end
  return labels, width
end

local function draw(inside, state, _, outer)
  state.input_at = {}
  if not (state:outcome().indices or state:outcome(1).indices) then
    inside:notice(state:outcome().problem or state.failure and "" or "fitting")
    return
  end
  local order, rows, selected = state:ranking(), rows_for(state, inside), state:selected()
  local each = #rows + ((#rows + 1) * #order <= inside.height + 1 and 1 or 0)
  local first, last = scroll(state, order, math.max((inside.height + each - #rows) // each, 1))
  local name_width, longest = 0, longest_bar(state)
  for _, name in ipairs(state.names) do
    name_width = clamp(name_width, pane.measure(name), inside.width // 4)
  end
  local shown_first = state:outcome().indices and state.focus or 1
  local number_width = pane.measure(numbers(state, shown_first, rows[1][2], order[1], inside.width))
  local labels, label_width = method_labels(state, math.max(inside.width // 4, 5))
  local bar_start = name_width + 2 + label_width
  local bar_width = inside.width - bar_start - number_width - 1
  for rank = first, last do
    local position, top = order[rank], (rank - first) * each
    local name = text.cut(text.safe(state.names[position]), name_width)
    inside:write(0, top, {
      { position == selected and "▸" or " ", "accent" },
      { name, position == selected and "strong" or "plain" },
    })
    for offset, row in ipairs(rows) do
      local y = top + offset - 1
      state.input_at[y] = position
      inside:write(name_width + 2, y, labels[row[1]] or {})
      inside:write(bar_start + bar_width, y, numbers(state, row[1], row[2], position, inside.width))
      draw_bars(inside:part(bar_start, y, bar_width, 1), state, row, position, longest)
    end
  end
  local headed = rows[1][2][2] and numbered_keys(state, rows[1][2], inside.width) or {}
  annotate(outer, state, first, last, headed, number_width // 2)
end

local function click(app, _, y)
  local position = app.state.input_at[y]
  app.state.input = position or app.state.input
  return position ~= nil
end

---@type Panel
return { rank = 2, title = "Indices", compares = true, draw = draw, export = export, click = click }
